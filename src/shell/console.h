#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace thresher::shell {

/// Thrown when nobody reads the output any more.
struct OutputClosed {};

/// Standard output and standard error. What goes to a terminal cannot control it.
class Console {
 public:
  Console();

  /// In cells; absent unless standard output is a terminal.
  std::optional<size_t> width() const;

  /// Raises an IO error if the text cannot be written.
  void write(std::string_view text);
  /// Sends what `write` is given to a new file, or with an empty path to standard output again.
  void redirect(const std::string& path);
  void write_error(std::string_view text);

  void start_statement() { start_ = std::chrono::steady_clock::now(); }
  double seconds() const;
  /// Draws a bar once the statement has run for a second. Whatever is written next takes its place.
  void show_progress(double progress);
  void hide_progress();

 private:
  const bool is_terminal_;
  const bool has_room_for_bar_;
  /// Null for standard output.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::chrono::steady_clock::time_point start_;
  bool is_bar_shown_ = false;
  bool is_within_line_ = false;
};

}  // namespace thresher::shell
