#include "io/table/memory_table.h"

#include <algorithm>

#include "io/table/column_encoder.h"
#include "kernels/column_builder.h"
#include "kernels/column_codec.h"

namespace thresher {

namespace {

/// Enough work for a column to be worth waking a thread.
constexpr size_t kPiecesEncodedTogether = 32;

/// A row group is built in memory, so under a small limit it ends early.
size_t most_row_group_bytes() {
  return MemoryBudget::current() ? MemoryBudget::current()->manager().limit() / 32 : SIZE_MAX;
}

class RowGroupReader final : public MorselReader {
 public:
  RowGroupReader(std::span<const std::shared_ptr<const RowGroup>> row_groups, std::span<const size_t> columns)
      : row_groups_(row_groups), columns_(columns.begin(), columns.end()), decoders_(columns.size()) {}

  void open(size_t morsel) override {
    open_ = row_groups_[morsel].get();
    is_open_.assign(columns_.size(), false);
  }

  void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    decoder(slot).read(first_row, count, wanted, out);
  }

  std::optional<int64_t> peek_distances(size_t slot, uint64_t first_row, size_t count, Vector& out) override {
    return decoder(slot).peek_distances(first_row, count, out);
  }

 private:
  ColumnDecoder& decoder(size_t slot) {
    if (!is_open_[slot]) decoders_[slot].open(open_->columns[columns_[slot]]);
    is_open_[slot] = true;
    return decoders_[slot];
  }
  std::span<const std::shared_ptr<const RowGroup>> row_groups_;
  std::vector<size_t> columns_;
  const RowGroup* open_ = nullptr;
  std::vector<ColumnDecoder> decoders_;
  std::vector<bool> is_open_;
};

}  // namespace

MemoryTable::MemoryTable(std::string name, std::vector<Field> fields, TableStorage storage)
    : name_(std::move(name)), fields_(std::move(fields)), storage_(storage) {}

uint64_t MemoryTable::morsel_rows(size_t morsel) const { return row_groups_[morsel]->row_count; }

ColumnStatistics MemoryTable::statistics(size_t morsel, size_t column) const {
  return row_groups_[morsel]->columns[column].statistics;
}

std::unique_ptr<MorselReader> MemoryTable::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<RowGroupReader>(row_groups_, columns);
}

TableAppender::TableAppender(const MemoryTable& table, ForEach for_each)
    : table_(std::make_shared<MemoryTable>(table)), for_each_(std::move(for_each)) {
  for (const Field& field : table.fields()) columns_.emplace_back(field.type, table.storage_.encodes);
}

TableAppender::~TableAppender() = default;

void TableAppender::append(const Batch& batch) { append(batch.columns, batch.rows()); }

void TableAppender::append(const MemoryTable& rows) {
  seal_row_group();
  table_->row_groups_.insert(table_->row_groups_.end(), rows.row_groups_.begin(), rows.row_groups_.end());
}

void TableAppender::append(std::shared_ptr<const RowGroup> rows) {
  seal_row_group();
  table_->row_groups_.push_back(std::move(rows));
}

void TableAppender::append(std::span<const Vector> columns, Rows rows) {
  while (rows.count > 0) {
    const size_t count = std::min(rows.count, table_->storage_.row_group_size - pending_rows_);
    waiting_.push_back({{columns.begin(), columns.end()}, {rows.indices, rows.indices + count}});
    for (const Vector& column : columns) pending_bytes_ += bytes_of(column, rows.indices, count);
    pending_rows_ += count;
    if (waiting_.size() == (for_each_ ? kPiecesEncodedTogether : 1)) encode([](size_t /*column*/) {});
    if (pending_rows_ == table_->storage_.row_group_size || pending_bytes_ >= most_row_group_bytes())
      seal_row_group();
    rows = {rows.indices + count, rows.count - count};
  }
}

void TableAppender::encode(const std::function<void(size_t column)>& then) {
  const size_t full_size = table_->storage_.row_group_size;
  const bool are_many = pending_rows_ >= 4 * kBatchCapacity;
  const bool will_be_full = are_many && pending_bytes_ / pending_rows_ * full_size < most_row_group_bytes();
  const std::vector<Piece> pieces = std::exchange(waiting_, {});
  const auto encode_column = [&](size_t column) {
    if (will_be_full) columns_[column].reserve(full_size);
    for (const auto& [columns, rows] : pieces)
      columns_[column].append(columns[column], {rows.data(), rows.size()});
    then(column);
  };
  if (for_each_ && are_many) return for_each_(columns_.size(), encode_column);
  for (size_t column = 0; column < columns_.size(); ++column) encode_column(column);
}

void TableAppender::seal_row_group() {
  if (pending_rows_ == 0) return;
  RowGroup group{pending_rows_, std::vector<RowGroup::Column>(columns_.size())};
  encode([&](size_t column) {
    group.columns[column] = columns_[column].seal(most_row_group_bytes() / columns_.size());
  });
  pending_rows_ = pending_bytes_ = 0;
  table_->row_groups_.push_back(std::make_shared<const RowGroup>(std::move(group)));
}

void TableAppender::flush() {
  seal_row_group();
  for (ColumnEncoder& column : columns_) column.close_dictionary();
}

/// Merging only row groups of like size keeps their number, and the copies of each row, logarithmic under
/// many small inserts.
void TableAppender::merge_small_tail() {
  auto& groups = table_->row_groups_;
  while (groups.size() >= 2) {
    const auto earlier = groups[groups.size() - 2];
    const auto later = groups.back();
    if (earlier->row_count >= 2 * later->row_count ||
        earlier->row_count + later->row_count > table_->storage_.row_group_size ||
        earlier->bytes() + later->bytes() >= most_row_group_bytes())
      return;
    groups.resize(groups.size() - 2);
    for (const auto& group : {earlier, later}) {
      const std::vector<Vector> columns = group->read();
      for (size_t first = 0; first < group->row_count; first += kBatchCapacity) {
        const size_t count = std::min(kBatchCapacity, group->row_count - first);
        append(window_of(columns, first, count));
      }
    }
    flush();
  }
}

std::shared_ptr<const MemoryTable> TableAppender::finish() {
  flush();
  merge_small_tail();
  return std::move(table_);
}

}  // namespace thresher
