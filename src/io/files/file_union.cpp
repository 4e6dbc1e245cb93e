#include "io/files/file_union.h"

#include <algorithm>

#include "base/error.h"
#include "functions/cast.h"
#include "io/files/column_cast.h"

namespace thresher {

namespace {

/// The fields of the member's source that these fields of the table come from.
std::vector<size_t> stored_columns(const UnionMember& member, std::span<const size_t> columns) {
  std::vector<size_t> stored;
  for (const size_t column : columns) {
    if (const auto* place = std::get_if<size_t>(&member.columns[column])) stored.push_back(*place);
  }
  return stored;
}

}  // namespace

class FileUnion::Reader final : public MorselReader {
 public:
  Reader(const FileUnion& table, std::span<const size_t> columns)
      : table_(table), columns_(columns.begin(), columns.end()) {}

  void open(size_t morsel) override {
    const Place& place = table_.morsels_[morsel];
    if (place.member != member_) enter(*place.member);
    reader_->open(place.morsel);
  }

  std::optional<RowRange> next_range(uint64_t done, uint64_t expected) override {
    const std::optional<RowRange> range = reader_->next_range(done, expected);
    if (!range) ++table_.ended_morsels_;
    return range;
  }

  void read(size_t index, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    const Slot& slot = slots_[index];
    if (!slot.stored) {
      out = slot.constant;
      return;
    }
    reader_->read(*slot.stored, first_row, count, wanted, out);
    if (!slot.cast) return;
    try {
      slot.cast->apply(count, wanted, out);
    } catch (const Error& error) {
      fail(error.kind(), "In column \"{}\" of '{}': {}", table_.fields_[columns_[index]].name,
           member_->source->name(), error.what());
    }
  }

 private:
  struct Slot {
    std::optional<size_t> stored;
    std::optional<ColumnCast> cast;
    Vector constant;
  };

  void enter(const UnionMember& member) {
    member_ = nullptr;
    reader_ = member.source->make_reader(stored_columns(member, columns_));
    slots_.clear();
    size_t stored_count = 0;
    for (const size_t column : columns_) {
      Slot& slot = slots_.emplace_back();
      if (const auto* value = std::get_if<Value>(&member.columns[column])) {
        slot.constant = Vector::constant(*value);
        continue;
      }
      slot.stored = stored_count++;
      const LogicalType& stored = member.source->fields()[std::get<size_t>(member.columns[column])].type;
      if (stored != table_.fields_[column].type) slot.cast.emplace(stored, table_.fields_[column].type);
    }
    member_ = &member;
  }

  const FileUnion& table_;
  std::vector<size_t> columns_;
  const UnionMember* member_ = nullptr;
  std::unique_ptr<MorselReader> reader_;
  std::vector<Slot> slots_;
};

FileUnion::FileUnion(std::string name, std::vector<Field> fields, std::vector<UnionMember> members)
    : name_(std::move(name)), fields_(std::move(fields)), members_(std::move(members)) {
  for (const UnionMember& member : members_) {
    const size_t count = member.morsels ? member.morsels->size() : member.source->morsel_count();
    for (size_t i = 0; i < count; ++i)
      morsels_.push_back({&member, member.morsels ? (*member.morsels)[i] : i});
  }
}

uint64_t FileUnion::morsel_rows(size_t morsel) const {
  return morsels_[morsel].member->source->morsel_rows(morsels_[morsel].morsel);
}

ColumnStatistics FileUnion::statistics(size_t morsel, size_t column) const {
  const UnionMember& member = *morsels_[morsel].member;
  if (const auto* value = std::get_if<Value>(&member.columns[column]))
    return {*value, *value, value->is_null() ? morsel_rows(morsel) : 0};
  const size_t stored = std::get<size_t>(member.columns[column]);
  if (member.source->fields()[stored].type != fields_[column].type) return {};
  return member.source->statistics(morsels_[morsel].morsel, stored);
}

std::unique_ptr<MorselReader> FileUnion::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<Reader>(*this, columns);
}

bool FileUnion::is_remote() const {
  return std::ranges::any_of(members_, [](const UnionMember& member) { return member.source->is_remote(); });
}

Download FileUnion::download(size_t morsel, std::span<const size_t> columns) const {
  const UnionMember& member = *morsels_[morsel].member;
  return member.source->download(morsels_[morsel].morsel, stored_columns(member, columns));
}

}  // namespace thresher
