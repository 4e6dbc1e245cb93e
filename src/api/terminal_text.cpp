#include "api/terminal_text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace thresher {

namespace {

struct Character {
  /// Negative for a byte that is not UTF-8.
  utf8proc_int32_t code_point;
  std::string_view bytes;

  size_t width() const { return code_point < 0 ? 1 : utf8proc_charwidth(code_point); }
};

Character take_character(std::string_view& text) {
  utf8proc_int32_t code_point = -1;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  const Character character{length > 0 ? code_point : -1, text.substr(0, length > 0 ? length : 1)};
  text.remove_prefix(character.bytes.size());
  return character;
}

std::string escape_controls(std::string_view text, bool keeps_lines) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    const bool is_obeyed = code < 0x20 || (code >= 0x7F && code < 0xA0) ||
                           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (!is_obeyed || (keeps_lines && (code == '\n' || code == '\t'))) {
      shown += bytes;
    } else if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else {
      shown += code < 0 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]))
                        : fmt::format("\\u{:04x}", code);
    }
  }
  return shown;
}

}  // namespace

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string shortened(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string start;
  for (size_t used = 0;;) {
    const Character character = take_character(text);
    used += character.width();
    if (used >= width) return start + "…";
    start += character.bytes;
  }
}

std::string printable(std::string_view text) { return escape_controls(text, false); }

std::string printable_lines(std::string_view text) { return escape_controls(text, true); }

std::string progress_line(double progress, double seconds, size_t width) {
  constexpr size_t kCellsBesideBar = 18;
  const size_t cells = std::clamp<size_t>(width, kCellsBesideBar, kCellsBesideBar + 40) - kCellsBesideBar;
  // A query that is still running is not done, whatever its estimates say.
  const auto percent = static_cast<size_t>(std::clamp(progress, 0.0, 0.99) * 100);
  std::string bar;
  for (size_t cell = 0; cell < cells; ++cell) bar += cell < cells * percent / 100 ? "█" : "░";
  return shortened(fmt::format("{:3}% {} {:.1f} s", percent, bar, seconds), width);
}

}  // namespace thresher
