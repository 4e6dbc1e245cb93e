#include "formats/json/json_shape.h"

#include "formats/files/format_reader.h"

namespace thresher {

namespace {

constexpr unsigned kind_bit(JsonKind kind) { return 1U << static_cast<unsigned>(kind); }
constexpr unsigned kAnyKind = ~0U;
/// Records with more keys than this are maps, whatever the options say of the objects inside them.
constexpr size_t kMostJsonColumns = 10'000;

}  // namespace

JsonColumn JsonColumn::of_type(std::string key, const LogicalType& type, const TextConventions& conventions) {
  JsonColumn column{.key = std::move(key), .type = type, .is_given = true};
  if (!type.is_nested()) {
    column.kinds = kAnyKind;
    column.format = type.id() == TypeId::Json ? CellFormat{type} : format_by_conventions(type, conventions);
    if (type.id() == TypeId::Variant) column.format.spelling = CellFormat::Spelling::Document;
    return column;
  }
  const bool is_map = type.id() == TypeId::Map;
  const std::span<const Field> children = is_map ? type.children()[0].type.children() : type.children();
  if (type.id() == TypeId::Union || (is_map && children[0].type.id() != TypeId::Varchar))
    fail(ErrorKind::NotImplemented, "Not supported: reading JSON as {}", type.to_string());
  column.kinds = kind_bit(type.id() == TypeId::List ? JsonKind::Array : JsonKind::Object);
  for (const Field& child : children.subspan(is_map ? 1 : 0))
    column.children.push_back(of_type(child.name, child.type, conventions));
  return column;
}

void JsonShape::become_map() {
  if (std::exchange(is_map_, true)) return;
  JsonShape values(*rules_, depth_ + 1);
  for (const JsonShape& member : members_) values.add(member);
  members_ = {std::move(values)};
  keys_.clear();
  places_.clear();
}

/// Keys mostly come in the same order, so `expected` is tried first.
JsonShape& JsonShape::member(std::string_view key, size_t& expected) {
  if (!is_map_ && (expected >= keys_.size() || keys_[expected] != key)) {
    const auto known = places_.find(key);
    expected = known != places_.end() ? known->second : keys_.size();
    if (expected == keys_.size()) {
      places_.emplace(keys_.emplace_back(key), expected);
      members_.emplace_back(*rules_, depth_ + 1);
      if (keys_.size() > (depth_ == 0 ? kMostJsonColumns : rules_->most_keys)) become_map();
    }
  }
  return members_[is_map_ ? 0 : expected++];
}

void JsonShape::add(JsonCursor& cursor) {
  const JsonKind kind = cursor.kind();
  if (kind != JsonKind::Null) kinds_ |= kind_bit(kind);
  const char* const start = cursor.position();
  CellExample* example = nullptr;
  if (kind == JsonKind::Number) {
    example = rules_->numbers.add(numbers_, cursor.number());
  } else if (kind == JsonKind::String) {
    const std::string_view text = cursor.string();
    if (strings_.readings != 0) rules_->strings.add(strings_, text);
    if (!is_missing_marker(text)) example = numbers_.add_other(text);
  } else if (kind < JsonKind::Array || depth_ >= rules_->most_depth) {
    cursor.value();
  } else if (kind == JsonKind::Array) {
    if (items_.empty()) items_.emplace_back(*rules_, depth_ + 1);
    cursor.for_each(']', [&] { items_[0].add(cursor); });
  } else {
    size_t expected = 0;
    cursor.for_each('}', [&] { member(cursor.key(), expected).add(cursor); });
  }
  if (kind == JsonKind::Boolean || kind >= JsonKind::Array)
    example = numbers_.add_other({start, cursor.position()});
  if (example != nullptr) example->locate(*cursor.window().file, cursor.window().offset_of(start));
}

void JsonShape::add(const JsonShape& other) {
  kinds_ |= other.kinds_;
  numbers_.add(other.numbers_);
  strings_.add(other.strings_);
  if (!other.items_.empty()) {
    if (items_.empty()) items_.emplace_back(*rules_, depth_ + 1);
    items_[0].add(other.items_[0]);
  }
  if (other.is_map_) become_map();
  size_t expected = 0;
  for (size_t i = 0; i < other.members_.size(); ++i)
    member(other.is_map_ ? std::string_view() : other.keys_[i], expected).add(other.members_[i]);
}

JsonColumn JsonShape::column(std::string key, bool is_sample, const std::vector<std::string>& path,
                             std::vector<NumericText>& numeric) const {
  // Strings among numbers leave them numbers only as markers of missing values.
  const CellFormat as_numbers = infer_format(numbers_, rules_->numbers, is_sample);
  JsonColumn column{std::move(key), TypeId::Json, kinds_};
  if (kinds_ == kind_bit(JsonKind::Boolean)) {
    column.format.type = TypeId::Boolean;
  } else if (kinds_ == kind_bit(JsonKind::String)) {
    column.format = infer_format(strings_, rules_->strings, is_sample);
  } else if (as_numbers.type.is_numeric()) {
    column.format = as_numbers;
  } else if (kinds_ == kind_bit(JsonKind::Array) && !items_.empty()) {
    column.children = {items_[0].column("", is_sample, path, numeric)};
    column.format.type = LogicalType::list(column.children[0].type);
  } else if (kinds_ == kind_bit(JsonKind::Object) && is_map_) {
    column.children = {members_[0].column("", is_sample, path, numeric)};
    column.format.type = LogicalType::map(TypeId::Varchar, column.children[0].type);
  } else if (kinds_ == kind_bit(JsonKind::Object) && !members_.empty()) {
    std::vector<std::string> names = keys_;
    for (size_t i = 0; i < names.size(); ++i) names[i] = names[i].empty() ? fmt::format("C{}", i) : names[i];
    make_names_distinct(names);
    std::vector<Field> fields;
    std::vector<std::string> inner = path;
    inner.emplace_back();
    for (size_t i = 0; i < names.size(); ++i) {
      inner.back() = names[i];
      column.children.push_back(members_[i].column(keys_[i], is_sample, inner, numeric));
      fields.push_back({names[i], column.children.back().type});
    }
    column.format.type = LogicalType::structure(std::move(fields));
  } else {
    column.format.type = TypeId::Json;
    if (as_numbers.seems_numeric) numeric.push_back(NumericText::of_numbers(path, numbers_, true));
    if (as_numbers.surprise == CellFormat::Surprise::Numbers) column.format.surprise = as_numbers.surprise;
    // After nothing but nulls, any value is a surprise.
    column.kinds = kinds_ == 0 ? 0 : kAnyKind;
  }
  column.type = column.format.type;
  return column;
}

}  // namespace thresher
