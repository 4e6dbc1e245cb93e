#include "storage/memory_table_writer.h"

#include "base/error.h"
#include "storage/column_chunk.h"

namespace thresher {

std::optional<TableWriter::Piece> MemoryTableWriter::take_piece() {
  if (pieces_.empty()) return std::nullopt;
  Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  return piece;
}

void MemoryTableWriter::count_values(size_t field, const ColumnChunk& chunk) {
  const std::lock_guard lock(sketch_mutex_);
  new_values_.add_to_sketch(field, chunk.sketch);
}

void MemoryTableWriter::check_required(size_t field, const Vector& values, size_t count) const {
  if (is_required_.empty() || !is_required_[field] || !values.may_have_nulls()) return;
  for (size_t row = 0; row < count; ++row) {
    if (values.is_null(row))
      fail(ErrorKind::Constraint, "NOT NULL constraint failed: {}.{}", table_->name(),
           table_->fields()[field].name);
  }
}

}  // namespace thresher
