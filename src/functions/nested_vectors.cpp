#include "functions/nested_vectors.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/compare.h"
#include "kernels/take.h"
#include "types/value_text.h"

namespace thresher {

Vector with_type(const Vector& source, const LogicalType& type) {
  if (source.type() == type) return source;
  const Buffer owner = Buffer::keeping(std::make_shared<const Vector>(source));
  Vector result;
  result.borrow(type, source.values(), source.entry_count(), owner);
  result.borrow_validity(source.validity(), owner);
  result.share_contents_of(source);
  if (source.is_constant()) result.make_constant();
  return result;
}

Array<uint32_t> child_rows(const Vector& nested, size_t count) {
  Array<uint32_t> rows(count);
  const auto* entries = nested.values<NestedEntry>();
  const uint32_t* indices = nested.indices();
  for (size_t i = 0; i < count; ++i) rows[i] = entries[indices[i]].row;
  return rows;
}

void pick_child_rows(const Vector& child, std::span<uint32_t> rows, Vector& result) {
  const LogicalType type = result.type();
  const auto found = std::ranges::find_if(rows, [](uint32_t row) { return row != kNoRow; });
  if (found == rows.end()) {
    result = Vector::null_constant(type);
    return;
  }
  Array<uint32_t> missing(rows.size());
  size_t missing_count = 0;
  const uint32_t readable = *found;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    missing[missing_count] = i;
    missing_count += rows[i] == kNoRow ? 1 : 0;
    rows[i] = rows[i] == kNoRow ? readable : rows[i];
  }
  take(child, rows.data(), rows.size(), result);
  for (size_t i = 0; i < missing_count; ++i) result.set_null(missing[i]);
  result = with_type(result, type);
}

Vector field_of(const Vector& structs, size_t field, size_t count) {
  const Array<uint32_t> rows = child_rows(structs, count);
  for (size_t row = 0; row < count; ++row) rows[row] = structs.is_null(row) ? kNoRow : rows[row];
  Vector values(structs.type().children()[field].type);
  pick_child_rows(structs.children().empty() ? values : structs.children()[field], rows, values);
  return values;
}

void make_structs(std::vector<Vector> fields, size_t count, Vector& result) {
  auto* entries = result.reset<NestedEntry>(result.type(), count);
  for (uint32_t row = 0; row < count; ++row) entries[row] = {row, {0}};
  result.set_children(std::move(fields));
}

void make_lists_like(const Vector& lists, size_t count, Vector items, Vector& result) {
  auto* entries = result.reset<NestedEntry>(result.type(), count);
  uint32_t next = 0;
  for (size_t row = 0; row < count; ++row) {
    const uint32_t length = lists.at<NestedEntry>(row).length;
    entries[row] = {std::exchange(next, next + length), {length}};
  }
  result.set_children({std::move(items)});
}

void make_unions(const Vector& values, size_t member, size_t count, Vector& result) {
  auto* entries = result.reset<NestedEntry>(result.type(), count);
  for (uint32_t row = 0; row < count; ++row) entries[row] = {row, {static_cast<uint32_t>(member)}};
  propagate_nulls(values, count, result);
  std::vector<Vector> members;
  for (const Field& field : result.type().children())
    members.push_back(members.size() == member ? values : Vector::of_values(field.type, {}));
  result.set_children(std::move(members));
}

void check_map_keys(Vector& maps, size_t count, bool null_on_failure) {
  const Vector& pairs = maps.children()[0];
  std::vector<size_t> entries;
  for (size_t row = 0; row < count; ++row) {
    const NestedEntry map = maps.at<NestedEntry>(row);
    if (maps.is_null(row) || map.length == 0) continue;
    const Vector& keys = pairs.children()[0];
    entries.clear();
    for (uint32_t item = 0; item < map.length; ++item)
      entries.push_back(keys.entry_of(pairs.at<NestedEntry>(map.row + item).row));
    auto bad = std::ranges::find_if(entries, [&](size_t entry) { return keys.is_null_entry(entry); });
    if (bad == entries.end()) {
      const EntryComparator compare = entry_comparator(keys.type().physical());
      std::ranges::sort(entries, [&](size_t a, size_t b) { return compare(keys, a, keys, b) < 0; });
      bad = std::ranges::adjacent_find(entries,
                                       [&](size_t a, size_t b) { return compare(keys, a, keys, b) == 0; });
    }
    if (bad == entries.end()) continue;
    if (!null_on_failure) {
      fail(ErrorKind::InvalidInput, "The keys of a map must be unique and not NULL, and one is {}",
           value_text(keys.entries(*bad, 1).value_at(0)));
    }
    maps.set_null(row);
  }
}

}  // namespace thresher
