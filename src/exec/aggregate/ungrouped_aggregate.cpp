#include <map>
#include <optional>

#include "exec/aggregate/aggregate.h"
#include "exec/row_range_source.h"
#include "kernels/take.h"

namespace thresher {

namespace {

class UngroupedAggregate final : public Sink {
 public:
  explicit UngroupedAggregate(std::vector<AggregateCall> calls) : calls_(std::move(calls)) {}

  std::unique_ptr<SinkState> make_state() override { return std::make_unique<State>(calls_); }

  Job finish(QueryContext& /*context*/, SinkStates states) override {
    Partials partials;
    for (const auto& state : states) {
      static_cast<State&>(*state).flush();
      partials.merge(static_cast<State&>(*state).partials);
    }
    AggregateStates total(calls_);
    total.resize(1);
    for (auto& [sequence, partial] : partials) total.merge(std::exchange(partial, {}), {nullptr, 1});
    total.finalize(0, 1, result.columns);
    co_return;
  }

  Batch result{.row_count = 1};

 private:
  /// States, by the number of their last morsel. If a call follows the input's order, a state's morsels are
  /// consecutive.
  using Partials = std::map<uint64_t, std::vector<Vector>>;

  class State final : public SinkState {
   public:
    explicit State(std::span<const AggregateCall> calls)
        : follows_input_order_(follow_input_order(calls)), aggregates_(calls) {}

    void consume(Batch&& batch, uint64_t sequence) override {
      if (follows_input_order_ && last_sequence_ && sequence > *last_sequence_ + 1) flush();
      if (!std::exchange(last_sequence_, sequence)) aggregates_.resize(1);
      apply_selection(batch);
      aggregates_.update(batch.columns, {nullptr, batch.row_count});
    }

    void flush() {
      if (!last_sequence_) return;
      aggregates_.export_states({zero_indices(), 1}, partials[*std::exchange(last_sequence_, std::nullopt)]);
      aggregates_.resize(0);
    }

    Partials partials;

   private:
    bool follows_input_order_;
    AggregateStates aggregates_;
    /// Absent while it holds no rows.
    std::optional<uint64_t> last_sequence_;
  };

  std::vector<AggregateCall> calls_;
};

class ResultRow final : public RowRangeSource {
 public:
  explicit ResultRow(std::shared_ptr<const UngroupedAggregate> aggregate)
      : RowRangeSource(1), aggregate_(std::move(aggregate)) {}

 private:
  size_t row_count() const override { return 1; }
  Batch read(size_t /*first*/, size_t /*count*/) const override { return aggregate_->result; }

  std::shared_ptr<const UngroupedAggregate> aggregate_;
};

}  // namespace

BlockingOperator make_ungrouped_aggregate(std::vector<AggregateCall> calls) {
  const auto sink = std::make_shared<UngroupedAggregate>(std::move(calls));
  return {sink, std::make_shared<ResultRow>(sink)};
}

}  // namespace thresher
