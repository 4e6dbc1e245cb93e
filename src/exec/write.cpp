#include "exec/write.h"

#include "base/memory_manager.h"
#include "io/files/file_writer.h"

namespace thresher {

namespace {

class WriteSource final : public Source {
 public:
  WriteSource(QueryContext& context, std::shared_ptr<OrderedQueue> rows, std::shared_ptr<FileWriter> writer)
      : context_(context),
        rows_(std::move(rows)),
        writer_(std::move(writer)),
        most_unwritten_(2 * context.thread_count()),
        // A piece is held as rows, as values on their way and as bytes.
        piece_bytes_(std::min<size_t>(context.memory().limit() / (8 * most_unwritten_), 1 << 30)) {}

  size_t max_concurrency() const override { return SIZE_MAX; }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<State>(*this); }

  void release_waiters() {
    const std::lock_guard lock(mutex_);
    wake_waiters();
  }

 private:
  class State final : public SourceState {
   public:
    explicit State(WriteSource& source) : source_(source) {}

    Supply claim(uint64_t& morsel, const Waker& wake) override {
      const Supply supply = source_.claim(piece_, number_, wake);
      morsel = number_;
      return supply;
    }

    bool next(Batch& /*batch*/) override {
      std::function<void()> append = source_.writer_->encode(piece_.value());
      piece_.reset();
      source_.append_in_turn(number_, std::move(append));
      return false;
    }

   private:
    WriteSource& source_;
    std::optional<FileWriter::Piece> piece_;
    uint64_t number_ = 0;
  };

  Supply claim(std::optional<FileWriter::Piece>& piece, uint64_t& number, const Waker& wake) {
    const std::lock_guard lock(mutex_);
    if (context_.is_stopped()) return Supply::Exhausted;
    if (claimed_ - appended_ >= most_unwritten_) {
      waiters_.push_back(wake);
      return Supply::Blocked;
    }
    while (!(piece = writer_->take_piece())) {
      if (has_all_rows_) return Supply::Exhausted;
      ResultPart part;
      uint64_t part_number = 0;
      const Supply supply = rows_->pop(part, part_number, wake);
      if (supply == Supply::Blocked) return supply;
      has_all_rows_ = supply == Supply::Exhausted;
      has_all_rows_ ? writer_->end() : writer_->push(std::get<Batch>(part), piece_bytes_);
    }
    number = claimed_++;
    return Supply::Ready;
  }

  /// The worker that brings the next piece appends those that wait behind it too.
  void append_in_turn(uint64_t number, std::function<void()> append) {
    std::unique_lock lock(mutex_);
    encoded_.emplace(number, std::move(append));
    while (auto next = encoded_.extract(appended_)) {
      lock.unlock();
      std::exchange(next.mapped(), nullptr)();
      lock.lock();
      ++appended_;
      wake_waiters();
    }
  }

  void wake_waiters() {
    for (const Waker& wake : std::exchange(waiters_, {})) wake();
  }

  QueryContext& context_;
  const std::shared_ptr<OrderedQueue> rows_;
  const std::shared_ptr<FileWriter> writer_;
  const size_t most_unwritten_;
  const size_t piece_bytes_;

  std::mutex mutex_;
  bool has_all_rows_ = false;
  uint64_t claimed_ = 0;
  uint64_t appended_ = 0;
  std::map<uint64_t, std::function<void()>> encoded_;
  std::vector<Waker> waiters_;
};

}  // namespace

std::shared_ptr<Source> make_write_source(QueryContext& context, std::shared_ptr<OrderedQueue> rows,
                                          std::shared_ptr<FileWriter> writer) {
  auto source = std::make_shared<WriteSource>(context, std::move(rows), std::move(writer));
  context.on_stop([weak = std::weak_ptr(source)] {
    if (const auto running = weak.lock()) running->release_waiters();
  });
  return source;
}

}  // namespace thresher
