#include "functions/text/base64.h"

#include <algorithm>
#include <array>
#include "base/unaligned.h"

namespace thresher {
namespace {

constexpr Text kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// By character; -1 for one that is no digit.
constexpr auto kBase64Values = [] {
  std::array<int8_t, 256> values{};
  for (size_t c = 0; c < values.size(); ++c)
    values[c] = static_cast<int8_t>(kBase64Digits.find(static_cast<char>(c)));
  return values;
}();

}  // namespace

void append_base64(TextBuffer& out, Text bytes) {
  char* next = out.extend((bytes.size() + 2) / 3 * 4);
  const auto put = [&](uint32_t group) {
    std::array<char, 4> digits{};
    for (size_t i = 0; i < digits.size(); ++i) digits[i] = kBase64Digits[group >> (18 - 6 * i) & 63];
    next = std::ranges::copy(digits, next).out;
  };
  size_t at = 0;
  for (; at + 3 < bytes.size(); at += 3) put(__builtin_bswap32(load_unaligned<uint32_t>(&bytes[at])) >> 8);
  if (at < bytes.size()) {
    // Past the end it reads the last byte again, and masks it.
    const auto byte = [&](size_t i) {
      return static_cast<uint8_t>(bytes[std::min(at + i, bytes.size() - 1)]) &
             -uint32_t{at + i < bytes.size()};
    };
    put(byte(0) << 16 | byte(1) << 8 | byte(2));
  }
  for (size_t padding = (3 - bytes.size() % 3) % 3; padding > 0; --padding) *--next = '=';
}

bool append_from_base64(TextBuffer& out, Text text) {
  if (text.size() % 4 != 0) return false;
  const size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  // The last group's bytes may go into the buffer's padding.
  char* next = out.extend((text.size() - padding) * 3 / 4);
  int32_t all_groups = 0;
  for (size_t at = 0; at < text.size(); at += 4, next += 3) {
    const size_t digits = at + 4 == text.size() ? 4 - padding : 4;
    int32_t group = 0;
    for (size_t i = 0; i < 4; ++i)
      group |= (kBase64Values[static_cast<uint8_t>(text[at + i])] & -int32_t{i < digits}) << (18 - 6 * i);
    all_groups |= group;
    const uint32_t bytes = __builtin_bswap32(static_cast<uint32_t>(group) << 8);
    std::memcpy(next, &bytes, sizeof(bytes));
  }
  return all_groups >= 0;
}

}  // namespace thresher
