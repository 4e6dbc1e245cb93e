#include "shell/console.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "api/terminal_text.h"
#include "base/error.h"

namespace thresher::shell {
namespace {

size_t terminal_width(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The reader of a pipe may be drawing on the same terminal.
bool is_output_piped() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) != 0 || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
}

}  // namespace

Console::Console()
    : is_terminal_(isatty(STDOUT_FILENO) != 0),
      has_room_for_bar_(isatty(STDERR_FILENO) != 0 && !is_output_piped()) {}

std::optional<size_t> Console::width() const {
  return is_terminal_ && !file_ ? std::optional(terminal_width(STDOUT_FILENO)) : std::nullopt;
}

void Console::write(std::string_view text) {
  std::string shown;
  if (is_terminal_ && !file_ && !text.empty()) {
    hide_progress();
    text = shown = printable_lines(text);
    is_within_line_ = !text.ends_with('\n');
  }
  std::FILE* out = file_ ? file_.get() : stdout;
  if (std::fwrite(text.data(), 1, text.size(), out) == text.size() && std::fflush(out) == 0) return;
  if (errno == EPIPE) throw OutputClosed();
  if (errno == EINTR) fail(ErrorKind::Interrupted, "the query was interrupted");
  fail(ErrorKind::IO, "Cannot write the output: {}", std::strerror(errno));
}

void Console::redirect(const std::string& path) {
  std::FILE* file = path.empty() ? nullptr : std::fopen(path.c_str(), "wbe");
  if (file == nullptr && !path.empty())
    fail(ErrorKind::IO, "Cannot write \"{}\": {}", path, std::strerror(errno));
  file_.reset(file);
}

void Console::write_error(std::string_view text) {
  hide_progress();
  if (std::exchange(is_within_line_, false)) std::fputs("\n", stderr);
  std::fputs(printable_lines(text).c_str(), stderr);
}

double Console::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Console::show_progress(double progress) {
  if (!has_room_for_bar_ || is_within_line_ || seconds() < 1) return;
  const std::string line = progress_line(progress, seconds(), terminal_width(STDERR_FILENO) - 1);
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
  is_bar_shown_ = true;
}

void Console::hide_progress() {
  if (std::exchange(is_bar_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace thresher::shell
