#include "exec/row_set.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "kernels/column_builder.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Row numbers are signed 32-bit indices to the gather instructions.
constexpr size_t kMostRows = INT32_MAX;

/// Gives `whole` the NULLs and the strings of `part`, whose rows start at `first`.
void adopt(const Vector& part, size_t first, size_t count, Vector& whole) {
  whole.keep_strings_of(part);
  for (size_t word = 0; part.may_have_nulls() && word < bitmap_words(count); ++word) {
    for (uint64_t nulls = ~part.validity()[word]; nulls != 0; nulls &= nulls - 1) {
      if (const size_t row = 64 * word + std::countr_zero(nulls); row < count) whole.set_null(first + row);
    }
  }
}

class CollectedSource final : public RowRangeSource {
 public:
  CollectedSource(std::shared_ptr<const RowCollector> collector, std::vector<size_t> channels,
                  size_t batch_size)
      : RowRangeSource(batch_size), collector_(std::move(collector)), channels_(std::move(channels)) {}

 private:
  size_t row_count() const override {
    return collector_->order() ? collector_->order()->size() : collector_->rows().row_count;
  }

  Batch read(size_t first, size_t count) const override {
    const std::vector<Vector>& columns = collector_->rows().columns;
    Batch batch{.row_count = count};
    if (const auto& order = collector_->order()) {
      slice_columns(columns, channels_, {order->data() + first, count, order->buffer()}, batch.columns);
    } else {
      for (const size_t channel : channels_) batch.columns.push_back(columns[channel].window(first, count));
    }
    return batch;
  }

  std::shared_ptr<const RowCollector> collector_;
  std::vector<size_t> channels_;
};

}  // namespace

RowCollector::RowCollector(const std::vector<LogicalType>& types) {
  for (const LogicalType& type : types) rows_.columns.emplace_back(type);
}

std::unique_ptr<SinkState> RowCollector::make_state() { return std::make_unique<State>(); }

void RowCollector::State::consume(Batch&& batch, uint64_t sequence) {
  chunks.push_back({sequence, materialize(std::move(batch))});
}

Job RowCollector::finish(QueryContext& context, SinkStates states) {
  // A morsel's chunks lie in one state, in their order.
  std::vector<std::pair<uint64_t, Batch*>> chunks;
  for (const auto& state : states) {
    for (Chunk& chunk : static_cast<State&>(*state).chunks) chunks.emplace_back(chunk.sequence, &chunk.batch);
  }
  std::ranges::sort(chunks);
  std::vector<size_t> starts{0};
  for (const auto& [sequence, batch] : chunks) starts.push_back(starts.back() + batch->row_count);
  rows_.row_count = starts.back();
  if (rows_.row_count > kMostRows)
    fail(ErrorKind::OutOfRange, "a sort or the build side of a join holds at most {} rows", kMostRows);

  std::vector<size_t> nested;
  for (size_t channel = 0; channel < rows_.columns.size(); ++channel) {
    Vector& whole = rows_.columns[channel];
    if (whole.type().is_nested()) {
      nested.push_back(channel);
      continue;
    }
    whole.reset(whole.type(), rows_.row_count);
    for (size_t i = 0; i < chunks.size(); ++i)
      adopt(chunks[i].second->columns[channel], starts[i], starts[i + 1] - starts[i], whole);
  }
  co_await context.for_each(nested.size(), [&](size_t index) {
    ColumnBuilder whole(rows_.columns[nested[index]].type());
    whole.reserve(rows_.row_count);
    for (const auto& [sequence, batch] : chunks) {
      context.raise_if_stopped();
      whole.append(batch->columns[nested[index]], batch->rows());
    }
    rows_.columns[nested[index]] = whole.finish();
  });
  co_await context.for_each_batch(rows_.row_count, [&](size_t first, size_t count) {
    // Copies the chunks that start in this piece.
    for (size_t i = std::ranges::lower_bound(starts, first) - starts.begin(); starts[i] < first + count;
         ++i) {
      Batch& batch = *chunks[i].second;
      for (size_t channel = 0; channel < rows_.columns.size(); ++channel) {
        if (rows_.columns[channel].type().is_nested()) continue;
        const size_t width = rows_.columns[channel].type().width();
        std::memcpy(rows_.columns[channel].mutable_values() + starts[i] * width,
                    batch.columns[channel].values(), batch.row_count * width);
      }
      batch.clear();
    }
  });
}

std::shared_ptr<Source> make_collected_source(std::shared_ptr<const RowCollector> collector,
                                              std::vector<size_t> channels, size_t batch_size) {
  return std::make_shared<CollectedSource>(std::move(collector), std::move(channels), batch_size);
}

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
