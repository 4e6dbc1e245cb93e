#include "exec/join/join.h"

#include <fmt/core.h>

#include "exec/collector.h"
#include "exec/join/kept_build.h"
#include "exec/join/partitioned_join.h"

namespace thresher {

namespace {

class BuildSink final : public Sink {
 public:
  BuildSink(QueryContext& context, JoinSpec join)
      : spec(std::make_shared<const JoinSpec>(std::move(join))),
        context_(context),
        partition_count_(
            spec->build_keys.equal.empty()
                ? 1
                : PagePartitioner::fan_out(context.memory().limit() / (8 * context.thread_count()))) {
    if (spec->kept != nullptr && *spec->kept) start_probe(*spec->kept);
  }

  std::unique_ptr<SinkState> make_state() override { return std::make_unique<State>(*this); }

  Job finish(QueryContext& context, SinkStates states) override {
    std::optional<Grant> grant;
    if (spec->table && spec->table->is_ready()) {
      grant.emplace();
    } else if (!is_too_large_ && row_count_ <= kMostRowsInMemory)
      grant = context.memory().try_grant(memory_);
    if (grant) {
      co_await build_in_memory(take_pages_in_order(states), std::move(*grant));
      co_return;
    }
    co_await context.for_each(states.size(),
                              [&](size_t index) { static_cast<State&>(*states[index]).partition_chunks(); });
    partitions.keyed.resize(partition_count_);
    for (const auto& state : states) static_cast<State&>(*state).partitioner->finish(partitions);
    is_partitioned = true;
    method_ = fmt::format("{} partitions", partition_count_);
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(fmt::format("build rows: {}, method: {}", row_count_.load(), method_));
  }

  std::unique_ptr<JoinPartitioner> make_partitioner(const JoinSpec::Keys& keys) const {
    return std::make_unique<JoinPartitioner>(context_, keys, partition_count_);
  }

  const std::shared_ptr<const JoinSpec> spec;
  /// Once it has finished, the probe of all its rows; or else they are in `partitions`.
  std::unique_ptr<Probe> probe;
  JoinPartitions partitions;
  bool is_partitioned = false;

 private:
  /// Collects rows until the build turns out too large, and partitions them from then on.
  class State final : public CollectorState {
   public:
    explicit State(BuildSink& sink) : sink_(sink) {}

    void consume(Batch&& batch, uint64_t sequence) override {
      sink_.row_count_ += batch.selected_count();
      if (partitioner) return partitioner->push(std::move(batch));
      CollectorState::consume(std::move(batch), sequence);
      const Page& page = *chunks.back().page;
      if (!sink_.context_.memory().could_grant(sink_.memory_ +=
                                               sink_.spec->memory_for(page.row_count(), page.bytes())))
        sink_.is_too_large_ = true;
      if (sink_.is_too_large_) partition_chunks();
    }

    void partition_chunks() {
      if (!partitioner) partitioner = sink_.make_partitioner(sink_.spec->build_keys);
      for (Chunk& chunk : std::exchange(chunks, {})) {
        sink_.context_.raise_if_stopped();
        for (Batch& batch : std::exchange(chunk.page, nullptr)->read_batches())
          partitioner->push(std::move(batch));
      }
    }

    std::unique_ptr<JoinPartitioner> partitioner;

   private:
    BuildSink& sink_;
  };

  Job build_in_memory(PageList pages, Grant grant) {
    const auto build = std::make_shared<JoinBuild>(spec->matches, spec->unknowns, std::move(grant));
    const bool was_kept = spec->table && spec->table->is_ready();
    // A larger table would push too much else out of memory.
    const bool keeps = was_kept || (spec->table && memory_ <= context_.memory().limit() / 32);
    co_await (keeps ? spec->table->finish(context_, spec->build_types, std::move(pages), *build)
                    : build->finish(context_, spec->build_types, std::move(pages)));
    for (const auto& [channel, filter] : spec->filters) {
      if (filter->scanned_rows > 0) co_await build->fill_filter(context_, channel, *filter);
    }
    row_count_ = build->rows().row_count;
    method_ = build->matches.index->name() + (was_kept ? ", kept with the table" : "");
    if (spec->kept != nullptr) *spec->kept = build;
    start_probe(build);
  }

  void start_probe(std::shared_ptr<const JoinBuild> build) {
    const bool passes = spec->is_decided_by_filter && spec->filters[0].filter->bitmap &&
                        build->matches.index->gives_one_match();
    if (passes) spec->filters[0].filter->is_binding = true;
    if (passes) method_ += ", decided by its filter";
    ProbeSetup setup = spec->setup;
    setup.build = std::move(build);
    probe = passes ? make_passing_probe(std::move(setup)) : spec->make_probe(std::move(setup));
  }

  QueryContext& context_;
  const size_t partition_count_;
  std::atomic<size_t> row_count_{0};
  /// What the rows that were collected would take as one build.
  std::atomic<size_t> memory_{0};
  std::atomic<bool> is_too_large_{false};
  std::string method_;
};

class ProbeOperator final : public StreamingSink {
 public:
  explicit ProbeOperator(std::shared_ptr<BuildSink> build) : build_(std::move(build)) {}

  bool ignores_input() const override { return build_->probe && build_->probe->ignores_input(); }
  bool regroups_input() const override { return build_->is_partitioned; }

  std::unique_ptr<TransformState> make_state() override {
    if (build_->probe) return build_->probe->make_state();
    return std::make_unique<Partitioning>(build_->make_partitioner(build_->spec->probe_keys));
  }

  void return_state(TransformState& state) override {
    if (build_->probe) return build_->probe->return_state(state);
    static_cast<Partitioning&>(state).partitioner->finish(partitions_);
  }

  Job finalize(QueryContext& context, std::shared_ptr<Source>& rest) override {
    if (const std::unique_ptr<Probe> probe = std::move(build_->probe)) {
      co_await probe->finalize(context, rest);
    } else {
      rest =
          make_partitioned_join(context, build_->spec, std::move(build_->partitions), std::move(partitions_));
    }
  }

  void add_notes(std::vector<std::string>& notes) const override {
    const ProbeSetup& setup = build_->spec->setup;
    for (const auto& [side, counts] :
         {std::pair("probe", setup.probe_counts), std::pair("build", setup.build_counts)}) {
      if (counts)
        notes.push_back(fmt::format("{} rows matched: {}, unmatched: {}", side, counts->matched.load(),
                                    counts->unmatched.load()));
    }
  }

 private:
  struct Partitioning final : TransformState {
    explicit Partitioning(std::unique_ptr<JoinPartitioner> rows) : partitioner(std::move(rows)) {}

    void push(Batch&& input) override { partitioner->push(std::move(input)); }
    bool pull(Batch& /*output*/) override { return false; }

    std::unique_ptr<JoinPartitioner> partitioner;
  };

  std::shared_ptr<BuildSink> build_;
  JoinPartitions partitions_;
};

}  // namespace

JoinOperators make_join_operators(QueryContext& context, JoinSpec spec) {
  const auto build = std::make_shared<BuildSink>(context, std::move(spec));
  return {build, std::make_shared<ProbeOperator>(build)};
}

}  // namespace thresher
