// How alike two strings are, character by character.

#include <algorithm>
#include <map>
#include <numeric>

#include <array>
#include <bit>
#include <bitset>
#include "base/error.h"
#include "base/unaligned.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/shortcuts.h"
#include "functions/text/text_kernel.h"
#include "kernels/simd_target.h"
#include "kernels/substring_search.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

using Letters = std::u32string;
using Positions = std::array<uint64_t, 256>;

Letters letters_of(Text text) {
  Letters letters;
  while (!text.empty()) letters += static_cast<char32_t>(code_point(take_character(text)));
  return letters;
}

/// The work is the product of the lengths, and cannot be interrupted.
void check_work(const Letters& a, const Letters& b) {
  constexpr size_t kMostPairs = size_t{1} << 30;
  if (a.size() * b.size() > kMostPairs)
    fail(ErrorKind::OutOfRange, "Strings of {} and {} characters are too long to compare", a.size(),
         b.size());
}

constexpr size_t kLongest = 64;

[[gnu::always_inline]] inline bool is_short_ascii(Text text) {
  if (text.size() > kLongest) return false;
  uint64_t bits = 0;
  if (text.size() < sizeof(bits)) {
    for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  } else {
    bits = load_unaligned<uint64_t>(&text[text.size() - sizeof(bits)]);
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t first = 0; first + sizeof(bits) < text.size(); first += sizeof(bits))
      bits |= load_unaligned<uint64_t>(&text[first]);
  }
  return (bits & 0x8080'8080'8080'8080) == 0;
}

/// Two strings of up to 64 characters, with a byte for each character.
class ShortWords {
 public:
  ShortWords(Text left, Text right) : a(left), b(right) {
    if (!is_short_ascii(left) || !is_short_ascii(right)) {
      a = recoded(left, bytes_[0]);
      b = recoded(right, bytes_[1]);
    }
  }
  ShortWords(const ShortWords&) = delete;
  ShortWords& operator=(const ShortWords&) = delete;

  static bool suit(Text left, Text right) {
    return left.size() <= kLongest && right.size() <= kLongest && takes_shortcuts();
  }

  Text a;
  Text b;

 private:
  /// Numbers the characters beyond ASCII from 128. Each takes two bytes or more, so there are at most 64.
  Text recoded(Text text, std::array<char, kLongest>& out) {
    size_t size = 0;
    while (!text.empty()) {
      const Text character = take_character(text);
      size_t code = static_cast<uint8_t>(character[0]);
      if (character.size() > 1) {
        const int32_t point = code_point(character);
        code = std::find(points_.data(), points_.data() + point_count_, point) - points_.data();
        if (code == point_count_) points_[point_count_++] = point;
        code += 128;
      }
      out[size++] = static_cast<char>(code);
    }
    return {out.data(), size};
  }

  std::array<std::array<char, kLongest>, 2> bytes_;
  std::array<int32_t, kLongest> points_;
  size_t point_count_ = 0;
};

/// For each byte, a bit for each of its positions in a word of up to 64. The table lasts until the thread's
/// next call, which reuses it if the word is the same, as a constant is.
const Positions& positions_in(Text word) {
  struct Table {
    Positions bits;
    std::array<char, 64> word;
    size_t size;
  };
  thread_local Table last{};
  Table& table = last;
  if (const Text known(table.word.data(), table.size); known != word) {
    for (const char byte : known) table.bits[static_cast<uint8_t>(byte)] = 0;
    for (size_t i = 0; i < word.size(); ++i) table.bits[static_cast<uint8_t>(word[i])] |= uint64_t{1} << i;
    copy_text(word, table.word.data());
    table.size = word.size();
  }
  return table.bits;
}

/// After Myers, "A fast bit-vector algorithm for approximate string matching": a word holds the signs of the
/// differences down a column of the table. `word` is not empty.
[[gnu::always_inline]] inline int64_t short_levenshtein(Text other, Text word, const Positions& positions) {
  const size_t last = word.size() - 1;
  uint64_t rises = ~uint64_t{0};
  uint64_t falls = 0;
  uint64_t distance = word.size();
  for (const char byte : other) {
    const uint64_t matches = positions[static_cast<uint8_t>(byte)] | falls;
    const uint64_t same_diagonal = (((matches & rises) + rises) ^ rises) | matches;
    const uint64_t rises_across = falls | ~(same_diagonal | rises);
    const uint64_t falls_across = rises & same_diagonal;
    distance += (rises_across >> last & 1) - (falls_across >> last & 1);
    falls = same_diagonal & (rises_across << 1 | 1);
    rises = falls_across << 1 | ~(same_diagonal | rises_across << 1 | 1);
  }
  return static_cast<int64_t>(distance);
}

