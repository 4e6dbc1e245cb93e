#pragma once

#include <csignal>
#include <string>
#include <string_view>

#include "api/open_database.h"
#include "api/session.h"
#include "shell/console.h"

namespace thresher::shell {

/// Set by Ctrl-C, and cleared by the next prompt.
extern volatile std::sig_atomic_t is_interrupted;

/// Thrown by `.quit`.
struct Quit {};

/// A session, and how its results are shown.
class Shell {
 public:
  /// Starts on an empty database in memory.
  Shell();

  /// Starts a new session on the requested database. If that cannot be opened, the old session stays.
  void open(DatabaseRequest request);
  /// The same with the settings of the last request.
  void open(const std::string& path);
  Session& session() const { return *session_; }

  /// Runs statements and dot commands, up to the first error.
  void run_script(std::string_view text);
  void run_file(const std::string& path);
  void run_standard_input();
  /// Prints an error, after the name of the file that was running, if any.
  void report(const std::exception& error);

  /// The rows of one of the shell's own queries.
  BoxedRows fetch(std::string sql, Parameters parameters = {});

  Console console;
  std::string format = "table";
  bool shows_times = false;
  /// Whether the output goes back to standard output after the next statement.
  bool is_redirected_once = false;
  /// Of a table in a terminal.
  size_t most_rows = 40;
  /// Where the profile of each query is written, over that of the last; empty for nowhere.
  std::string profile_path;

 private:
  void run_statements(std::string sql);
  void run_statement(const Statement& statement);

  DatabaseRequest request_;
  std::unique_ptr<Session> session_;
  /// Those that are running, the innermost last.
  std::vector<std::string> files_;
};

/// Whether the line is a dot command, where a statement could start.
bool is_command(std::string_view line);
/// Whether the text has no statement that lacks its semicolon.
bool is_finished(std::string_view sql);

}  // namespace thresher::shell
