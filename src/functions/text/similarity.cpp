// How alike two strings are, character by character.

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/text_kernel.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

using Letters = std::u32string;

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

int64_t levenshtein(Text left, Text right) {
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
  const Letters a = letters_of(left), b = letters_of(right);
  if (a.size() != b.size() || a.empty())
    fail(ErrorKind::InvalidInput, "hamming needs strings of one length above 0, not {} and {}", a.size(),
         b.size());
  return std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0}, std::plus(), std::not_equal_to());
}

double jaccard(Text left, Text right) {
  if (left.empty() || right.empty())
    fail(ErrorKind::InvalidInput, "jaccard needs strings that are not empty");
  std::map<char32_t, int> sides;
  for (const char32_t letter : letters_of(left)) sides[letter] |= 1;
  for (const char32_t letter : letters_of(right)) sides[letter] |= 2;
  const auto shared = std::ranges::count(sides, 3, [](const auto& entry) { return entry.second; });
  return static_cast<double>(shared) / static_cast<double>(sides.size());
}

double jaro_of(const Letters& a, const Letters& b) {
  check_work(a, b);
  const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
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
  if (matches.empty()) return 0;
  size_t out_of_order = 0;
  for (size_t j = 0, match = 0; j < b.size(); ++j)
    out_of_order += is_matched[j] && b[j] != matches[match++] ? 1 : 0;
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return (share(matches.size(), a.size()) + share(matches.size(), b.size()) +
          share(matches.size() - out_of_order / 2, matches.size())) /
         3;
}

double jaro(Text left, Text right) { return jaro_of(letters_of(left), letters_of(right)); }

/// With Winkler's constants: a tenth for each of up to 4 shared first letters, above a similarity of 0.7.
double jaro_winkler(Text left, Text right) {
  const Letters a = letters_of(left), b = letters_of(right);
  const double similarity = jaro_of(a, b);
  const auto prefix =
      static_cast<double>(std::min<ptrdiff_t>(std::ranges::mismatch(a, b).in1 - a.begin(), 4));
  return similarity > 0.7 ? similarity + prefix * 0.1 * (1 - similarity) : similarity;
}

FunctionTable& add_with_cutoff(FunctionTable& table, std::string_view name,
                               double (*similarity)(Text, Text)) {
  using enum TypeId;
  table.add({name}, {Varchar, Varchar}, Double, row_kernel(similarity), Failure::Possible);
  return table.add({name}, {Varchar, Varchar, Double}, Double, row_kernel([=](Text a, Text b, double cutoff) {
                     const double score = similarity(a, b);
                     return score >= cutoff ? score : 0;
                   }),
                   Failure::Possible);
}

}  // namespace

void add_similarity_functions(FunctionTable& table) {
  using enum TypeId;
  table
      .add({"levenshtein", "editdist3"}, {Varchar, Varchar}, BigInt, row_kernel(levenshtein),
           Failure::Possible)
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
  add_with_cutoff(table, "jaro_similarity", jaro)
      .doc("a, b [, cutoff]", "Jaro's similarity, from 0 to 1; 0 below the cutoff.",
           "round(jaro_similarity('wheat', 'what'), 2)", "0.93");
  add_with_cutoff(table, "jaro_winkler_similarity", jaro_winkler)
      .doc("a, b [, cutoff]", "The same, with more weight on a shared start.",
           "round(jaro_winkler_similarity('wheat', 'what'), 2)", "0.95");
}

}  // namespace thresher
