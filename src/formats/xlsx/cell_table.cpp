#include "formats/xlsx/cell_table.h"

#include <algorithm>

#include "base/error.h"
#include "types/calendar.h"
#include "types/value_text.h"
#include "vector/string_heap.h"

namespace thresher::xlsx {

namespace {

// A cell's key is its column, then its row within the page, then its type. A page is sorted by that.
constexpr int kTypeBits = 4;
constexpr int kRowBits = 14;
constexpr size_t kPageRows = size_t{1} << kRowBits;
/// About 4 MB.
constexpr size_t kPageCells = 1 << 17;

constexpr uint32_t key_of(size_t column, size_t row) {
  return static_cast<uint32_t>((column << kRowBits | row) << kTypeBits);
}
constexpr size_t column_of(uint32_t key) { return key >> (kRowBits + kTypeBits); }
constexpr size_t row_of(uint32_t key) { return (key >> kTypeBits) % kPageRows; }
constexpr CellType type_of(uint32_t key) { return static_cast<CellType>(key % (1 << kTypeBits)); }

int64_t micros_of(double millis) { return static_cast<int64_t>(millis) * 1000; }

class CellReader final : public MorselReader {
 public:
  CellReader(const CellTable& table, std::span<const size_t> fields)
      : table_(table), fields_(fields.begin(), fields.end()) {}

  void open(size_t morsel) override { page_ = table_.pages[morsel].first->read(); }

  void read(size_t slot, uint64_t first_row, size_t count, Rows /*wanted*/, Vector& out) override {
    const size_t field = fields_[slot];
    if (!table_.problems[field].empty()) fail(ErrorKind::InvalidInput, "{}", table_.problems[field]);
    const LogicalType& type = table_.fields[field].type;
    std::fill_n(out.reset(type, count), count * type.width(), std::byte{0});
    uint64_t* validity = out.mutable_validity();
    std::fill_n(validity, (count + 63) / 64, 0);

    const std::span keys(page_.columns[0].values<uint32_t>(), page_.row_count);
    const size_t column = table_.columns[field];
    for (size_t i = std::ranges::lower_bound(keys, key_of(column, first_row)) - keys.begin();
         i < keys.size() && column_of(keys[i]) == column && row_of(keys[i]) < first_row + count; ++i) {
      const size_t row = row_of(keys[i]) - first_row;
      if (type.is_string() ? set_text(type_of(keys[i]), i, row, out)
                           : set_value(type_of(keys[i]), i, row, out))
        set_bit(validity, row);
    }
    if (!type.is_string()) return;
    out.keep_strings_of(page_.columns[2]);
    out.keep_strings_of(table_.shared_strings);
  }

 private:
  bool set_text(CellType type, size_t cell, size_t row, Vector& out) const {
    if (type > CellType::SharedText) return false;
    const double number = page_.columns[1].values<double>()[cell];
    out.mutable_values<StringView>()[row] =
        type == CellType::Text ? page_.columns[2].values<StringView>()[cell]
        : type == CellType::SharedText
            ? table_.shared_strings.values<StringView>()[static_cast<size_t>(number)]
            : out.heap().add(text_of_number(type, number));
    return true;
  }

  bool set_value(CellType type, size_t cell, size_t row, Vector& out) const {
    if (type >= CellType::Text) return false;
    const double number = page_.columns[1].values<double>()[cell];
    switch (out.type().id()) {
      case TypeId::Double: out.mutable_values<double>()[row] = number; break;
      case TypeId::BigInt: out.mutable_values<int64_t>()[row] = static_cast<int64_t>(number); break;
      case TypeId::Boolean: out.mutable_values<uint8_t>()[row] = static_cast<uint8_t>(number); break;
      case TypeId::Date: out.mutable_values<int32_t>()[row] = day_of_timestamp(micros_of(number)); break;
      case TypeId::Interval: out.mutable_values<Interval>()[row] = {0, 0, micros_of(number)}; break;
      default: out.mutable_values<int64_t>()[row] = micros_of(number);
    }
    return true;
  }

  const CellTable& table_;
  const std::vector<size_t> fields_;
  RowSet page_;
};

class SheetTable final : public SingleSplitTable {
 public:
  explicit SheetTable(CellTable cells) : cells_(std::move(cells)) {}

  std::string name() const override { return cells_.name; }
  const std::vector<Field>& fields() const override { return cells_.fields; }
  size_t morsel_count() const override { return cells_.pages.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return cells_.pages[morsel].second; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<CellReader>(cells_, columns);
  }
  std::span<const NumericText> numeric_texts() const { return cells_.numeric_texts; }

 private:
  const CellTable cells_;
};

}  // namespace

void CellPages::add(std::span<const SheetCell> cells) {
  for (const SheetCell& cell : cells) {
    keys_.push_back(key_of(cell.column, row_count_) | static_cast<uint32_t>(cell.type));
    numbers_.push_back(cell.number);
    texts_.push_back(text_bytes_.heap().add(cell.text));
  }
  if (++row_count_ == kPageRows || keys_.size() >= kPageCells) seal();
}

void CellPages::seal() {
  std::vector<uint32_t> starts(kSheetColumns + 1);
  for (const uint32_t key : keys_) ++starts[column_of(key) + 1];
  for (size_t column = 0; column < kSheetColumns; ++column) starts[column + 1] += starts[column];
  RowSet page{std::vector<Vector>(3), keys_.size()};
  auto* keys = page.columns[0].reset<uint32_t>(TypeId::UInteger, keys_.size());
  auto* numbers = page.columns[1].reset<double>(TypeId::Double, keys_.size());
  auto* texts = page.columns[2].reset<StringView>(TypeId::Varchar, keys_.size());
  page.columns[2].share_contents_of(std::exchange(text_bytes_, Vector(TypeId::Varchar)));
  for (size_t i = 0; i < keys_.size(); ++i) {
    const size_t place = starts[column_of(keys_[i])]++;
    keys[place] = keys_[i];
    numbers[place] = numbers_[i];
    texts[place] = texts_[i];
  }
  pages_.emplace_back(Page::make(std::move(page)), std::exchange(row_count_, 0));
  keys_.clear();
  numbers_.clear();
  texts_.clear();
}

std::vector<std::pair<PagePtr, size_t>> CellPages::finish() {
  if (row_count_ > 0) seal();
  return std::move(pages_);
}

TablePtr make_cell_table(CellTable cells) { return std::make_shared<SheetTable>(std::move(cells)); }

std::span<const NumericText> numeric_texts_of(const Table& table) {
  return dynamic_cast<const SheetTable&>(table).numeric_texts();
}

std::string text_of_number(CellType type, double number) {
  switch (type) {
    case CellType::Integer: return std::to_string(static_cast<int64_t>(number));
    case CellType::Boolean: return value_text(Value::boolean(number != 0));
    case CellType::Date: return value_text(Value::integer(TypeId::Date, day_of_timestamp(micros_of(number))));
    case CellType::Timestamp: return value_text(Value::integer(TypeId::Timestamp, micros_of(number)));
    case CellType::Time: return value_text(Value::integer(TypeId::Time, micros_of(number)));
    case CellType::Duration: return value_text(Value::interval(Interval{0, 0, micros_of(number)}));
    default: return value_text(Value::floating(TypeId::Double, number));
  }
}

}  // namespace thresher::xlsx
