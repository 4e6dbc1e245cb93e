#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <string>

#include "thresher/error.h"

namespace thresher {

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
