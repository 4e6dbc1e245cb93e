#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include "api/database.h"
#include "api/error_report.h"
#include "shell/output.h"

namespace thresher::shell {
namespace {

using Printer = void (*)(Cursor&, std::FILE*);

std::string read_all(std::FILE* file, const std::string& name) {
  std::string text;
  std::array<char, 65536> block{};
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  }
  if (file == nullptr || std::ferror(file) != 0)
    fail(ErrorKind::IO, "Cannot read {}: {}", name, std::strerror(errno));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

std::string read_file(const std::string& path) {
  const std::string name = fmt::format("\"{}\"", path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  return read_all(file.get(), name);
}

struct Session {
  Database database;
  Printer print = print_table;
  bool shows_times = false;
  /// The file whose statements are running, if any.
  std::string file;

  void run(std::string sql) {
    for (const Statement& statement : parse_statements(std::move(sql))) {
      const auto start = std::chrono::steady_clock::now();
      Cursor result = database.execute(statement);
      if (result.kind() != Cursor::Kind::Status) print(result, stdout);
      const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
      if (shows_times) write_text(fmt::format("Time: {:.1f} ms\n", elapsed.count()), stderr);
    }
  }

  void run_file(const std::string& path) {
    std::string sql = read_file(path);
    file = path;
    run(std::move(sql));
    file.clear();
  }
};

int run_shell(int argc, char** argv) {
  const std::map<std::string, Printer> printers = {
      {"table", print_table}, {"csv", print_csv}, {"json", print_json}};
  Session session;
  std::string format = "table";
  std::map<std::string, std::optional<std::string>> settings;

  CLI::App app(
      "Runs SQL on Parquet files. -c and -f may be repeated and run in order; without them, the SQL is "
      "read from standard input.",
      "thresher");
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
  app.add_option("--format", format, "How results are printed (default: table)")
      ->check(CLI::IsMember(printers));
  app.add_flag("--timer", session.shows_times, "Print each statement's time to standard error");
  app.set_version_flag("--version", THRESHER_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  const bool reads_input = commands->empty() && files->empty();
  if (reads_input && isatty(STDIN_FILENO) != 0) return app.exit(CLI::CallForHelp());

  try {
    session.print = printers.at(format);
    for (const auto& [name, value] : settings) session.database.set(name, value);
    std::map<const CLI::Option*, size_t> used;
    for (const CLI::Option* option : app.parse_order()) {
      if (option == commands) session.run(commands->results().at(used[option]++));
      if (option == files) session.run_file(files->results().at(used[option]++));
    }
    if (reads_input) session.run(read_all(stdin, "standard input"));
    return 0;
  } catch (const Error& error) {
    const std::string place = session.file.empty() ? "" : session.file + ": ";
    std::fputs(fmt::format("{}{}: {}\n", place, error_title(error.kind()), error.what()).c_str(), stderr);
  } catch (const std::exception& error) {
    std::fputs(fmt::format("Error: {}\n", error.what()).c_str(), stderr);
  }
  return 1;
}

}  // namespace
}  // namespace thresher::shell

int main(int argc, char** argv) { return thresher::shell::run_shell(argc, argv); }
