#include "functions/nested_vectors.h"

#include <algorithm>
#include <optional>

#include <bit>
#include "base/error.h"
#include "kernels/bits_where.h"
#include "kernels/compare.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// What a list of child rows is like.
struct RowPattern {
  bool has_missing = true;
  /// If the rows count up one by one, but for those that are missing, this is where they start.
  std::optional<uint32_t> start;
};

RowPattern pattern_of(std::span<const uint32_t> rows) {
  const auto found = std::ranges::find_if(rows, [](uint32_t row) { return row != kNoRow; });
  if (found == rows.end()) return {};
  const auto skipped = static_cast<uint32_t>(found - rows.begin());
  const uint32_t start = *found - skipped;
  const auto [strays, missing] = run_for_cpu([=] {
    std::pair<uint32_t, uint32_t> any;
    for (uint32_t i = 0, count = rows.size(); i < count; ++i) {
      any.first |= rows[i] == kNoRow ? 0 : rows[i] ^ (start + i);
      any.second |= rows[i] == kNoRow ? UINT32_MAX : 0;
    }
    return any;
  });
  return {missing != 0, strays == 0 && *found >= skipped ? std::optional(start) : std::nullopt};
}

/// Makes NULL the entries of a flat vector whose rows are missing, in a bitmap of its own.
void mask_missing_rows(std::span<const uint32_t> rows, Vector& values) {
  const Array<uint64_t> validity(bitmap_words(rows.size()));
  for (size_t word = 0; word < validity.size(); ++word) {
    const uint64_t present = bits_where(rows, 64 * word, [](uint32_t row) { return row != kNoRow; });
    validity[word] = values.may_have_nulls() ? values.validity()[word] & present : present;
  }
  values.borrow_validity(validity.data(), validity.buffer());
}

/// If any row is missing, the dictionary's last entry must be NULL.
Vector rows_of_dictionary(const Vector& child, std::span<const uint32_t> rows,
                          std::optional<uint32_t> start) {
  const Array<uint32_t> entries(rows.size());
  uint32_t* out = entries.data();
  const uint32_t* indices = child.indices();
  const auto null_entry = static_cast<uint32_t>(child.entry_count() - 1);
  if (start) {
    // The child may end at the last row that is not missing.
    size_t end = rows.size();
    while (rows[end - 1] == kNoRow) out[--end] = null_entry;
    run_for_cpu([=, run = indices + *start] {
      for (size_t i = 0; i < end; ++i) {
        const uint32_t entry = run[i];
        out[i] = rows[i] == kNoRow ? null_entry : entry;
      }
    });
  } else {
    for (size_t i = 0; i < rows.size(); ++i) out[i] = *(rows[i] == kNoRow ? &null_entry : indices + rows[i]);
  }
  Vector result = child;
  result.make_dictionary(entries.data(), entries.buffer(), child.dictionary_id());
  return result;
}

}  // namespace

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
  uint32_t* out = rows.data();
  if (nested.is_flat()) {
    for (size_t i = 0; i < count; ++i) out[i] = entries[i].row;
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = entries[nested.indices()[i]].row;
  }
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

void share_child_rows(const Vector& child, std::span<uint32_t> rows, Vector& result) {
  // One row may stand for a constant, which must be flat first.
  if (rows.size() == 1 || child.is_constant() || child.entry_count() == 0 || child.type() != result.type())
    return pick_child_rows(child, rows, result);
  const auto [has_missing, start] = pattern_of(rows);
  const bool has_stored_dictionary = child.dictionary_id() != 0;
  if (start && !has_missing && (child.is_flat() || has_stored_dictionary)) {
    result = child.window(*start, rows.size());
  } else if (has_stored_dictionary && (!has_missing || child.is_null_entry(child.entry_count() - 1))) {
    result = rows_of_dictionary(child, rows, start);
  } else if (start && child.is_flat() && !child.type().is_string() &&
             *start + rows.size() <= child.entry_count()) {
    // A row that nothing refers to may hold any bytes, which will do for a NULL unless it is a string.
    result = child.entries(*start, rows.size());
    mask_missing_rows(rows, result);
  } else {
    pick_child_rows(child, rows, result);
  }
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
  run_for_cpu([=] {
    for (size_t row = 0; row < count; ++row) entries[row] = std::bit_cast<NestedEntry>(row | member << 32);
  });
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
