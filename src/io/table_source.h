#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/value.h"
#include "vector/vector.h"

namespace thresher {

/// What storage says of a column. It may be wrong: it prunes and estimates, but no memory access
/// rests on it.
struct ColumnStatistics {
  /// Bounds on the values that are not NULL, in the column's type and key order (so no `max` where there
  /// may be a NaN). NULL when unknown.
  Value min;
  Value max;
  std::optional<uint64_t> null_count;
};

struct ScanNeeds;

struct RowRange {
  uint64_t begin;
  uint64_t end;
};

/// Brings the bytes of a morsel from afar. They stay at hand while what `run` returns lives.
struct Download {
  /// At most.
  size_t bytes = 0;
  /// Null if there is nothing to bring.
  std::function<std::shared_ptr<const void>()> run;
};

/// Reads morsels for one worker, column by column, so that the scan can filter on some columns and decode
/// the others only for the rows that survive.
class MorselReader {
 public:
  virtual ~MorselReader() = default;

  /// Moves to a morsel, in any order. Reads nothing that `read` may never ask for.
  virtual void open(size_t morsel) = 0;

  /// The rows of the open morsel to read next, perhaps none, at or after the end of the last range; nothing
  /// at its end. `expected` is its `morsel_rows`. A reader leaves out rows that the scan's filters are known
  /// to reject, and one of text finds its rows only now. `read` may be asked only for rows of the latest
  /// range.
  virtual std::optional<RowRange> next_range(uint64_t done, uint64_t expected) {
    return done < expected ? std::optional(RowRange{done, expected}) : std::nullopt;
  }

  /// Makes `out` a vector, in any encoding, whose row i is row `first_row + i` of the open morsel for each
  /// i in `wanted`: at least one position, all below `count`, which is at most `kBatchCapacity`. Its other
  /// rows are never looked at. `slot` indexes the columns given to `make_reader`. For each slot the
  /// windows of rows ascend and never overlap, and any may be skipped. Copies of `out` may outlive the
  /// reader, on any thread.
  virtual void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) = 0;

  /// If integers are at hand as unsigned distances below 2^31 from a base, makes `out` those, flat, and
  /// returns the base. The same window may still be read.
  virtual std::optional<int64_t> peek_distances(size_t /*slot*/, uint64_t /*first_row*/, size_t /*count*/,
                                                Vector& /*out*/) {
    return std::nullopt;
  }
};

/// An unchanging table, as one query sees it, cut into morsels. Thread-safe. It can be scanned many times.
class TableSource {
 public:
  virtual ~TableSource() = default;

  /// For plans and messages: a table's name or a file's path.
  virtual std::string name() const = 0;
  virtual const std::vector<Field>& fields() const = 0;

  /// Morsels are the units of parallel work, ideally about 100,000 rows each, in the table's order.
  virtual size_t morsel_count() const = 0;
  /// Where the reader has its own `next_range`, it may be an estimate, of at least 1.
  virtual uint64_t morsel_rows(size_t morsel) const = 0;
  virtual ColumnStatistics statistics(size_t /*morsel*/, size_t /*column*/) const { return {}; }

  double row_count() const {
    double rows = 0;
    for (size_t morsel = 0; morsel < morsel_count(); ++morsel)
      rows += static_cast<double>(morsel_rows(morsel));
    return rows;
  }

  /// A reader of the given fields, each at most once. The source outlives it.
  virtual std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const = 0;

  /// The same table for one scan, which may lack what that scan does not need. Null if this one will do.
  virtual std::shared_ptr<const TableSource> narrowed(const ScanNeeds& /*needs*/) const { return nullptr; }

  /// Whether morsels should be downloaded before they are opened.
  virtual bool is_remote() const { return false; }
  virtual Download download(size_t /*morsel*/, std::span<const size_t> /*columns*/) const { return {}; }

  /// Whether another process can get at the rows without this one.
  virtual bool has_recipe() const { return false; }
  /// If not, not even a sample can be read in this one.
  virtual bool is_readable_here() const { return true; }
  /// What that process gives `follow_recipe` for a table of these morsels, which ascend.
  virtual std::string recipe(std::span<const size_t> /*morsels*/) const { return {}; }
  /// Says that the morsel before this one will be read here, and this one elsewhere.
  virtual void stop_before(size_t /*morsel*/) const {}
};

using TableSourcePtr = std::shared_ptr<const TableSource>;

}  // namespace thresher
