#include "exec/ordered_queue.h"

#include <algorithm>

#include "base/error.h"
#include "base/memory_budget.h"
#include "base/memory_manager.h"
#include "kernels/column_codec.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// About a morsel for each worker, so that all can run while the first is being read.
constexpr size_t kRowsPerThread = 64 * kBatchCapacity;

constexpr size_t kSmallestWeight = kBatchCapacity / 16;

class QueueSource final : public Source {
 public:
  explicit QueueSource(std::shared_ptr<OrderedQueue> queue) : queue_(std::move(queue)) {}

  size_t max_concurrency() const override { return SIZE_MAX; }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<State>(*queue_); }

 private:
  class State final : public SourceState {
   public:
    explicit State(OrderedQueue& queue) : queue_(queue) {}

    Supply claim(uint64_t& morsel, const Waker& wake) override { return queue_.pop(held_, morsel, wake); }
    bool next(Batch& batch) override {
      batch = std::get<Batch>(std::exchange(held_, {}));
      return batch.row_count > 0;
    }

   private:
    OrderedQueue& queue_;
    ResultPart held_;
  };

  std::shared_ptr<OrderedQueue> queue_;
};

}  // namespace

class OrderedQueue::Writer final : public SinkState {
 public:
  explicit Writer(OrderedQueue& queue) : queue_(queue) {}

  void consume(Batch&& batch, uint64_t sequence) override {
    if (!queue_.packs_.load(std::memory_order_acquire)) return queue_.push(std::move(batch), sequence);
    if (!packer_) packer_.emplace(queue_.packed_fields_);
    if (packer_->is_empty() &&
        (!first_ || first_->selected_count() + batch.selected_count() <= kBatchCapacity)) {
      if (first_) queue_.push(std::move(*first_), sequence);
      first_ = std::move(batch);
      return;
    }
    const MemoryBudget::Scope uncharged(nullptr);
    try {
      if (const std::optional<Batch> first = std::exchange(first_, std::nullopt)) packer_->append(*first);
      packer_->append(batch);
    } catch (const Error& error) {
      // As when the reader packs the rows.
      fail(ErrorKind::InvalidInput, "{}", error.what());
    }
    if (packer_->is_full()) flush(sequence);
  }
  void end_morsel(uint64_t sequence) override {
    flush(sequence);
    queue_.end_morsel(sequence);
  }
  bool has_room(uint64_t sequence, const Waker& wake) override { return queue_.has_room(sequence, wake); }

 private:
  void flush(uint64_t sequence) {
    if (std::optional<Batch> first = std::exchange(first_, std::nullopt))
      queue_.push(std::move(*first), sequence);
    if (!packer_ || packer_->is_empty()) return;
    const MemoryBudget::Scope uncharged(nullptr);
    Owned<ArrowArray> array = packer_->finish();
    const auto weight = static_cast<size_t>(array.length);
    queue_.push(Held{std::move(array), weight}, sequence);
  }

  OrderedQueue& queue_;
  /// Waits to see whether enough rows follow it for an array of their own.
  std::optional<Batch> first_;
  std::optional<ArrayPacker> packer_;
};

OrderedQueue::OrderedQueue(const QueryContext& context)
    : capacity_(context.thread_count() * kRowsPerThread),
      bytes_per_row_(context.memory().stream_bytes() / capacity_ + 1) {}

std::unique_ptr<SinkState> OrderedQueue::make_state() { return std::make_unique<Writer>(*this); }

Job OrderedQueue::finish(QueryContext& /*context*/, SinkStates /*states*/) {
  const std::lock_guard lock(mutex_);
  finished_ = true;
  wake_readers();
  co_return;
}

void OrderedQueue::pack_arrays(std::vector<Field> fields) {
  packed_fields_ = std::move(fields);
  packs_.store(true, std::memory_order_release);
}

void OrderedQueue::push(Batch batch, uint64_t sequence) {
  batch = materialize(std::move(batch));
  const size_t weight =
      std::max({batch.row_count, kSmallestWeight, bytes_of(batch.columns, batch.row_count) / bytes_per_row_});
  push(Held{std::move(batch), weight}, sequence);
}

void OrderedQueue::push(Held held, uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  held_rows_ += held.weight;
  morsels_[sequence].batches.push_back(std::move(held));
  if (sequence == next_sequence_) wake_readers();
}

void OrderedQueue::end_morsel(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  morsels_[sequence].ended = true;
  drop_ended_morsels();
  wake_writers();
  if (!starves_readers(next_sequence_)) wake_readers();
}

bool OrderedQueue::has_room(uint64_t sequence, const Waker& wake) {
  const std::lock_guard lock(mutex_);
  if (closed_ || held_rows_ < capacity_ || starves_readers(sequence)) return true;
  writers_.emplace_back(sequence, wake);
  return false;
}

Supply OrderedQueue::pop(ResultPart& rows, uint64_t& number, const Waker& wake) {
  const std::lock_guard lock(mutex_);
  if (starves_readers(next_sequence_)) {
    if (closed_ || finished_) return Supply::Exhausted;
    readers_.push_back(wake);
    return Supply::Blocked;
  }
  std::deque<Held>& batches = morsels_.begin()->second.batches;
  rows = std::move(batches.front().rows);
  held_rows_ -= batches.front().weight;
  batches.pop_front();
  number = popped_++;
  drop_ended_morsels();
  wake_writers();
  return Supply::Ready;
}

void OrderedQueue::close() {
  std::map<uint64_t, Morsel> dropped;  // Outlives the lock: releasing imported buffers runs foreign code.
  const std::lock_guard lock(mutex_);
  closed_ = true;
  dropped.swap(morsels_);
  held_rows_ = 0;
  wake_writers();
  wake_readers();
}

void OrderedQueue::drop_ended_morsels() {
  for (auto head = morsels_.begin(); head != morsels_.end() && head->first == next_sequence_ &&
                                     head->second.ended && head->second.batches.empty();
       ++next_sequence_) {
    head = morsels_.erase(head);
  }
}

/// Whether readers have nothing to take until this morsel gives more.
bool OrderedQueue::starves_readers(uint64_t sequence) const {
  if (sequence != next_sequence_) return false;
  return morsels_.empty() || morsels_.begin()->first != sequence || morsels_.begin()->second.batches.empty();
}

void OrderedQueue::wake_writers() {
  // Waiting for some slack saves waking them for every batch.
  const bool has_slack = 4 * held_rows_ <= 3 * capacity_;
  std::erase_if(writers_, [&](const auto& writer) {
    const bool wakes = has_slack || starves_readers(writer.first);
    if (wakes) writer.second();
    return wakes;
  });
}

void OrderedQueue::wake_readers() {
  for (const Waker& wake : readers_) wake();
  readers_.clear();
}

std::shared_ptr<Source> make_queue_source(std::shared_ptr<OrderedQueue> queue) {
  return std::make_shared<QueueSource>(std::move(queue));
}

}  // namespace thresher
