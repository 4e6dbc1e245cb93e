#include "io/arrow/array_reader.h"

#include <arrow/c/abi.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "vector/string_heap.h"

namespace thresher {

struct ArrayReader::Window {
  const ArrowArray& array;
  const Buffer& owner;
  /// Counted from the start of the buffers, so with the array's offset.
  size_t first;
  size_t count;
  /// Null for every row.
  const Rows* wanted = nullptr;

  template <typename T = uint8_t>
  const T* buffer(size_t index) const {
    return static_cast<const T*>(array.buffers[index]);
  }
  bool may_have_nulls() const { return array.null_count != 0 && buffer(0) != nullptr; }
  bool bit(size_t index, size_t row) const {
    return ((buffer(index)[(first + row) / 8] >> ((first + row) % 8)) & 1) != 0;
  }
  bool is_null(size_t row) const { return may_have_nulls() && !bit(0, row); }

  template <typename Visit>
  void for_each_wanted(Visit visit) const {
    if (wanted == nullptr || wanted->count == count) {
      for (size_t row = 0; row < count; ++row) visit(row);
    } else {
      for (const uint32_t row : *wanted) visit(row);
    }
  }

  template <typename Offset>
  void read_offset_strings(StringView* out) const {
    const uint8_t* offsets = buffer(1);
    const auto offset_at = [=](size_t index) {
      return load_unaligned<Offset>(offsets + index * sizeof(Offset));
    };
    const char* bytes = buffer<char>(2);
    const Offset padded_until = offset_at(array.offset + array.length) - Offset{StringView::kInlineSize};
    for_each_wanted([&, start = first](size_t row) {
      const Offset begin = offset_at(start + row);
      const Offset size = offset_at(start + row + 1) - begin;
      if (static_cast<uint32_t>(size) != static_cast<uint64_t>(size)) {
        fail(ErrorKind::OutOfRange, "A string of {} bytes is past the limit of 4 GiB", size);
      }
      out[row] = begin <= padded_until ? StringView::from_padded(bytes + begin, static_cast<uint32_t>(size))
                                       : StringView(bytes + begin, static_cast<uint32_t>(size));
    });
  }

