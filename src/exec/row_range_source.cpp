#include "exec/row_range_source.h"

#include <algorithm>

namespace thresher {

class RowRangeSource::Reader final : public State {
 public:
  explicit Reader(RowRangeSource& source) : State(source), rows_(source) {}

  bool next(Batch& batch) override {
    if (next_ == end_) return false;
    const size_t count = std::min(rows_.batch_size_, end_ - next_);
    batch = rows_.read(next_, count);
    next_ += count;
    return true;
  }

 private:
  void open(size_t morsel) override {
    next_ = morsel * rows_.morsel_rows();
    end_ = std::min(rows_.row_count(), next_ + rows_.morsel_rows());
  }

  const RowRangeSource& rows_;
  size_t next_ = 0;
  size_t end_ = 0;
};

std::unique_ptr<SourceState> RowRangeSource::make_state() { return std::make_unique<Reader>(*this); }

}  // namespace thresher
