#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace thresher {

/// What went wrong. Every kind but `Internal` is the user's to fix.
enum class ErrorKind : uint8_t {
  Parser,
  Binder,
  Catalog,
  Conversion,
  OutOfRange,
  InvalidInput,
  IO,
  OutOfMemory,
  Interrupted,
  NotImplemented,
  Internal,
};

/// Ends a statement, never the process.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::optional<size_t> query_offset = std::nullopt)
      : std::runtime_error(message), kind_(kind), query_offset_(query_offset) {}

  ErrorKind kind() const { return kind_; }
  /// The byte of the query text that the message is about.
  std::optional<size_t> query_offset() const { return query_offset_; }

 private:
  ErrorKind kind_;
  std::optional<size_t> query_offset_;
};

[[noreturn]] void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args arguments,
                              std::optional<size_t> query_offset = std::nullopt);

/// Throws an `Error` with a formatted message.
template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> format, const Args&... arguments) {
  throw_error(kind, format, fmt::make_format_args(arguments...));
}

/// Throws an `Error` about a place in the query text.
template <typename... Args>
[[noreturn]] void fail_at(size_t query_offset, ErrorKind kind, fmt::format_string<const Args&...> format,
                          const Args&... arguments) {
  throw_error(kind, format, fmt::make_format_args(arguments...), query_offset);
}

/// Runs `action`, and points an error that has no place in the query text at `query_offset`.
template <typename Action>
auto locate_errors(size_t query_offset, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.kind(), error.what(), error.query_offset().value_or(query_offset));
  }
}

}  // namespace thresher
