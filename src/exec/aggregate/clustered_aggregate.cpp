#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/memory_manager.h"
#include "exec/aggregate/aggregate.h"
#include "kernels/group_table.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Numbers the groups of one morsel. For as long as a lone key ascends, each of its runs is a group, and
/// nothing is hashed.
class MorselGroups {
 public:
  MorselGroups(const std::vector<LogicalType>& key_types, bool colliding_hashes)
      : has_one_key_(key_types.size() == 1), run_keys_(key_types[0]), table_(key_types, colliding_hashes) {}

  size_t size() const { return run_keys_.size() + table_.size(); }

  /// `first_keys` has the values of the first key, none of which is NULL.
  void find_or_add(const Batch& batch, const int64_t* first_keys, uint32_t* groups) {
    if (has_one_key_ && table_.size() == 0 && add_runs(batch, first_keys, groups)) return;
    if (run_keys_.size() > 0) hash_runs(groups);
    table_.find_or_add(batch.columns, batch.rows(), groups);
  }

  /// Leaves no group.
  std::vector<Vector> take_keys() {
    last_key_ = INT64_MIN;
    return table_.size() > 0 ? table_.take_keys() : std::vector{run_keys_.finish()};
  }

 private:
  bool add_runs(const Batch& batch, const int64_t* keys, uint32_t* groups) {
    std::array<uint32_t, kBatchCapacity + 1> starts;
    const auto last_group = static_cast<uint32_t>(run_keys_.size() - 1);
    uint32_t runs = 0;
    bool descends = false;
    int64_t last = last_key_;
    for (uint32_t row = 0; row < batch.row_count; ++row) {
      starts[runs] = row;
      runs += keys[row] != last ? 1 : 0;
      descends |= keys[row] < last;
      last = keys[row];
      groups[row] = last_group + runs;
    }
    if (descends) return false;
    last_key_ = last;
    run_keys_.append(batch.columns[0], starts.data(), runs);
    return true;
  }

  /// The runs keep their numbers.
  void hash_runs(uint32_t* scratch) {
    const Vector all = run_keys_.finish();
    for (size_t first = 0; first < all.entry_count(); first += kBatchCapacity) {
      const Vector some = all.entries(first, std::min(kBatchCapacity, all.entry_count() - first));
      table_.find_or_add({&some, 1}, Rows::all(some.entry_count()), scratch);
    }
  }

  const bool has_one_key_;
  ColumnBuilder run_keys_;
  /// The keys lie strictly within a range, so none has this first value.
  int64_t last_key_ = INT64_MIN;
  GroupTable table_;
};

class ClusteredAggregate final : public StreamingSink {
 public:
  ClusteredAggregate(QueryContext& context, std::vector<LogicalType> key_types,
                     std::vector<AggregateCall> calls, std::vector<IntegerRange> ranges,
                     std::vector<std::shared_ptr<StreamingSink>> joins)
      : options_(context.options()),
        key_types_(std::move(key_types)),
        calls_(std::move(calls)),
        ranges_(fits_in_memory(context) ? std::move(ranges) : std::vector<IntegerRange>()),
        joins_(std::move(joins)),
        shared_(make_grouped_aggregate(context, key_types_, calls_, false)) {}

  std::unique_ptr<TransformState> make_state() override { return std::make_unique<State>(*this); }

  void return_state(TransformState& state) override {
    shared_states_.push_back(std::move(static_cast<State&>(state).shared));
    finished_groups_ += static_cast<State&>(state).finished_groups;
  }

  Job finalize(QueryContext& context, std::shared_ptr<Source>& rest) override {
    co_await shared_.sink->finish(context, std::move(shared_states_));
    rest = shared_.source;
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(fmt::format("groups finished within a morsel: {}", finished_groups_));
  }

 private:
  /// A morsel's groups cannot spill. Without ranges, every row goes to the shared aggregation, which can.
  bool fits_in_memory(const QueryContext& context) const {
    constexpr size_t kMostMorselGroups = size_t{1} << 18;
    // A value of a key or of a state, with the room that growing takes.
    constexpr size_t kValueBytes = 48;
    size_t values = key_types_.size();
    for (const AggregateCall& call : calls_) values += call.function->state_width;
    return context.memory().could_grant(context.thread_count() * kMostMorselGroups * values * kValueBytes);
  }

