#include "exec/join/join_build.h"

#include <fmt/core.h>

#include <array>

#include <algorithm>
#include "exec/collector.h"
#include "exec/join/key_table.h"
#include "kernels/bloom_filter.h"

namespace thresher {

Job JoinBuild::finish(QueryContext& context, const std::vector<LogicalType>& types, PageList pages) {
  RowSet rows;
  co_await concatenate(context, types, std::move(pages), rows);
  co_await index(context, std::move(rows));
}

Job JoinBuild::index(QueryContext& context, RowSet rows) {
  rows_ = std::move(rows);
  for (size_t channel = 0; channel < rows_.columns.size(); ++channel)
    dictionary_ids_.push_back(new_dictionary_id());
  for (PairSearch* search : {&matches, unknowns ? &*unknowns : nullptr}) {
    if (search == nullptr) continue;
    search->index = search->make_index();
    co_await search->index->build(context, rows_);
  }
}

Job JoinBuild::fill_filter(QueryContext& context, size_t channel, RuntimeFilter& filter) const {
  const Vector& column = rows_.columns[channel];
  filter.bitmap = matches.index->bitmap_of(channel);
  if (filter.bitmap) {
    filter.range = filter.bitmap->range();
    co_return;
  }
  // Adding a key costs about as much as testing four.
  if (4 * static_cast<double>(rows_.row_count) > filter.scanned_rows &&
      context.options().runtime_filters != Force::Always)
    co_return;
  if (column.type().fits_int64()) co_await find_range(context, column, filter.range.emplace());
  // However few the keys, a bitmap that stays in the cache is quicker to test than a hash is to compute.
  constexpr double kCachedSpan = 1 << 23;
  if (filter.range && !filter.range->is_empty() &&
      (KeyBitmap::suits(*filter.range, rows_.row_count) ||
       static_cast<double>(filter.range->span()) <= std::min(kCachedSpan, 4 * filter.scanned_rows))) {
    const auto bitmap = std::make_shared<KeyBitmap>(*filter.range);
    co_await fill_bitmap(context, column, *bitmap);
    filter.bitmap = bitmap;
    co_return;
  }
  const auto bloom = std::make_shared<BloomFilter>(rows_.row_count);
  co_await context.for_each_batch(rows_.row_count, [&](size_t first, size_t count) {
    bloom->insert(column.entries(first, count), count);
  });
  filter.bloom = bloom;
  // More keys than this seldom miss a morsel, and take a while to box.
  constexpr size_t kFewKeys = 256;
  if (rows_.row_count > kFewKeys || column.type().is_nested()) co_return;
  std::vector<Value>& keys = filter.few_keys.emplace();
  for (size_t row = 0; row < rows_.row_count; ++row) {
    if (!column.is_null(row)) keys.push_back(column.value_at(row));
  }
  std::ranges::sort(keys, [](const Value& a, const Value& b) { return a.compare(b) < 0; });
}

}  // namespace thresher
