#include "base/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace thresher {
namespace {

/// What other engines and libraries call an option, a function or a type, and our name for it.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"null_values", "nullstr"},
    {"na_values", "nullstr"},
    {"has_header", "header"},
    {"skip_rows", "skip"},
    {"skiprows", "skip"},
    {"quote_char", "quote"},
    {"quotechar", "quote"},
    {"escapechar", "escape"},
    {"comment_prefix", "comment"},
    {"schema_overrides", "types"},
    {"dtype", "types"},
    {"new_columns", "names"},
    {"infer_schema_length", "sample_size"},
    {"nvl", "coalesce"},
    {"isnull", "coalesce"},
    {"iif", "if"},
    {"charindex", "instr"},
    {"locate", "instr"},
    {"getdate", "now"},
    {"sysdate", "now"},
    {"curdate", "today"},
    {"date_format", "strftime"},
    {"to_char", "strftime"},
    {"str_to_date", "strptime"},
    {"to_date", "strptime"},
    {"dateadd", "date_add"},
    {"timestampdiff", "date_diff"},
    {"from_unixtime", "to_timestamp"},
    {"unix_timestamp", "epoch"},
    {"collect_list", "list"},
    {"explode", "unnest"},
    {"size", "len"},
    {"rand", "random"},
    {"percentile", "quantile_cont"},
    {"percentile_approx", "approx_quantile"},
    {"regexp_like", "regexp_matches"},
    {"regexp_substr", "regexp_extract"},
    {"get_json_object", "json_extract_string"},
    {"std", "stddev"},
    {"var", "variance"},
    {"NUMBER", "DECIMAL"},
    {"VARCHAR2", "VARCHAR"},
    {"JSONB", "JSON"},
    {"FLOAT64", "DOUBLE"},
    {"FLOAT32", "FLOAT"}};

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

/// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> two_back(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string fold_case(std::string_view name) {
  std::string folded(name);
  std::ranges::transform(folded, folded.begin(), to_lower);
  return folded;
}

std::string upper_case(std::string_view name) {
  std::string upper(name);
  std::ranges::transform(upper, upper.begin(), to_upper);
  return upper;
}

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates,
                                        size_t max_edits) {
  // The distance takes quadratic time, and a prefix of this length tells names apart.
  constexpr size_t kComparedBytes = 128;
  const std::string wanted = fold_case(name.substr(0, kComparedBytes));
  std::optional<std::string> nearest;
  for (const std::string& candidate : candidates) {
    const size_t edits = edit_distance(wanted, fold_case(candidate.substr(0, kComparedBytes)));
    if (edits > max_edits || (nearest && edits == max_edits)) continue;
    nearest = candidate;
    max_edits = edits;
  }
  return nearest;
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  for (const auto& [synonym, meant] : kSynonyms) {
    if (same_name(synonym, name) && std::ranges::count(candidates, meant) > 0)
      return fmt::format(". Did you mean \"{}\"?", meant);
  }
  constexpr size_t kMostEdits = 3;
  const auto nearest = nearest_name(name, candidates, std::min((name.size() + 1) / 3, kMostEdits));
  return nearest ? fmt::format(". Did you mean \"{}\"?", *nearest) : "";
}

}  // namespace thresher
