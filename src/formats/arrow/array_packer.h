#pragma once

#include <variant>
#include <vector>

#include <functional>
#include "formats/arrow/array_builder.h"
#include "thresher/arrow_c.h"
#include "vector/batch.h"

namespace thresher {

/// Rows of a result: a batch, or an Arrow array that a worker has made of several.
using ResultPart = std::variant<Batch, Owned<ArrowArray>>;

inline size_t row_count_of(const ResultPart& rows) {
  const auto* batch = std::get_if<Batch>(&rows);
  return batch != nullptr ? batch->row_count : static_cast<size_t>(std::get<Owned<ArrowArray>>(rows).length);
}

/// Joins batches into Arrow arrays, since a consumer pays for each one that it gets.
class ArrayPacker {
 public:
  /// Its arrays have the `exchange_type` of each field.
  explicit ArrayPacker(std::vector<Field> fields);

  /// Copies the selected rows of columns in any encoding.
  void append(const Batch& batch);
  bool is_empty() const { return row_count_ == 0; }
  bool is_full() const;
  /// Returns the rows so far as a struct array, and resets the packer.
  Owned<ArrowArray> finish();

 private:
  std::vector<Field> fields_;
  /// Empty for a column that has its exchange type already.
  std::vector<std::function<Vector(const Vector&, const uint32_t*, size_t)>> casts_;
  std::vector<ArrayBuilder> builders_;
  size_t row_count_ = 0;
  size_t last_row_count_ = 0;
  Vector flattened_;
};

}  // namespace thresher
