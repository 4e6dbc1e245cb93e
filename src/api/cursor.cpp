#include "api/cursor.h"

#include "base/memory_budget.h"
#include "exec/query.h"
#include "kernels/column_codec.h"
#include "vector/vector.h"

namespace thresher {

Cursor::Cursor(std::vector<Field> fields, std::shared_ptr<Query> query, InterruptCheck check)
    : fields_(std::move(fields)), query_(std::move(query)), check_(std::move(check)) {}

Cursor::Cursor(Kind kind, std::vector<Field> fields, const std::vector<Value>& row)
    : kind_(kind), fields_(std::move(fields)) {
  if (row.empty()) return;
  // A statement that has taken effect must not fail for want of memory.
  const MemoryBudget::Scope uncharged(nullptr);
  Batch& batch = ready_.emplace_back();
  for (const Value& value : row) batch.columns.push_back(Vector::constant(value).entries(0, 1));
  ready_rows_ = batch.row_count = 1;
}

void Cursor::append(Batch batch) {
  ready_rows_ += batch.row_count;
  ready_.push_back(std::move(batch));
}

std::optional<Batch> Cursor::next() {
  prefetch(1);
  if (ready_.empty()) return std::nullopt;
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  ready_rows_ -= batch.row_count;
  return batch;
}

void Cursor::prefetch(size_t rows) {
  raise_if_failed();
  try {
    for (size_t bytes = 0; query_ && ready_rows_ < rows && bytes <= query_->stream_bytes();) {
      pull();
      if (query_ && ready_rows_ < rows) bytes += bytes_of(ready_.back().columns, ready_.back().row_count);
    }
  } catch (...) {
    failure_ = std::current_exception();
    query_.reset();
    ready_.clear();
    throw;
  }
}

std::vector<std::vector<Value>> boxed(Cursor result) {
  std::vector<std::vector<Value>> rows;
  while (const std::optional<Batch> batch = result.next()) {
    for (size_t row = 0; row < batch->row_count; ++row) {
      rows.emplace_back();
      for (const Vector& column : batch->columns) rows.back().push_back(column.value_at(row));
    }
  }
  return rows;
}

void Cursor::raise_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Cursor::pull() {
  do {
    if (const auto now = std::chrono::steady_clock::now(); check_ && now - last_check_ >= kCheckInterval) {
      last_check_ = now;
      check_(query_->progress());
    }
  } while (!query_->wait(kCheckInterval));

  if (std::optional<Batch> batch = query_->next()) {
    append(std::move(*batch));
  } else {
    query_.reset();
  }
}

}  // namespace thresher
