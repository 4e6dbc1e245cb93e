#include "exec/window/window.h"

#include <fmt/core.h>

#include <algorithm>

#include <ranges>
#include "base/memory_manager.h"
#include "exec/collector.h"
#include "exec/page_partitioner.h"
#include "exec/query_context.h"
#include "exec/window/calls.h"
#include "kernels/compare.h"

namespace thresher {

namespace {

/// Fewer rows than this are not worth the set-up of a part, or of a second worker on one.
constexpr size_t kFewRows = 16 * kBatchCapacity;

/// Whole partitions, ready to be read in any order.
struct PreparedPart {
  Job prepare(QueryContext& context, const WindowSpec& spec, PageList pages, size_t room) {
    co_await sorted.sort(context, spec, std::move(pages), room);
    calls.resize(spec.calls.size());
    co_await context.for_each(
        calls.size(), [&](size_t index) { calls[index] = prepare_call(context, sorted, spec.calls[index]); });
  }

  SortedPart sorted;
  std::vector<PreparedCall> calls;
};

/// One worker's view of a part.
class PartReader {
 public:
  PartReader(const PreparedPart& part, size_t batch_size) : part_(part.sorted), batch_size_(batch_size) {
    for (const PreparedCall& call : part.calls) evaluators_.push_back(call());
  }

  void seek(size_t first, size_t end) {
    next_ = first;
    end_ = std::min(end, part_.row_count);
  }

  bool next(Batch& batch) {
    if (next_ >= end_) return false;
    batch.row_count = std::min(batch_size_, end_ - next_);
    places_->locate(part_, next_, batch.row_count);
    for (size_t channel = 0; channel < part_.spec->kept_columns; ++channel)
      batch.columns.push_back(part_.columns[channel].range(next_, batch.row_count));
    for (const CallEvaluator& evaluate : evaluators_) batch.columns.push_back(evaluate(*places_));
    next_ += batch.row_count;
    return true;
  }

 private:
  const SortedPart& part_;
  size_t batch_size_;
  std::vector<CallEvaluator> evaluators_;
  std::unique_ptr<RowPlaces> places_ = std::make_unique_for_overwrite<RowPlaces>();
  size_t next_ = 0;
  size_t end_ = 0;
};

/// Each morsel is a part, which one worker prepares and reads.
class SmallParts final : public IndexedSource {
 public:
  SmallParts(QueryContext& context, const WindowSpec& spec, std::vector<PageList> parts)
      : context_(context), spec_(spec), parts_(std::move(parts)) {}

  size_t morsel_count() const override { return parts_.size(); }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public State {
   public:
    explicit Reader(SmallParts& source) : State(source), owner_(source) {}
    bool next(Batch& batch) override { return reader_->next(batch); }

   private:
    void open(size_t morsel) override {
      QueryContext& context = owner_.context_;
      reader_.reset();
      part_ = {};
      grant_ = {};
      PageList pages = std::exchange(owner_.parts_[morsel], {});
      grant_ =
          context.memory().grant_share(context.thread_count(), SortedPart::memory_for(owner_.spec_, pages));
      context.run_inline(part_.prepare(context, owner_.spec_, std::move(pages), grant_.bytes()));
      reader_ = std::make_unique<PartReader>(part_, context.options().batch_size);
      reader_->seek(0, SIZE_MAX);
    }

    SmallParts& owner_;
    Grant grant_;
    PreparedPart part_;
    std::unique_ptr<PartReader> reader_;
  };

  QueryContext& context_;
  const WindowSpec& spec_;
  std::vector<PageList> parts_;
};

/// One part, which all workers prepare and read.
class LargePart final : public IndexedSource {
 public:
  explicit LargePart(size_t batch_size) : batch_size_(batch_size) {}

  size_t morsel_count() const override { return (part.sorted.row_count + morsel_rows() - 1) / morsel_rows(); }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<Reader>(*this); }

  Grant grant;
  PreparedPart part;

 private:
  class Reader final : public State {
   public:
    explicit Reader(LargePart& source)
        : State(source), morsel_rows_(source.morsel_rows()), reader_(source.part, source.batch_size_) {}
    bool next(Batch& batch) override { return reader_.next(batch); }

   private:
    void open(size_t morsel) override { reader_.seek(morsel * morsel_rows_, (morsel + 1) * morsel_rows_); }

    size_t morsel_rows_;
    PartReader reader_;
  };

  size_t morsel_rows() const { return 8 * batch_size_; }

