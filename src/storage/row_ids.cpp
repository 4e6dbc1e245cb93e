#include "storage/row_ids.h"

#include <algorithm>
#include <numeric>

namespace thresher {

namespace {

class RowIdReader final : public MorselReader {
 public:
  RowIdReader(const MemoryTable& table, std::span<const size_t> columns)
      : stored_(table.make_reader(columns)),
        id_slot_(std::ranges::find(columns, table.fields().size()) - columns.begin()) {}

  void open(size_t morsel) override {
    stored_->open(morsel);
    first_id_ = static_cast<int64_t>(morsel << kRowBits);
  }

  std::span<const uint32_t> deleted_rows() const override { return stored_->deleted_rows(); }

  void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    if (slot != id_slot_) return stored_->read(slot, first_row, count, wanted, out);
    auto* ids = out.reset<int64_t>(TypeId::BigInt, count);
    std::iota(ids, ids + count, first_id_ + static_cast<int64_t>(first_row));
  }

  EncodedColumn* encoded(size_t slot) override { return slot != id_slot_ ? stored_->encoded(slot) : nullptr; }

 private:
  /// It looks at a column only when that is read.
  std::unique_ptr<MorselReader> stored_;
  size_t id_slot_;
  int64_t first_id_ = 0;
};

class TableWithRowIds final : public SingleSplitTable {
 public:
  explicit TableWithRowIds(MemoryTablePtr table) : table_(std::move(table)), fields_(table_->fields()) {
    fields_.push_back({"rowid", TypeId::BigInt});
  }

  std::string name() const override { return table_->name(); }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return table_->morsel_count(); }
  uint64_t morsel_rows(size_t morsel) const override { return table_->morsel_rows(morsel); }
  ColumnStatistics statistics(size_t morsel, size_t column) const override {
    return column + 1 < fields_.size() ? table_->statistics(morsel, column) : ColumnStatistics{};
  }
  ColumnSummary summary(size_t column) const override {
    return column + 1 < fields_.size() ? table_->summary(column) : ColumnSummary{};
  }
  bool has_key_index(size_t column) const override { return table_->has_key_index(column); }
  uint64_t zones_with_keys(size_t morsel, size_t column, std::span<const uint64_t> hashes) const override {
    return table_->zones_with_keys(morsel, column, hashes);
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<RowIdReader>(*table_, columns);
  }

 private:
  MemoryTablePtr table_;
  std::vector<Field> fields_;
};

}  // namespace

TablePtr with_row_ids(MemoryTablePtr table) { return std::make_shared<TableWithRowIds>(std::move(table)); }

}  // namespace thresher
