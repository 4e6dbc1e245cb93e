#pragma once

#include "kernels/compare.h"
#include "kernels/distinct_sketch.h"
#include "scan/morsel_source.h"
#include "storage/table_dictionary.h"

namespace thresher {

/// How the page of a column holds its values. For all but `Plain` it is one run of words, made of the
/// sections of kernels/sections.h: a validity bitmap, empty if no row is NULL, and then those that are listed
/// here. "Integers" are the two sections of `PackedIntegers`, in which a NULL repeats a neighbour.
/// Database files keep these numbers and these bytes, as docs/format.md specifies.
enum class ColumnEncoding : uint8_t {
  /// The page is a flat vector.
  Plain,
  /// Integers: the order keys of a type that is stored as integers.
  Packed,
  /// Integers: the digits. Then the scale, the rows that have no digits, and their values.
  Alp,
  /// Integers: the codes. Then the distinct values of a fixed width, in the order of their keys, and those
  /// keys.
  ValueDictionary,
  /// Integers: the codes into the column's `TableDictionary`, in which NULL is an entry.
  StringDictionary,
  /// Integers: where each string ends. Then the bytes of the strings.
  Text,
  /// Integers: where each string would end. Then the FSST codes, integers for where each string's codes end,
  /// and the `SymbolTable`.
  Fsst,
  /// Integers: where each list, map or struct ends among the rows of the column's `children`.
  Nested,
};

/// One column of a row group, which never changes.
struct ColumnChunk {
  LogicalType type;
  size_t row_count = 0;
  /// About what the rows take as a flat vector.
  size_t decoded_bytes = 0;
  ColumnEncoding encoding = ColumnEncoding::Plain;
  /// Each column has its own page, so that a scan reads back from disk only what it needs.
  PagePtr page;
  std::shared_ptr<const TableDictionary> dictionary;
  std::vector<ColumnChunk> children;

  ColumnStatistics statistics;
  DistinctSketch sketch;
  /// The zone map of storage/order_keys.h. Empty for a nested type, and where there is only one zone.
  std::vector<IntegerRange> zones;

  /// Decodes all the values into a flat vector.
  Vector read() const;
};

}  // namespace thresher
