#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/array.h"
#include "exec/operator.h"

namespace thresher {

/// Rows held as whole flat columns, so that a number finds a row.
struct RowSet {
  std::vector<Vector> columns;
  size_t row_count = 0;
};

/// Collects its input in order. Subclasses go on from `rows` after this class's `finish`.
class RowCollector : public Sink {
 public:
  explicit RowCollector(const std::vector<LogicalType>& types);

  std::unique_ptr<SinkState> make_state() override;
  Job finish(QueryContext& context, SinkStates states) override;

  const RowSet& rows() const { return rows_; }
  /// If set, the rows to give out, in their order.
  const std::optional<Array<uint32_t>>& order() const { return order_; }

 protected:
  struct Chunk {
    uint64_t sequence;
    /// Flat and dense.
    Batch batch;
  };

  class State : public SinkState {
   public:
    void consume(Batch&& batch, uint64_t sequence) override;

    std::vector<Chunk> chunks;
  };

  RowSet rows_;
  std::optional<Array<uint32_t>> order_;
};

/// Gives the columns that `channels` names of a finished collector.
std::shared_ptr<Source> make_collected_source(std::shared_ptr<const RowCollector> collector,
                                              std::vector<size_t> channels, size_t batch_size);

/// A source that cuts numbered rows into morsels and batches.
class RowRangeSource : public IndexedSource {
 public:
  explicit RowRangeSource(size_t batch_size) : batch_size_(batch_size) {}

  size_t morsel_count() const final { return (row_count() + morsel_rows() - 1) / morsel_rows(); }
  std::unique_ptr<SourceState> make_state() final;

 protected:
  virtual size_t row_count() const = 0;
  /// Runs on many threads at once.
  virtual Batch read(size_t first, size_t count) const = 0;

 private:
  class Reader;

  size_t morsel_rows() const { return 8 * batch_size_; }

  size_t batch_size_;
};

}  // namespace thresher
