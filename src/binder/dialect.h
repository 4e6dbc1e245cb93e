#pragma once

#include <string>

namespace thresher {

/// The settings that change what a statement means.
struct Dialect {
  /// Setting `default_order`.
  bool sorts_descending = false;
  // Setting `default_null_order`.
  bool nulls_first_when_ascending = false;
  bool nulls_first_when_descending = false;
  /// Setting `TimeZone`.
  std::string time_zone = "UTC";
};

}  // namespace thresher
