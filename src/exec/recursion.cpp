#include <fmt/core.h>

#include <numeric>

#include "exec/first_rows.h"
#include "exec/keyed_rows.h"
#include "exec/materialize.h"
#include "exec/pipeline_builder.h"
#include "exec/query_context.h"
#include "exec/repeated_step.h"

namespace thresher {

/// A pipeline runs once, so a round translates its input anew, but for the join builds that are kept. That
/// costs more than a round of few rows, so those share one translation if the step only streams.
class PipelineBuilder::Recursion final : public Rounds {
 public:
  Recursion(const RecursionNode& node, std::map<uint32_t, SharedRows> shared, uint64_t wanted_rows)
      : node_(node), shared_(std::move(shared)), wanted_rows_(wanted_rows) {}

  /// Gathers the rows of small rounds, since the rest of the pipeline starts anew for each source.
  Job next(QueryContext& context, std::shared_ptr<Source>& source) override {
    constexpr size_t kRoundsToGather = 64;
    PageList gathered;
    for (size_t rounds = 0; rounds < kRoundsToGather || keyed_; ++rounds) {
      if (wanted_rows_ == 0 || gathered.row_count() >= kBatchCapacity) break;
      if (RepeatedStep* step = repeated_step(context)) {
        end_round(context, step->run(last_rows()), gathered);
      } else {
        co_await run_round(context, gathered);
      }
    }
    if (gathered.row_count() == 0) co_return;
    std::vector<size_t> channels(node_.columns.size());
    std::iota(channels.begin(), channels.end(), size_t{0});
    source = make_materialized_source(std::make_shared<Materializer>(std::move(gathered)),
                                      std::move(channels), context.options().batch_size);
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(fmt::format("rounds: {}", round_count_));
  }

 private:
  Stream translate_round(PipelineBuilder& builder) {
    builder.shared_ = shared_;
    builder.kept_builds_ = &kept_builds_;
    const ExprList& values = node_.branches[round_count_ == 0 ? 0 : 1];
    ColumnSet wanted;
    for (const ExprPtr& value : values) collect_columns(*value, wanted);
    Stream stream = builder.translate(*node_.inputs[round_count_ == 0 ? 0 : 1], std::move(wanted));
    builder.project(stream, values);
    return stream;
  }

  /// The reader of the last round's rows, if all that the step does is to pass them through transforms.
  const ReuseNode* streamed_reader(const PlanNode& node) {
    if (const auto* reuse = node.as<ReuseNode>()) return reuse->subplan == node_.subplan ? reuse : nullptr;
    if (const auto* join = node.as<JoinNode>()) {
      const PlanNode& probe = *node.inputs[join->build_side == Side::Left ? 1 : 0];
      return kept_builds_[join] && !join->gives_unmatched_build() ? streamed_reader(probe) : nullptr;
    }
    const bool streams = node.kind == NodeKind::Filter || node.kind == NodeKind::Series ||
                         (node.kind == NodeKind::Project && !defines_host_call(node));
    return streams ? streamed_reader(*node.inputs[0]) : nullptr;
  }

  /// Null unless the next round is one for it.
  RepeatedStep* repeated_step(QueryContext& context) {
    if (round_count_ == 0 || last_rows().row_count() > kMostRepeatedRows) return nullptr;
    if (const ReuseNode* reader = repeated_ ? nullptr : streamed_reader(*node_.inputs[1])) {
      std::vector<size_t> channels;
      for (const ReuseNode::Column& column : reader->columns)
        channels.push_back(channel_of(node_.originals, column.original));
      PipelineBuilder builder(context);
      repeated_.emplace(context, std::move(translate_round(builder).phases[0].steps), std::move(channels));
    }
    return repeated_ ? &*repeated_ : nullptr;
  }

  Job run_round(QueryContext& context, PageList& output) {
    PipelineBuilder builder(context);
    const auto rows = std::make_shared<Materializer>();
    co_await run_pipeline(context, builder.end_apart([&] { return translate_round(builder); }, rows));
    end_round(context, rows->take_pages(), output);
  }

  void end_round(const QueryContext& context, PageList rows, PageList& output) {
    if (!node_.key.empty()) return end_keyed_round(context, std::move(rows), output);
    if (node_.distinct) rows = unseen(context, rows);
    const uint64_t row_count = rows.row_count();
    wanted_rows_ = row_count == 0 ? 0 : wanted_rows_ - std::min(wanted_rows_, row_count);
    if (row_count == 0) return;
    output.add(rows);
    start_round(std::move(rows));
  }

  /// Any round may replace a row, so none is given before the last.
  void end_keyed_round(const QueryContext& context, PageList rows, PageList& output) {
    if (!keyed_) keyed_.emplace(context, node_);
    rows = keyed_->add_round(std::move(rows));
    if (rows.row_count() > 0) return start_round(std::move(rows));
    output = keyed_->take();
    wanted_rows_ = 0;
  }

  void start_round(PageList rows) {
    ++round_count_;
    SharedRows& last = shared_[node_.subplan];
    last.rows = std::make_shared<Materializer>(std::move(rows));
    last.layout = node_.originals;
  }

  const PageList& last_rows() const { return shared_.at(node_.subplan).rows->pages(); }

  PageList unseen(const QueryContext& context, const PageList& pages) {
    if (!seen_) {
      std::vector<LogicalType> types;
      for (const ExprPtr& value : node_.branches[0]) types.push_back(value->type);
      seen_ = std::make_unique<GroupTable>(types, context.options().colliding_hashes);
    }
    PageList kept;
    for (const PagePtr& page : pages.pages()) {
      context.raise_if_stopped();
      for (Batch& batch : page->read_batches()) {
        batch.selection = first_rows_of_new_keys(*seen_, batch.columns, batch.row_count);
        if (batch.selected_count() > 0) kept.add(Page::make(std::move(batch)));
      }
    }
    return kept;
  }

  /// More rows than this are worth sharing among the workers.
  static constexpr size_t kMostRepeatedRows = 8 * kBatchCapacity;

  const RecursionNode& node_;
  std::map<uint32_t, SharedRows> shared_;
  KeptBuilds kept_builds_;
  std::optional<RepeatedStep> repeated_;
  std::unique_ptr<GroupTable> seen_;
  std::optional<KeyedRows> keyed_;
  /// No round runs once it has given so many rows: one that is not wanted might fail.
  uint64_t wanted_rows_;
  size_t round_count_ = 0;
};

Stream PipelineBuilder::translate_recursion(const RecursionNode& recursion) {
  const uint64_t wanted_rows = wanted_rows_.try_emplace(&recursion, UINT64_MAX).first->second;
  return start(std::make_shared<Recursion>(recursion, shared_, wanted_rows), recursion.columns);
}

}  // namespace thresher
