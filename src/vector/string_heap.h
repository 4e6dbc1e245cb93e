#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "vector/string_view.h"

namespace thresher {

/// Keeps alive the bytes that a vector's string views point to: its own copies, and others' buffers.
class StringHeap {
 public:
  /// Uninitialized bytes that stay where they are. Raises OutOfRange for 4 GiB or more.
  char* allocate(size_t size) {
    if (size > room_) add_block(size);
    room_ -= size;
    return std::exchange(next_, next_ + size);
  }

  /// A view of a copy of `text`.
  StringView add(std::string_view text) {
    if (text.size() <= StringView::kInlineSize) return StringView(text);
    char* copy = allocate(text.size());
    std::memcpy(copy, text.data(), text.size());
    return {copy, static_cast<uint32_t>(text.size())};
  }
  StringView add(const StringView& view) { return view.is_inline() ? view : add(view.text()); }

  void keep(const Buffer& buffer);
  void keep(const std::shared_ptr<const StringHeap>& heap);

 private:
  void add_block(size_t size);

  std::vector<Buffer> buffers_;
  std::vector<std::shared_ptr<const StringHeap>> heaps_;
  char* next_ = nullptr;
  size_t room_ = 0;
  size_t block_size_ = 0;
};

}  // namespace thresher