  class State final : public TransformState {
   public:
    explicit State(const ClusteredAggregate& owner)
        : shared(owner.shared_.sink->make_state()),
          owner_(owner),
          has_whole_morsels_(std::ranges::none_of(owner.joins_, &StreamingSink::regroups_input)),
          groups_(owner.key_types_, owner.options_.colliding_hashes),
          states_(owner.calls_) {}

    void push(Batch&& batch) override {
      apply_selection(batch);
      const int64_t* keys = first_keys(batch);
      const Rows own = own_rows(batch.columns[0], keys, batch.rows());
      if (own.count < batch.row_count) {
        Batch others = batch;
        auto* rows = other_rows_.reuse<uint32_t>(kBatchCapacity);
        others.select(other_rows_, subtract_rows(batch.rows(), own, rows));
        shared->consume(std::move(others), 0);
        if (own.count == 0) return;
        batch.select(own_rows_, own.count);
        apply_selection(batch);
        keys = first_keys(batch);
      }
      groups_.find_or_add(batch, keys, ids_.data());
      states_.resize(groups_.size());
      states_.update(batch.columns, {ids_.data(), batch.row_count});
    }

    void flush() override {
      finished_groups += group_count_ = groups_.size();
      keys_ = groups_.take_keys();
    }

    bool pull(Batch& output) override {
      if (group_count_ == 0) return false;
      output =
          window_of(keys_, next_group_, std::min(owner_.options_.batch_size, group_count_ - next_group_));
      states_.finalize(next_group_, output.row_count, output.columns);
      next_group_ += output.row_count;
      if (next_group_ == group_count_) states_.resize(next_group_ = group_count_ = 0);
      return true;
    }

    /// Takes the rows whose groups other morsels may add to.
    std::unique_ptr<SinkState> shared;
    uint64_t finished_groups = 0;

   private:
    /// Flattens the first column, and widens its values.
    const int64_t* first_keys(Batch& batch) {
      Vector scratch;
      batch.columns[0] = flatten(batch.columns[0], batch.row_count, scratch);
      return as_int64(batch.columns[0], batch.row_count, widened_);
    }

    /// The rows whose keys lie strictly within the morsel's range.
    Rows own_rows(const Vector& column, const int64_t* keys, Rows all) {
      if (!has_whole_morsels_) return {};
      const IntegerRange seen = integer_range(column, all.count);
      const auto range = std::ranges::lower_bound(owner_.ranges_, seen.max, {}, &IntegerRange::max);
      if (seen.is_empty() || range == owner_.ranges_.end() || range->span() < 2) return {};
      if (!column.may_have_nulls() && seen.min > range->min && seen.max < range->max) return all;
      auto* rows = own_rows_.reuse<uint32_t>(kBatchCapacity);
      return valid_rows(column, {rows, select_between(keys, range->min + 1, range->max - 1, true, all, rows)},
                        rows);
    }

    const ClusteredAggregate& owner_;
    const bool has_whole_morsels_;
    MorselGroups groups_;
    AggregateStates states_;
    Array<uint32_t> ids_{kBatchCapacity};
    Buffer widened_;
    Buffer own_rows_;
    Buffer other_rows_;

    /// The finished groups that `pull` is giving out.
    std::vector<Vector> keys_;
    size_t group_count_ = 0;
    size_t next_group_ = 0;
  };

  const ExecutionOptions options_;
  const std::vector<LogicalType> key_types_;
  const std::vector<AggregateCall> calls_;
  const std::vector<IntegerRange> ranges_;
  const std::vector<std::shared_ptr<StreamingSink>> joins_;
  const BlockingOperator shared_;
  SinkStates shared_states_;
  uint64_t finished_groups_ = 0;
};

}  // namespace

std::shared_ptr<StreamingSink> make_clustered_aggregate(QueryContext& context,
                                                        std::vector<LogicalType> key_types,
                                                        std::vector<AggregateCall> calls,
                                                        std::vector<IntegerRange> ranges,
                                                        std::vector<std::shared_ptr<StreamingSink>> joins) {
  return std::make_shared<ClusteredAggregate>(context, std::move(key_types), std::move(calls),
                                              std::move(ranges), std::move(joins));
}

}  // namespace thresher
