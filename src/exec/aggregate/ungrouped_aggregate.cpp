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
    State total(calls_);
    for (const auto& state : states) {
      std::vector<Vector> exported;
      static_cast<State&>(*state).aggregates.export_states({zero_indices(), 1}, exported);
      total.aggregates.merge(exported, {nullptr, 1});
    }
    total.aggregates.finalize(0, 1, result.columns);
    co_return;
  }

  Batch result{.row_count = 1};

 private:
  struct State final : SinkState {
    explicit State(std::span<const AggregateCall> calls) : aggregates(calls) { aggregates.resize(1); }

    void consume(Batch&& batch, uint64_t /*sequence*/) override {
      apply_selection(batch);
      aggregates.update(batch.columns, {nullptr, batch.row_count});
    }

    AggregateStates aggregates;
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
