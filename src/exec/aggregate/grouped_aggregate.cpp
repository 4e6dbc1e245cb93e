#include <fmt/core.h>

#include <algorithm>

#include "exec/aggregate/aggregate.h"
#include "exec/aggregate/preaggregator.h"

namespace thresher {

namespace {

/// Partitions are merged together until they have this many partial groups, which fit the cache.
constexpr size_t kGroupsPerMorsel = 8 * 1024;

class GroupedAggregate final : public Sink {
 public:
  struct Morsel {
    size_t first_partition;
    size_t end_partition;
    size_t partial_groups;
  };

  GroupedAggregate(std::vector<LogicalType> types, std::vector<AggregateCall> aggregates,
                   const ExecutionOptions& settings)
      : key_types(std::move(types)), calls(std::move(aggregates)), options(settings) {}

  std::unique_ptr<SinkState> make_state() override {
    return std::make_unique<Preaggregator>(key_types, calls, options);
  }

  Job finish(QueryContext& context, SinkStates states) override {
    const auto worker = [&](size_t index) -> Preaggregator& {
      return static_cast<Preaggregator&>(*states[index]);
    };
    co_await context.for_each(states.size(), [&](size_t index) { worker(index).flush(); });
    for (size_t index = 0; index < states.size(); ++index) {
      std::ranges::move(worker(index).output, std::back_inserter(partials));
      const Preaggregator::Counts& counts = worker(index).counts;
      counts_ = {counts_.rows + counts.rows, counts_.in_runs + counts.in_runs,
                 counts_.indexed + counts.indexed, counts_.passed_on + counts.passed_on};
    }
    Morsel morsel{};
    while (morsel.end_partition < kGroupPartitions) {
      const size_t partition = morsel.end_partition++;
      for (const PartialGroups& partial : partials)
        morsel.partial_groups += partial.starts[partition + 1] - partial.starts[partition];
      if (morsel.partial_groups < (morsel.end_partition == kGroupPartitions ? 1 : kGroupsPerMorsel)) continue;
      morsels.push_back(morsel);
      morsel = {morsel.end_partition, morsel.end_partition, 0};
    }
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(
        fmt::format("input rows: {} in runs, {} by direct index, {} by hash, {} not pre-aggregated",
                    counts_.in_runs, counts_.indexed,
                    counts_.rows - counts_.in_runs - counts_.indexed - counts_.passed_on, counts_.passed_on));
  }

  const std::vector<LogicalType> key_types;
  const std::vector<AggregateCall> calls;
  const ExecutionOptions options;
  std::vector<PartialGroups> partials;
  std::vector<Morsel> morsels;

 private:
  Preaggregator::Counts counts_;
};

/// Each morsel merges the partial groups of some partitions, and gives them out while they are in the cache.
class MergedGroups final : public IndexedSource {
 public:
  explicit MergedGroups(std::shared_ptr<const GroupedAggregate> aggregate)
      : aggregate_(std::move(aggregate)) {}

  size_t morsel_count() const override { return aggregate_->morsels.size(); }
  std::unique_ptr<SourceState> make_state() override { return std::make_unique<Merger>(*this, *aggregate_); }

 private:
  class Merger final : public State {
   public:
    Merger(IndexedSource& source, const GroupedAggregate& aggregate)
        : State(source),
          aggregate_(aggregate),
          table_(aggregate.key_types, aggregate.options.colliding_hashes),
          states_(aggregate.calls) {}

    bool next(Batch& batch) override {
      if (next_group_ == group_count_) return false;
      batch =
          window_of(keys_, next_group_, std::min(aggregate_.options.batch_size, group_count_ - next_group_));
      states_.finalize(next_group_, batch.row_count, batch.columns);
      next_group_ += batch.row_count;
      return true;
    }

   private:
    void open(size_t index) override {
      const GroupedAggregate::Morsel& morsel = aggregate_.morsels[index];
      states_.resize(0);
      table_.reserve(std::min(morsel.partial_groups, 8 * kGroupsPerMorsel));
      for (const PartialGroups& partial : aggregate_.partials) {
        const size_t end = partial.starts[morsel.end_partition];
        for (size_t first = partial.starts[morsel.first_partition]; first < end; first += kBatchCapacity) {
          merge(window_of(partial.columns, first, std::min(kBatchCapacity, end - first)));
        }
      }
      next_group_ = 0;
      group_count_ = table_.size();
      keys_ = table_.take_keys();
    }

    void merge(const Batch& partial) {
      table_.find_or_add(partial.columns, partial.rows(), groups_.data());
      states_.resize(table_.size());
      states_.merge(std::span(partial.columns).subspan(aggregate_.key_types.size()),
                    {groups_.data(), partial.row_count});
    }

    const GroupedAggregate& aggregate_;
    GroupTable table_;
    AggregateStates states_;
    Array<uint32_t> groups_{kBatchCapacity};
    std::vector<Vector> keys_;
    size_t next_group_ = 0;
    size_t group_count_ = 0;
  };

  std::shared_ptr<const GroupedAggregate> aggregate_;
};

}  // namespace

AggregateOperators make_grouped_aggregate(std::vector<LogicalType> key_types,
                                          std::vector<AggregateCall> calls, const ExecutionOptions& options) {
  const auto sink = std::make_shared<GroupedAggregate>(std::move(key_types), std::move(calls), options);
  return {sink, std::make_shared<MergedGroups>(sink)};
}

}  // namespace thresher
