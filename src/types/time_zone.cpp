#include "types/time_zone.h"

#include <cctz/time_zone.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/error.h"
#include "types/calendar.h"
#include "types/text_cursor.h"

namespace thresher {

struct TimeZone::Rules {
  std::string name;
  cctz::time_zone zone;
};

namespace {

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), ascii_lower);
  return lowered;
}

/// The names of the database's zones, by their lower case. cctz would open any path that it is given.
std::map<std::string, std::string> list_zone_names() {
  const char* configured = std::getenv("TZDIR");
  const std::filesystem::path root = configured != nullptr ? configured : "/usr/share/zoneinfo";
  std::map<std::string, std::string> names;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator file(root, error), end; file != end;
       file.increment(error)) {
    const std::string name = file->path().lexically_relative(root).string();
    // What starts in lower case is a table, or a copy of the database.
    if (ascii_lower(name[0]) == name[0]) {
      file.disable_recursion_pending();
    } else if (file->is_regular_file(error)) {
      names.emplace(lower_case(name), name);
    }
  }
  return names;
}

/// The minutes east of Greenwich in "UTC+3" or "GMT-03:30".
std::optional<int64_t> parse_fixed_offset(std::string_view name) {
  TextCursor cursor(name);
  if (!cursor.accept("utc") && !cursor.accept("gmt")) return std::nullopt;
  if (cursor.peek() != '+' && cursor.peek() != '-') return std::nullopt;
  const int sign = cursor.accept_sign() ? -1 : 1;
  const auto hours = cursor.number(2);
  const auto minutes = cursor.accept(":") || cursor.at_digit() ? cursor.number(2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59 || !cursor.at_end()) return std::nullopt;
  return sign * (*hours * 60 + *minutes);
}

}  // namespace

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  if (equals_ignoring_case(name, "utc")) return TimeZone();
  Rules rules;
  if (const auto minutes = parse_fixed_offset(name)) {
    rules = {fmt::format("UTC{}{:02}:{:02}", *minutes < 0 ? '-' : '+', std::abs(*minutes) / 60,
                         std::abs(*minutes) % 60),
             cctz::fixed_time_zone(std::chrono::minutes(*minutes))};
  } else {
    static const auto& names = *new auto(list_zone_names());
    const auto known = names.find(lower_case(name));
    if (known == names.end() || !cctz::load_time_zone(known->second, &rules.zone)) return std::nullopt;
    rules.name = known->second;
  }
  // Never destroyed: other threads may still use zones while the process exits.
  static auto& all = *new std::map<std::string, Rules>();
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  TimeZone zone;
  zone.rules_ = &all.try_emplace(rules.name, rules).first->second;
  return zone;
}

TimeZone TimeZone::named(std::string_view name) {
  if (const auto zone = find(name)) return *zone;
  fail(ErrorKind::InvalidInput,
       "There is no time zone named '{}': use a name such as 'Europe/Paris' or 'UTC+2'", name);
}

std::string_view TimeZone::name() const { return is_utc() ? std::string_view("UTC") : rules_->name; }

int64_t TimeZone::offset_at(int64_t instant) const {
  if (is_utc()) return 0;
  const cctz::time_point<cctz::seconds> second(cctz::seconds(floor_divide(instant, kMicrosPerSecond)));
  return rules_->zone.lookup(second).offset * kMicrosPerSecond;
}

std::optional<int64_t> TimeZone::to_local(int64_t instant) const {
  if (is_utc() || !is_finite_time(instant)) return instant;
  return finite_ticks(Int128{instant} + offset_at(instant));
}

std::optional<int64_t> TimeZone::to_instant(int64_t local) const {
  if (is_utc() || !is_finite_time(local)) return local;
  const auto found = rules_->zone.lookup(cctz::civil_second() + floor_divide(local, kMicrosPerSecond));
  const auto second = found.kind == cctz::time_zone::civil_lookup::SKIPPED ? found.pre : found.post;
  return finite_ticks(Int128{second.time_since_epoch().count()} * kMicrosPerSecond +
                      floor_modulo(local, kMicrosPerSecond));
}

}  // namespace thresher
