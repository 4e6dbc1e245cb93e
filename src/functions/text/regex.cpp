// Regular expressions, in the syntax of RE2.

#include <array>
#include <memory>

#include "base/error.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/text/compiled_regex.h"
#include "functions/text/split.h"
#include "functions/text/text_kernel.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

using Regex = std::shared_ptr<const CompiledRegex>;

/// The whole match, and the groups that a replacement can name.
constexpr int kMostGroups = 10;

Regex compile(Text pattern, Text letters, bool is_anchored = false) {
  RegexOptions options{.is_anchored = is_anchored};
  for (const char letter : letters) {
    if (letter == 'c' || letter == 'i') options.ignores_case = letter == 'i';
    if (letter == 'l') options.is_literal = true;
    if (Text("mnps").find(letter) != Text::npos) options.dot_matches_newline = letter == 's';
  }
  return std::make_shared<const CompiledRegex>(pattern, options);
}

Text whole_characters(const CompiledRegex& regex, Text text) {
  if (regex.may_split_characters() && !is_valid_utf8(text))
    fail(ErrorKind::InvalidInput, "A regular expression matched a part of a character");
  return text;
}

/// Calls `visit()` after filling in the groups of each match.
template <typename Visit>
void for_each_match(const CompiledRegex& regex, Text text, std::span<Text> groups, Visit visit) {
  RegexSearch search(regex, text);
  for (size_t from = 0; from <= text.size() && search.find(from, groups);) {
    visit();
    from = groups[0].data() + groups[0].size() - text.data();
    if (groups[0].empty()) from += std::max<size_t>(character_bytes(text.substr(from), 1), 1);
  }
}

/// Matches the parameters, perhaps followed by letters of options, which it returns.
std::optional<std::string> match_with_options(ScalarFunction& call, std::vector<LogicalType> parameters,
                                              Text own_letters = "") {
  call.is_costly = true;
  if (match_parameters(call, parameters)) return "";
  parameters.emplace_back(TypeId::Varchar);
  if (!match_parameters(call, parameters)) return std::nullopt;
  std::string letters = constant_argument(call, parameters.size() - 1, "options").as_string();
  if (letters.find_first_not_of(fmt::format("cilmnps \t\n{}", own_letters)) != Text::npos)
    fail(ErrorKind::InvalidInput, "The options of {} are letters among 'cilmnps{}', not '{}'", call.name,
         own_letters, letters);
  return letters;
}

Overload matching(bool is_anchored) {
  return [is_anchored](ScalarFunction& call) {
    const auto options = match_with_options(call, {TypeId::Varchar, TypeId::Varchar});
    if (!options) return false;
    call.result_type = TypeId::Boolean;
    compile_argument(call, 1, [=](Text pattern) {
      return row_kernel([regex = compile(pattern, *options, is_anchored)](Text text) {
        return RegexSearch(*regex, text).find(0, {});
      });
    });
    return true;
  };
}

/// A replacement, cut at the groups that it names.
class Replacement {
 public:
  void parse(const CompiledRegex& regex, Text text) {
    parts_.clear();
    group_count_ = 1;
    Text rest = text;
    for (size_t at = rest.find('\\'); at != Text::npos; at = rest.find('\\')) {
      const char escaped = at + 1 < rest.size() ? rest[at + 1] : '\0';
      const auto group = static_cast<size_t>(escaped - '0');
      if (escaped == '\\') {
        parts_.push_back({rest.substr(0, at + 1), std::nullopt});
      } else if (group < kMostGroups && group <= regex.group_count()) {
        parts_.push_back({rest.substr(0, at), group});
        group_count_ = std::max(group_count_, group + 1);
      } else {
        fail(ErrorKind::InvalidInput,
             "The replacement '{}' is malformed: a backslash goes before another, or before a group from 0 "
             "to {}",
             text, std::min<size_t>(regex.group_count(), kMostGroups - 1));
      }
      rest.remove_prefix(at + 2);
    }
    if (!rest.empty()) parts_.push_back({rest, std::nullopt});
  }

  /// As in RE2, an empty match right after another is passed over.
  void apply(const CompiledRegex& regex, Text text, bool replaces_all, TextBuffer& out) {
    const std::span groups(groups_.data(), group_count_);
    const char* copied = text.data();
    bool has_matched = false;
    const auto replace_match = [&] {
      if (std::exchange(has_matched, true) && groups[0].empty() && groups[0].data() == copied) return;
      if (groups[0].data() != copied) out += Text(copied, groups[0].data());
      copied = groups[0].data() + groups[0].size();
      for (const Part& part : parts_) {
        if (!part.text.empty()) out += part.text;
        if (part.group) out += groups[*part.group];
      }
    };
    if (replaces_all) for_each_match(regex, text, groups, replace_match);
    if (!replaces_all && RegexSearch(regex, text).find(0, groups)) replace_match();
    whole_characters(regex, (out += Text(copied, text.data() + text.size())).text());
  }

