#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/time_zone.h"

namespace thresher {

class TextBuffer;

/// A format such as "%Y-%m-%d", for writing and reading moments.
struct TimeFormat {
  /// A specifier's letter, or else a literal byte.
  struct Item {
    char symbol;
    bool is_specifier = false;
    bool is_padded = true;
  };

  /// What a text says.
  struct Reading {
    /// Without the nanoseconds below a microsecond.
    int64_t local_time;
    int64_t nanos = 0;
    std::optional<int64_t> offset;
    std::optional<TimeZone> zone;
  };

  /// Raises InvalidInput for an unknown specifier.
  explicit TimeFormat(std::string_view format);

  bool has_any(std::string_view specifiers) const;
  /// Writes a finite day, and a time of it. A moment without a zone has an empty `zone_name`.
  void write(int32_t days, int64_t nanos, int64_t offset, std::string_view zone_name, TextBuffer& out) const;
  /// Nothing if the text does not fit, or names no moment.
  std::optional<Reading> read(std::string_view text) const;

  std::vector<Item> items;
};

}  // namespace thresher
