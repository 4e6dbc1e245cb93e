#include <algorithm>
#include <array>

#include "exec/transforms.h"
#include "kernels/compare.h"

namespace thresher {

namespace {

class Limit final : public StreamingSink {
 public:
  Limit(uint64_t offset, std::optional<uint64_t> limit, std::vector<size_t> restart_keys)
      : begin_(offset),
        end_(offset + std::min(limit.value_or(UINT64_MAX), UINT64_MAX - offset)),
        restart_keys_(std::move(restart_keys)) {}

  size_t max_concurrency() const override { return 1; }
  bool ignores_input() const override { return begin_ == end_; }
  std::unique_ptr<TransformState> make_state() override { return std::make_unique<State>(*this); }
  Job finalize(QueryContext& /*context*/, std::shared_ptr<Source>& /*rest*/) override { co_return; }

 private:
  /// Its batches are flat and dense, as an ordered queue gives them.
  class State final : public BatchForBatch {
   public:
    explicit State(const Limit& limit) : limit_(limit) {}

    bool is_satisfied() const override { return limit_.restart_keys_.empty() && position_ >= limit_.end_; }

   private:
    void apply(Batch& batch) override {
      std::array<uint8_t, kBatchCapacity> continues;
      std::fill_n(continues.begin(), batch.row_count, 1);
      const uint32_t* rows = identity_indices();
      for (const size_t key : limit_.restart_keys_) {
        const Vector& column = batch.columns[key];
        if (last_row_.row_count > 0)
          match_keys(column, rows, last_row_.columns[key], rows, 1, continues.data());
        match_neighbours(column, batch.row_count, continues.data());
      }
      if (!limit_.restart_keys_.empty()) last_row_ = window_of(batch.columns, batch.row_count - 1, 1);
      batch.selection = Selection::from_predicate(batch.row_count, [&](size_t row) {
        if (continues[row] == 0) position_ = 0;
        const uint64_t position = position_++;
        return position >= limit_.begin_ && position < limit_.end_;
      });
    }

    const Limit& limit_;
    uint64_t position_ = 0;
    Batch last_row_;
  };

  uint64_t begin_;
  uint64_t end_;
  std::vector<size_t> restart_keys_;
};

}  // namespace

std::shared_ptr<StreamingSink> make_limit(uint64_t offset, std::optional<uint64_t> limit,
                                          std::vector<size_t> restart_keys) {
  return std::make_shared<Limit>(offset, limit, std::move(restart_keys));
}

}  // namespace thresher
