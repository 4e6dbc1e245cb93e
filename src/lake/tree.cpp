#include "lake/tree.h"

#include <algorithm>
#include <charconv>

#include "formats/corruption.h"
#include "functions/json/writing.h"
#include "types/value_text.h"

namespace thresher::lake {

Tree Tree::object(std::vector<Member> members) {
  Tree tree;
  tree.shape_ = Record::Shape::Members;
  for (Member& each : members) {
    if (each.second) tree.member(each.first) = std::move(each.second);
  }
  return tree;
}

Tree Tree::array(std::vector<Tree> items) {
  Tree tree;
  tree.shape_ = Record::Shape::Items;
  tree.items_ = std::move(items);
  return tree;
}

Tree Tree::of(Record record) {
  Tree tree;
  tree.shape_ = record.shape();
  if (tree.shape_ == Record::Shape::Scalar) return record.boxed();
  record.for_each([&](std::string_view key, Record value) {
    if (tree.is_object()) tree.keys_.emplace_back(key);
    tree.items_.push_back(of(value));
  });
  return tree;
}

Tree Tree::parse(std::string_view json) {
  JsonReader reader;
  return of(parse_record(reader, json));
}

const Tree& Tree::operator[](std::string_view key) const {
  static const Tree none;
  const auto found = std::ranges::find(keys_, key);
  return found != keys_.end() ? items_[found - keys_.begin()] : none;
}

std::string_view Tree::text() const {
  if (!*this) return "";
  expect(scalar_.type().is_string(), "its metadata has another value where a string belongs");
  return scalar_.as_string();
}

int64_t Tree::integer() const {
  if (!scalar_.is_null() && scalar_.type().fits_int64()) return static_cast<int64_t>(scalar_.as_integer());
  const std::string_view digits = text();
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number);
  expect(problem == std::errc() && end == digits.end(),
         "its metadata has another value where an integer belongs");
  return number;
}

bool Tree::is_true() const { return scalar_.type().is_string() ? text() == "true" : scalar_.is_true(); }

Tree& Tree::member(std::string_view key) {
  expect(is_object() || !*this, "its metadata has another value where an object belongs");
  shape_ = Record::Shape::Members;
  const auto found = std::ranges::find(keys_, key);
  if (found != keys_.end()) return items_[found - keys_.begin()];
  keys_.emplace_back(key);
  return items_.emplace_back();
}

void Tree::append(Tree item) {
  expect(shape_ == Record::Shape::Items || !*this, "its metadata has another value where a list belongs");
  shape_ = Record::Shape::Items;
  items_.push_back(std::move(item));
}

std::string Tree::json() const {
  TextBuffer out;
  write_json(out);
  return std::string(out.text());
}

void Tree::write_json(TextBuffer& out) const {
  if (shape_ != Record::Shape::Scalar) {
    out += is_object() ? '{' : '[';
    for (size_t i = 0; i < items_.size(); ++i) {
      if (i > 0) out += ',';
      if (is_object()) {
        append_json_string(keys_[i], out);
        out += ':';
      }
      items_[i].write_json(out);
    }
    out += is_object() ? '}' : ']';
  } else if (scalar_.is_null()) {
    out += "null";
  } else if (scalar_.type().id() == TypeId::Varchar) {
    append_json_string(scalar_.as_string(), out);
  } else if (scalar_.type().is_floating()) {
    append_json_number(scalar_.as_double(), out);
  } else {
    out += value_text(scalar_);
  }
}

Value Tree::as_value(const LogicalType& type) const {
  if (!*this) return Value(type);
  if (type.id() == TypeId::Boolean) return Value::boolean(is_true());
  if (type.is_integer()) return Value::integer(type, integer());
  if (!type.is_nested()) return Value::string(std::string(text()), type);
  std::vector<Value> parts;
  if (type.id() == TypeId::Struct) {
    for (const Field& field : type.children()) parts.push_back((*this)[field.name].as_value(field.type));
    return Value::nested(type, std::move(parts));
  }
  const LogicalType& item = type.children()[0].type;
  expect(is_object() == (type.id() == TypeId::Map), "its metadata has a list in the place of a map");
  for (size_t i = 0; i < items_.size(); ++i) {
    parts.push_back(is_object() ? Value::nested(item, {Value::string(keys_[i]),
                                                       items_[i].as_value(item.children()[1].type)})
                                : items_[i].as_value(item));
  }
  return Value::nested(type, std::move(parts));
}

}  // namespace thresher::lake
