#include "functions/text/glob_pattern.h"

#include "kernels/utf8.h"

namespace thresher {
namespace {

/// Removes the rest of a set, after its `[`, from the pattern. A `]` that comes first is a member.
bool take_set(std::string_view& pattern, int32_t letter) {
  const bool is_negated = pattern.starts_with('!');
  if (is_negated) pattern.remove_prefix(1);
  bool is_member = false;
  for (bool is_first = true; !pattern.empty(); is_first = false) {
    const int32_t low = code_point(take_character(pattern));
    if (low == ']' && !is_first) return is_member != is_negated;
    int32_t high = low;
    if (pattern.size() > 1 && pattern[0] == '-' && pattern[1] != ']') {
      pattern.remove_prefix(1);
      high = code_point(take_character(pattern));
    }
    is_member |= letter >= low && letter <= high;
  }
  return false;
}

/// Removes a character from the text, and what must match it from the pattern.
bool take_one(std::string_view& text, std::string_view& pattern) {
  if (text.empty() || pattern.empty()) return false;
  const std::string_view letter = take_character(text);
  const std::string_view wanted = take_character(pattern);
  if (wanted == "[") return take_set(pattern, code_point(letter));
  if (wanted == "\\") return !pattern.empty() && take_character(pattern) == letter;
  return wanted == "?" || wanted == letter;
}

}  // namespace

bool matches_glob(std::string_view text, std::string_view pattern) {
  // On a mismatch only the last star needs to take more.
  std::string_view text_after_star;
  std::string_view pattern_after_star;
  while (!text.empty() || !pattern.empty()) {
    if (pattern.starts_with('*')) {
      pattern_after_star = pattern = pattern.substr(1);
      text_after_star = text;
    } else if (!take_one(text, pattern)) {
      if (text_after_star.empty()) return false;
      take_character(text_after_star);
      text = text_after_star;
      pattern = pattern_after_star;
    }
  }
  return true;
}

}  // namespace thresher
