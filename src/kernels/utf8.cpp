#include "kernels/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "kernels/substring_search.h"
#include "types/text_cursor.h"

namespace thresher {
namespace {

/// The bytes of the first character; negative if it is malformed.
utf8proc_ssize_t decode(std::string_view text, int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
}

template <char kMapAscii(char)>
void append_mapped(std::string_view text, int32_t map(int32_t), std::string& out) {
  if (is_ascii(text)) {
    const size_t start = out.size();
    out += text;
    std::transform(out.data() + start, out.data() + out.size(), out.data() + start, kMapAscii);
    return;
  }
  while (!text.empty()) append_character(map(code_point(take_character(text))), out);
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    int32_t code = 0;
    const utf8proc_ssize_t bytes = static_cast<uint8_t>(text.front()) < 0x80 ? 1 : decode(text, code);
    if (bytes < 0) return false;
    text.remove_prefix(bytes);
  }
  return true;
}

size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

int32_t code_point(std::string_view text) {
  int32_t code = 0;
  return decode(text, code) > 0 ? code : 0;
}

bool append_character(int32_t code, std::string& out) {
  if (!utf8proc_codepoint_valid(code)) return false;
  std::array<uint8_t, 4> bytes{};
  out.append(reinterpret_cast<const char*>(bytes.data()), utf8proc_encode_char(code, bytes.data()));
  return true;
}

bool is_space_character(std::string_view character) {
  if (character.size() == 1) return character[0] == ' ';
  return utf8proc_category(code_point(character)) == UTF8PROC_CATEGORY_ZS;
}

void append_lower_case(std::string_view text, std::string& out) {
  append_mapped<ascii_lower>(text, utf8proc_tolower, out);
}

void append_upper_case(std::string_view text, std::string& out) {
  append_mapped<ascii_upper>(text, utf8proc_toupper, out);
}

}  // namespace thresher
