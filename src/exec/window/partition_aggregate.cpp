#include <algorithm>

#include "exec/first_rows.h"
#include "exec/query_context.h"
#include "exec/window/calls.h"
#include "exec/window/group_folder.h"

namespace thresher {

namespace {

/// Adds the first of the rows that agree in their partition and in all arguments.
void add_distinct_rows(const SortedPart& part, std::span<const StoredColumn> arguments,
                       uint32_t first_partition, uint32_t end_partition, GroupFolder& folder) {
  std::vector<LogicalType> types{TypeId::UInteger};
  for (const StoredColumn& argument : arguments) types.push_back(argument.type());
  GroupTable seen(types, false);
  const uint32_t end = part.partitions.rows.number_at(end_partition);
  for (uint32_t first = part.partitions.rows.number_at(first_partition); first < end;
       first += kBatchCapacity) {
    const size_t count = std::min<size_t>(kBatchCapacity, end - first);
    std::vector<Vector> keys{part.partitions.counts.range(first + 1, count)};
    for (const StoredColumn& argument : arguments) keys.push_back(argument.range(first, count));
    for (const uint32_t i : first_rows_of_new_keys(seen, keys, count))
      folder.add(keys[0].at<uint32_t>(i) - 1 - first_partition, first + i, first + i + 1);
  }
}

}  // namespace

PreparedCall partition_aggregate(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  const std::vector<StoredColumn> arguments = part.arguments_of(call);
  const auto folder = std::make_unique<GroupFolder>(context, *call.aggregate);
  folder->read_from(arguments, false);
  StoredColumn::Builder results(call.type, part.page_rows);
  for (uint32_t first = 0; first < part.partitions.size; first += kBatchCapacity) {
    const uint32_t count = std::min<uint32_t>(kBatchCapacity, part.partitions.size - first);
    folder->start(count);
    if (call.distinct) {
      add_distinct_rows(part, arguments, first, first + count, *folder);
    } else {
      const Vector begins = part.partitions.rows.range(first, count);
      const Vector ends = part.partitions.rows.range(first + 1, count);
      for (uint32_t i = 0; i < count; ++i) folder->add(i, begins.at<uint32_t>(i), ends.at<uint32_t>(i));
    }
    results.append(folder->results(), count);
  }
  return [by_partition = std::make_shared<StoredColumn>(results.finish())] {
    return [&column = *by_partition](const RowPlaces& places) {
      return column.gather(places.partition.number.data(), places.count);
    };
  };
}

}  // namespace thresher
