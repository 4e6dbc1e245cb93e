#include "exec/sort/sort.h"

#include <algorithm>

#include "exec/sort/sort_rows.h"
#include "kernels/column_builder.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Above this, keeping the best rows of each worker saves little over sorting them all.
constexpr uint64_t kLargestTopN = 1 << 18;

class Sort final : public RowCollector {
 public:
  Sort(const std::vector<LogicalType>& types, std::vector<SortKey> keys, std::optional<uint64_t> limit)
      : RowCollector(types), keys_(std::move(keys)), limit_(limit.value_or(UINT64_MAX)) {}

  std::unique_ptr<SinkState> make_state() override {
    if (limit_ == 0 || limit_ > kLargestTopN) return RowCollector::make_state();
    return std::make_unique<TopRows>(keys_, limit_);
  }

  Job finish(QueryContext& context, SinkStates states) override {
    co_await RowCollector::finish(context, std::move(states));
    co_await sort_rows(context, rows_, keys_, order_.emplace());
    order_->resize(std::min<uint64_t>(rows_.row_count, limit_));
  }

 private:
  /// Keeps a worker's best rows, and refuses those whose first key is worse than the last of them.
  class TopRows final : public State {
   public:
    TopRows(std::span<const SortKey> keys, size_t limit) : keys_(keys), limit_(limit) {}

    void consume(Batch&& batch, uint64_t sequence) override {
      if (bound_) refuse_worse(batch);
      if (batch.selected_count() == 0) return;
      held_ += batch.selected_count();
      State::consume(std::move(batch), sequence);
      if (held_ >= 2 * limit_ + 64) trim();
    }

   private:
    void refuse_worse(Batch& batch) {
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

    void trim() {
      std::vector<Vector> columns;
      for (size_t channel = 0; channel < chunks[0].batch.columns.size(); ++channel) {
        ColumnBuilder column(chunks[0].batch.columns[channel].type());
        for (const Chunk& chunk : chunks) column.append(chunk.batch.columns[channel], chunk.batch.rows());
        columns.push_back(column.finish());
      }
      Array<uint64_t> sequences;
      for (const Chunk& chunk : chunks)
        sequences.resize(sequences.size() + chunk.batch.row_count, chunk.sequence);

      const RowOrder order(columns, keys_, held_);
      Array<SortEntry> entries(held_);
      order.encode(0, held_, entries.data());
      std::ranges::nth_element(entries, &entries[limit_ - 1],
                               [&](SortEntry a, SortEntry b) { return order.less(a, b); });
      bound_ = columns[keys_[0].channel].entries(row_of(entries[limit_ - 1]), 1);
      bound_->make_constant();

      // The survivors keep their morsels and their order, so that ties fall the same way on any threads.
      Array<uint32_t> best(limit_);
      std::transform(entries.begin(), entries.begin() + limit_, best.begin(), row_of);
      std::ranges::sort(best);
      chunks.clear();
      for (size_t first = 0, end = 0; first < limit_; first = end) {
        while (end < limit_ && end - first < kBatchCapacity && sequences[best[end]] == sequences[best[first]])
          ++end;
        Batch batch{.columns = std::vector<Vector>(columns.size()), .row_count = end - first};
        for (size_t channel = 0; channel < columns.size(); ++channel)
          take(columns[channel], &best[first], batch.row_count, batch.columns[channel]);
        chunks.push_back({sequences[best[first]], std::move(batch)});
      }
      held_ = limit_;
    }

    std::span<const SortKey> keys_;
    size_t limit_;
    size_t held_ = 0;
    std::optional<Vector> bound_;
    Vector values_;
    Vector verdicts_;
    Buffer survivors_;
  };

  std::vector<SortKey> keys_;
  uint64_t limit_;
};

}  // namespace

std::shared_ptr<RowCollector> make_sort(const std::vector<LogicalType>& types, std::vector<SortKey> keys,
                                        std::optional<uint64_t> limit) {
  return std::make_shared<Sort>(types, std::move(keys), limit);
}

}  // namespace thresher