int64_t levenshtein(Text left, Text right) {
  if (!right.empty() && ShortWords::suit(left, right)) {
    const ShortWords words(left, right);
    return short_levenshtein(words.a, words.b, positions_in(words.b));
  }
  const Letters a = letters_of(left), b = letters_of(right);
  check_work(a, b);
  std::vector<uint32_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char32_t letter : a) {
    uint32_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const uint32_t substituted = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(costs[j], std::min({substituted, costs[j] + 1, costs[j - 1] + 1}));
    }
  }
  return costs.back();
}

/// Lowrance and Wagner's distance, in which swapped letters may be edited further.
int64_t damerau_levenshtein(Text left, Text right) {
  const Letters a = letters_of(left), b = letters_of(right);
  check_work(a, b);
  const Array<size_t> costs((a.size() + 1) * (b.size() + 1));
  const auto cost = [&](size_t i, size_t j) -> size_t& { return costs[i * (b.size() + 1) + j]; };
  // For each letter of b, the last row whose letter was the same.
  std::vector<size_t> last_rows(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) cost(0, j) = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    cost(i, 0) = i;
    size_t last_column = 0;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool is_same = a[i - 1] == b[j - 1];
      size_t best =
          std::min({cost(i - 1, j - 1) + (is_same ? 0 : 1), cost(i - 1, j) + 1, cost(i, j - 1) + 1});
      if (const size_t last_row = last_rows[j]; last_row > 0 && last_column > 0)
        best = std::min(best, cost(last_row - 1, last_column - 1) + (i - last_row) + (j - last_column) - 1);
      cost(i, j) = best;
      if (is_same) std::tie(last_rows[j], last_column) = std::pair(i, j);
    }
  }
  return static_cast<int64_t>(cost(a.size(), b.size()));
}

int64_t hamming(Text left, Text right) {
  if (left.size() == right.size() && !left.empty() && is_ascii(left) && is_ascii(right))
    return std::inner_product(left.begin(), left.end(), right.begin(), int64_t{0}, std::plus(),
                              std::not_equal_to());
  const Letters a = letters_of(left), b = letters_of(right);
  if (a.size() != b.size() || a.empty())
    fail(ErrorKind::InvalidInput, "hamming needs strings of one length above 0, not {} and {}", a.size(),
         b.size());
  return std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0}, std::plus(), std::not_equal_to());
}

double jaccard(Text left, Text right) {
  if (left.empty() || right.empty())
    fail(ErrorKind::InvalidInput, "jaccard needs strings that are not empty");
  if (ShortWords::suit(left, right)) {
    const ShortWords words(left, right);
    std::bitset<256> a, b;
    for (const char byte : words.a) a[static_cast<uint8_t>(byte)] = true;
    for (const char byte : words.b) b[static_cast<uint8_t>(byte)] = true;
    return static_cast<double>((a & b).count()) / static_cast<double>((a | b).count());
  }
  std::map<char32_t, int> sides;
  for (const char32_t letter : letters_of(left)) sides[letter] |= 1;
  for (const char32_t letter : letters_of(right)) sides[letter] |= 2;
  const auto shared = std::ranges::count(sides, 3, [](const auto& entry) { return entry.second; });
  return static_cast<double>(shared) / static_cast<double>(sides.size());
}

size_t jaro_reach(size_t a, size_t b) { return std::max<size_t>(std::max(a, b) / 2, 1) - 1; }

double jaro_score(size_t matches, size_t out_of_order, size_t a, size_t b) {
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(static_cast<int64_t>(part)) / static_cast<double>(static_cast<int64_t>(whole));
  };
  return matches == 0
             ? 0
             : (share(matches, a) + share(matches, b) + share(matches - out_of_order / 2, matches)) / 3;
}

/// For `ShortWords`.
[[gnu::always_inline]] inline double short_jaro(Text a, Text b, const Positions& positions) {
  const size_t reach = jaro_reach(a.size(), b.size());
  uint64_t window = (uint64_t{2} << reach) - 1;
  uint64_t matched = 0;
  uint64_t matched_in_a = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const uint64_t open = positions[static_cast<uint8_t>(a[i])] & window & ~matched;
    matched |= open & -open;
    matched_in_a |= uint64_t{open != 0} << i;
    window = window << 1 | (i < reach ? 1 : 0);
  }
  const size_t count = std::popcount(matched);
  size_t out_of_order = 0;
  for (; matched != 0; matched &= matched - 1, matched_in_a &= matched_in_a - 1)
    out_of_order += b[std::countr_zero(matched)] != a[std::countr_zero(matched_in_a)] ? 1 : 0;
  return jaro_score(count, out_of_order, a.size(), b.size());
}

