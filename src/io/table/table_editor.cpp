#include "io/table/table_editor.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "io/table/row_group.h"
#include "kernels/column_builder.h"

namespace thresher {

namespace {

/// An id is the number of a row group above that of a row in it.
constexpr int kRowBits = 32;

class RowIdReader final : public MorselReader {
 public:
  RowIdReader(const MemoryTable& table, std::span<const size_t> columns)
      : stored_(table.make_reader(columns)),
        id_slot_(std::ranges::find(columns, table.fields().size()) - columns.begin()) {}

  void open(size_t morsel) override {
    stored_->open(morsel);
    first_id_ = static_cast<int64_t>(morsel << kRowBits);
  }

  void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    if (slot != id_slot_) return stored_->read(slot, first_row, count, wanted, out);
    auto* ids = out.reset<int64_t>(TypeId::BigInt, count);
    std::iota(ids, ids + count, first_id_ + static_cast<int64_t>(first_row));
  }

 private:
  /// It looks at a column only when that is read.
  std::unique_ptr<MorselReader> stored_;
  size_t id_slot_;
  int64_t first_id_ = 0;
};

class TableWithRowIds final : public TableSource {
 public:
  explicit TableWithRowIds(std::shared_ptr<const MemoryTable> table)
      : table_(std::move(table)), fields_(table_->fields()) {
    fields_.push_back({"rowid", TypeId::BigInt});
  }

  std::string name() const override { return table_->name(); }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return table_->morsel_count(); }
  uint64_t morsel_rows(size_t morsel) const override { return table_->morsel_rows(morsel); }
  ColumnStatistics statistics(size_t morsel, size_t column) const override {
    return column + 1 < fields_.size() ? table_->statistics(morsel, column) : ColumnStatistics{};
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<RowIdReader>(*table_, columns);
  }

 private:
  std::shared_ptr<const MemoryTable> table_;
  std::vector<Field> fields_;
};

}  // namespace

TableSourcePtr with_row_ids(std::shared_ptr<const MemoryTable> table) {
  return std::make_shared<TableWithRowIds>(std::move(table));
}

TableEditor::TableEditor(std::shared_ptr<const MemoryTable> table, std::vector<size_t> fields)
    : table_(std::move(table)), fields_(std::move(fields)), next_(table_->without_rows()) {
  for (const size_t field : fields_) values_.emplace_back(table_->fields()[field].type);
}

TableEditor::~TableEditor() = default;

void TableEditor::edit(const Batch& batch) {
  const int64_t* ids = batch.columns.back().values<int64_t>();
  const Array<uint32_t> firsts(batch.row_count);
  for (uint32_t row = 0; row < batch.row_count;) {
    advance_to(ids[row] >> kRowBits);
    size_t count = 0;
    for (; row < batch.row_count && static_cast<size_t>(ids[row] >> kRowBits) <= morsel_; ++row) {
      if (ids[row] < last_id_) fail(ErrorKind::Internal, "row {} is edited after row {}", ids[row], last_id_);
      if (std::exchange(last_id_, ids[row]) == ids[row]) continue;
      rows_.push_back(static_cast<uint32_t>(ids[row]));
      firsts[count++] = row;
    }
    for (size_t i = 0; i < values_.size(); ++i) values_[i].append(batch.columns[i], firsts.data(), count);
    edited_rows_ += count;
  }
}

void TableEditor::advance_to(size_t morsel) {
  for (; morsel_ < morsel; ++morsel_) {
    const std::shared_ptr<const RowGroup>& group = table_->row_group(morsel_);
    if (rows_.empty()) {
      next_.append(group);
    } else if (!fields_.empty()) {
      append_updated(*group);
    } else if (rows_.size() < group->row_count) {
      append_survivors(*group);
    }
    rows_.clear();
  }
}

void TableEditor::append_survivors(const RowGroup& group) {
  const std::vector<Vector> columns = group.read();
  Array<uint32_t> survivors;
  const uint32_t* deleted = rows_.begin();
  for (uint32_t row = 0; row < group.row_count; ++row) {
    if (deleted != rows_.end() && *deleted == row) {
      ++deleted;
    } else {
      survivors.push_back(row);
    }
  }
  for (size_t first = 0; first < survivors.size(); first += kBatchCapacity)
    next_.append(columns, {&survivors[first], std::min(kBatchCapacity, survivors.size() - first)});
}

void TableEditor::append_updated(const RowGroup& group) {
  // Places among the new values followed by the old ones.
  const Array<uint32_t> sources(group.row_count);
  std::iota(sources.begin(), sources.end(), static_cast<uint32_t>(rows_.size()));
  for (uint32_t i = 0; i < rows_.size(); ++i) sources[rows_[i]] = i;

  RowGroup updated = group;
  for (size_t i = 0; i < fields_.size(); ++i) {
    RowGroup::Column& column = updated.columns[fields_[i]];
    if (rows_.size() < group.row_count) {
      values_[i].append_all(column.read(), group.row_count);
      const Vector both = values_[i].finish();
      values_[i].reserve(group.row_count);
      for (size_t first = 0; first < group.row_count; first += kBatchCapacity)
        values_[i].append(both, &sources[first], std::min(kBatchCapacity, group.row_count - first));
    }
    column = RowGroup::Column::of(values_[i].finish(), table_->storage().encodes);
  }
  next_.append(std::make_shared<const RowGroup>(std::move(updated)));
}

std::shared_ptr<const MemoryTable> TableEditor::finish() {
  advance_to(table_->morsel_count());
  return next_.finish();
}

}  // namespace thresher
