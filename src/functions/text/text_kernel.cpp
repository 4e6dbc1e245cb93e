#include "functions/text/text_kernel.h"

#include "base/error.h"

namespace thresher {

void TextBuffer::repeat(Text text, int64_t count) {
  if (text.empty() || count <= 0) return;
  char* next = extend(Int128{count} * text.size());
  for (int64_t i = 0; i < count; ++i) next = std::ranges::copy(text, next).out;
}

void TextBuffer::fail_too_long() {
  fail(ErrorKind::OutOfRange, "The result would be a string past the limit of 4 GiB");
}

void TextColumn::add_null() {
  nulls_.push_back(views_.size());
  views_.push_back(StringView{});
}

Vector TextColumn::finish() {
  Vector column;
  column.borrow(strings_.type(), views_.data(), views_.size(), views_.buffer());
  column.keep_strings_of(strings_);
  for (const size_t row : nulls_) column.set_null(row);
  return column;
}

void write_texts(size_t count, Vector& result,
                 const std::function<void(size_t row, TextBuffer& out)>& write) {
  auto* texts = result.reset<StringView>(result.type(), count);
  TextBuffer buffer;
  for (size_t row = 0; row < count; ++row) {
    buffer.clear();
    write(row, buffer);
    texts[row] = result.heap().add(buffer.text());
  }
}

}  // namespace thresher
