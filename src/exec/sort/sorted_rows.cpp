#include "exec/sort/sorted_rows.h"

#include <algorithm>

#include "exec/collector.h"
#include "exec/sort/sort_rows.h"
#include "kernels/take.h"

namespace thresher {

size_t SortedRows::memory_for(size_t row_count, size_t bytes) {
  return bytes + row_count * (2 * sizeof(SortEntry) + sizeof(uint32_t));
}

Job SortedRows::sort(QueryContext& context, const SortSpec& spec, PageList pages) {
  *this = {};
  co_await concatenate(context, spec.types, std::move(pages), rows);
  co_await sort_rows(context, rows, spec.keys, order);
  order.resize(std::min<uint64_t>(rows.row_count, spec.limit));
}

Batch SortedRows::read(const SortSpec& spec, size_t first, size_t count) const {
  Batch batch{.row_count = count};
  slice_columns(rows.columns, spec.output, {order.data() + first, count, order.buffer()}, batch.columns);
  return batch;
}

}  // namespace thresher
