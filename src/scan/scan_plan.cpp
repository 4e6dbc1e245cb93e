#include "scan/scan_plan.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "scan/column_cast.h"

namespace thresher {

namespace {

/// The columns of the split's source that these columns of the table come from.
std::vector<size_t> stored_columns(const Split& split, std::span<const size_t> columns) {
  if (split.columns.empty()) return {columns.begin(), columns.end()};
  std::vector<size_t> stored;
  for (const size_t column : columns) {
    if (const auto* found = std::get_if<Split::StoredColumn>(&split.columns[column]))
      stored.push_back(found->index);
  }
  return stored;
}

}  // namespace

/// Reads split after split, and supplies their constants and casts.
class ScanPlan::Reader final : public MorselReader {
 public:
  Reader(const ScanPlan& plan, std::span<const size_t> columns)
      : plan_(plan), columns_(columns.begin(), columns.end()) {}

  void open(size_t number) override {
    const Morsel& morsel = plan_.morsels_[number];
    if (morsel.split != split_) enter(*morsel.split);
    reader_->open(morsel.index);
    first_id_ = morsel.first_row;
  }

  std::optional<RowRange> next_range(uint64_t done, uint64_t expected) override {
    return reader_->next_range(done, expected);
  }

  std::span<const uint32_t> deleted_rows() const override { return reader_->deleted_rows(); }

  void read(size_t index, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    const Slot& slot = slots_[index];
    if (columns_[index] == plan_.row_id_field_) {
      auto* ids = out.reset<uint64_t>(TypeId::BigInt, count);
      return std::iota(ids, ids + count, first_id_ + first_row);
    }
    if (!slot.stored) {
      out = slot.constant;
      return;
    }
    reader_->read(*slot.stored, first_row, count, wanted, out);
    if (!slot.cast) return;
    try {
      slot.cast->apply(count, wanted, out);
    } catch (const Error& error) {
      fail(error.kind(), "In column \"{}\" of '{}': {}", plan_.fields_[columns_[index]].name, split_->name,
           error.what());
    }
  }

  std::optional<int64_t> peek_offsets(size_t index, uint64_t first_row, size_t count, Vector& out) override {
    const Slot& slot = slots_[index];
    return slot.stored && !slot.cast ? reader_->peek_offsets(*slot.stored, first_row, count, out)
                                     : std::nullopt;
  }

  EncodedColumn* encoded(size_t index) override {
    const Slot& slot = slots_[index];
    return slot.stored && !slot.cast ? reader_->encoded(*slot.stored) : nullptr;
  }

 private:
  struct Slot {
    /// Its slot in `reader_`, unless it is a constant.
    std::optional<size_t> stored;
    std::optional<ColumnCast> cast;
    Vector constant;
  };

  void enter(const Split& split) {
    split_ = nullptr;
    reader_ = split.source->make_reader(stored_columns(split, columns_));
    slots_.clear();
    size_t stored_count = 0;
    for (const size_t column : columns_) {
      Slot& slot = slots_.emplace_back();
      const auto* mapping = split.columns.empty() ? nullptr : &split.columns[column];
      if (const auto* value = std::get_if<Value>(mapping)) {
        slot.constant = Vector::constant(*value);
        continue;
      }
      slot.stored = stored_count++;
      const LogicalType& type = plan_.fields_[column].type;
      if (const auto* stored = std::get_if<Split::StoredColumn>(mapping); stored && stored->type != type)
        slot.cast.emplace(stored->type, type);
    }
    split_ = &split;
  }