  /// Whether it is one group and nothing else.
  bool is_one_group() const { return parts_.size() == 1 && parts_[0].text.empty(); }

  /// For `is_one_group`. Returns the result of replacing the first match, if that is a piece of the text.
  std::optional<Text> piece_of(const CompiledRegex& regex, Text text) {
    if (!RegexSearch(regex, text).find(0, {groups_.data(), group_count_})) return text;
    if (groups_[0].size() < text.size()) return std::nullopt;
    const Text group = groups_[*parts_[0].group];
    return group.empty() ? text.substr(0, 0) : group;
  }

 private:
  /// A text, and the group that follows it.
  struct Part {
    Text text;
    std::optional<size_t> group;
  };

  Array<Part> parts_;
  size_t group_count_ = 0;
  std::array<Text, kMostGroups> groups_;
};

/// Where a pattern spans each text in order to keep one group, the results need no copies. Returns false at
/// the first text for which that does not hold.
bool share_pieces(const CompiledRegex& regex, Replacement& replacement, const Vector& texts, size_t count,
                  Vector& result) {
  auto* out = result.reset<StringView>(result.type(), count);
  result.keep_strings_of(texts);
  const ArgumentRows<Text> rows(texts);
  for (size_t row = 0; row < count; ++row) {
    const std::optional<Text> piece = replacement.piece_of(regex, rows[row]);
    if (!piece) return false;
    out[row] = StringView(*piece);
  }
  return true;
}

bool bind_replace(ScalarFunction& call) {
  const auto options = match_with_options(call, {TypeId::Varchar, TypeId::Varchar, TypeId::Varchar}, "g");
  if (!options) return false;
  call.result_type = TypeId::Varchar;
  call.can_fail = true;
  compile_argument(call, 1, [=, replaces_all = options->find('g') != Text::npos](Text pattern) {
    return [=, regex = compile(pattern, *options)](std::span<const Vector> arguments, size_t count,
                                                   Vector& result) {
      Replacement replacement;
      if (arguments[1].is_constant() && !replaces_all && !regex->may_split_characters()) {
        replacement.parse(*regex, arguments[1].at<StringView>(0).text());
        if (replacement.is_one_group() && share_pieces(*regex, replacement, arguments[0], count, result))
          return;
      }
      write_texts(count, result, [&](size_t row, TextBuffer& out) {
        if (row == 0 || !arguments[1].is_constant())
          replacement.parse(*regex, arguments[1].at<StringView>(row).text());
        replacement.apply(*regex, arguments[0].at<StringView>(row).text(), replaces_all, out);
      });
    };
  });
  return true;
}

/// Takes one group of a match as a text, or the first groups as a struct.
struct RegexExtraction {
  Regex regex;
  size_t first_group;
  LogicalType match_type;
  bool takes_all;

  void operator()(std::span<const Vector> arguments, size_t count, Vector& result) const {
    const size_t group_count = std::max<size_t>(match_type.children().size(), 1);
    std::vector<Text> groups(first_group + group_count);
    std::vector<Array<Text>> found(group_count);
    const auto keep_match = [&] {
      for (size_t i = 0; i < group_count; ++i) found[i].push_back(groups[first_group + i]);
    };
    std::optional<ListWriter> lists;
    if (takes_all) lists.emplace(result, count);
    for (size_t row = 0; row < count; ++row) {
      const Text text = arguments[0].at<StringView>(row).text();
      if (takes_all) {
        for_each_match(*regex, text, groups, [&] {
          check_groups(groups.size() - 1);
          lists->add(row, 0);
          keep_match();
        });
      } else {
        if (!RegexSearch(*regex, text).find(0, groups)) std::ranges::fill(groups, Text());
        keep_match();
      }
    }
    takes_all ? lists->set_items(matches(found, arguments[0])) : void(result = matches(found, arguments[0]));
  }

  void check_groups(size_t count) const {
    if (count > regex->group_count())
      fail(ErrorKind::InvalidInput, "The regular expression '{}' has no group {}", regex->pattern(), count);
  }

  /// A group that took no part in its match is NULL in a list, and otherwise empty.
  Vector matches(std::span<const Array<Text>> found, const Vector& texts) const {
    std::vector<Vector> fields;
    for (const Array<Text>& pieces : found) {
      Vector& field = fields.emplace_back();
      auto* views = field.reset<StringView>(TypeId::Varchar, pieces.size());
      field.keep_strings_of(texts);
      for (size_t i = 0; i < pieces.size(); ++i) {
        views[i] = StringView(whole_characters(*regex, pieces[i]));
        if (takes_all && pieces[i].data() == nullptr) field.set_null(i);
      }
    }
    if (!match_type.is_nested()) return fields[0];
    Vector structs(match_type);
    make_structs(std::move(fields), found[0].size(), structs);
    return structs;
  }
};

