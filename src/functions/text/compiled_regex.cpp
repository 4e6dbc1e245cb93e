#include "functions/text/compiled_regex.h"

#include <re2/re2.h>

#include <vector>

#include "base/error.h"
#include "functions/shortcuts.h"
#include "functions/text/regex_backtracker.h"
#include "kernels/substring_search.h"

namespace thresher {

CompiledRegex::CompiledRegex(std::string_view pattern, RegexOptions options)
    : is_anchored_(options.is_anchored) {
  RE2::Options settings;
  settings.set_log_errors(false);
  settings.set_case_sensitive(!options.ignores_case);
  settings.set_literal(options.is_literal);
  settings.set_dot_nl(options.dot_matches_newline);
  automaton_ = std::make_shared<const RE2>(re2::StringPiece(pattern.data(), pattern.size()), settings);
  if (!automaton_->ok())
    fail(ErrorKind::InvalidInput, "The regular expression '{}' is malformed: {}", pattern,
         automaton_->error());
  const auto tree = parse_regex(pattern, options);
  if (tree && takes_shortcuts()) program_ = compile_regex(*tree);
}

std::string_view CompiledRegex::pattern() const { return automaton_->pattern(); }
size_t CompiledRegex::group_count() const { return automaton_->NumberOfCapturingGroups(); }

RegexSearch::RegexSearch(const CompiledRegex& regex, std::string_view text) : regex_(regex), text_(text) {
  // Past these, the automaton is the quicker.
  constexpr int64_t kSpareSteps = 128;
  constexpr int64_t kStepsPerByte = 3;
  if (regex.program_ && (!regex.program_->needs_ascii || is_ascii(text)))
    steps_left_ = kSpareSteps + kStepsPerByte * std::ssize(text);
}

bool RegexSearch::find(size_t from, std::span<std::string_view> groups) {
  // A match costs RE2 as much as this.
  constexpr int64_t kStepsPerMatch = 32;
  if (regex_.program_ && steps_left_ > 0) {
    const SearchResult result = search_by_backtracking(*regex_.program_, text_, from, groups, steps_left_);
    steps_left_ = result == SearchResult::GaveUp ? 0 : steps_left_ + kStepsPerMatch;
    if (result != SearchResult::GaveUp) return result == SearchResult::Found;
  }
  return find_by_automaton(from, groups);
}

bool RegexSearch::find_by_automaton(size_t from, std::span<std::string_view> groups) const {
  std::vector<re2::StringPiece> pieces(groups.size());
  if (!regex_.automaton_->Match({text_.data(), text_.size()}, from, text_.size(),
                                regex_.is_anchored_ ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, pieces.data(),
                                static_cast<int>(pieces.size())))
    return false;
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = {pieces[i].data(), pieces[i].size()};
  return true;
}

}  // namespace thresher
