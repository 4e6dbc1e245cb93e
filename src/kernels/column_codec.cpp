#include "kernels/column_codec.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/column_builder.h"
#include "kernels/nested_rows.h"
#include "kernels/take.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

constexpr size_t kAlignment = 16;

struct Header {
  uint64_t count;
  uint64_t has_validity;
};

size_t padding_after(size_t size) { return -size % kAlignment; }

void align(SpilledBytes& out) {
  out.append(std::array<std::byte, kAlignment>{}.data(), padding_after(out.size()));
}

template <typename T>
T* consume(std::byte*& next, size_t count) {
  return reinterpret_cast<T*>(
      std::exchange(next, next + count * sizeof(T) + padding_after(count * sizeof(T))));
}

size_t bytes_of_children(const Vector& column, const uint32_t* entries, size_t count) {
  const Array<uint32_t> valid(count);
  const size_t size = std::copy_if(entries, entries + count, valid.data(),
                                   [&](uint32_t entry) { return !column.is_null_entry(entry); }) -
                      valid.data();
  const NestedEntry* values = column.values<NestedEntry>();
  const std::span<const Vector> children = column.children();
  size_t bytes = 0;
  if (column.type().id() == TypeId::Struct) {
    for (uint32_t& entry : std::span(valid.data(), size)) entry = values[entry].row;
    for (const Vector& field : children) bytes += bytes_of(field, valid.data(), size);
  } else if (column.type().id() == TypeId::Union) {
    MemberGroups(values, valid.data(), size, children.size())
        .for_each([&](size_t member, const uint32_t* /*places*/, const uint32_t* rows, size_t some) {
          bytes += bytes_of(children[member], rows, some);
        });
  } else if (const LogicalType& item = column.type().children()[0].type; item.is_fixed_width()) {
    for (const uint32_t entry : std::span(valid.data(), size)) bytes += values[entry].length * item.width();
  } else {
    for (ListItems items(values, valid.data(), size); items.next();)
      bytes += bytes_of(children[0], items.rows(), items.size());
  }
  return bytes;
}

/// Long strings follow their views, in order. Neighbours in memory are appended together.
void write_long_strings(std::span<const StringView> views, SpilledBytes& out) {
  const char* start = nullptr;
  const char* end = nullptr;
  for (const StringView& view : views) {
    if (view.is_inline()) continue;
    if (view.data() != end) {
      out.append(start, end - start);
      start = view.data();
    }
    end = view.data() + view.size();
  }
  out.append(start, end - start);
  align(out);
}

/// For a column whose children are flat and hold nothing else.
void write_compact(const Vector& column, size_t count, SpilledBytes& out) {
  const Header header{count, column.may_have_nulls()};
  out.append(&header, sizeof(header));
  if (column.may_have_nulls()) out.append(column.validity(), bitmap_words(count) * sizeof(uint64_t));
  align(out);
  out.append(column.values(), count * column.type().width());
  align(out);
  if (column.type().is_string()) write_long_strings({column.values<StringView>(), count}, out);
  for (const Vector& child : column.children()) write_compact(child, child.entry_count(), out);
}

}  // namespace

size_t bytes_of(const Vector& column, const uint32_t* rows, size_t count) {
  size_t bytes = count * column.type().width();
  if (column.type().is_fixed_width() || count == 0) return bytes;
  const Array<uint32_t> composed(column.is_flat() ? 0 : count);
  const uint32_t* entries = entries_of(column, rows, count, composed.data());
  if (column.type().is_nested()) return bytes + bytes_of_children(column, entries, count);
  const StringView* views = column.values<StringView>();
  // Without a branch, which strings of mixed sizes would mispredict.
  const auto outside = [](const StringView& view) { return view.size() & -uint32_t{!view.is_inline()}; };
  if (entries == identity_indices()) {
    for (size_t i = 0; i < count; ++i) bytes += outside(views[i]);
  } else {
    for (size_t i = 0; i < count; ++i) bytes += outside(views[entries[i]]);
  }
  return bytes;
}

size_t bytes_of(const Vector& column, size_t count) {
  if (column.type().is_fixed_width()) return count * column.type().width();
  size_t bytes = 0;
  for (size_t first = 0; first < count; first += kBatchCapacity) {
    const size_t size = std::min(kBatchCapacity, count - first);
    bytes += bytes_of(column.window(first, size), identity_indices(), size);
  }
  return bytes;
}

size_t bytes_of(std::span<const Vector> columns, size_t count) {
  size_t bytes = 0;
  for (const Vector& column : columns) bytes += bytes_of(column, count);
  return bytes;
}

void write_column(const Vector& column, size_t count, SpilledBytes& out) {
  if (!column.type().is_nested()) return write_compact(column, count, out);
  ColumnBuilder copy(column.type());
  copy.append_all(column, count);
  write_compact(copy.view(), count, out);
}

Vector read_column(LogicalType type, const Buffer& bytes, std::byte*& next) {
  const auto [count, has_validity] = *consume<Header>(next, 1);
  const uint64_t* validity = has_validity != 0 ? consume<uint64_t>(next, bitmap_words(count)) : nullptr;
  auto* values = consume<std::byte>(next, count * type.width());
  Vector column;
  column.borrow(type, values, count, bytes);
  if (validity != nullptr) column.borrow_validity(validity, bytes);
  if (type.is_string()) {
    column.heap().keep(bytes);
    size_t offset = 0;
    for (StringView& view : std::span(reinterpret_cast<StringView*>(values), count)) {
      if (view.is_inline()) continue;
      view = StringView::from_padded(reinterpret_cast<const char*>(next) + offset, view.size());
      offset += view.size();
    }
    consume<char>(next, offset);
  }
  if (type.is_nested()) {
    std::vector<Vector> children;
    for (const Field& child : type.children()) children.push_back(read_column(child.type, bytes, next));
    column.set_children(std::move(children));
  }
  return column;
}

}  // namespace thresher
