#include "shell/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "shell/output.h"
#include "syntax/lexer.h"
#include "syntax/names.h"

namespace thresher::shell {
namespace {

struct Command {
  std::string_view name;
  /// In brackets if it may be left out.
  std::string_view argument;
  std::string_view help;
  /// Returns false if the argument will not do.
  bool (*run)(Session& session, const std::string& argument);
};

BoxedRows tables_like(Session& session, const std::string& pattern) {
  return session.fetch(R"(SELECT table_name, table_type = 'VIEW' FROM information_schema.tables
                          WHERE $1 = '' OR table_name ILIKE $1 ORDER BY lower(table_name))",
                       {{"1", Value::string(pattern)}});
}

bool list_tables(Session& session, const std::string& pattern) {
  for (const auto& row : tables_like(session, pattern)) session.console.write(row[0].as_string() + "\n");
  return true;
}

std::string definition_of(Session& session, const std::string& name, bool is_view) {
  if (is_view) {
    const BoxedRows views =
        session.fetch("SELECT view_definition FROM information_schema.views WHERE table_name = $1",
                      {{"1", Value::string(name)}});
    return fmt::format("CREATE VIEW {} AS {};\n", sql_name(name), views.at(0)[0].as_string());
  }
  std::vector<std::string> columns;
  for (const auto& row : session.fetch("DESCRIBE " + sql_name(name))) {
    columns.push_back(fmt::format("  {} {}{}{}", sql_name(row[0].as_string()), row[1].as_string(),
                                  row[2].as_string() == "NO" ? " NOT NULL" : "",
                                  row[4].is_null() ? "" : " DEFAULT " + row[4].as_string()));
  }
  return fmt::format("CREATE TABLE {} (\n{}\n);\n", sql_name(name), fmt::join(columns, ",\n"));
}

bool show_schema(Session& session, const std::string& pattern) {
  const BoxedRows tables = tables_like(session, pattern);
  if (tables.empty() && !pattern.empty())
    fail(ErrorKind::Catalog, "There is no table or view named \"{}\"", pattern);
  for (const auto& row : tables)
    session.console.write(definition_of(session, row[0].as_string(), row[1].is_true()));
  return true;
}

bool set_mode(Session& session, const std::string& format) {
  if (format.empty()) session.console.write(session.format + "\n");
  if (printers().contains(format)) session.format = format;
  return format.empty() || session.format == format;
}

bool set_most_rows(Session& session, const std::string& number) {
  size_t count = 0;
  const char* end = number.data() + number.size();
  if (std::from_chars(number.data(), end, count).ptr != end || count == 0) return false;
  session.most_rows = count;
  return true;
}

bool set_timer(Session& session, const std::string& state) {
  if (state != "on" && state != "off") return false;
  session.shows_times = state == "on";
  return true;
}

bool set_profile(Session& session, const std::string& path) {
  session.profile_path = path == "off" ? "" : path;
  return true;
}

bool read_script(Session& session, const std::string& path) {
  session.run_file(path);
  return true;
}

bool quit(Session& /*session*/, const std::string& /*argument*/) { throw Quit(); }

bool show_help(Session& session, const std::string& argument);

constexpr Command kCommands[] = {
    {".tables", "[PATTERN]", "List the tables and views", list_tables},
    {".schema", "[PATTERN]", "Show how they are defined", show_schema},
    {".mode", "[table|markdown|csv|json]", "Set how results are printed", set_mode},
    {".maxrows", "N", "Set how many rows a table in a terminal shows", set_most_rows},
    {".timer", "on|off", "Print each statement's time", set_timer},
    {".profile", "FILE|off", "Write each query's profile to this HTML page", set_profile},
    {".read", "FILE", "Run the statements and commands in a file", read_script},
    {".help", "", "Show this list", show_help},
    {".quit", "", "Leave, as Ctrl-D does", quit},
    {".exit", "", "The same", quit},
};

bool show_help(Session& session, const std::string& /*argument*/) {
  for (const Command& command : kCommands) {
    session.console.write(
        fmt::format("{:33}{}\n", fmt::format("{} {}", command.name, command.argument), command.help));
  }
  session.console.write(
      "\nA statement ends with a semicolon. Tab completes a name, Ctrl-R searches the\nhistory, and Ctrl-C "
      "stops a "
      "query.\n");
  return true;
}

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace

void run_command(Session& session, std::string_view line) {
  line = trimmed(line, " \t\r\n;");
  const std::string_view name = line.substr(0, line.find_first_of(" \t"));
  const std::string argument(trimmed(trimmed(line.substr(name.size()), " \t"), "'\""));
  const Command* command = std::ranges::find(kCommands, name, &Command::name);
  if (command == std::end(kCommands))
    fail(ErrorKind::InvalidInput, "There is no command {}{}", name, suggestion(name, command_names()));
  const bool is_missing = argument.empty() && !command->argument.empty() && command->argument[0] != '[';
  if (is_missing || !command->run(session, argument))
    fail(ErrorKind::InvalidInput, "Write it as {} {}", command->name, command->argument);
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const Command& command : kCommands) names.emplace_back(command.name);
  return names;
}

std::string sql_name(const std::string& name) {
  const std::string folded = fold_case(name);
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  if (!name.empty() && name[0] > '9' && std::ranges::all_of(folded, is_plain) && !syntax::is_reserved(folded))
    return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace thresher::shell
