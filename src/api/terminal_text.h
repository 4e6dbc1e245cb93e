#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace thresher {

/// The terminal cells that UTF-8 text takes. A byte that is not UTF-8 takes one.
size_t display_width(std::string_view text);

/// The text, or as much of it as leaves room for an ellipsis within `width` cells.
std::string shortened(std::string_view text, size_t width);

/// The text with escapes, as `\n` or `\u001b`, for what a terminal would obey and not show: control
/// characters, overrides of the writing direction and bytes that are not UTF-8.
std::string printable(std::string_view text);
/// The same, but line breaks and tabs stay.
std::string printable_lines(std::string_view text);

/// A progress bar of at most `width` cells, for a `progress` from 0 to 1.
std::string progress_line(double progress, double seconds, size_t width);

}  // namespace thresher
