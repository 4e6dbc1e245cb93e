// Numbers as a reader likes to see them.

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "base/memory_size.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/text_kernel.h"

namespace thresher {
namespace {

/// Rounds down to a tenth of the largest unit that the size reaches.
template <uint64_t kFactor>
ScalarKernel size_kernel(std::string_view suffix) {
  return text_kernel([=](TextBuffer& out, int64_t size) {
    const uint64_t bytes = size < 0 ? -static_cast<uint64_t>(size) : size;
    if (size < 0) out += '-';
    const auto append_number = [&](uint64_t number) {
      const fmt::format_int digits(number);
      out += Text(digits.data(), digits.size());
    };
    if (bytes < kFactor) {
      append_number(bytes);
      out += bytes == 1 ? " byte" : " bytes";
      return;
    }
    const Text prefixes = kFactor == 1000 ? "kMGTP" : "KMGTP";
    uint64_t smaller_units = bytes;
    size_t unit = 0;
    for (; unit + 1 < prefixes.size() && smaller_units / kFactor >= kFactor; ++unit) smaller_units /= kFactor;
    append_number(smaller_units / kFactor);
    const std::array rest{'.', static_cast<char>('0' + smaller_units % kFactor * 10 / kFactor), ' ',
                          prefixes[unit]};
    (out += Text(rest.data(), rest.size())) += suffix;
  });
}

uint64_t bytes_in_text(Text text) {
  const bool has_unit = text.find_first_not_of("0123456789. ") != Text::npos && !text.ends_with('%');
  const std::optional<size_t> size = has_unit ? parse_memory_size(text) : std::nullopt;
  if (!size) fail(ErrorKind::InvalidInput, "'{}' is not a size such as '512 MB' or '1.5 GiB'", text);
  return *size;
}

void bar(TextBuffer& out, double value, double low, double high, double width) {
  constexpr std::array<Text, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(width >= 1 && width <= 1000)) fail(ErrorKind::OutOfRange, "A bar is 1 to 1000 wide, not {}", width);
  const bool is_empty = std::isnan(value) || std::isnan(low) || std::isnan(high) || value <= low;
  const double length = is_empty ? 0 : value >= high ? width : width * (value - low) / (high - low);
  if (!std::isfinite(length))
    fail(ErrorKind::OutOfRange, "A bar needs a finite range, not {} to {}", low, high);
  const auto eighths = static_cast<int64_t>(length * 8);
  out.repeat("█", eighths / 8);
  out += kEighths[eighths % 8];
  out.repeat(" ", static_cast<int64_t>(width) - (eighths + 7) / 8);
}

}  // namespace

void add_display_functions(FunctionTable& table) {
  using enum TypeId;
  table
      .add({"format_bytes", "formatreadablesize", "pg_size_pretty"}, {BigInt}, Varchar,
           size_kernel<1024>("iB"))
      .doc("bytes", "A size in powers of 1024.", "format_bytes(1536)", "1.5 KiB");
  table.add({"formatreadabledecimalsize"}, {BigInt}, Varchar, size_kernel<1000>("B"))
      .doc("bytes", "A size in powers of 1000.", "formatReadableDecimalSize(1500000)", "1.5 MB");
  table.add({"parse_formatted_bytes"}, {Varchar}, UBigInt, row_kernel(bytes_in_text), Failure::Possible)
      .doc("text", "The bytes in a size with a unit.", "parse_formatted_bytes('1.5 KiB')", "1536");
  table.add({"bar"}, {Double, Double, Double}, Varchar,
            text_kernel([](TextBuffer& out, double value, double low, double high) {
              bar(out, value, low, high, 80);
            }),
            Failure::Possible);
  table.add({"bar"}, {Double, Double, Double, Double}, Varchar, text_kernel(bar), Failure::Possible)
      .doc("value, low, high [, width]", "A bar of a chart, padded to the width or 80.", "bar(7, 0, 8, 4)",
           "███▌");
}

}  // namespace thresher