  const ScanPlan& plan_;
  std::vector<size_t> columns_;
  const Split* split_ = nullptr;
  uint64_t first_id_ = 0;
  std::unique_ptr<MorselReader> reader_;
  std::vector<Slot> slots_;
};

ScanPlan::ScanPlan(std::string name, std::vector<Field> fields, std::vector<Split> splits, SplitOrigin origin)
    : name_(std::move(name)),
      fields_(std::move(fields)),
      splits_(std::move(splits)),
      origin_(std::move(origin)) {
  for (const Split& split : splits_) {
    if (!split.source) {
      is_open_ = is_seekable_ = false;
      morsels_.push_back({&split, 0, split.estimated_rows});
      continue;
    }
    is_remote_ |= split.source->is_remote();
    is_seekable_ &= split.source->is_seekable();
    const size_t count = split.morsels ? split.morsels->size() : split.source->morsel_count();
    for (size_t i = 0; i < count; ++i) {
      const size_t index = split.morsels ? (*split.morsels)[i] : i;
      morsels_.push_back({&split, index, split.source->morsel_rows(index)});
    }
  }
  uint64_t first_row = 0;
  for (Morsel& morsel : morsels_) {
    morsel.first_row = std::exchange(first_row, first_row + morsel.rows);
    row_count_ += static_cast<double>(morsel.rows);
  }
}

bool ScanPlan::is_divisible() const {
  return is_open_ &&
         std::ranges::all_of(splits_, [](const Split& split) { return split.source->is_divisible(); });
}

std::shared_ptr<DerivedData> ScanPlan::derived_data() const {
  const bool is_one_source =
      is_open_ && splits_.size() == 1 && splits_[0].columns.empty() && !splits_[0].morsels;
  return is_one_source ? splits_[0].source->derived_data() : nullptr;
}

ScanPlanPtr ScanPlan::with_row_ids() const {
  std::vector<Split> splits = splits_;
  for (Split& split : splits) {
    for (size_t field = split.columns.size(); field < fields_.size(); ++field)
      split.columns.emplace_back(Split::StoredColumn{field, fields_[field].type});
    split.columns.emplace_back(Value(TypeId::BigInt));
  }
  std::vector<Field> fields = fields_;
  fields.push_back({"row id", TypeId::BigInt});
  const auto numbered = std::make_shared<ScanPlan>(name_, std::move(fields), std::move(splits));
  numbered->row_id_field_ = fields_.size();
  return numbered;
}

ColumnStatistics ScanPlan::statistics(size_t morsel, size_t column) const {
  const auto& [split, index, rows, first_row] = morsels_[morsel];
  if (column == row_id_field_ && rows > 0)
    return {Value::integer(TypeId::BigInt, first_row), Value::integer(TypeId::BigInt, first_row + rows - 1),
            0};
  if (!split->source) return {};
  if (split->columns.empty()) return split->source->statistics(index, column);
  if (const auto* value = std::get_if<Value>(&split->columns[column]))
    return {*value, *value, value->is_null() ? rows : 0};
  const auto& stored = std::get<Split::StoredColumn>(split->columns[column]);
  return stored.type == fields_[column].type ? split->source->statistics(index, stored.index)
                                             : ColumnStatistics();
}

ColumnSummary ScanPlan::summary(size_t column) const {
  if (splits_.size() != 1 || !splits_[0].source || splits_[0].morsels) return {};
  const Split& split = splits_[0];
  if (split.columns.empty()) return split.source->summary(column);
  const auto* stored = std::get_if<Split::StoredColumn>(&split.columns[column]);
  return stored != nullptr && stored->type == fields_[column].type ? split.source->summary(stored->index)
                                                                   : ColumnSummary();
}

std::optional<uint64_t> ScanPlan::exact_row_count() const {
  uint64_t total = 0;
  for (const Split& split : splits_) {
    const auto rows = split.source && !split.morsels ? split.source->exact_row_count() : std::nullopt;
    if (!rows) return std::nullopt;
    total += *rows;
  }
  return total;
}

bool ScanPlan::has_key_index(size_t column) const {
  return is_open_ && splits_.size() == 1 && splits_[0].columns.empty() &&
         splits_[0].source->has_key_index(column);
}

uint64_t ScanPlan::zones_with_keys(size_t morsel, size_t column, std::span<const uint64_t> hashes) const {
  return splits_[0].source->zones_with_keys(morsels_[morsel].index, column, hashes);
}

MorselSource::CacheUse ScanPlan::cache_use() const {
  CacheUse total;
  for (const Split& split : splits_) {
    const CacheUse use = split.source ? split.source->cache_use() : CacheUse();
    total = {total.hits + use.hits, total.fills + use.fills};
  }
  return total;
}

std::unique_ptr<MorselReader> ScanPlan::make_reader(std::span<const size_t> columns) const {
  if (splits_.size() == 1 && splits_[0].columns.empty() && !splits_[0].morsels)
    return splits_[0].source->make_reader(columns);
  return std::make_unique<Reader>(*this, columns);
}

Download ScanPlan::download(size_t morsel, std::span<const size_t> columns) const {
  const Split& split = *morsels_[morsel].split;
  return split.source->download(morsels_[morsel].index, stored_columns(split, columns));
}

std::vector<Split> ScanPlan::select(std::span<const size_t> morsels) const {
  std::vector<Split> selected;
  const Split* last = nullptr;
  for (const size_t morsel : morsels) {
    const Split* split = morsels_[morsel].split;
    if (std::exchange(last, split) != split) selected.emplace_back(*split).morsels.reset();
    if (auto& kept = selected.back().morsels; split->source)
      (kept ? *kept : kept.emplace()).push_back(morsels_[morsel].index);
  }
  return selected;
}

SplitAssignment ScanPlan::assign(std::span<const size_t> morsels) const {
  SplitAssignment assignment{name_, fields_, origin_};
  for (Split& split : select(morsels)) {
    assignment.parts.push_back({std::move(split.location), split.source ? split.source->morsel_count() : 0,
                                std::move(split.morsels)});
  }
  return assignment;
}

}  // namespace thresher