  size_t batch_size_;
};

/// Cuts rows that ascend by a key into parts of at least `least_rows`, between two values of the key.
std::vector<PageList> cut_between_keys(PageList pages, size_t key, size_t least_rows) {
  std::vector<PageList> parts(1);
  for (PagePtr& page : std::move(pages).release()) {
    if (parts.back().row_count() < least_rows) {
      parts.back().add(std::move(page));
      continue;
    }
    const auto keys_of = [key](const Page& each) { return each.read({&key, 1}).columns[0]; };
    const Page& previous = *parts.back().pages().back();
    const Vector before = keys_of(previous);
    const Vector keys = keys_of(*page);
    const EntryComparator compare = entry_comparator(keys.type().physical());
    const size_t count = page->row_count();
    const auto places = std::views::iota(size_t{0}, count);
    const size_t continuing =
        std::ranges::partition_point(
            places, [&](size_t row) { return compare(before, previous.row_count() - 1, keys, row) == 0; }) -
        places.begin();
    if (continuing == count) {
      parts.back().add(std::move(page));
      continue;
    }
    const RowSet rows = page->read();
    if (continuing > 0) parts.back().add(Page::make(window_of(rows.columns, 0, continuing)));
    parts.emplace_back().add(Page::make(window_of(rows.columns, continuing, count - continuing)));
  }
  return parts;
}

/// Cuts its input into parts by the hash of the partition keys, or where an ascending one changes.
class WindowInput final : public Sink {
 public:
  WindowInput(QueryContext& context, WindowSpec window)
      : spec(std::move(window)), room_(context.memory().share(context.thread_count())) {}

  std::unique_ptr<SinkState> make_state() override {
    if (spec.partition_by.empty() || spec.is_clustered) return std::make_unique<CollectorState>();
    return std::make_unique<State>(spec.partition_by, room_);
  }

  Job finish(QueryContext& context, SinkStates states) override {
    if (spec.partition_by.empty()) {
      parts.push_back(take_pages_in_order(states));
      co_return;
    }
    if (spec.is_clustered) {
      parts = cut_between_keys(take_pages_in_order(states), spec.partition_by[0],
                               4 * context.options().batch_size);
      co_return;
    }
    std::vector<std::vector<PageList>> gathered(states.size());
    co_await context.for_each(states.size(), [&](size_t worker) {
      gathered[worker] = static_cast<State&>(*states[worker]).partitioner.finish();
    });
    for (size_t partition = 0; partition < PagePartitioner::fan_out(room_); ++partition) {
      if (parts.empty() || parts.back().row_count() >= kFewRows / 8) parts.emplace_back();
      for (const std::vector<PageList>& own : gathered) parts.back().add(own[partition]);
    }
  }

  const WindowSpec spec;
  std::vector<PageList> parts;

 private:
  struct State final : SinkState {
    State(const std::vector<size_t>& keys, size_t room)
        : partitioner(keys, PagePartitioner::fan_out(room), 0, room) {}
    void consume(Batch&& batch, uint64_t /*sequence*/) override { partitioner.push(batch); }

    PagePartitioner partitioner;
  };

  size_t room_;
};

/// A round for each part that would keep the other workers waiting, and then one for all the rest.
class WindowOutput final : public Rounds {
 public:
  explicit WindowOutput(std::shared_ptr<WindowInput> input) : input_(std::move(input)) {}

  Job next(QueryContext& context, std::shared_ptr<Source>& source) override {
    std::vector<PageList>& parts = input_->parts;
    std::erase_if(parts, [](const PageList& part) { return part.row_count() == 0; });
    if (parts.empty()) co_return;
    size_t row_count = 0;
    for (const PageList& part : parts) row_count += part.row_count();
    PageList& largest = *std::ranges::max_element(parts, {}, &PageList::row_count);
    if (largest.row_count() <= std::max(row_count / context.thread_count() / 2, kFewRows) &&
        parts.size() > 1) {
      small_count_ = parts.size();
      source = std::make_shared<SmallParts>(context, input_->spec, std::exchange(parts, {}));
      co_return;
    }
    ++large_count_;
    const auto large = std::make_shared<LargePart>(context.options().batch_size);
    std::optional<Grant> whole = context.memory().try_grant(SortedPart::memory_for(input_->spec, largest));
    large->grant = whole ? std::move(*whole)
                         : context.memory().grant_share(1, SortedPart::memory_for(input_->spec, largest) - 1);
    co_await large->part.prepare(context, input_->spec, std::exchange(largest, {}), large->grant.bytes());
    source = large;
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(fmt::format("parts: {} for all workers, {} for one each", large_count_, small_count_));
  }

 private:
  std::shared_ptr<WindowInput> input_;
  size_t large_count_ = 0;
  size_t small_count_ = 0;
};

}  // namespace

WindowOperator make_window(QueryContext& context, WindowSpec spec) {
  const auto input = std::make_shared<WindowInput>(context, std::move(spec));
  return {input, std::make_shared<WindowOutput>(input)};
}

}  // namespace thresher
