#include "shell/completion.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <sstream>

#include "api/terminal_text.h"
#include "base/error.h"
#include "base/names.h"
#include "binder/function_reference.h"
#include "shell/commands.h"
#include "shell/output.h"
#include "syntax/lexer.h"

namespace thresher::shell {
namespace {

using Names = std::vector<std::string>;

/// Those that the engine understands and that are long enough to be worth a Tab.
constexpr const char* kKeywords =
    "analyze anti asof between bigint blob boolean case cast columns copy create cross cube current date "
    "attach begin commit detach rollback schema secret use "
    "deallocate decimal default delete desc describe distinct double drop else except exclude execute exists "
    "explain false filter first float following format from full group grouping having hugeint ignore ilike "
    "inner "
    "insert integer intersect interval into join last lateral left like limit macro natural null nulls "
    "offset order "
    "outer over partition pivot preceding prepare qualify range recursive rename replace reset right rollup "
    "rows "
    "sample select semi show smallint struct summarize table tables tablesample then timestamp timestamptz "
    "tinyint true truncate try_cast type unbounded union unnest unpivot update using values varchar view "
    "when "
    "where window with read_arrow read_csv read_json read_parquet";

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

Names paths_near(const Shell& shell, std::string_view start) {
  if (!shell.session().database()->store_access().is_allowed) return {};
  const std::string folder(start.substr(0, start.rfind('/') + 1));
  Names paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') || start.size() > folder.size())
      paths.push_back(folder + name + (entry.is_directory(ignored) ? "/" : ""));
  }
  return paths;
}

/// A broken view or file offers no names.
void add_names(Shell& shell, const std::string& sql, Names& names) {
  try {
    for (const auto& row : shell.fetch(sql)) names.push_back(sql_name(row[0].as_string()));
  } catch (const Error&) {
    return;
  }
}

/// The columns of the tables and the local files that the statement names, or else of all tables.
void add_columns(Shell& shell, const std::string& statement, const Names& tables, Names& names) {
  Names sources;
  try {
    for (const syntax::Token& token : syntax::tokenize(statement)) {
      std::error_code ignored;
      const auto is_named = [&](const std::string& table) { return same_name(table, sql_name(token.text)); };
      if (token.kind == syntax::Token::Kind::String ? std::filesystem::is_regular_file(token.text, ignored)
                                                    : std::ranges::any_of(tables, is_named)) {
        sources.emplace_back(token.source);
      }
    }
  } catch (const Error&) {
    sources.clear();
  }
  for (const std::string& source : sources.empty() ? tables : sources)
    add_names(shell, "DESCRIBE FROM " + source, names);
}

void add_keywords_and_functions(std::string_view word, Names& names) {
  const bool is_upper = word == upper_case(word);
  const auto add = [&](const std::string& name) { names.push_back(is_upper ? upper_case(name) : name); };
  std::istringstream keywords(kKeywords);
  for (std::string keyword; keywords >> keyword;) add(keyword);
  for (const FunctionDoc& doc : function_reference()) add(doc.names[0]);
}

Completions among(const Names& names, std::string_view word) {
  std::set<std::string> matches;
  for (const std::string& name : names) {
    const std::string_view bare =
        std::string_view(name).substr(name.starts_with('"') && !word.starts_with('"'));
    if (same_name(bare.substr(0, word.size()), word) && printable(name) == name) matches.insert(name);
  }
  return {word, {matches.begin(), matches.end()}};
}

Completions complete_command(Shell& shell, std::string_view line) {
  const size_t space = line.find(' ');
  if (space == std::string_view::npos) return among(command_names(), line);
  const std::string_view argument = line.substr(space + 1);
  Names names;
  if (line.starts_with(".read") || line.starts_with(".profile")) names = paths_near(shell, argument);
  if (line.starts_with(".schema") || line.starts_with(".tables")) add_names(shell, "SHOW TABLES", names);
  if (line.starts_with(".timer")) names = {"on", "off"};
  if (line.starts_with(".mode")) {
    for (const auto& [format, printer] : printers()) names.push_back(format);
  }
  return among(names, argument);
}

}  // namespace

Completions complete(Shell& shell, std::string_view before, std::string_view after) {
  if (before.starts_with('.')) return complete_command(shell, before);
  if (std::ranges::count(before, '\'') % 2 == 1) {
    const std::string_view path = before.substr(before.rfind('\'') + 1);
    return among(paths_near(shell, path), path);
  }
  size_t start = before.size();
  while (start > 0 && is_in_word(before[start - 1])) --start;
  if (std::ranges::count(before, '"') % 2 == 1) start = before.rfind('"');
  const std::string_view word = before.substr(start);
  const std::string_view lead = before.substr(0, start);
  const std::string last_words = fold_case(lead.substr(0, lead.find_last_not_of(" \n") + 1));

  Names tables;
  add_names(shell, "SHOW TABLES", tables);
  const auto follows = [&](std::string_view keyword) { return last_words.ends_with(keyword); };
  if (std::ranges::any_of(std::array{"from", "join", "into", "table", "describe", "summarize"}, follows)) {
    if (Completions found = among(tables, word); !found.candidates.empty()) return found;
  }
  Names names;
  if (!last_words.empty()) add_columns(shell, std::string(lead).append(after), tables, names);
  if (!word.empty() && !lead.ends_with('.')) {
    if (!last_words.empty()) names.insert(names.end(), tables.begin(), tables.end());
    add_keywords_and_functions(word, names);
  }
  return among(names, word);
}

}  // namespace thresher::shell
