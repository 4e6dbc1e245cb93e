#include "kernels/column_builder.h"

#include <array>

#include "kernels/gather.h"
#include "vector/string_heap.h"

namespace thresher {

void ColumnBuilder::reserve(size_t count) {
  values_.resize(std::max(count, size_) * type().width());
  values_.resize(size_ * type().width());
}

void ColumnBuilder::append(const Vector& source, const uint32_t* rows, size_t count) {
  std::array<uint32_t, kBatchCapacity> composed;
  const uint32_t* entries = rows;
  if (!source.is_flat()) {
    gather_values(source.indices(), sizeof(uint32_t), rows, count, composed.data());
    entries = composed.data();
  }
  const size_t width = type().width();
  values_.resize((size_ + count) * width);
  std::byte* added = values_.data() + size_ * width;
  gather_values(source.values(), width, entries, count, added);
  append_validity(source, entries, count);
  if (type().is_string()) {
    StringHeap& heap = strings_.heap();
    for (StringView& view : std::span(reinterpret_cast<StringView*>(added), count)) {
      if (!view.is_inline()) view = heap.add(view.text());
    }
  }
  size_ += count;
}

void ColumnBuilder::append_validity(const Vector& source, const uint32_t* entries, size_t count) {
  const size_t words = bitmap_words(size_ + count);
  if (!validity_.empty()) validity_.resize(words, ~uint64_t{0});
  if (!source.may_have_nulls()) return;
  for (size_t i = 0; i < count; ++i) {
    if (get_bit(source.validity(), entries[i])) continue;
    if (validity_.empty()) validity_.resize(words, ~uint64_t{0});
    clear_bit(validity_.data(), size_ + i);
  }
}

Vector ColumnBuilder::view() const {
  Vector column;
  column.borrow(type(), values_.data(), size_, values_.buffer());
  if (!validity_.empty()) column.borrow_validity(validity_.data(), validity_.buffer());
  column.share_strings_of(strings_);
  return column;
}

Vector ColumnBuilder::finish() {
  Vector column = view();
  *this = ColumnBuilder(type());
  return column;
}

}  // namespace thresher
