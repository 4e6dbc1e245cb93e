#include <algorithm>

#include "functions/cast/kernel.h"
#include "functions/nested_vectors.h"

namespace thresher {

namespace {

void append_bits_of(uint8_t byte, int count, std::string& bits) {
  for (int bit = count - 1; bit >= 0; --bit) bits += static_cast<char>('0' + (byte >> bit) % 2);
}

std::optional<std::string> parse_bits(std::string_view text) {
  if (text.empty()) return "0";
  if (text[0] != 'x')
    return text.find_first_not_of("01") == text.npos ? std::optional(std::string(text)) : std::nullopt;
  std::string bits;
  for (const char digit : text.substr(1)) {
    const size_t value =
        std::string_view("0123456789abcdef").find(static_cast<char>(digit >= 'A' ? digit | 0x20 : digit));
    if (value == std::string_view::npos) return std::nullopt;
    append_bits_of(value, 4, bits);
  }
  return bits.empty() ? std::nullopt : std::optional(bits);
}

/// The first byte takes the bits that are left over.
std::string bytes_of_bits(std::string_view bits) {
  std::string bytes((bits.size() + 7) / 8, '\0');
  for (size_t bit = 0; bit < bits.size(); ++bit) {
    char& byte = bytes[bytes.size() - 1 - bit / 8];
    byte = static_cast<char>(byte | (bits[bits.size() - 1 - bit] - '0') << bit % 8);
  }
  return bytes;
}

/// Flips the bit in which a stored UHUGEINT differs from its value.
uint8_t last_byte_mask(const LogicalType& type) { return type.id() == TypeId::UHugeInt ? 0x80 : 0; }

void numbers_to_bits(std::span<const Vector> arguments, size_t count, Vector& result) {
  const LogicalType& type = arguments[0].type();
  ResultRows<std::string> out(result, count);
  for (size_t row = 0; row < count; ++row) {
    const uint8_t* bytes = arguments[0].values<uint8_t>() + arguments[0].entry_of(row) * type.width();
    std::string bits;
    for (size_t byte = type.width(); byte-- > 0;)
      append_bits_of(bytes[byte] ^ (bits.empty() ? last_byte_mask(type) : 0), 8, bits);
    out.set(row, bits);
  }
}

Cast bits_to_numbers(CastFailure failure) {
  return {[failure](std::span<const Vector> arguments, size_t count, Vector& result) {
            const LogicalType type = result.type();
            auto* out = result.reset<uint8_t>(type, count);
            std::fill_n(out, count * type.width(), 0);
            for (size_t row = 0; row < count; ++row, out += type.width()) {
              const std::string bytes = bytes_of_bits(arguments[0].at<StringView>(row).text());
              if (bytes.size() > type.width()) {
                failure(arguments[0], row, result);
                continue;
              }
              std::ranges::reverse_copy(bytes, out);
              out[type.width() - 1] ^= last_byte_mask(type);
              if (type.id() == TypeId::Boolean) *out = *out != 0 ? 1 : 0;
            }
          },
          true};
}

bool has_bit_pattern(const LogicalType& type) {
  return type.is_integer() || type.is_floating() || type.id() == TypeId::Boolean ||
         type.id() == TypeId::UHugeInt;
}

}  // namespace

std::optional<Cast> bind_bit_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  if (from.id() == TypeId::Bit && to.id() == TypeId::Blob) return Cast{row_kernel(bytes_of_bits)};
  if (from.id() == TypeId::Bit && has_bit_pattern(to)) return bits_to_numbers(failure);
  if (to.id() != TypeId::Bit) return std::nullopt;
  if (from.id() == TypeId::Varchar)
    return fallible_cast<std::string_view>(failure, [](std::string_view text) { return parse_bits(text); });
  if (has_bit_pattern(from)) return Cast{numbers_to_bits};
  if (from.id() != TypeId::Blob) return std::nullopt;
  return fallible_cast<std::string_view>(failure, [](std::string_view bytes) {
    std::string bits;
    for (const char byte : bytes) append_bits_of(byte, 8, bits);
    return bits.empty() ? std::nullopt : std::optional(bits);
  });
}

}  // namespace thresher
