#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace thresher {

/// Reads integers stored in Parquet's hybrid of repeated runs and bit-packed runs, front to back.
///
/// Every call returns false when the runs are malformed, end too early, or yield a value above `largest`.
class RunDecoder {
 public:
  /// Bytes that must be readable after the runs, and writable after the values asked for.
  static constexpr size_t kPadding = 64;

  RunDecoder() = default;
  /// `width` is 0 to 32 bits.
  RunDecoder(std::span<const uint8_t> runs, unsigned width, uint32_t largest)
      : state_{.next = runs.data(), .end = runs.data() + runs.size(), .width = width, .largest = largest} {}

  [[nodiscard]] bool read(size_t count, uint32_t* values);
  /// Passes over `count` values and stores only those at `positions` (ascending, counted from `origin`), one
  /// after another. It is quicker than `read` when under one value in `kSparseRatio` is wanted.
  [[nodiscard]] bool read_at(size_t count, std::span<const uint32_t> positions, uint32_t origin,
                             uint32_t* values);
  static constexpr size_t kSparseRatio = 16;
  [[nodiscard]] bool skip(size_t count) { return read_at(count, {}, 0, nullptr); }
  /// Passes over `count` values if they are one run of `value`; otherwise consumes nothing.
  bool skip_if_repeated(size_t count, uint32_t value);

  struct State {
    const uint8_t* next = nullptr;
    const uint8_t* end = nullptr;
    unsigned width = 0;
    uint32_t largest = 0;
    /// Values left in the current run: at bit `packed_bit` of `packed`, or else all `repeated`.
    size_t left = 0;
    const uint8_t* packed = nullptr;
    size_t packed_bit = 0;
    uint32_t repeated = 0;
  };

 private:
  State state_;
};

/// Unpacks `count` values of `width` (0 to 32) bits, least significant bit first, and returns the largest.
/// Both sides need `RunDecoder::kPadding`.
uint32_t unpack_bits(const uint8_t* packed, size_t first_bit, unsigned width, size_t count, uint32_t* values);

}  // namespace thresher
