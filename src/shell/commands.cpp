#include "shell/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/names.h"
#include "shell/output.h"
#include "syntax/lexer.h"

namespace thresher::shell {
namespace {

struct Command {
  std::string_view name;
  /// In brackets if it may be left out.
  std::string_view argument;
  std::string_view help;
  /// Returns false if the argument will not do.
  bool (*run)(Shell& shell, const std::string& argument);
};

struct ListedTable {
  std::string name;
  /// In SQL. It is qualified, unless it is in the current schema or is temporary.
  std::string reference;
  /// Its catalog, its schema and its name.
  std::vector<std::string> place;
  bool is_view;
  /// NULL unless it is a view of a query.
  Value definition;
};

std::vector<ListedTable> tables_like(Shell& shell, const std::string& pattern) {
  const BoxedRows rows = shell.fetch(R"(
      SELECT table_catalog, table_schema, table_name, table_type = 'VIEW', view_definition,
             table_catalog IN ('temp', current_database()) AS is_near,
             table_catalog = 'temp' OR (is_near AND table_schema = current_schema()) AS is_here
      FROM information_schema.tables LEFT JOIN information_schema.views USING (table_catalog, table_schema, table_name)
      WHERE $1 = '' OR table_name ILIKE $1 OR table_schema || '.' || table_name ILIKE $1
      ORDER BY CASE WHEN is_here THEN '' ELSE table_catalog || '.' || table_schema END, lower(table_name))",
                                     {{"1", Value::string(pattern)}});
  std::vector<ListedTable> tables;
  for (const auto& row : rows) {
    const std::string& name = row[2].as_string();
    const std::string schema = sql_name(row[1].as_string()) + ".";
    const std::string catalog = sql_name(row[0].as_string()) + ".";
    const std::string prefix = row[6].is_true() ? "" : row[5].is_true() ? schema : catalog + schema;
    tables.push_back({prefix + name,
                      prefix + sql_name(name),
                      {row[0].as_string(), row[1].as_string(), name},
                      row[3].is_true(),
                      row[4]});
  }
  return tables;
}

bool list_tables(Shell& shell, const std::string& pattern) {
  for (const ListedTable& table : tables_like(shell, pattern)) shell.console.write(table.name + "\n");
  return true;
}

/// The lines of the definitions of all tables, by their catalogs, schemas and names.
struct TableParts {
  using Lines = std::map<std::vector<std::string>, std::vector<std::string>>;
  Lines elements, indexes;
};

TableParts parts_of_tables(Shell& shell) {
  TableParts parts;
  const auto add = [&](TableParts::Lines& lines, std::string_view query) {
    for (const auto& row :
         shell.fetch(fmt::format("SELECT database_name, schema_name, table_name, {}", query))) {
      lines[{row[0].as_string(), row[1].as_string(), row[2].as_string()}].push_back(
          (row.size() > 4 ? sql_name(row[4].as_string()) : "") + row[3].as_string());
    }
  };
  add(parts.elements, R"(
      concat(' ', data_type, if(is_nullable, '', ' NOT NULL'),
             if(is_generated, ' AS (' || column_default || ')', ' DEFAULT ' || column_default)), column_name
      FROM duckdb_columns())");
  add(parts.elements, "constraint_text FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL'");
  add(parts.indexes, "sql || chr(10) FROM duckdb_indexes()");
  return parts;
}

std::string definition_of(const ListedTable& table, TableParts& parts) {
  if (table.is_view)
    return fmt::format("CREATE VIEW {} AS {};\n", table.reference, table.definition.as_string());
  return fmt::format("CREATE TABLE {} (\n  {}\n);\n{}", table.reference,
                     fmt::join(parts.elements[table.place], ",\n  "),
                     fmt::join(parts.indexes[table.place], ""));
}

bool show_schema(Shell& shell, const std::string& pattern) {
  const std::vector<ListedTable> tables = tables_like(shell, pattern);
  if (tables.empty() && !pattern.empty())
    fail(ErrorKind::Catalog, "There is no table or view named \"{}\"", pattern);
  TableParts parts = parts_of_tables(shell);
  for (const ListedTable& table : tables) shell.console.write(definition_of(table, parts));
  return true;
}

bool set_mode(Shell& shell, const std::string& format) {
  if (format.empty()) shell.console.write(shell.format + "\n");
  if (printers().contains(format)) shell.format = format;
  return format.empty() || shell.format == format;
}

bool set_most_rows(Shell& shell, const std::string& number) {
  size_t count = 0;
  const char* end = number.data() + number.size();
  if (std::from_chars(number.data(), end, count).ptr != end || count == 0) return false;
  shell.most_rows = count;
  return true;
}

bool set_timer(Shell& shell, const std::string& state) {
  if (state != "on" && state != "off") return false;
  shell.shows_times = state == "on";
  return true;
}

bool set_profile(Shell& shell, const std::string& path) {
  if (path != "off") shell.session().database()->store_access().require_allowed(path);
  shell.profile_path = path == "off" ? "" : path;
  return true;
}

bool read_script(Shell& shell, const std::string& path) {
  shell.session().database()->store_access().require_allowed(path);
  shell.run_file(path);
  return true;
}

bool set_output(Shell& shell, const std::string& path) {
  const bool is_file = !path.empty() && path != "stdout";
  if (is_file) shell.session().database()->store_access().require_allowed(path);
  shell.console.redirect(is_file ? path : "");
  shell.is_redirected_once = false;
  return true;
}

bool set_output_once(Shell& shell, const std::string& path) {
  return shell.is_redirected_once = set_output(shell, path);
}

bool open_file(Shell& shell, const std::string& path) {
  shell.open(path);
  return true;
}

bool quit(Shell& /*shell*/, const std::string& /*argument*/) { throw Quit(); }

bool show_help(Shell& shell, const std::string& argument);

constexpr Command kCommands[] = {
    {".tables", "[PATTERN]", "List the tables and views", list_tables},
    {".schema", "[PATTERN]", "Show how they are defined", show_schema},
    {".mode", "[table|markdown|csv|json|line]", "Set how results are printed", set_mode},
    {".maxrows", "N", "Set how many rows a table in a terminal shows", set_most_rows},
    {".timer", "on|off", "Print each statement's time", set_timer},
    {".profile", "FILE|off", "Write each query's profile to this HTML page", set_profile},
    {".output", "[FILE]", "Print to a file, or to the terminal again", set_output},
    {".once", "FILE", "Print the next statement's result to a file", set_output_once},
    {".open", "[FILE]", "Open another database, or a new one in memory", open_file},
    {".read", "FILE", "Run the statements and commands in a file", read_script},
    {".help", "", "Show this list", show_help},
    {".quit", "", "Leave, as Ctrl-D does", quit},
    {".exit", "", "The same", quit},
};

bool show_help(Shell& shell, const std::string& /*argument*/) {
  for (const Command& command : kCommands) {
    shell.console.write(
        fmt::format("{:38}{}\n", fmt::format("{} {}", command.name, command.argument), command.help));
  }
  shell.console.write(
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

void run_command(Shell& shell, std::string_view line) {
  line = trimmed(line, " \t\r\n;");
  const std::string_view name = line.substr(0, line.find_first_of(" \t"));
  const std::string argument(trimmed(trimmed(line.substr(name.size()), " \t"), "'\""));
  const Command* command = std::ranges::find(kCommands, name, &Command::name);
  if (command == std::end(kCommands))
    fail(ErrorKind::InvalidInput, "There is no command {}{}", name, suggestion(name, command_names()));
  const bool is_missing = argument.empty() && !command->argument.empty() && command->argument[0] != '[';
  if (is_missing || !command->run(shell, argument))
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
