#include "lake/record.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include "base/interrupt.h"
#include "formats/corruption.h"
#include "kernels/utf8.h"
#include "scan/scan_needs.h"

namespace thresher::lake {

Record::Shape Record::shape() const {
  if (json_) return json_->is_object() ? Shape::Members : json_->is_array() ? Shape::Items : Shape::Scalar;
  if (vector_ == nullptr || !vector_->type().is_nested()) return Shape::Scalar;
  return vector_->type().id() == TypeId::List ? Shape::Items : Shape::Members;
}

Value Record::boxed() const {
  if (!json_) return vector_ != nullptr ? vector_->value_at(row_) : Value();
  return Value::string(std::string(text()),
                       json_->kind() == JsonKind::String ? TypeId::Varchar : TypeId::Json);
}

std::string Record::json() const {
  TextBuffer out;
  append_json(json_.value(), out);
  return std::string(out.text());
}

Record Record::operator[](std::string_view name) const {
  if (json_) {
    const std::optional<Json> member = find_member(*json_, name);
    return member ? Record(*member) : Record();
  }
  Record found;
  if (vector_ == nullptr || vector_->type().id() != TypeId::Struct) {
    for_each([&](std::string_view key, Record value) { found = key == name ? value : found; });
    return found;
  }
  const std::span fields = vector_->type().children();
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) return found;
  return {vector_->children()[field - fields.begin()], vector_->at<NestedEntry>(row_).row};
}

Record Record::at(std::string_view name) const {
  const Record found = (*this)[name];
  if (!found) throw Corruption(fmt::format("its metadata lacks \"{}\"", name));
  return found;
}

void Record::for_each(const std::function<void(std::string_view key, Record value)>& visit) const {
  if (json_) {
    for (const auto [key, value] : JsonEntries(*json_)) visit(key, Record(value));
  }
  if (vector_ == nullptr) return;
  const LogicalType& type = vector_->type();
  expect(type.is_nested() && type.id() != TypeId::Union, "its metadata has a value where several belong");
  const NestedEntry entry = vector_->at<NestedEntry>(row_);
  const std::span children = vector_->children();
  if (type.id() == TypeId::Struct) {
    for (size_t i = 0; i < children.size(); ++i) visit(type.children()[i].name, {children[i], entry.row});
    return;
  }
  for (size_t row = entry.row; row < entry.row + entry.length; ++row) {
    const Record item(children[0], row);
    type.id() == TypeId::Map ? visit(item["key"].text(), item["value"]) : visit("", item);
  }
}

std::vector<Record> Record::items() const {
  std::vector<Record> all;
  for_each([&](std::string_view /*key*/, Record item) { all.push_back(item); });
  return all;
}

std::string_view Record::text() const {
  if (json_ && !json_->is_array() && !json_->is_object()) return json_->text();
  if (vector_ != nullptr && vector_->type().is_string()) return vector_->at<StringView>(row_).text();
  expect(!*this, "its metadata has another value where a string belongs");
  return "";
}

int64_t Record::integer() const {
  const PhysicalType physical = vector_ != nullptr ? vector_->type().physical() : PhysicalType::String;
  if (physical == PhysicalType::Int64) return vector_->at<int64_t>(row_);
  if (physical == PhysicalType::Int32) return vector_->at<int32_t>(row_);
  const std::string_view digits = text();
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number);
  expect(problem == std::errc() && end == digits.end(),
         "its metadata has another value where an integer belongs");
  return number;
}

Record parse_record(JsonReader& reader, std::string_view text) {
  const std::optional<Json> json = is_valid_utf8(text) ? reader.try_read(text) : std::nullopt;
  if (!json) throw_corruption("its metadata has malformed JSON");
  return Record(*json);
}

RowReader::RowReader(const Table& table, std::initializer_list<std::string_view> columns) {
  ScanNeeds needs;
  std::vector<size_t> indices;
  std::vector<Field> fields;
  for (size_t index = 0; index < table.fields().size(); ++index) {
    const Field& field = table.fields()[index];
    if (columns.size() > 0 && std::ranges::count(columns, field.name) == 0) continue;
    needs.columns.push_back({indices.emplace_back(index), 0, {.is_whole = true}});
    fields.push_back(field);
  }
  if (fields.empty()) return;
  type_ = LogicalType::structure(std::move(fields));
  source_ = table.plan_scan(needs);
  reader_ = source_->make_reader(indices);
}

bool RowReader::advance() {
  while (true) {
    if (opened_morsels_ > 0) {
      if (const auto range = reader_->next_range(unread_.end, source_->morsel_rows(opened_morsels_ - 1))) {
        unread_ = *range;
        return true;
      }
    }
    if (opened_morsels_ == source_->morsel_count()) return false;
    reader_->open(opened_morsels_++);
    unread_ = {};
  }
}

RecordBatch RowReader::next() {
  check_interrupt();
  while (reader_ && unread_.begin == unread_.end) {
    if (!advance()) reader_.reset();
  }
  if (!reader_) return {};
  const auto count = static_cast<uint32_t>(std::min<uint64_t>(kBatchCapacity, unread_.end - unread_.begin));
  std::vector<Vector> children(type_.children().size());
  for (size_t slot = 0; slot < children.size(); ++slot)
    reader_->read(slot, unread_.begin, count, Rows::all(count), children[slot]);
  unread_.begin += count;
  Vector rows;
  auto* entries = rows.reset<NestedEntry>(type_, count);
  rows.set_children(std::move(children));
  for (uint32_t row = 0; row < count; ++row) entries[row] = {row, {0}};
  return [rows, count](const VisitRecord& visit) {
    for (uint32_t row = 0; row < count; ++row) visit({rows, row});
  };
}

void for_each_row(const Table& table, std::initializer_list<std::string_view> columns,
                  const VisitRecord& visit) {
  RowReader reader(table, columns);
  while (const RecordBatch batch = reader.next()) batch(visit);
}

}  // namespace thresher::lake
