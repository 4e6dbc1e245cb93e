#include "exec/window/frame_sweep.h"

#include "kernels/group_table.h"

namespace thresher {

DistinctValues::DistinctValues(const QueryContext& context, const SortedPart& part, const WindowCall& call)
    : of_row(part.row_count) {
  std::vector<LogicalType> types;
  for (const size_t channel : call.arguments) types.push_back(part.columns[channel].type());
  GroupTable table(types, context.options().colliding_hashes);
  for (size_t first = 0; first < part.row_count; first += kBatchCapacity) {
    context.raise_if_stopped();
    const size_t count = std::min(kBatchCapacity, part.row_count - first);
    std::vector<Vector> keys;
    for (const size_t channel : call.arguments) keys.push_back(part.columns[channel].range(first, count));
    table.find_or_add(keys, Rows::all(count), &of_row[first]);
  }
  first_rows.resize(table.size());
  for (auto row = static_cast<uint32_t>(part.row_count); row-- > 0;) first_rows[of_row[row]] = row;
}

}  // namespace thresher
