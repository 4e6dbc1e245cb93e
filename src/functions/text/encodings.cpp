// Between bytes or numbers and the texts that spell them.

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "functions/text/base64.h"
#include "functions/text/text_kernel.h"
#include "kernels/digits.h"
#include "kernels/utf8.h"
#include "types/text_cursor.h"

namespace thresher {
namespace {

constexpr Text kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The value of each byte as a digit, in either case; `kDigits.size()` if it is none.
constexpr auto kDigitValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kDigits.size());
  for (size_t value = 0; value < kDigits.size(); ++value)
    values[kDigits[value]] = values[kDigits[value] | 0x20] = value;
  return values;
}();

size_t digit_value(char byte) { return kDigitValues[static_cast<uint8_t>(byte)]; }

void append_number(TextBuffer& out, uint64_t number, unsigned radix, int64_t least_digits) {
  std::array<char, 64> digits;
  size_t first = digits.size();
  do {
    digits[--first] = kDigits[number % radix];
    number /= radix;
  } while (number != 0);
  const Text text(&digits[first], digits.size() - first);
  out.repeat("0", least_digits - std::ssize(text));
  out += text;
}

/// Writes a number in base 2 or 16, which is 2^`bits`, with leading zeros up to `least_digits`.
void append_word(TextBuffer& out, uint64_t number, int bits, int least_digits = 1) {
  const int count = std::max((static_cast<int>(std::bit_width(number)) + bits - 1) / bits, least_digits);
  char* digits = out.extend(count);
  // Eight digits at a time, and at least 16, which spares a branch. The last go into the buffer's padding.
  number <<= 64 - count * bits;
  for (int first = 0; first < std::max(count, 16); first += 8, number <<= 8 * bits) {
    uint64_t text = 0;
    if (bits == 1) {
      text = ((number >> 56) * 0x8040'2010'0804'0201 >> 7 & kEachByte) | kZeroDigits;
    } else {
      text = eight_hexadecimal_characters(static_cast<uint32_t>(number >> 32));
      text ^= (text & 0x40 * kEachByte) >> 1;  // To upper case.
    }
    std::memcpy(digits + first, &text, sizeof(text));
  }
}

/// `bits` divides 8.
void append_digits(TextBuffer& out, Text bytes, int bits) {
  char* next = out.extend(Int128{8 / bits} * bytes.size());
  for (const char byte : bytes) {
    for (int shift = 8 - bits; shift >= 0; shift -= bits)
      *next++ = kDigits[static_cast<uint8_t>(byte) >> shift & ((1 << bits) - 1)];
  }
}

/// The first byte may have fewer digits than the others.
template <int kBits>
void read_digits(TextBuffer& out, Text digits) {
  constexpr size_t kPerByte = 8 / kBits;
  char* next = out.extend((digits.size() + kPerByte - 1) / kPerByte);
  size_t all_values = 0;
  const auto read_byte = [&](size_t first, size_t count) {
    size_t byte = 0;
    for (size_t i = 0; i < count; ++i) {
      byte = byte << kBits | digit_value(digits[first + i]);
      all_values |= digit_value(digits[first + i]);
    }
    *next++ = static_cast<char>(byte);
  };
  const size_t leading = digits.size() % kPerByte;
  if (leading > 0) read_byte(0, leading);
  for (size_t first = leading; first < digits.size(); first += kPerByte) read_byte(first, kPerByte);
  if (all_values >> kBits != 0)
    fail(ErrorKind::InvalidInput, "'{}' is not a number in base {}", digits, 1 << kBits);
}

void to_base(TextBuffer& out, int64_t number, int32_t radix, int32_t least_digits) {
  if (number < 0 || radix < 2 || radix > std::ssize(kDigits) || least_digits < 0 || least_digits > 64) {
    fail(ErrorKind::InvalidInput,
         "to_base takes a number from 0, a base from 2 to 36 and a length up to 64, not {}, {} and {}",
         number, radix, least_digits);
  }
  append_number(out, number, radix, least_digits);
}

void from_base64(TextBuffer& out, Text text) {
  if (!append_from_base64(out, text)) fail(ErrorKind::Conversion, "'{}' is not base64", text);
}

void url_encode(TextBuffer& out, Text text) {
  static constexpr auto kWidths = [] {
    std::array<uint8_t, 256> widths{};
    for (size_t byte = 0; byte < widths.size(); ++byte)
      widths[byte] =
          kDigitValues[byte] < kDigits.size() || Text("-_.~").find(static_cast<char>(byte)) != Text::npos ? 1
                                                                                                          : 3;
    return widths;
  }();
  size_t size = 0;
  for (const char byte : text) size += kWidths[static_cast<uint8_t>(byte)];
  // Every byte is written as an escape, which needs no branch, and the buffer's padding takes the last.
  char* next = out.extend(size);
  for (const char byte : text) {
    const auto code = static_cast<uint8_t>(byte);
    next[0] = kWidths[code] == 1 ? byte : '%';
    next[1] = kDigits[code >> 4];
    next[2] = kDigits[code & 15];
    next += kWidths[code];
  }
}

void url_decode(TextBuffer& out, Text text) {
  Text rest = text;
  for (size_t at = rest.find('%'); at != Text::npos; at = rest.find('%')) {
    const bool is_escape =
        at + 2 < rest.size() && digit_value(rest[at + 1]) < 16 && digit_value(rest[at + 2]) < 16;
    out += rest.substr(0, at);
    out += is_escape ? static_cast<char>(16 * digit_value(rest[at + 1]) + digit_value(rest[at + 2])) : '%';
    rest.remove_prefix(at + (is_escape ? 3 : 1));
  }
  out += rest;
  if (!is_valid_utf8(out.text())) fail(ErrorKind::InvalidInput, "'{}' does not decode to UTF-8", text);
}

void retyping_kernel(std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
  result = with_type(arguments[0], result.type());
}

void decode(std::span<const Vector> arguments, size_t count, Vector& result) {
  const ArgumentRows<Text> blobs(arguments[0]);
  for (size_t row = 0; row < count; ++row) {
    if (!is_valid_utf8(blobs[row])) fail(ErrorKind::Conversion, "Cannot decode a BLOB that is not UTF-8");
  }
  retyping_kernel(arguments, count, result);
}

/// A negative number is written in two's complement.
FunctionTable& add_digit_writers(FunctionTable& table, FunctionTable::Names names, int bits) {
  using enum TypeId;
  const ScalarKernel of_bytes =
      text_kernel([=](TextBuffer& out, Text bytes) { append_digits(out, bytes, bits); });
  const ScalarKernel of_word =
      text_kernel([=](TextBuffer& out, uint64_t number) { append_word(out, number, bits); });
  table.add(names, {Varchar}, Varchar, of_bytes);
  table.add(names, {Blob}, Varchar, of_bytes);
  table.add(names, {BigInt}, Varchar, of_word);
  return table.add(names, {HugeInt}, Varchar, text_kernel([=](TextBuffer& out, Int128 number) {
                     const auto high = static_cast<uint64_t>(number >> 64);
                     if (high != 0) append_word(out, high, bits);
                     append_word(out, static_cast<uint64_t>(number), bits, high != 0 ? 64 / bits : 1);
                   }));
}

}  // namespace