LogicalType struct_of_groups(const ScalarFunction& call) {
  const Value names = constant_argument(call, 2, "names");
  std::vector<Argument> fields;
  for (const Value& name : names.children())
    fields.push_back({.type = TypeId::Varchar, .name = name.is_null() ? "" : name.as_string()});
  if (fields.empty()) fail(ErrorKind::Binder, "{} needs at least one name", call.name);
  return bind_scalar_function("struct_pack", std::move(fields))->result_type;
}

bool bind_regex_extract(ScalarFunction& call) {
  const bool takes_all = call.name == "regexp_extract_all";
  std::vector<LogicalType> parameters(2, TypeId::Varchar);
  const TypeId third = call.arguments.size() > 2 ? call.arguments[2].type.id() : TypeId::Varchar;
  if (third != TypeId::Varchar)
    parameters.push_back(third == TypeId::List ? LogicalType::list(TypeId::Varchar) : TypeId::BigInt);
  const auto options = match_with_options(call, parameters);
  if (!options) return false;
  const bool has_names = third == TypeId::List;
  const Int128 group = has_names               ? 1
                       : parameters.size() > 2 ? constant_argument(call, 2, "group").as_integer()
                                               : 0;
  if (group < 0 || group >= kMostGroups)
    fail(ErrorKind::InvalidInput, "The group of {} must be 0 to 9", call.name);
  const LogicalType match_type = has_names ? struct_of_groups(call) : TypeId::Varchar;
  call.result_type = takes_all ? LogicalType::list(match_type) : match_type;
  call.can_fail = true;
  compile_argument(call, 1, [=](Text pattern) {
    RegexExtraction extraction{compile(pattern, *options), static_cast<size_t>(group), match_type, takes_all};
    extraction.check_groups(match_type.children().size());
    return extraction;
  });
  return true;
}

bool bind_regex_split(ScalarFunction& call) {
  const auto options = match_with_options(call, {TypeId::Varchar, TypeId::Varchar});
  if (!options) return false;
  call.result_type = LogicalType::list(TypeId::Varchar);
  call.can_fail = true;
  compile_argument(call, 1, [=](Text pattern) {
    return [regex = compile(pattern, *options)](std::span<const Vector> arguments, size_t count,
                                                Vector& result) {
      std::optional<RegexSearch> search;
      size_t searched_row = 0;
      const auto find = [&](size_t row, Text text, size_t from) -> std::optional<Text> {
        if (std::exchange(searched_row, row) != row || !search) search.emplace(*regex, text);
        Text match;
        if (!search->find(from, {&match, 1})) return std::nullopt;
        return whole_characters(*regex, match);
      };
      split_texts(arguments[0], count, find, result);
    };
  });
  return true;
}

void escape(TextBuffer& out, Text text) {
  const auto is_special = [](uint8_t byte) { return byte < 0x80 && !is_word_byte(byte); };
  size_t size = text.size();
  for (const char byte : text) size += (is_special(byte) ? 1 : 0) + (byte == '\0' ? 2 : 0);
  char* next = out.extend(size);
  for (const char byte : text) {
    *next = '\\';
    next += is_special(byte) ? 1 : 0;
    next = byte == '\0' ? std::ranges::copy(Text("x00"), next).out : std::fill_n(next, 1, byte);
  }
}

}  // namespace

void add_regex_functions(FunctionTable& table) {
  table.add({"regexp_matches"}, matching(false))
      .doc("text, pattern [, options]",
           "Whether a part of the text matches. Options: `i` ignores case, `s` lets `.` match a newline, `l` "
           "takes "
           "the pattern literally.",
           "regexp_matches('Barley', 'b.r', 'i')", "true");
  table.add({"regexp_full_match"}, matching(true))
      .doc("text, pattern [, options]", "Whether the whole text matches; also `~` and `SIMILAR TO`.",
           "regexp_full_match('barley', 'b.r')", "false");
  table.add({"regexp_replace"}, bind_replace)
      .doc("text, pattern, replacement [, options]", "With the first match replaced, or with option `g` all.",
           R"(regexp_replace('a1b2', '(\d)', '<\1>', 'g'))", "a<1>b<2>");
  table.add({"regexp_extract"}, bind_regex_extract)
      .doc("text, pattern [, group] [, options]",
           "A group of the first match, or an empty text. With a list of names for `group`, a struct of the "
           "groups.",
           R"(regexp_extract('lot 42', '(\w+) (\d+)', 2))", "42");
  table.add({"regexp_extract_all"}, bind_regex_extract)
      .doc("text, pattern [, group] [, options]", "The same for every match.",
           R"(regexp_extract_all('a1b22', '\d+'))", "[1, 22]");
  table.add({"regexp_split_to_array", "string_split_regex", "str_split_regex"}, bind_regex_split)
      .doc("text, pattern [, options]", "The parts between matches.",
           R"(regexp_split_to_array('a1b22c', '\d+'))", "[a, b, c]");
  table.add({"regexp_escape"}, {TypeId::Varchar}, TypeId::Varchar, text_kernel(escape))
      .doc("text", "A pattern that matches just the text.", "regexp_escape('1.5')", R"(1\.5)");
}

}  // namespace thresher