double jaro(Text left, Text right) {
  if (ShortWords::suit(left, right)) {
    const ShortWords words(left, right);
    return short_jaro(words.a, words.b, positions_in(words.b));
  }
  const Letters a = letters_of(left), b = letters_of(right);
  check_work(a, b);
  const size_t reach = jaro_reach(a.size(), b.size());
  std::vector<bool> is_matched(b.size());
  Letters matches;
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = i - std::min(i, reach); j < std::min(b.size(), i + reach + 1); ++j) {
      if (is_matched[j] || a[i] != b[j]) continue;
      is_matched[j] = true;
      matches += a[i];
      break;
    }
  }
  size_t out_of_order = 0;
  for (size_t j = 0, match = 0; j < b.size(); ++j)
    out_of_order += is_matched[j] && b[j] != matches[match++] ? 1 : 0;
  return jaro_score(matches.size(), out_of_order, a.size(), b.size());
}

/// With Winkler's constants: a tenth for each of up to 4 shared first letters, above a similarity of 0.7.
[[gnu::always_inline]] inline double with_prefix_weight(double similarity, Text left, Text right) {
  if (similarity <= 0.7) return similarity;
  int prefix = 0;
  // A character is shared if it ends within the shared bytes.
  for (size_t end = 1;
       end <= std::min(left.size(), right.size()) && prefix < 4 && left[end - 1] == right[end - 1]; ++end)
    prefix += end == left.size() || starts_character(left[end]) ? 1 : 0;
  return similarity + prefix * 0.1 * (1 - similarity);
}

double jaro_winkler(Text left, Text right) { return with_prefix_weight(jaro(left, right), left, right); }

[[gnu::always_inline]] inline double short_jaro_winkler(Text a, Text b, const Positions& positions) {
  return with_prefix_weight(short_jaro(a, b, positions), a, b);
}

/// A search compares each row with one word, which is then looked at once for the batch.
template <auto kMeasure, auto kShortMeasure>
ScalarKernel comparing_kernel() {
  return [general = row_kernel(kMeasure)](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Text word = arguments[1].at<StringView>(0).text();
    if (!arguments[1].is_constant() || word.empty() || !is_short_ascii(word) || !takes_shortcuts())
      return general(arguments, count, result);
    const Positions positions = positions_in(word);
    auto* out = result.reset<decltype(kMeasure(word, word))>(result.type(), count);
    run_for_cpu([=, &positions, texts = ArgumentRows<Text>(arguments[0])] {
      for (size_t row = 0; row < count; ++row)
        out[row] = is_short_ascii(texts[row]) ? kShortMeasure(texts[row], word, positions)
                                              : kMeasure(texts[row], word);
    });
  };
}

template <auto kMeasure, auto kShortMeasure>
FunctionTable& add_with_cutoff(FunctionTable& table, std::string_view name) {
  using enum TypeId;
  table.add({name}, {Varchar, Varchar}, Double, comparing_kernel<kMeasure, kShortMeasure>(),
            Failure::Possible);
  return table.add({name}, {Varchar, Varchar, Double}, Double, row_kernel([](Text a, Text b, double cutoff) {
                     const double score = kMeasure(a, b);
                     return score >= cutoff ? score : 0;
                   }),
                   Failure::Possible);
}

}  // namespace

void add_similarity_functions(FunctionTable& table) {
  using enum TypeId;
  table
      .add({"levenshtein", "editdist3"}, {Varchar, Varchar}, BigInt,
           comparing_kernel<levenshtein, short_levenshtein>(), Failure::Possible)
      .doc("a, b", "The fewest insertions, deletions and changes that make one the other.",
           "levenshtein('wheat', 'what')", "1");
  table
      .add({"damerau_levenshtein"}, {Varchar, Varchar}, BigInt, row_kernel(damerau_levenshtein),
           Failure::Possible)
      .doc("a, b", "The same, with swaps of neighbors too.", "damerau_levenshtein('wheat', 'wehat')", "1");
  table.add({"hamming", "mismatches"}, {Varchar, Varchar}, BigInt, row_kernel(hamming), Failure::Possible)
      .doc("a, b", "The positions at which strings of one length differ.", "hamming('rye', 'rue')", "1");
  table.add({"jaccard"}, {Varchar, Varchar}, Double, row_kernel(jaccard), Failure::Possible)
      .doc("a, b", "The share of their distinct characters that both have.", "jaccard('rye', 'rue')", "0.5");
  add_with_cutoff<jaro, short_jaro>(table, "jaro_similarity")
      .doc("a, b [, cutoff]", "Jaro's similarity, from 0 to 1; 0 below the cutoff.",
           "round(jaro_similarity('wheat', 'what'), 2)", "0.93");
  add_with_cutoff<jaro_winkler, short_jaro_winkler>(table, "jaro_winkler_similarity")
      .doc("a, b [, cutoff]", "The same, with more weight on a shared start.",
           "round(jaro_winkler_similarity('wheat', 'what'), 2)", "0.95");
}

}  // namespace thresher
