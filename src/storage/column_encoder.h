#pragma once

#include <atomic>

#include "storage/column_chunk.h"
#include "storage/encoding_choice.h"

namespace thresher {

/// The first `count` rows, at most a batch, of a vector in any encoding.
struct ColumnPiece {
  Vector values;
  size_t count;
};

/// Encodes one column of row group after row group, in any order. Strings go into a dictionary, which the row
/// groups share, where enough of them repeat. Thread-safe.
class ColumnEncoder {
 public:
  ColumnEncoder(const LogicalType& type, EncodingChoice choice, size_t most_dictionary_bytes = SIZE_MAX,
                Residence residence = Residence::MaySpill);

  /// The pieces have at least one row in all. If the result may spill, it can be read only after `close`.
  ColumnChunk encode(std::vector<ColumnPiece> pieces);
  void close();

 private:
  std::optional<ColumnChunk> encode_if_repeating(std::span<const ColumnPiece> pieces, size_t row_count);
  ColumnChunk encode_nested(const Vector& values);

  const LogicalType type_;
  const EncodingChoice choice_;
  const Residence residence_;
  DictionaryBuilder dictionary_;
  /// One for each child of a nested type, unless that stays plain.
  std::vector<std::unique_ptr<ColumnEncoder>> children_;
  /// After strings that did not repeat, so many row groups are not tried.
  std::atomic<int> untried_groups_{0};
};

/// Encodes a flat vector, however long, on its own.
ColumnChunk encode_column(const Vector& values, EncodingChoice choice);
ColumnChunk encode_column(const LogicalType& type, std::vector<ColumnPiece> pieces, EncodingChoice choice);

/// Encodes a flat vector of strings as codes into a dictionary, if that is small and has all of them.
std::optional<ColumnChunk> encode_with_dictionary(const Vector& strings,
                                                  const std::shared_ptr<const TableDictionary>& dictionary);

/// Packs numbers as a UINTEGER column without statistics.
ColumnChunk encode_numbers(std::span<const uint32_t> numbers);

/// Copies some rows, which go on sharing the column's dictionary if it has one.
ColumnChunk subset_of_column(const ColumnChunk& column, std::span<const uint32_t> rows,
                             EncodingChoice choice);

/// Returns a flat copy of any number of rows of a flat vector.
Vector copy_rows(const Vector& values, std::span<const uint32_t> rows);

/// Appends all the rows of a flat vector.
void append_pieces(const Vector& values, std::vector<ColumnPiece>& pieces);

}  // namespace thresher
