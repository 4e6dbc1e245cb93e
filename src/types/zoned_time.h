#pragma once

#include <cstdint>

namespace thresher {

/// A TIME WITH TIME ZONE. It is stored as one integer, which orders by the time in UTC and then by the
/// offset, the most easterly first.
struct ZonedTime {
  /// Sixteen hours less a second.
  static constexpr int32_t kLargestOffset = 57'599;

  /// Since midnight, on the zone's own clock.
  int64_t micros;
  /// The seconds by which the zone is ahead of UTC.
  int32_t offset;

  static ZonedTime of(int64_t stored) {
    const auto lag = static_cast<int32_t>(stored % (1 << kOffsetBits));
    return {(stored >> kOffsetBits) - lag * kMicros, kLargestOffset - lag};
  }
  int64_t stored() const {
    const int32_t lag = kLargestOffset - offset;
    return (micros + lag * kMicros) << kOffsetBits | lag;
  }
  int64_t offset_micros() const { return offset * kMicros; }

 private:
  static constexpr int kOffsetBits = 24;
  static constexpr int64_t kMicros = 1'000'000;
};

}  // namespace thresher
