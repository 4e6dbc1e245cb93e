#include "exec/join/partitioned_join.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "exec/collector.h"
#include "exec/sort/runs.h"
#include "kernels/select.h"

namespace thresher {

namespace {

/// More than a partitioner can use, unless rows are very wide.
constexpr size_t kPartitionerRoom = size_t{48} << 20;

struct PartitionPair {
  PageList build;
  PageList probe;
  size_t level = 0;
  /// Whether hashing again may make it smaller.
  bool is_divisible = false;
};

/// Joins a block of build rows with some probe pages, on one thread.
class BlockJoin {
 public:
  BlockJoin(QueryContext& context, const JoinSpec& spec, PageList block, std::vector<PagePtr> probe_pages,
            CarriedMarks* carried)
      : context_(context), probe_pages_(std::move(probe_pages)) {
    const auto build = std::make_shared<JoinBuild>(spec.matches, spec.unknowns);
    context.run_inline(build->finish(context, spec.build_types, std::move(block)));
    ProbeSetup setup = spec.setup;
    setup.build = build;
    setup.carried = carried;
    probe_ = spec.make_probe(std::move(setup));
    if (probe_->ignores_input()) probe_pages_.clear();
    probing_ = probe_->make_state();
  }

  /// As `SourceState::next`.
  bool next(Batch& batch) {
    if (!probing_) {
      uint64_t morsel = 0;
      return reading_rest_ &&
             (reading_rest_->next(batch) || reading_rest_->claim(morsel, {}) == Supply::Ready);
    }
    if (is_pulling_ && probing_->pull(batch)) return true;
    is_pulling_ = next_page_ < probe_pages_.size();
    if (is_pulling_) {
      RowSet rows = std::exchange(probe_pages_[next_page_++], nullptr)->read();
      probing_->push({std::move(rows.columns), rows.row_count});
      return true;
    }
    probe_->return_state(*std::exchange(probing_, nullptr));
    context_.run_inline(probe_->finalize(context_, rest_));
    if (rest_) reading_rest_ = rest_->make_state();
    return true;
  }

 private:
  QueryContext& context_;
  std::vector<PagePtr> probe_pages_;
  size_t next_page_ = 0;
  bool is_pulling_ = false;
  std::unique_ptr<Probe> probe_;
  std::unique_ptr<TransformState> probing_;
  std::shared_ptr<Source> rest_;
  std::unique_ptr<SourceState> reading_rest_;
};

class PartitionedJoin final : public IndexedSource {
 public:
  PartitionedJoin(QueryContext& context, std::shared_ptr<const JoinSpec> spec, JoinPartitions build,
                  JoinPartitions probe)
      : context_(context), spec_(std::move(spec)), in_every_build_(std::move(build.untestable)) {
    if (probe.untestable.row_count() > 0) {
      PageList all;
      for (const PageList& partition : build.keyed) all.add(partition);
      pairs_.push_back({std::move(all), std::move(probe.untestable)});
    }
    probe.keyed.resize(build.keyed.size());
    if (build.keyed.size() == 1 && !spec_->keeps_build) {
      // Without keys, the workers can still divide the probe rows.
      const size_t first = pairs_.size();
      pairs_.resize(first + context.thread_count(), {build.keyed[0]});
      size_t turn = 0;
      for (const PagePtr& page : probe.keyed[0].pages())
        pairs_[first + turn++ % context.thread_count()].probe.add(page);
      return;
    }
    for (size_t i = 0; i < build.keyed.size(); ++i)
      pairs_.push_back({std::move(build.keyed[i]), std::move(probe.keyed[i]), 0, build.keyed.size() > 1});
  }

  size_t morsel_count() const override { return pairs_.size(); }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<Joiner>(*this); }

 private:
  class Joiner final : public State {
   public:
    explicit Joiner(PartitionedJoin& join)
        : State(join),
          join_(join),
          context_(join.context_),
          spec_(*join.spec_),
          grant_(context_.memory().grant_share(context_.thread_count())) {}

    bool next(Batch& batch) override {
      if (block_ && block_->next(batch)) return true;
      block_.reset();
      if (!blocks_.empty()) {
        start_block();
      } else if (!pending_.empty()) {
        PartitionPair pair = std::move(pending_.back());
        pending_.pop_back();
        start_pair(std::move(pair));
      } else {
        return false;
      }
      return true;
    }

   private:
    void open(size_t morsel) override { pending_.push_back(std::move(join_.pairs_[morsel])); }

    size_t memory_for(const PageList& build) const {
      return spec_.memory_for(build.row_count(), build.bytes());
    }

