#include <algorithm>

#include "expr/prepared_node.h"
#include "kernels/column_codec.h"
#include "kernels/gather.h"
#include "kernels/group_table.h"
#include "kernels/take.h"

namespace thresher {

namespace {

class MemoNode final : public PreparedNode {
 public:
  MemoNode(NodePtr body, LogicalType type, size_t channel)
      : body_(std::move(body)), results_(type), channel_(channel) {}

 private:
  /// It starts again when the values and their results take this much, so that they stay in the cache.
  static constexpr size_t kMostBytes = size_t{4} << 20;
  /// A lookup takes about a fifth of the time of a costly call, so fewer hits than that are a loss.
  static constexpr size_t kRowsPerHit = 5;
  static constexpr size_t kRestingRows = 512 * kBatchCapacity;

  const Vector& compute(const Frame& frame, Rows rows) override {
    if (resting_ > 0) {
      resting_ -= std::min(resting_, rows.count);
      return body_->value({frame.columns, ++epoch_}, rows);
    }
    const Vector& column = frame.columns[channel_];
    // If the body raises, the table has values without results.
    if (!values_ || values_->size() != results_.size()) start_again(column.type());
    values_->find_or_add({&column, 1}, rows, numbers_.data());

    // New values are numbered in the order of their rows, but for the rare ones whose hashes collided.
    while (results_.size() < values_->size()) {
      Rows unseen{places_.data(), 0};
      for (const uint32_t row : rows) {
        places_[unseen.count] = row;
        unseen.count += numbers_[row] == results_.size() + unseen.count ? 1 : 0;
      }
      const Vector& computed = body_->value({frame.columns, ++epoch_}, unseen);
      results_.append(computed, Rows::all(unseen.count));
      bytes_ += bytes_of(column, unseen.indices, unseen.count) + bytes_of(computed, unseen.count);
    }
    gather_values(numbers_.data(), sizeof(uint32_t), rows.indices, rows.count, places_.data());
    take(results_.view(), places_.data(), rows.count, result_);

    rows_ += rows.count;
    if (bytes_ > kMostBytes) {
      if (kRowsPerHit * (rows_ - results_.size()) < rows_) resting_ = kRestingRows;
      start_again(column.type());
    }
    return result_;
  }

  void start_again(const LogicalType& type) {
    values_.emplace(std::vector{type}, false);
    results_.finish();
    rows_ = bytes_ = 0;
  }

  NodePtr body_;
  std::optional<GroupTable> values_;
  ColumnBuilder results_;
  size_t channel_;
  uint64_t epoch_ = 0;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  size_t resting_ = 0;
  Array<uint32_t> numbers_{kBatchCapacity};
  Array<uint32_t> places_{kBatchCapacity};
  Vector result_;
};

}  // namespace

NodePtr memo_node(NodePtr body, LogicalType type, size_t channel) {
  return std::make_shared<MemoNode>(std::move(body), type, channel);
}

}  // namespace thresher
