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
  /// SQL's specifiers are DuckDB's, and a DataFrame's those of Polars, which has them from the chrono crate.
  enum class Dialect : uint8_t { Sql, Chrono };

  /// A specifier's letter, or else a literal byte. Beyond SQL's letters there are `e` for a day that a space
  /// pads, `C` for a year of two digits from 1970, `o` and `O` for the offsets +0530 and +05:30, and `.` for
  /// a point and 3, 6 or 9 digits, unless the second is whole. `E`, `k` and `l` are the month and the hours
  /// that a space pads, `K` the century, `J` the ISO year in two digits, `P` am or pm, `Q` the offset with
  /// its seconds, `q` the quarter and `s` the seconds since 1970.
  struct Item {
    char symbol;
    bool is_specifier = false;
    bool is_padded = true;
  };

  /// The fields parsed from a text.
  struct Reading {
    /// The local time in microseconds. The remaining nanoseconds are in `nanos`.
    int64_t local_time;
    int64_t nanos = 0;
    std::optional<int64_t> offset;
    std::optional<TimeZone> zone;
  };

  /// Raises InvalidInput for an unknown specifier.
  explicit TimeFormat(std::string_view format, Dialect dialect = Dialect::Sql);

  bool has_any(std::string_view specifiers) const;
  /// Writes a finite day, and a time of it. A moment without a zone has an empty `zone_name`.
  void write(int32_t days, int64_t nanos, int64_t offset, std::string_view zone_name, TextBuffer& out) const;
  /// Returns nothing if the text does not match the format, or is not a valid date and time.
  std::optional<Reading> read(std::string_view text) const;

  std::vector<Item> items;
};

}  // namespace thresher
