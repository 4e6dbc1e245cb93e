#include "exec/sort/top_rows.h"

#include <algorithm>

#include "kernels/column_builder.h"
#include "kernels/take.h"

namespace thresher {

void TopRows::refuse_worse(Batch& batch) {
  if (!bound_) return;
  const SortKey& key = keys_[0];
  const Rows rows = batch.rows();
  const Vector& values = gathered(batch.columns[key.channel], rows, values_);
  compare_vectors(key.descending ? Comparison::GreaterEqual : Comparison::LessEqual, values, *bound_,
                  rows.count, verdicts_);
  auto* kept = survivors_.reuse<uint32_t>(kBatchCapacity);
  const bool bound_is_null = bound_->is_null(0);
  size_t count = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    kept[count] = rows[i];
    count += values.is_null(i) ? key.nulls_first || bound_is_null
             : bound_is_null   ? !key.nulls_first
                               : verdicts_.values<uint8_t>()[i];
  }
  batch.select(survivors_, count);
}

void TopRows::trim(std::vector<CollectorState::Chunk>& chunks) {
  std::vector<ColumnBuilder> builders;
  Array<uint64_t> sequences;
  for (auto& [sequence, page] : std::exchange(chunks, {})) {
    const RowSet rows = std::exchange(page, nullptr)->read();
    for (size_t channel = 0; channel < rows.columns.size(); ++channel) {
      if (channel == builders.size()) builders.emplace_back(rows.columns[channel].type());
      builders[channel].append_all(rows.columns[channel], rows.row_count);
    }
    sequences.resize(sequences.size() + rows.row_count, sequence);
  }
  std::vector<Vector> columns(builders.size());
  std::ranges::transform(builders, columns.begin(), &ColumnBuilder::finish);

  const RowOrder order(columns, keys_, sequences.size());
  const Array<SortEntry> entries(sequences.size());
  order.encode(0, entries.size(), entries.data());
  std::ranges::nth_element(entries, &entries[limit_ - 1],
                           [&](SortEntry a, SortEntry b) { return order.less(a, b); });
  const uint32_t last = row_of(entries[limit_ - 1]);
  ColumnBuilder bound(columns[keys_[0].channel].type());
  bound.append(columns[keys_[0].channel], &last, 1);
  bound_.emplace(bound.finish()).make_constant();

  // The survivors keep their morsels and their order, so that ties fall the same way on any threads.
  const Array<uint32_t> best(limit_);
  std::transform(entries.begin(), entries.begin() + limit_, best.begin(), row_of);
  std::ranges::sort(best);
  for (size_t first = 0, end = 0; first < limit_; first = end) {
    while (end < limit_ && end - first < kBatchCapacity && sequences[best[end]] == sequences[best[first]])
      ++end;
    RowSet rows{std::vector<Vector>(columns.size()), end - first};
    for (size_t channel = 0; channel < columns.size(); ++channel)
      take(columns[channel], &best[first], rows.row_count, rows.columns[channel]);
    chunks.push_back({sequences[best[first]], Page::make(std::move(rows))});
  }
}

}  // namespace thresher
