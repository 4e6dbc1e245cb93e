#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/int128.h"
#include "types/interval.h"
#include "types/time_zone.h"
#include "types/value.h"
#include "types/wide_decimal.h"

namespace thresher {

// These parse what a cast from VARCHAR accepts. Each returns nothing for text that is malformed or out of
// range.

std::optional<bool> parse_boolean(std::string_view text);
/// A number such as "-1_000.5e2" times 10^`scale`, rounded half away from zero.
std::optional<Int128> parse_exact(std::string_view text, int scale);
/// Works like `parse_exact`, with up to 76 digits.
std::optional<Int256> parse_wide_exact(std::string_view text, int scale);
/// As `parse_exact`, or with a prefix of 0x or 0b.
std::optional<Int128> parse_integer(std::string_view text);
std::optional<float> parse_float(std::string_view text);
std::optional<double> parse_double(std::string_view text);
/// ASCII, with \xHH for any byte.
std::optional<std::string> parse_blob(std::string_view text);
/// 32 hexadecimal digits with any hyphens, perhaps in braces.
std::optional<Int128> parse_uuid(std::string_view text);

/// A date, a time or a timestamp, as it is stored. An offset or a zone's name counts only for
/// TIMESTAMP WITH TIME ZONE, which without either is read in `zone`.
std::optional<int64_t> parse_temporal(std::string_view text, TypeId type, TimeZone zone = {});
/// A TIME WITH TIME ZONE as it is stored. Without an offset of its own it has this one, in seconds.
std::optional<int64_t> parse_zoned_time(std::string_view text, int32_t usual_offset);
std::optional<Interval> parse_interval(std::string_view text);
std::optional<NanoInterval> parse_nano_interval(std::string_view text);
/// An interval as a count of 10^-`scale` seconds.
std::optional<int64_t> parse_duration(std::string_view text, int scale);

/// A list, a struct or a map whose parts stay text, as `type` says.
std::optional<Value> parse_nested(std::string_view text, const LogicalType& type);

}  // namespace thresher
