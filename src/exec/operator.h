#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "exec/query_context.h"
#include "vector/batch.h"

namespace thresher {

/// What EXPLAIN ANALYZE shows of an operator. It outlives the operator, and keeps none of its data.
struct OperatorProfile {
  /// The operator's plan node. It is null for the sink of the query's result.
  const PlanNode* node = nullptr;
  /// Shared by the operators of one plan node.
  std::shared_ptr<MemoryBudget> budget;
  /// Summed over the workers.
  std::atomic<int64_t> nanoseconds{0};
  /// The output rows of the plan node, if this is the operator that counts them.
  std::atomic<uint64_t> counted_rows{0};
  std::vector<std::string> notes;
};

/// A step of a pipeline, shared by its workers. What changes with each batch lives in a state per worker.
class Operator {
 public:
  virtual ~Operator() = default;

  /// Appends the operator's decisions and counts to its lines in EXPLAIN ANALYZE.
  virtual void add_notes(std::vector<std::string>& /*notes*/) const {}

  /// The operator's measurements. It is null unless the query is profiled.
  std::shared_ptr<OperatorProfile> profile;
  /// For an operator that starts a pipeline, its share of the query's work, from which progress is computed.
  double expected_rows = 0;
};

/// The answer to a request for a morsel or a batch.
enum class Supply : uint8_t { Ready, Blocked, Exhausted };

/// One worker's reader of a source. It claims a morsel and then reads that morsel's batches.
class SourceState {
 public:
  virtual ~SourceState() = default;

  /// Claims a morsel and sets `morsel` to its number. Across all workers, morsels are numbered from 0 in the
  /// source's order.
  virtual Supply claim(uint64_t& morsel, const Waker& wake) = 0;
  /// Reads the morsel's next batch, which may be empty. Returns false at the end of the morsel.
  virtual bool next(Batch& batch) = 0;
};

/// Hands out morsels.
class Source : public Operator {
 public:
  /// The most workers that the source can keep busy.
  virtual size_t max_concurrency() const = 0;
  virtual std::unique_ptr<SourceState> make_state() = 0;
};

/// A source whose morsels are all there from the start.
class IndexedSource : public Source {
 public:
  virtual size_t morsel_count() const = 0;
  size_t max_concurrency() const final { return morsel_count(); }

 protected:
  class State : public SourceState {
   public:
    explicit State(IndexedSource& source) : source_(source) {}

    Supply claim(uint64_t& morsel, const Waker& /*wake*/) final {
      morsel = source_.next_morsel_++;
      if (morsel >= source_.morsel_count()) return Supply::Exhausted;
      open(morsel);
      return Supply::Ready;
    }

   protected:
    virtual void open(size_t morsel) = 0;

   private:
    IndexedSource& source_;
  };

 private:
  std::atomic<uint64_t> next_morsel_{0};
};

/// A sequence of sources, each of which is made after the previous one has been read.
class Rounds : public Operator {
 public:
  /// Sets `source` to the next source, or leaves it null after the last.
  virtual Job next(QueryContext& context, std::shared_ptr<Source>& source) = 0;
};

/// One worker's state of a transform. The driver pushes a batch and then pulls until no output is left.
class TransformState {
 public:
  virtual ~TransformState() = default;

  /// Takes a batch that has rows, once `pull` has returned false.
  virtual void push(Batch&& input) = 0;
  /// Whether `pull` may be called. If not, `wake` is called when it is worth asking again.
  virtual bool is_ready(const Waker& /*wake*/) { return true; }
  /// Does a bounded amount of work to fill `output`, which starts empty and may stay so. Returns false when
  /// there is no more output.
  virtual bool pull(Batch& output) = 0;
  /// Signals the end of a morsel, after which `pull` must return any rows that were held back.
  virtual void flush() {}
  /// Whether no further input could produce output.
  virtual bool is_satisfied() const { return false; }
};

/// An operator that turns each input batch into any number of output batches.
class Transform : public Operator {
 public:
  virtual std::unique_ptr<TransformState> make_state() = 0;
  /// If this is above 1, workers run the transform concurrently on morsels in any order. At 1 it sees its
  /// input in order.
  virtual size_t max_concurrency() const { return SIZE_MAX; }
  /// Takes back a worker's state when that worker has ended. Calls never overlap.
  virtual void return_state(TransformState& /*state*/) {}
  /// Whether the input cannot affect the output. It is asked after the transform's prerequisite has run.
  virtual bool ignores_input() const { return false; }
};

/// A transform that can produce more rows after its input has ended.
class StreamingSink : public Transform {
 public:
  /// Runs once, after every worker has returned its state. All workers then push the morsels of `rest`,
  /// if it is set, through the remainder of the pipeline.
  virtual Job finalize(QueryContext& context, std::shared_ptr<Source>& rest) = 0;
  /// Whether it keeps its input for `finalize`, so that rows leave in other morsels than they came in. It is
  /// asked after the transform's prerequisite has run.
  virtual bool regroups_input() const { return false; }
};

/// One worker's state of a sink.
class SinkState {
 public:
  virtual ~SinkState() = default;

  /// Takes a batch that has rows. `sequence` numbers its morsel in the pipeline's order, without gaps.
  virtual void consume(Batch&& batch, uint64_t sequence) = 0;
  virtual void end_morsel(uint64_t /*sequence*/) {}
  /// Whether the worker may go on with its morsel. If not, `wake` is called when it may.
  virtual bool has_room(uint64_t /*sequence*/, const Waker& /*wake*/) { return true; }
};

using SinkStates = std::vector<std::unique_ptr<SinkState>>;

/// Ends a pipeline.
class Sink : public Operator {
 public:
  virtual std::unique_ptr<SinkState> make_state() = 0;
  /// Runs once, after all input, with the states that it made.
  virtual Job finish(QueryContext& context, SinkStates states) = 0;
  /// Whether it wants no more input.
  virtual bool is_satisfied() const { return false; }
};

/// An operator that consumes all its input first. The source produces the result once the sink has finished.
struct BlockingOperator {
  std::shared_ptr<Sink> sink;
  std::shared_ptr<Source> source;
};

/// A transform state that produces one output batch for each input batch.
class BatchForBatch : public TransformState {
 public:
  void push(Batch&& input) final {
    held_ = std::move(input);
    is_holding_ = true;
  }
  bool pull(Batch& output) final {
    if (!std::exchange(is_holding_, false)) return false;
    output = std::move(held_);
    apply(output);
    return true;
  }

 protected:
  virtual void apply(Batch& batch) = 0;

 private:
  Batch held_;
  bool is_holding_ = false;
};

}  // namespace thresher
