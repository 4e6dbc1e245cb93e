#include "io/json/json_cursor.h"

#include <charconv>

#include "io/text/cell_parser.h"
#include "kernels/utf8.h"

namespace thresher {

std::string_view JsonCursor::number() {
  const char* first = next_;
  const auto digits = [&] {
    if (!is_digit(*next_)) fail_expecting(next_ == first ? "a value" : "a digit");
    while (is_digit(*++next_)) {
    }
  };
  next_ += *next_ == '-' ? 1 : 0;
  if (*next_ == '0') {
    ++next_;
  } else if (!is_digit(*next_) && (accept_exactly("NaN") || accept_exactly("Infinity"))) {
    return {first, next_};
  } else {
    digits();
  }
  if (*next_ == '.') {
    ++next_;
    digits();
  }
  if (*next_ == 'e' || *next_ == 'E') {
    next_ += next_[1] == '+' || next_[1] == '-' ? 2 : 1;
    digits();
  }
  return {first, next_};
}

std::string_view JsonCursor::word() {
  const char* first = next_;
  if (!accept_exactly("null") && !accept_exactly("true") && !accept_exactly("false"))
    fail_expecting("a value");
  return {first, next_};
}

std::string_view JsonCursor::key() {
  if (peek() != '"') fail_expecting("a key in double quotes");
  const std::string_view name = string();
  if (!accept(':')) fail_expecting("a colon");
  return name;
}

std::string_view JsonCursor::value(size_t depth) {
  // As deep as the JSON functions go.
  constexpr size_t kDeepest = 1000;
  const Kind next_kind = kind();
  const char* first = next_;
  if (depth > kDeepest) refuse(first, fmt::format("a value is nested more than {} levels deep", kDeepest));
  switch (next_kind) {
    case Kind::String: string(); break;
    case Kind::Number: number(); break;
    case Kind::Array: for_each(']', [&] { value(depth + 1); }); break;
    case Kind::Object:
      for_each('}', [&] {
        key();
        value(depth + 1);
      });
      break;
    default: word();
  }
  return {first, next_};
}

uint32_t JsonCursor::code_unit() {
  uint32_t unit = 0;
  if (!accept_exactly("\\u") || std::from_chars(next_, std::min(next_ + 4, end()), unit, 16).ptr != next_ + 4)
    fail_expecting("an escape such as \\n or \\u00e9, with both halves of a surrogate pair");
  next_ += 4;
  return unit;
}

std::string_view JsonCursor::escaped_string(const char* first) {
  constexpr std::string_view kEscapes = "\"\\/bfnrt";
  constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
  unescaped_.assign(first, next_);
  while (*next_ != '"') {
    if (*next_ != '\\') fail_expecting("the quote that ends a string");
    if (const size_t known = kEscapes.find(next_[1]); known != std::string_view::npos) {
      unescaped_ += kEscaped[known];
      next_ += 2;
    } else {
      uint32_t code = code_unit();
      if (code >> 10 == 0xD800 >> 10) {
        const uint32_t low = code_unit();
        if (low >> 10 == 0xDC00 >> 10) code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
      }
      if (code >> 11 == 0xD800 >> 11) refuse(next_, "a string has half of a surrogate pair");
      append_character(static_cast<int32_t>(code), unescaped_);
    }
    const size_t plain = find_json_string_stop(next_);
    unescaped_.append(std::exchange(next_, next_ + plain), plain);
  }
  ++next_;
  if (!heap_) heap_ = std::make_shared<StringHeap>();
  char* copy = heap_->allocate(unescaped_.size());
  std::ranges::copy(unescaped_, copy);
  return {copy, unescaped_.size()};
}

void JsonCursor::fail_expecting(std::string_view expected) const {
  constexpr ptrdiff_t kLongestToken = 12;
  if (!window_.is_last && end() - next_ < kLongestToken) throw EndOfWindow();
  const std::string_view rest(next_, end());
  refuse(next_, rest.empty() ? fmt::format("the file ends where the JSON needs {}", expected)
                             : fmt::format("the JSON needs {} at {}", expected,
                                           quoted_excerpt(rest.substr(0, rest.find('\n', 1)))));
}

void JsonCursor::refuse(const char* at, const std::string& problem, const std::string& column,
                        ErrorKind kind) const {
  throw BadRecord(window_.offset_of(at), problem, column, kind);
}

}  // namespace thresher