  /// Arrow's views are ours, except that a long string is found by a buffer's number and an offset.
  void read_views(StringView* out) const {
    for_each_wanted([&](size_t row) {
      const uint8_t* view = buffer(1) + (first + row) * sizeof(StringView);
      const auto [size, prefix, index, offset] = load_unaligned<std::array<uint32_t, 4>>(view);
      out[row] = is_null(row)                      ? StringView{}
                 : size <= StringView::kInlineSize ? load_unaligned<StringView>(view)
                                                   : StringView(buffer<char>(2 + index) + offset, size);
    });
  }
};

namespace {

using Kind = ArrayLayout::Kind;

/// The batches of a stream mostly repeat one dictionary.
bool is_same_array(const ArrowArray& left, const ArrowArray& right) {
  return left.offset == right.offset && left.length == right.length &&
         std::ranges::equal(std::span(left.buffers, left.n_buffers),
                            std::span(right.buffers, right.n_buffers));
}

}  // namespace

void ArrayReader::read(const ArrowArray& array, const Buffer& owner, size_t first, size_t count, Rows wanted,
                       Vector& out) {
  const Window window{array, owner, array.offset + first, count, &wanted};
  if (layout_.kind == Kind::Dictionary) {
    read_dictionary(window, out);
  } else if (layout_.kind == Kind::RunEnd) {
    read_runs(window, out);
  } else {
    read_flat(layout_, window, out);
  }
}

void ArrayReader::read_flat(const ArrayLayout& layout, const Window& window, Vector& out) const {
  const size_t count = window.count;
  if (layout.kind == Kind::Null || count == 0) {
    std::memset(out.reset(layout.type, count), 0, count * layout.type.width());
    std::fill_n(out.mutable_validity(), bitmap_words(count), 0);
    return;
  }
  if (layout.kind == Kind::Bits) {
    auto* values = out.reset<uint8_t>(layout.type, count);
    window.for_each_wanted([&](size_t row) { values[row] = window.bit(1, row) ? 1 : 0; });
  } else if (layout.type.is_string()) {
    auto* views = out.reset<StringView>(layout.type, count);
    out.heap().keep(window.owner);
    if (layout.kind == Kind::Views) {
      window.read_views(views);
    } else if (layout.kind == Kind::Offsets) {
      layout.width == 4 ? window.read_offset_strings<int32_t>(views)
                        : window.read_offset_strings<int64_t>(views);
    } else {
      window.for_each_wanted([&](size_t row) {
        const char* bytes = window.buffer<char>(1) + (window.first + row) * layout.width;
        views[row] = StringView(bytes, static_cast<uint32_t>(layout.width));
      });
    }
  } else {
    read_fixed_width(layout, window, out);
  }
  if (!window.may_have_nulls()) return;
  copy_bits(window.buffer(0), window.first, count, out.mutable_validity());
  if (all_bits_set(out.validity(), count)) out.borrow_validity(nullptr, {});
}

void ArrayReader::read_fixed_width(const ArrayLayout& layout, const Window& window, Vector& out) const {
  const uint8_t* stored = window.buffer(1) + window.first * layout.width;
  if (layout.convert == nullptr) {
    if ((reinterpret_cast<uintptr_t>(stored) & (layout.width - 1)) == 0) {
      out.borrow(layout.type, stored, window.count, window.owner);
    } else {
      std::memcpy(out.reset(layout.type, window.count), stored, window.count * layout.width);
    }
    return;
  }
  std::byte* values = out.reset(layout.type, window.count);
  // Converting rows that nobody wants costs less than a call for each, unless few are wanted.
  constexpr size_t kSparseRatio = 8;
  const bool is_sparse = window.wanted != nullptr && window.wanted->count * kSparseRatio < window.count;
  if (!is_sparse && layout.convert(stored, layout.width, window.count, values)) return;
  window.for_each_wanted([&](size_t row) {
    if (!layout.convert(stored + row * layout.width, layout.width, 1, values + row * layout.type.width()) &&
        !window.is_null(row)) {
      fail(ErrorKind::Conversion, "A value in Arrow column \"{}\" is out of range for {}", column_name_,
           layout.type.to_string());
    }
  });
}

void ArrayReader::read_dictionary(const Window& window, Vector& out) {
  const ArrowArray& stored = *window.array.dictionary;
  if (dictionary_array_ == nullptr || !is_same_array(stored, *dictionary_array_)) {
    Vector entries;
    read_flat(*layout_.values, {stored, window.owner, size_t(stored.offset), size_t(stored.length)}, entries);
    dictionary_ = StoredDictionary(std::move(entries));
    dictionary_array_ = &stored;
  }
  out = Vector();
  auto* indices = indices_.reuse<uint32_t>(window.count);
  layout_.convert(window.buffer(1) + window.first * layout_.width, layout_.width, window.count, indices);
  const size_t size = dictionary_.size();
  uint32_t largest = 0;
  for (size_t row = 0; row < window.count; ++row) largest = std::max(largest, indices[row]);
  for (size_t row = 0; row < window.count && (window.may_have_nulls() || largest >= size); ++row) {
    if (window.is_null(row)) {
      indices[row] = dictionary_.null_index();
    } else if (indices[row] >= size) {
      fail(ErrorKind::InvalidInput, "Arrow column \"{}\" has an index outside its dictionary", column_name_);
    }
  }
  dictionary_.index(indices_, out);
}

void ArrayReader::read_runs(const Window& window, Vector& out) {
  const ArrowArray& ends = *window.array.children[0];
  const ArrowArray& values = *window.array.children[1];
  const auto end_of = [&](int64_t run) {
    uint64_t end = 0;
    std::memcpy(&end, static_cast<const uint8_t*>(ends.buffers[1]) + (ends.offset + run) * layout_.width,
                layout_.width);
    return end;
  };
  int64_t first_run = 0;
  for (int64_t after = ends.length; first_run < after;) {
    const int64_t middle = (first_run + after) / 2;
    end_of(middle) <= window.first ? first_run = middle + 1 : after = middle;
  }
  out = Vector();
  auto* indices = indices_.reuse<uint32_t>(window.count);
  uint32_t run_count = 0;
  for (size_t row = 0; row < window.count; ++run_count) {
    if (first_run + run_count >= std::min(ends.length, values.length)) {
      fail(ErrorKind::InvalidInput, "Arrow column \"{}\" has rows after its last run", column_name_);
    }
    const uint64_t end = end_of(first_run + run_count);
    for (; row < window.count && window.first + row < end; ++row) indices[row] = run_count;
  }
  read_flat(*layout_.values, {values, window.owner, size_t(values.offset + first_run), run_count}, out);
  out.make_dictionary(indices, indices_);
}

}  // namespace thresher
