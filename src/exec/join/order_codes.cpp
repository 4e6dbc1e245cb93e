#include "exec/join/order_codes.h"

#include <algorithm>

#include "exec/sort/sort_rows.h"
#include "kernels/take.h"
#include "vector/physical_dispatch.h"

namespace thresher {

Job OrderCodes::build(QueryContext& context, const Vector& column) {
  column_ = column;
  if (is_ranked()) co_await sort_valid_rows(context, {column}, 1, sorted_);
}

void OrderCodes::encode(const Vector& column, const uint32_t* rows, size_t count, Vector& scratch,
                        int64_t* codes) const {
  take(column, rows, count, scratch);
  if (is_ranked()) {
    const EntryComparator compare = entry_comparator(column.type().physical());
    for (size_t i = 0; i < count; ++i) {
      const uint32_t* place = std::ranges::partition_point(
          sorted_, [&](uint32_t row) { return compare(column_, row, scratch, i) < 0; });
      codes[i] = 2 * (place - sorted_.begin()) +
                 (place != sorted_.end() && compare(column_, *place, scratch, i) == 0 ? 1 : 0);
    }
    return;
  }
  dispatch_physical(column.type().physical(), [&]<typename T>() {
    const T* values = scratch.values<T>();
    for (size_t i = 0; i < count; ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        codes[i] = ordered_bits(values[i]);
      } else if constexpr (std::is_same_v<T, uint64_t>) {
        codes[i] = static_cast<int64_t>(values[i]) ^ INT64_MIN;
      } else if constexpr (sizeof(T) <= sizeof(int64_t)) {
        codes[i] = values[i];
      }
    }
  });
}

Job OrderCodes::encode_build_rows(QueryContext& context, const Array<uint32_t>& rows,
                                  Array<int64_t>& codes) const {
  codes.resize(rows.size());
  co_await context.for_each_batch(rows.size(), [&](size_t first, size_t count) {
    Vector scratch;
    encode(column_, &rows[first], count, scratch, &codes[first]);
  });
}

Job sort_valid_rows(QueryContext& context, std::vector<Vector> columns, size_t key_count,
                    Array<uint32_t>& order) {
  std::vector<SortKey> keys;
  for (size_t channel = 0; channel < key_count; ++channel) keys.push_back({channel});
  const RowSet rows{columns, columns[0].entry_count()};
  co_await sort_rows(context, rows, std::move(keys), order);
  for (const Vector& column : columns) {
    if (!column.may_have_nulls()) continue;
    order.resize(
        std::remove_if(order.begin(), order.end(), [&](uint32_t row) { return column.is_null(row); }) -
        order.begin());
  }
}

}  // namespace thresher
