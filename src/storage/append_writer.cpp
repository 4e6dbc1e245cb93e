#include "kernels/column_codec.h"
#include "storage/column_encoder.h"
#include "storage/compaction.h"
#include "storage/key_index.h"
#include "storage/memory_table_writer.h"

namespace thresher {

namespace {

/// A piece is a row group, with a task for each column.
class AppendWriter final : public MemoryTableWriter {
 public:
  AppendWriter(MemoryTablePtr table, std::vector<bool> is_required)
      : MemoryTableWriter(std::move(table), std::move(is_required)), open_(table_->fields().size()) {
    for (const Field& field : table_->fields())
      columns_.emplace_back(field.type, table_->storage().encoding, most_group_bytes_ / open_.size());
  }

  void push(const Batch& batch, size_t most_bytes) override {
    for (size_t field = 0; field < columns_.size(); ++field)
      check_required(field, batch.columns[field], batch.row_count);
    const size_t full_size = table_->storage().row_group_size;
    const size_t row_bytes = bytes_of(batch.columns, batch.row_count) / batch.row_count;
    for (size_t first = 0; first < batch.row_count;) {
      const size_t count = std::min(batch.row_count - first, full_size - open_rows_);
      for (size_t field = 0; field < columns_.size(); ++field)
        open_[field].push_back({batch.columns[field].entries(first, count), count});
      first += count;
      open_rows_ += count;
      open_bytes_ += count * row_bytes;
      if (open_rows_ == full_size || open_bytes_ >= std::min(most_bytes, most_group_bytes_)) cut();
    }
  }

  void end() override {
    if (open_rows_ > 0) cut();
  }

  uint64_t finish() override {
    const MemoryBudget::Scope scope(budget_);
    for (ColumnEncoder& column : columns_) column.close();
    appended_ = table_->with_rows({{groups_.begin(), groups_.end()}, new_values_.sketches});
    result_ = table_->with_appended(*appended_);
    return appended_->row_count();
  }

 private:
  using Values = std::vector<ColumnPiece>;

  RowGroup::Column encode(size_t field, Values values) {
    // A shared dictionary cannot be read yet, so the index is built from the values as they came.
    const Values keys = table_->storage().is_key(field) ? values : Values();
    ColumnChunk chunk = columns_[field].encode(std::move(values));
    count_values(field, chunk);
    ChunkHandlePtr index = !keys.empty() && needs_key_index(chunk) ? build_key_index(keys) : nullptr;
    return {store_column(std::move(chunk)), std::move(index)};
  }

  void cut() {
    // Fewer rows are encoded sooner than another worker wakes.
    constexpr size_t kRowsWorthTasks = 4 * kBatchCapacity;
    RowGroup* group = groups_.emplace_back(std::make_shared<RowGroup>(open_rows_, columns_.size())).get();
    Piece piece;
    for (size_t field = 0; field < columns_.size(); ++field) {
      piece.emplace_back([=, this, values = std::make_shared<Values>(std::exchange(open_[field], {}))](
                             const Ticket& /*ticket*/) {
        const MemoryBudget::Scope scope(budget_);
        group->columns[field] = encode(field, std::move(*values));
      });
    }
    if (open_rows_ < kRowsWorthTasks) {
      piece = {[tasks = std::move(piece)](const Ticket& ticket) {
        for (const Task& task : tasks) task(ticket);
      }};
    }
    pieces_.push_back(std::move(piece));
    open_rows_ = open_bytes_ = 0;
  }

  const size_t most_group_bytes_ = most_row_group_bytes();
  std::vector<std::shared_ptr<RowGroup>> groups_;
  std::deque<ColumnEncoder> columns_;
  /// The rows that have not been cut off yet, column by column.
  std::vector<Values> open_;
  size_t open_rows_ = 0;
  size_t open_bytes_ = 0;
};

}  // namespace

std::shared_ptr<MemoryTableWriter> make_append_writer(MemoryTablePtr table, std::vector<bool> is_required) {
  return std::make_shared<AppendWriter>(std::move(table), std::move(is_required));
}

}  // namespace thresher
