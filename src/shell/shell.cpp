#include "shell/shell.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "api/error_report.h"
#include "api/profile_page.h"
#include "api/profiler.h"
#include "api/text_table.h"
#include "base/interrupt.h"
#include "shell/commands.h"
#include "shell/output.h"
#include "syntax/lexer.h"
#include "syntax/printer.h"

namespace thresher::shell {
namespace {

/// Files that read one another deeper than this are taken to do so for ever.
constexpr size_t kMostNestedFiles = 32;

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

void obey_interrupt() {
  if (is_interrupted != 0) fail(ErrorKind::Interrupted, "the query was interrupted");
}

void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) fail(ErrorKind::IO, "Cannot write \"{}\": {}", path, std::strerror(errno));
}

/// A statement among several has no text of its own.
std::string caption_of(const Statement& statement, bool is_alone) {
  if (is_alone) return statement.sql->substr(statement.sql->find_first_not_of(" \r\n"));
  const auto* query = std::get_if<syntax::QueryPtr>(&statement.tree->node);
  return query != nullptr ? syntax::to_sql(**query) : "";
}

}  // namespace

volatile std::sig_atomic_t is_interrupted = 0;

Shell::Shell() { open(DatabaseRequest()); }

void Shell::open(DatabaseRequest request) {
  session_ = std::make_unique<Session>(open_database(request), [this](std::optional<double> progress) {
    obey_interrupt();
    if (progress) console.show_progress(*progress);
  });
  request_ = std::move(request);
}

void Shell::open(const std::string& path) {
  // Even a new database in memory would have access again.
  session_->database()->store_access().require_allowed(path);
  DatabaseRequest request = request_;
  request.path = path;
  request.is_read_only &= !is_in_memory(path);
  open(std::move(request));
}

void Shell::run_script(std::string_view text) {
  std::string sql;
  for (size_t lines = 1; !text.empty(); ++lines) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (!is_command(line) || !is_finished(sql)) {
      sql += line;
      continue;
    }
    // Blank lines stand for what has run, so that an error has its line's number.
    run_statements(std::exchange(sql, std::string(lines, '\n')));
    run_command(*this, line);
  }
  run_statements(std::move(sql));
}

void Shell::run_file(const std::string& path) {
  if (files_.size() == kMostNestedFiles)
    fail(ErrorKind::InvalidInput, "Files read one another more than {} deep", kMostNestedFiles);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  const std::string text = read_all(file.get(), fmt::format("\"{}\"", path));
  files_.push_back(path);
  run_script(text);
  files_.pop_back();
}

void Shell::run_standard_input() { run_script(read_all(stdin, "standard input")); }

void Shell::report(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  console.write_error(fmt::format("{}{}: {}\n", files_.empty() ? "" : files_.back() + ": ",
                                  ours != nullptr ? error_title(ours->kind()) : "Error", error.what()));
  files_.clear();
}

BoxedRows Shell::fetch(std::string sql, Parameters parameters) {
  Statement statement = parse_statements(std::move(sql)).at(0);
  statement.parameters = std::move(parameters);
  console.start_statement();
  return boxed(session_->execute(statement));
}

void Shell::run_statements(std::string sql) {
  const InterruptScope interruptible(obey_interrupt);
  const std::vector<Statement> statements = parse_statements(std::move(sql));
  for (const Statement& statement : statements) {
    std::optional<Profiler> profiler;
    if (!profile_path.empty()) profiler.emplace();
    run_statement(statement);
    if (const std::optional<QueryProfile> profile = profiler ? profiler->profile() : std::nullopt) {
      session_->database()->store_access().require_allowed(profile_path);
      write_file(profile_path, profile_page(*profile, caption_of(statement, statements.size() == 1)));
    }
  }
}

void Shell::run_statement(const Statement& statement) {
  const std::unique_ptr<Shell, void (*)(Shell*)> end_once(this, [](Shell* shell) {
    if (std::exchange(shell->is_redirected_once, false)) shell->console.redirect("");
  });
  obey_interrupt();
  console.start_statement();
  Cursor result = session_->execute(statement);
  const std::optional<size_t> width = console.width();
  if (result.kind() == Cursor::Kind::Plan && format == "table") {
    console.write(result.next()->columns.back().value_at(0).as_string());
  } else if (result.kind() == Cursor::Kind::Rows && format == "table" && width) {
    console.write(fitted_table(first_and_last_rows_of(result, most_rows), *width));
  } else if (result.kind() != Cursor::Kind::Status) {
    printers().at(format)(result, console);
  }
  console.hide_progress();
  for (const std::string& warning : session_->take_warnings())
    console.write_error("Warning: " + warning + "\n");
  if (shows_times) console.write_error(fmt::format("Time: {:.1f} ms\n", console.seconds() * 1000));
}

bool is_command(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.size() > 1 && line[0] == '.' && line[1] >= 'a' && line[1] <= 'z';
}

bool is_finished(std::string_view sql) {
  try {
    const std::vector<syntax::Token> tokens = syntax::tokenize(sql);
    return tokens.size() == 1 || tokens[tokens.size() - 2].source == ";";
  } catch (const Error& error) {
    // More lines can close a string or a comment, but mend no other mistake.
    return !std::string_view(error.what()).starts_with("Unterminated");
  }
}

}  // namespace thresher::shell
