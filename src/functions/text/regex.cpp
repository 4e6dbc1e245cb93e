// Regular expressions, in the syntax of RE2.

#include <re2/re2.h>

#include <array>
#include <memory>

#include "base/error.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/text/split.h"
#include "functions/text/text_kernel.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

using Regex = std::shared_ptr<const RE2>;
using Piece = re2::StringPiece;

/// The whole match, and the groups that a replacement can name.
constexpr int kMostGroups = 10;

Piece piece_of(Text text) { return {text.data(), text.size()}; }
Text text_of(Piece piece) { return {piece.data(), piece.size()}; }

Regex compile(Text pattern, Text letters) {
  RE2::Options options;
  options.set_log_errors(false);
  for (const char letter : letters) {
    if (letter == 'c' || letter == 'i') options.set_case_sensitive(letter == 'c');
    if (letter == 'l') options.set_literal(true);
    if (Text("mnps").find(letter) != Text::npos) options.set_dot_nl(letter == 's');
  }
  auto regex = std::make_shared<const RE2>(piece_of(pattern), options);
  if (!regex->ok())
    fail(ErrorKind::InvalidInput, "The regular expression '{}' is malformed: {}", pattern, regex->error());
  return regex;
}

/// Looks for a match that starts at or after a byte, and fills in as many groups as there is room for.
bool search(const RE2& regex, Text text, size_t from, std::span<Piece> groups) {
  return regex.Match(piece_of(text), from, text.size(), RE2::UNANCHORED, groups.data(),
                     static_cast<int>(groups.size()));
}

/// RE2 lets `\C` match one byte, which may be a part of a character.
Text whole_characters(Text text) {
  if (!is_valid_utf8(text))
    fail(ErrorKind::InvalidInput, "A regular expression matched a part of a character");
  return text;
}

/// Calls `visit()` after filling in the groups of each match.
template <typename Visit>
void for_each_match(const RE2& regex, Text text, std::span<Piece> groups, Visit visit) {
  for (size_t from = 0; from <= text.size() && search(regex, text, from, groups);) {
    visit();
    from = groups[0].end() - text.data();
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

ScalarKernel match_kernel(const Regex& regex, RE2::Anchor anchor) {
  return row_kernel(
      [=](Text text) { return regex->Match(piece_of(text), 0, text.size(), anchor, nullptr, 0); });
}

Overload matching(RE2::Anchor anchor) {
  return [anchor](ScalarFunction& call) {
    const auto options = match_with_options(call, {TypeId::Varchar, TypeId::Varchar});
    if (!options) return false;
    call.result_type = TypeId::Boolean;
    compile_argument(call, 1, [=](Text pattern) { return match_kernel(compile(pattern, *options), anchor); });
    return true;
  };
}

/// The groups that a match must fill in for a replacement, the whole match included.
size_t groups_for(const RE2& regex, Text replacement) {
  int last = 0;
  for (size_t at = replacement.find('\\'); at != Text::npos; at = replacement.find('\\', at + 2)) {
    const char escaped = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
    if (escaped != '\\') last = std::max(last, escaped >= '0' && escaped <= '9' ? escaped - '0' : INT_MAX);
  }
  if (std::string error;
      last > regex.NumberOfCapturingGroups() && !regex.CheckRewriteString(piece_of(replacement), &error))
    fail(ErrorKind::InvalidInput, "The replacement '{}' is malformed: {}", replacement, error);
  return last + 1;
}

/// As in RE2, an empty match right after another is passed over.
void replace(TextBuffer& out, const RE2& regex, Text text, Text replacement, bool replaces_all) {
  std::array<Piece, kMostGroups> storage;
  const std::span groups(storage.data(), groups_for(regex, replacement));
  const char* copied = text.data();
  bool has_matched = false;
  const auto replace_match = [&] {
    if (std::exchange(has_matched, true) && groups[0].empty() && groups[0].data() == copied) return;
    out += Text(copied, groups[0].data());
    copied = groups[0].end();
    for (size_t at = 0; at < replacement.size(); ++at) {
      const bool names_group = replacement[at] == '\\' && replacement[++at] != '\\';
      out += names_group ? text_of(groups[replacement[at] - '0']) : replacement.substr(at, 1);
    }
  };
  if (replaces_all) for_each_match(regex, text, groups, replace_match);
  if (!replaces_all && search(regex, text, 0, groups)) replace_match();
  whole_characters((out += Text(copied, text.data() + text.size())).text());
}

bool bind_replace(ScalarFunction& call) {
  const auto options = match_with_options(call, {TypeId::Varchar, TypeId::Varchar, TypeId::Varchar}, "g");
  if (!options) return false;
  call.result_type = TypeId::Varchar;
  call.can_fail = true;
  compile_argument(call, 1, [=, replaces_all = options->find('g') != Text::npos](Text pattern) {
    return text_kernel([=, regex = compile(pattern, *options)](TextBuffer& out, Text text, Text replacement) {
      replace(out, *regex, text, replacement, replaces_all);
    });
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
    std::vector<Piece> groups(first_group + group_count);
    std::vector<Array<Piece>> found(group_count);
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
        if (!search(*regex, text, 0, groups)) std::ranges::fill(groups, Piece());
        keep_match();
      }
    }
    takes_all ? lists->set_items(matches(found, arguments[0])) : void(result = matches(found, arguments[0]));
  }

  void check_groups(size_t count) const {
    if (std::cmp_greater(count, regex->NumberOfCapturingGroups()))
      fail(ErrorKind::InvalidInput, "The regular expression '{}' has no group {}", regex->pattern(), count);
  }

  /// A group that took no part in its match is NULL in a list, and otherwise empty.
  Vector matches(std::span<const Array<Piece>> found, const Vector& texts) const {
    std::vector<Vector> fields;
    for (const Array<Piece>& pieces : found) {
      Vector& field = fields.emplace_back();
      auto* views = field.reset<StringView>(TypeId::Varchar, pieces.size());
      field.keep_strings_of(texts);
      for (size_t i = 0; i < pieces.size(); ++i) {
        views[i] = StringView(whole_characters(text_of(pieces[i])));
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
      const auto find = [&](size_t /*row*/, Text text, size_t from) -> std::optional<Text> {
        Piece match;
        if (!search(*regex, text, from, {&match, 1})) return std::nullopt;
        return whole_characters(text_of(match));
      };
      split_texts(arguments[0], count, find, result);
    };
  });
  return true;
}

void escape(TextBuffer& out, Text text) {
  for (const char byte : text) {
    const bool is_special = static_cast<uint8_t>(byte) < 0x80 && std::isalnum(byte) == 0 && byte != '_';
    if (is_special) out += '\\';
    out += byte == '\0' ? Text("x00") : Text(&byte, 1);
  }
}

}  // namespace

void add_regex_functions(FunctionTable& table) {
  table.add({"regexp_matches"}, matching(RE2::UNANCHORED))
      .doc("text, pattern [, options]",
           "Whether a part of the text matches. Options: `i` ignores case, `s` lets `.` match a newline, `l` "
           "takes "
           "the pattern literally.",
           "regexp_matches('Barley', 'b.r', 'i')", "true");
  table.add({"regexp_full_match"}, matching(RE2::ANCHOR_BOTH))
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
