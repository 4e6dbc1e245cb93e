#include "formats/json/json_parser.h"

#include <algorithm>
#include <numeric>

#include "functions/nested_vectors.h"

namespace thresher {

namespace {

Array<uint32_t> all_rows(size_t count) {
  Array<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void lend_json_strings(const TextWindow& window, const JsonCursor& cursor, Vector& out) {
  out.heap().keep(window.bytes);
  if (cursor.heap()) out.heap().keep(cursor.heap());
}

class JsonParser final : public RecordParser {
 public:
  JsonParser(const JsonFile& file, const JsonColumn& root, bool has_records, std::span<const size_t> columns,
             const TextConventions& conventions)
      : file_(file), root_(root, has_records ? "" : "json", conventions) {
    if (has_records) root_.keep_only(columns);
    for (const size_t column : columns) slots_.push_back(has_records ? &root_.field(column) : &root_);
  }

  size_t take(const TextWindow& window) override {
    window_ = &window;
    JsonCursor& cursor = cursor_.emplace(window);
    root_.clear();
    row_count_ = 0;
    return file_.take_records(window, cursor, [&] { root_.add(cursor, row_count_); }, [&] { ++row_count_; });
  }

  size_t row_count() const override { return row_count_; }

  void read(size_t slot, size_t first_row, size_t count, Rows wanted, Vector& out) override {
    slots_[slot]->read(*window_, cursor_.value(), first_row, count, {wanted.indices, wanted.count}, out);
  }

 private:
  const JsonFile& file_;
  JsonBuilder root_;
  std::vector<JsonBuilder*> slots_;
  const TextWindow* window_ = nullptr;
  std::optional<JsonCursor> cursor_;
  size_t row_count_ = 0;
};

}  // namespace

JsonBuilder::JsonBuilder(const JsonColumn& column, std::string name, const TextConventions& conventions)
    : column_(&column), name_(std::move(name)) {
  const bool is_plain = std::ranges::none_of(
      column.key, [](char byte) { return byte == '"' || byte == '\\' || static_cast<uint8_t>(byte) < ' '; });
  if (is_plain) written_key_ = '"' + column.key + "\":";
  if (!column.type.is_nested()) parser_.emplace(column.format, conventions);
  for (const JsonColumn& child : column.children) {
    places_.emplace(child.key, children_.size());
    children_.emplace_back(
        child,
        name_.empty() || column.type.id() != TypeId::Struct ? name_ + child.key : name_ + "." + child.key,
        conventions);
  }
}

void JsonBuilder::keep_only(std::span<const size_t> fields) {
  for (JsonBuilder& child : children_) child.is_needed_ = false;
  for (const size_t field : fields) children_[field].is_needed_ = true;
}

void JsonBuilder::clear() {
  cells_.clear();
  entries_.clear();
  keys_.clear();
  item_count_ = 0;
  items_.reset();
  for (JsonBuilder& child : children_) child.clear();
}

void JsonBuilder::add(JsonCursor& cursor, size_t row) {
  using enum JsonKind;
  const JsonKind kind = cursor.kind();
  const char* const start = cursor.position();
  if (kind == Null || !is_needed_) {
    cursor.value();
    return;
  }
  if (!column_->takes(kind)) {
    const std::string value = quoted_excerpt(cursor.value());
    cursor.refuse(start,
                  name_.empty() ? value + " is not an object"
                                : fmt::format("{} is not of the type {}", value, column_->type.to_string()),
                  name_, ErrorKind::Conversion);
  }
  if (cells_.size() > row) cursor.refuse(start, "an object has the key twice", name_);
  if (cells_.size() < row) cells_.resize(row, {});
  if (parser_) {
    const bool is_unquoted =
        kind == String && column_->type.id() != TypeId::Json && column_->type.id() != TypeId::Variant;
    cells_.push_back(is_unquoted ? cursor.string() : kind == Number ? cursor.number() : cursor.value());
    return;
  }
  cells_.push_back({start, 1});
  column_->type.id() == TypeId::Struct ? add_fields(cursor, row) : add_entries(cursor, row);
}

void JsonBuilder::add_fields(JsonCursor& cursor, size_t row) {
  // Keys mostly come in the same order.
  size_t place = 0;
  cursor.for_each('}', [&] {
    cursor.peek();
    if (place >= children_.size() || children_[place].written_key_.empty() ||
        !cursor.accept_exactly(children_[place].written_key_)) {
      const char* start = cursor.position();
      const std::string_view key = cursor.key();
      const auto known = places_.find(key);
      if (known == places_.end()) {
        if (!column_->is_given)
          cursor.refuse(start, fmt::format("the key {} is not among the columns", quoted_excerpt(key)),
                        name_);
        cursor.value();
        return;
      }
      place = known->second;
    }
    children_[place++].add(cursor, row);
  });
}

void JsonBuilder::add_entries(JsonCursor& cursor, size_t row) {
  const uint32_t first = item_count_;
  const bool is_map = column_->type.id() == TypeId::Map;
  const char* start = cursor.position();
  cursor.for_each(is_map ? '}' : ']', [&] {
    if (is_map) keys_.push_back(cursor.key());
    children_[0].add(cursor, item_count_);
    ++item_count_;
  });
  if (is_map) {
    std::vector<std::string_view> keys(keys_.begin() + first, keys_.end());
    std::ranges::sort(keys);
    if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end())
      cursor.refuse(start, fmt::format("an object has the key {} twice", quoted_excerpt(*twice)), name_);
  }
  if (const uint32_t size = column_->type.refinement().array_size; size > 0 && item_count_ - first != size) {
    cursor.refuse(start,
                  fmt::format("an array of {} items is not of the type {}", item_count_ - first,
                              column_->type.to_string()),
                  name_, ErrorKind::Conversion);
  }
  entries_.resize(row, {});
  entries_.push_back({first, {item_count_ - first}});
}

void JsonBuilder::read_all(const TextWindow& window, const JsonCursor& cursor, size_t count, Vector& out) {
  if (count == 0) {
    out = Vector::of_values(column_->type, {});
  } else {
    read(window, cursor, 0, count, all_rows(count), out);
  }
}

void JsonBuilder::read(const TextWindow& window, const JsonCursor& cursor, size_t first, size_t count,
                       std::span<const uint32_t> wanted, Vector& out) {
  if (cells_.size() < first + count) cells_.resize(first + count, {});
  if (!parser_) return read_nested(window, cursor, first, count, wanted, out);
  if (const auto bad = parser_->parse({&cells_[first], count}, wanted, out)) {
    const std::string_view cell = cells_[first + *bad];
    // One that had escapes is not in the window.
    const bool is_in_window = std::less_equal()(window.text().data(), cell.data()) &&
                              std::less()(cell.data(), window.text().data() + window.size);
    cursor.refuse(is_in_window ? cell.data() : window.text().data(), parser_->problem_with(cell), name_,
                  ErrorKind::Conversion);
  }
  if (out.type().is_string()) lend_json_strings(window, cursor, out);
}

void JsonBuilder::read_nested(const TextWindow& window, const JsonCursor& cursor, size_t first, size_t count,
                              std::span<const uint32_t> wanted, Vector& out) {
  const LogicalType& type = column_->type;
  const bool is_struct = type.id() == TypeId::Struct;
  auto* entries = out.reset<NestedEntry>(type, count);
  for (uint32_t row = 0; row < count; ++row) {
    const bool is_null = cells_[first + row].data() == nullptr;
    entries[row] = is_struct ? NestedEntry{row, {0}} : is_null ? NestedEntry{} : entries_[first + row];
    if (is_null) out.set_null(row);
  }
  std::vector<Vector> children(children_.size());
  if (is_struct) {
    for (size_t i = 0; i < children.size(); ++i)
      children_[i].read(window, cursor, first, count, wanted, children[i]);
    return out.set_children(std::move(children));
  }
  if (!items_) {
    Vector values;
    children_[0].read_all(window, cursor, item_count_, values);
    if (type.id() == TypeId::Map) {
      Vector keys;
      auto* views = keys.reset<StringView>(TypeId::Varchar, item_count_);
      for (size_t i = 0; i < item_count_; ++i) views[i] = StringView(keys_[i]);
      lend_json_strings(window, cursor, keys);
      Vector pairs(type.children()[0].type);
      make_structs({std::move(keys), std::move(values)}, item_count_, pairs);
      values = std::move(pairs);
    }
    items_ = std::move(values);
  }
  out.set_children({*items_});
}

std::unique_ptr<RecordParser> make_json_parser(const JsonFile& file, const JsonColumn& root, bool has_records,
                                               std::span<const size_t> columns,
                                               const TextConventions& conventions) {
  return std::make_unique<JsonParser>(file, root, has_records, columns, conventions);
}

}  // namespace thresher
