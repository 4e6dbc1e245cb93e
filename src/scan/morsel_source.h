#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "types/value.h"
#include "vector/vector.h"

namespace thresher {

class DerivedData;

class EncodedColumn;

/// What is known of the order in which a column's values are stored. Both ascending orders rule out NULLs.
enum class ValueOrder : uint8_t { Unknown, Ascending, StrictlyAscending };

/// What storage says about a column of a morsel. A damaged file may be wrong about it, so it serves to prune
/// and to estimate, but no memory access rests on it.
struct ColumnStatistics {
  /// Bounds on the values that are not NULL, in the column's type and key order (so no `max` where there
  /// may be a NaN). NULL when unknown.
  Value min;
  Value max;
  std::optional<uint64_t> null_count;
  /// Whether the engine computed them from these very rows, so that they can answer a query: `null_count` is
  /// set, and a bound that is known is one of the values.
  bool is_exact = false;
  /// In key order. It is known only for rows that the engine has stored itself.
  ValueOrder order = ValueOrder::Unknown;
};

/// The statistics of a column over all the morsels of a source, in their order.
struct ColumnSummary : ColumnStatistics {
  /// An estimate, within a few percent, of the number of distinct values that are not NULL.
  std::optional<double> distinct;
};

struct RowRange {
  uint64_t begin;
  uint64_t end;
};

/// The fetch of a remote morsel's bytes.
struct Download {
  /// An upper bound on its size.
  size_t bytes = 0;
  /// The bytes stay in memory for as long as what this returns lives. Null if there is nothing to fetch.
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

  /// The rows of the open morsel that have been deleted, in order. They count among its `morsel_rows`, but
  /// are no part of the table.
  virtual std::span<const uint32_t> deleted_rows() const { return {}; }

  /// Makes `out` a vector, in any encoding, whose row i is row `first_row + i` of the open morsel for each
  /// i in `wanted`: at least one position, all below `count`, which is at most `kBatchCapacity`. Its other
  /// rows are never looked at. `slot` indexes the columns given to `make_reader`. For each slot the
  /// windows of rows ascend and never overlap, and any may be skipped. Copies of `out` may outlive the
  /// reader, on any thread.
  virtual void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) = 0;

  /// If the column is stored as unsigned frame-of-reference offsets below 2^31, makes `out` a flat vector of
  /// those and returns their base. The same window may still be read afterwards.
  virtual std::optional<int64_t> peek_offsets(size_t /*slot*/, uint64_t /*first_row*/, size_t /*count*/,
                                              Vector& /*out*/) {
    return std::nullopt;
  }

  /// The stored form of a column of the open morsel, if filters can work on that. It is valid until the next
  /// `open`. Such a column may be read for the same window more than once.
  virtual EncodedColumn* encoded(size_t /*slot*/) { return nullptr; }
};

/// The rows of an open split, cut into morsels. It never changes, is thread-safe, and can be read many times.
class MorselSource {
 public:
  virtual ~MorselSource() = default;

  /// Morsels are the units of parallel work, ideally about 100,000 rows each, in the table's order.
  virtual size_t morsel_count() const = 0;
  /// It may be an estimate, of at least 1, if the reader overrides `next_range`.
  virtual uint64_t morsel_rows(size_t morsel) const = 0;
  virtual ColumnStatistics statistics(size_t /*morsel*/, size_t /*column*/) const { return {}; }
  /// Blank unless the engine has computed the statistics of every morsel. It is cheap to ask again.
  virtual ColumnSummary summary(size_t /*column*/) const { return {}; }
  /// The rows of all the morsels, if the engine has counted them itself.
  virtual std::optional<uint64_t> exact_row_count() const { return std::nullopt; }

  /// Whether `zones_with_keys` is worth asking.
  virtual bool has_key_index(size_t /*column*/) const { return false; }
  /// Returns a bit for each `kBatchCapacity` rows of the morsel, which is clear only if no value there has
  /// one of these stable hashes.
  virtual uint64_t zones_with_keys(size_t /*morsel*/, size_t /*column*/,
                                   std::span<const uint64_t> /*hashes*/) const {
    return kAllZones;
  }
  static constexpr uint64_t kAllZones = ~uint64_t{0};

  /// Makes a reader of the given columns, each listed at most once. The source must outlive it.
  virtual std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const = 0;

  /// Whether `morsel_rows` is exact, and reading a few rows again costs little.
  virtual bool is_seekable() const { return false; }
  /// Whether a reader takes any part of a morsel for its whole, at no cost but for those rows.
  virtual bool is_divisible() const { return false; }
  /// Null unless the source outlives its queries.
  virtual std::shared_ptr<DerivedData> derived_data() const { return nullptr; }
  /// Whether morsels should be downloaded before they are opened.
  virtual bool is_remote() const { return false; }
  virtual Download download(size_t /*morsel*/, std::span<const size_t> /*columns*/) const { return {}; }

  /// How many columns of morsels its readers have taken from the cache of decoded files, and added to it.
  struct CacheUse {
    uint64_t hits = 0;
    uint64_t fills = 0;
  };
  virtual CacheUse cache_use() const { return {}; }
};

}  // namespace thresher
