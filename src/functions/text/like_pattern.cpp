#include "functions/text/like_pattern.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/substring_search.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

/// How many of the texts, at least one, follow each other in one block of memory, as those of a Parquet page
/// or an Arrow array do. Texts in different blocks are farther apart than the size that a page stores between
/// two.
size_t count_adjacent(std::span<const StringView> texts) {
  if (texts[0].is_inline()) return 1;
  size_t count = 1;
  for (; count < texts.size() && !texts[count].is_inline(); ++count) {
    const auto end = reinterpret_cast<uintptr_t>(texts[count - 1].text().end());
    if (reinterpret_cast<uintptr_t>(texts[count].data()) - end > sizeof(uint32_t)) break;
  }
  return count;
}

}  // namespace

LikePattern::LikePattern(std::string_view pattern, std::string_view escape, bool lower_case) {
  if (count_characters(escape) > 1) {
    fail(ErrorKind::InvalidInput, "The escape '{}' must be one character or empty", escape);
  }
  for (std::string_view rest = pattern; !rest.empty();) {
    std::string_view character = take_character(rest);
    Segment& segment = segments_.back();
    if (character == escape) {
      if (rest.empty())
        fail(ErrorKind::InvalidInput, "The pattern '{}' ends with its escape character", pattern);
      character = take_character(rest);
    } else if (character == "%") {
      if (segments_.size() == 1 || segment.characters > 0) segments_.emplace_back();
      continue;
    } else if (character == "_") {
      if (!segment.pieces.back().literal.empty()) segment.pieces.emplace_back();
      ++segment.pieces.back().skipped;
      ++segment.characters;
      continue;
    }
    std::string& literal = segment.pieces.back().literal;
    lower_case ? append_lower_case(character, literal) : static_cast<void>(literal += character);
    ++segment.characters;
  }
}

bool LikePattern::Segment::consume(std::string_view& text) const {
  for (const Piece& piece : pieces) {
    for (size_t i = 0; i < piece.skipped; ++i) {
      if (text.empty()) return false;
      take_character(text);
    }
    if (!text.starts_with(piece.literal)) return false;
    text.remove_prefix(piece.literal.size());
  }
  return true;
}

bool LikePattern::Segment::find_and_consume(std::string_view& text) const {
  if (is_literal()) {
    const size_t at = find_substring(text, pieces[0].literal);
    if (at != std::string_view::npos) text.remove_prefix(at + pieces[0].literal.size());
    return at != std::string_view::npos;
  }
  for (std::string_view start = text; start.size() >= characters; take_character(start)) {
    text = start;
    if (consume(text)) return true;
  }
  return false;
}

bool LikePattern::Segment::ends(std::string_view text) const {
  if (is_literal()) return text.ends_with(pieces[0].literal);
  size_t start = text.size();
  for (size_t missing = characters; missing > 0 && start > 0;)
    missing -= starts_character(text[--start]) ? 1 : 0;
  text.remove_prefix(start);
  return consume(text);
}

bool LikePattern::matches(std::string_view text) const {
  if (!segments_.front().consume(text)) return false;
  if (segments_.size() == 1) return text.empty();
  for (size_t i = 1; i + 1 < segments_.size(); ++i) {
    if (!segments_[i].find_and_consume(text)) return false;
  }
  return segments_.back().ends(text);
}

std::string_view LikePattern::inner_literal() const {
  std::string_view longest;
  for (size_t i = 1; i + 1 < segments_.size(); ++i) {
    for (const Piece& piece : segments_[i].pieces) {
      if (piece.literal.size() > longest.size()) longest = piece.literal;
    }
  }
  return longest;
}

void LikePattern::match_all(std::span<const StringView> texts, uint8_t* out) const {
  const std::string_view needle = inner_literal();
  if (needle.empty() || segments_.front().characters > 0) return match_by_prefix(texts, out);
  for (size_t first = 0; first < texts.size();) {
    const size_t count = count_adjacent(texts.subspan(first));
    if (count > 1) {
      match_adjacent(texts.subspan(first, count), needle, out + first);
    } else {
      out[first] = matches(texts[first].text()) ? 1 : 0;
    }
    first += count;
  }
}

void LikePattern::match_adjacent(std::span<const StringView> texts, std::string_view needle,
                                 uint8_t* out) const {
  std::fill_n(out, texts.size(), 0);
  const char* const end = texts.back().text().end();
  for (size_t row = 0; row < texts.size(); ++row) {
    const char* const start = texts[row].data();
    const size_t at = find_substring({start, end}, needle);
    if (at == std::string_view::npos) return;
    while (texts[row].text().end() < start + at + needle.size()) ++row;
    out[row] = matches(texts[row].text()) ? 1 : 0;
  }
}

void LikePattern::match_by_prefix(std::span<const StringView> texts, uint8_t* out) const {
  // A view holds its first four bytes, which turn most texts down without a look at the rest.
  const Piece& first = segments_.front().pieces.front();
  const size_t known = first.skipped == 0 ? std::min<size_t>(first.literal.size(), 4) : 0;
  const uint64_t mask = ((uint64_t{1} << (8 * known)) - 1) << 32;
  const uint64_t head = StringView(first.literal).head() & mask;
  for (size_t i = 0; i < texts.size(); ++i) {
    out[i] = (texts[i].head() & mask) == head && matches(texts[i].text()) ? 1 : 0;
  }
}

}  // namespace thresher
