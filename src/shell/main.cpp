#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <map>

#include "api/open_database.h"
#include "shell/output.h"
#include "shell/prompt.h"
#include "shell/shell.h"

namespace thresher::shell {
namespace {

/// The arguments from the last to the first, as CLI11 takes them, with ours in place of DuckDB's flags of one
/// dash.
std::vector<std::string> with_long_flags(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    std::string& argument = arguments.emplace_back(argv[i]);
    if (argument == "-readonly" || argument == "-version") argument.insert(0, "-");
    if (argument.starts_with('-') && printers().contains(argument.substr(1)))
      argument.replace(0, 1, "--format=");
  }
  return arguments;
}

int run_shell(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  DatabaseRequest database;
  std::string format = "table";
  std::string profile_path;
  bool shows_times = false;
  std::map<std::string, std::optional<std::string>> settings;

  CLI::App app(
      "Runs SQL on files. -c and -f may be repeated and run in order. Without them it reads standard input, "
      "with a "
      "prompt if that is a terminal.",
      "thresher");
  app.add_option("database", database.path, "A database file, created if it is missing (default: in memory)")
      ->type_name("PATH");
  app.add_flag("--readonly", database.is_read_only, "Refuse every write to the database file");
  const CLI::Option* commands =
      app.add_option("-c,--command", "Run these statements")->type_name("SQL")->take_all();
  const CLI::Option* files =
      app.add_option("-f,--file", "Run the statements in this file")->type_name("PATH")->take_all();
  app.add_option("--threads", settings["threads"], "Worker threads (default: one per processor)")
      ->type_name("N");
  app.add_option("--memory-limit", settings["memory_limit"],
                 "Spill to disk past this, as 512MB (default: 80% of the memory)")
      ->type_name("SIZE");
  app.add_option("--temp-directory", settings["temp_directory"],
                 "Where spill files go (default: the system's)")
      ->type_name("PATH");
  app.add_option("--max-temp-directory-size", settings["max_temp_directory_size"],
                 "The most that spill files may take")
      ->type_name("SIZE");
  bool is_closed = false;
  app.add_flag("--no-external-access", is_closed,
               "Forbid statements and commands to use files and the network");
  app.add_option("--format", format, "How results are printed (default: table)")
      ->check(CLI::IsMember(printers()));
  app.add_option("--profile", profile_path, "Write the last query's profile as an HTML page")
      ->type_name("FILE");
  app.add_flag("--timer", shows_times, "Print each statement's time to standard error");
  app.set_version_flag("--version", THRESHER_VERSION);
  try {
    app.parse(with_long_flags(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }

  for (const auto& [name, value] : settings) {
    if (value) database.settings.emplace_back(name, *value);
  }
  if (is_closed) database.settings.emplace_back("enable_external_access", "false");
  Shell shell;
  shell.format = format;
  shell.profile_path = profile_path;
  shell.shows_times = shows_times;
  try {
    shell.open(std::move(database));
    std::map<const CLI::Option*, size_t> used;
    for (const CLI::Option* option : app.parse_order()) {
      if (option == commands) shell.run_script(commands->results().at(used[option]++));
      if (option == files) shell.run_file(files->results().at(used[option]++));
    }
    if (!used.empty()) return 0;
    isatty(STDIN_FILENO) != 0 ? run_prompt(shell) : shell.run_standard_input();
    return 0;
  } catch (const Quit&) {
    return 0;
  } catch (const OutputClosed&) {
    return 0;
  } catch (const std::exception& error) {
    shell.report(error);
    return 1;
  }
}

}  // namespace
}  // namespace thresher::shell

int main(int argc, char** argv) { return thresher::shell::run_shell(argc, argv); }
