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
  /// Null for the sink of the query's result.
  const PlanNode* node = nullptr;
  /// Shared by the operators of one plan node.
  std::shared_ptr<MemoryBudget> budget;
  /// Summed over the workers.
  std::atomic<int64_t> nanoseconds{0};
  /// The rows of its node, if it is the one that counts them.
  std::atomic<uint64_t> counted_rows{0};
  std::vector<std::string> notes;
};

/// A step of a pipeline, shared by its workers. What changes with each batch lives in a state per worker.
class Operator {
 public:
  virtual ~Operator() = default;

  /// Adds what it decided and counted to its lines in EXPLAIN ANALYZE.
  virtual void add_notes(std::vector<std::string>& /*notes*/) const {}

  /// Null unless the query is profiled.
  std::shared_ptr<OperatorProfile> profile;
  /// Of one that starts a pipeline: its part of the query's work, by which progress is told.
  double expected_rows = 0;
};

/// The answer to a request for a morsel or a batch.
enum class Supply : uint8_t { Ready, Blocked, Exhausted };

class SourceState {
 public:
  virtual ~SourceState() = default;

  /// Takes a morsel and gives its number. Over all workers the numbers count from 0 in the source's order.
  virtual Supply claim(uint64_t& morsel, const Waker& wake) = 0;
  /// The morsel's next batch, which may be empty. Returns false at its end.
  virtual bool next(Batch& batch) = 0;
};

/// Hands out morsels.
class Source : public Operator {
 public:
  /// How many workers it can keep busy.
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

/// Sources in turn, each made when the one before has been read.
class Rounds : public Operator {
 public:
  /// Leaves `source` null after the last.
  virtual Job next(QueryContext& context, std::shared_ptr<Source>& source) = 0;
};

class TransformState {
 public:
  virtual ~TransformState() = default;

  /// Takes a batch that has rows, once `pull` has returned false.
  virtual void push(Batch&& input) = 0;
  /// Whether `pull` may be called. If not, `wake` is called when it is worth asking again.
  virtual bool is_ready(const Waker& /*wake*/) { return true; }
  /// Fills `output`, which is clear and may stay so, in a bounded time. Returns false when there is no more.
  virtual bool pull(Batch& output) = 0;
  /// The morsel has ended: `pull` must now give the rows that were held back.
  virtual void flush() {}
  /// Whether no further input would give output.
  virtual bool is_satisfied() const { return false; }
};

/// Batch in, batches out.
class Transform : public Operator {
 public:
  virtual std::unique_ptr<TransformState> make_state() = 0;
  /// Above 1, workers run it at once on morsels in any order. At 1 it sees its input in order.
  virtual size_t max_concurrency() const { return SIZE_MAX; }
  /// Takes back a worker's state when that worker has ended. Calls never overlap.
  virtual void return_state(TransformState& /*state*/) {}
  /// Whether, now that what it waited for has run, its input cannot matter.
  virtual bool ignores_input() const { return false; }
};

/// A transform with more to say when its input has ended.
class StreamingSink : public Transform {
 public:
  /// Runs once, after every worker has returned its state. All workers then push the morsels of `rest`,
  /// if it is set, through the remainder of the pipeline.
  virtual Job finalize(QueryContext& context, std::shared_ptr<Source>& rest) = 0;
};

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

/// The source gives the result once the sink has finished.
struct BlockingOperator {
  std::shared_ptr<Sink> sink;
  std::shared_ptr<Source> source;
};

/// A state that gives one batch for each that it takes.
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
