#include "exec/write.h"

#include "base/block_pool.h"
#include "base/memory_budget.h"
#include "base/memory_manager.h"
#include "scan/table_writer.h"

namespace thresher {

namespace {

/// Two for each worker keep all of them busy, if the memory limit has room for those.
size_t most_pieces_in_memory(const QueryContext& context, const TableWriter& writer) {
  const size_t affordable = context.memory().limit() / 4 / std::max<size_t>(writer.fixed_piece_bytes(), 1);
  return std::clamp<size_t>(affordable, 1, 2 * context.thread_count());
}

class WriteSource final : public Source, public std::enable_shared_from_this<WriteSource> {
 public:
  WriteSource(QueryContext& context, std::shared_ptr<OrderedQueue> rows, std::shared_ptr<TableWriter> writer)
      : context_(context),
        rows_(std::move(rows)),
        writer_(std::move(writer)),
        most_pieces_(most_pieces_in_memory(context, *writer_)),
        // A piece is held as rows, as values on their way and as bytes.
        piece_bytes_(std::min<size_t>(context.memory().limit() / (8 * most_pieces_), 1 << 30)) {}

  /// A load leaves many buffers idle. As many go back to the system as the table has grown by, so a series of
  /// loads faults in at most twice the pages that it keeps.
  ~WriteSource() override {
    constexpr size_t kLeastGrowth = size_t{8} << 20;
    if (const size_t used = budget_->manager().used(); used > used_before_ + kLeastGrowth)
      free_idle_blocks(used - used_before_);
  }

  size_t max_concurrency() const override { return SIZE_MAX; }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<State>(*this); }

  void release_waiters() {
    const std::lock_guard lock(mutex_);
    wake_waiters();
  }

 private:
  struct ReadyTask {
    TableWriter::Task run;
    TableWriter::Ticket ticket;
  };

  class State final : public SourceState {
   public:
    explicit State(WriteSource& source) : source_(source) {}

    Supply claim(uint64_t& morsel, const Waker& wake) override { return source_.claim(task_, morsel, wake); }

    bool next(Batch& /*batch*/) override {
      const ReadyTask task = std::exchange(task_, {});
      task.run(task.ticket);
      return false;
    }

   private:
    WriteSource& source_;
    ReadyTask task_;
  };

  /// Counts its piece as being in memory while it lives. The writer may keep it longer than the source lives.
  class PieceInMemory {
   public:
    explicit PieceInMemory(std::weak_ptr<WriteSource> source) : source_(std::move(source)) {}
    PieceInMemory(const PieceInMemory&) = delete;
    PieceInMemory& operator=(const PieceInMemory&) = delete;
    ~PieceInMemory() {
      const std::shared_ptr<WriteSource> source = source_.lock();
      if (!source) return;
      const std::lock_guard lock(source->mutex_);
      --source->pieces_in_memory_;
      source->wake_waiters();
    }

   private:
    std::weak_ptr<WriteSource> source_;
  };

  Supply claim(ReadyTask& task, uint64_t& number, const Waker& wake) {
    TableWriter::Ticket ticket;  // Outlives the lock, which its destructor takes.
    const std::lock_guard lock(mutex_);
    if (context_.is_stopped()) return Supply::Exhausted;
    if (ready_.empty()) {
      TableWriter::Piece piece;
      if (const Supply supply = cut_piece(piece, wake); supply != Supply::Ready) return supply;
      ticket = std::make_shared<const PieceInMemory>(weak_from_this());
      ++pieces_in_memory_;
      for (TableWriter::Task& run : piece) ready_.push_back({std::move(run), ticket});
      if (ready_.size() > 1) wake_waiters();
    }
    task = std::move(ready_.front());
    ready_.pop_front();
    number = claimed_++;
    return Supply::Ready;
  }

  Supply cut_piece(TableWriter::Piece& piece, const Waker& wake) {
    if (pieces_in_memory_ >= most_pieces_) {
      waiters_.push_back(wake);
      return Supply::Blocked;
    }
    while (true) {
      if (std::optional<TableWriter::Piece> next = writer_->take_piece()) {
        piece = std::move(*next);
        return Supply::Ready;
      }
      if (has_all_rows_) return Supply::Exhausted;
      ResultPart part;
      uint64_t part_number = 0;
      const Supply supply = rows_->pop(part, part_number, wake);
      if (supply == Supply::Blocked) return supply;
      has_all_rows_ = supply == Supply::Exhausted;
      has_all_rows_ ? writer_->end() : writer_->push(std::get<Batch>(part), piece_bytes_);
    }
  }

  void wake_waiters() {
    for (const Waker& wake : std::exchange(waiters_, {})) wake();
  }

  QueryContext& context_;
  const std::shared_ptr<OrderedQueue> rows_;
  const std::shared_ptr<TableWriter> writer_;
  const size_t most_pieces_;
  const size_t piece_bytes_;
  const std::shared_ptr<MemoryBudget> budget_ = MemoryBudget::current();
  const size_t used_before_ = context_.memory().used();

  std::mutex mutex_;
  bool has_all_rows_ = false;
  uint64_t claimed_ = 0;
  size_t pieces_in_memory_ = 0;
  std::deque<ReadyTask> ready_;
  std::vector<Waker> waiters_;
};

}  // namespace

std::shared_ptr<Source> make_write_source(QueryContext& context, std::shared_ptr<OrderedQueue> rows,
                                          std::shared_ptr<TableWriter> writer) {
  auto source = std::make_shared<WriteSource>(context, std::move(rows), std::move(writer));
  context.on_stop([weak = std::weak_ptr(source)] {
    if (const auto running = weak.lock()) running->release_waiters();
  });
  return source;
}

}  // namespace thresher