    void start_pair(PartitionPair pair) {
      if (pair.probe.row_count() == 0 && (!spec_.keeps_build || pair.build.row_count() == 0)) return;
      const bool is_forced = context_.memory().is_forced();
      const size_t room = is_forced ? memory_for(pair.build) / 2 : grant_.bytes();
      if (memory_for(pair.build) > room && pair.is_divisible &&
          pair.level < (is_forced ? 1 : PagePartitioner::kDeepestLevel))
        return split(std::move(pair), room);

      pair.build.add(join_.in_every_build_);
      if (spec_.nearest_first && memory_for(pair.build) > room)
        pair.build = sorted(std::move(pair.build), room / 2);
      blocks_.emplace_back();
      for (PagePtr& page : std::move(pair.build).release()) {
        const bool is_full =
            blocks_.back().row_count() > 0 &&
            (memory_for(blocks_.back()) + spec_.memory_for(page->row_count(), page->bytes()) > room ||
             blocks_.back().row_count() > kMostRowsInMemory / 2);
        if (is_full && !(is_forced && blocks_.size() == 3)) blocks_.emplace_back();
        blocks_.back().add(std::move(page));
      }
      carried_.reset();
      if (blocks_.size() > 1) carried_.emplace(pair.probe.row_count(), spec_.nearest_first.has_value());
      probe_pages_ = std::move(pair.probe).release();
    }

    PageList sorted(PageList build, size_t room) const {
      SortSpec sort{spec_.build_types, {*spec_.nearest_first}, std::vector<size_t>(spec_.build_types.size())};
      std::iota(sort.output.begin(), sort.output.end(), 0);
      return sort_pages(context_, sort, std::move(build), room);
    }

    void start_block() {
      PageList block = std::move(blocks_.front());
      blocks_.pop_front();
      if (carried_) carried_->is_last_block = blocks_.empty();
      block_.emplace(context_, spec_, std::move(block),
                     blocks_.empty() ? std::exchange(probe_pages_, {}) : probe_pages_,
                     carried_ ? &*carried_ : nullptr);
    }

    void split(PartitionPair pair, size_t room) {
      const size_t build_rows = pair.build.row_count();
      const size_t count = std::clamp<size_t>(2 * memory_for(pair.build) / (room + 1), 4,
                                              PagePartitioner::fan_out(grant_.bytes()));
      const auto partition = [&](PageList pages, const JoinSpec::Keys& keys) {
        PagePartitioner partitioner(keys.equal, count, pair.level + 1, grant_.bytes());
        for (PagePtr& page : std::move(pages).release()) {
          context_.raise_if_stopped();
          for (const Batch& batch : std::exchange(page, nullptr)->read_batches()) partitioner.push(batch);
        }
        return partitioner.finish();
      };
      std::vector<PageList> builds = partition(std::move(pair.build), spec_.build_keys);
      std::vector<PageList> probes = partition(std::move(pair.probe), spec_.probe_keys);
      for (size_t i = 0; i < count; ++i) {
        // A part that has kept nearly all the rows is nearly all one key.
        const bool is_divisible = builds[i].row_count() < build_rows - build_rows / 8;
        pending_.push_back({std::move(builds[i]), std::move(probes[i]), pair.level + 1, is_divisible});
      }
    }

    PartitionedJoin& join_;
    QueryContext& context_;
    const JoinSpec& spec_;
    Grant grant_;
    std::vector<PartitionPair> pending_;
    /// Of the pair that is being joined.
    std::deque<PageList> blocks_;
    std::vector<PagePtr> probe_pages_;
    std::optional<CarriedMarks> carried_;
    std::optional<BlockJoin> block_;
  };

  QueryContext& context_;
  const std::shared_ptr<const JoinSpec> spec_;
  const PageList in_every_build_;
  /// The worker that claims one takes it.
  std::vector<PartitionPair> pairs_;
};

}  // namespace

JoinPartitioner::JoinPartitioner(QueryContext& context, const JoinSpec::Keys& keys, size_t count)
    : grant_(context.memory().grant_share(context.thread_count(), kPartitionerRoom)),
      tested_(keys.tested),
      keyed_(keys.equal, count, 0, grant_.bytes()),
      untestable_({}, 1, 0, grant_.bytes()) {}

void JoinPartitioner::push(Batch batch) {
  if (!tested_.empty()) {
    const Buffer valid(kBatchCapacity * sizeof(uint32_t));
    const Buffer nulls(kBatchCapacity * sizeof(uint32_t));
    Rows rows = batch.rows();
    for (const size_t channel : tested_)
      rows = valid_rows(batch.columns[channel], rows, valid.data<uint32_t>());
    if (rows.count < batch.selected_count()) {
      Batch untestable = batch;
      untestable.select(nulls, subtract_rows(batch.rows(), rows, nulls.data<uint32_t>()));
      untestable_.push(untestable);
      batch.select(valid, rows.count);
    }
  }
  keyed_.push(batch);
}

void JoinPartitioner::finish(JoinPartitions& all) {
  const std::vector<PageList> keyed = keyed_.finish();
  all.keyed.resize(keyed.size());
  for (size_t i = 0; i < keyed.size(); ++i) all.keyed[i].add(keyed[i]);
  all.untestable.add(untestable_.finish()[0]);
}

std::shared_ptr<Source> make_partitioned_join(QueryContext& context, std::shared_ptr<const JoinSpec> spec,
                                              JoinPartitions build, JoinPartitions probe) {
  return std::make_shared<PartitionedJoin>(context, std::move(spec), std::move(build), std::move(probe));
}

}  // namespace thresher