void add_encoding_functions(FunctionTable& table) {
  using enum TypeId;
  table.add({"encode"}, {Varchar}, Blob, retyping_kernel)
      .doc("text", "The bytes of its UTF-8.", "encode('é')", R"(\xC3\xA9)");
  table.add({"decode"}, {Blob}, Varchar, decode, Failure::Possible)
      .doc("blob", "The text that the bytes are the UTF-8 of.", R"(decode('\xC3\xA9'::BLOB))", "é");
  add_digit_writers(table, {"hex", "to_hex"}, 4)
      .doc("value", "An integer, a text or a blob in hexadecimal digits.", "hex(255)", "FF");
  table.add({"unhex", "from_hex"}, {Varchar}, Blob, text_kernel(read_digits<4>), Failure::Possible)
      .doc("text", "The bytes that hexadecimal digits spell.", "unhex('6F6174')", "oat");
  add_digit_writers(table, {"bin", "to_binary"}, 1)
      .doc("value", "An integer, a text or a blob in binary digits.", "bin(5)", "101");
  table.add({"unbin", "from_binary"}, {Varchar}, Blob, text_kernel(read_digits<1>), Failure::Possible)
      .doc("text", "The bytes that binary digits spell.", "unbin('1100001')", "a");
  table.add(
      {"to_base"}, {BigInt, Integer}, Varchar,
      text_kernel([](TextBuffer& out, int64_t number, int32_t radix) { to_base(out, number, radix, 0); }),
      Failure::Possible);
  table.add({"to_base"}, {BigInt, Integer, Integer}, Varchar, text_kernel(to_base), Failure::Possible)
      .doc("number, base [, length]", "The digits in a base up to 36.", "to_base(35, 36, 2)", "0Z");
  table.add({"to_base64", "base64"}, {Blob}, Varchar, text_kernel(append_base64))
      .doc("blob", "The bytes in base64.", "to_base64('oats'::BLOB)", "b2F0cw==");
  table.add({"from_base64"}, {Varchar}, Blob, text_kernel(from_base64), Failure::Possible)
      .doc("text", "The bytes that base64 spells.", "from_base64('b2F0cw==')", "oats");
  table.add({"url_encode"}, {Varchar}, Varchar, text_kernel(url_encode))
      .doc("text", "With percent escapes for what a URL cannot hold.", "url_encode('a b/é')",
           "a%20b%2F%C3%A9");
  table.add({"url_decode"}, {Varchar}, Varchar, text_kernel(url_decode), Failure::Possible)
      .doc("text", "Without percent escapes.", "url_decode('a%20b')", "a b");
}

}  // namespace thresher
