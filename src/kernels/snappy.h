#pragma once

#include <cstdint>
#include <span>

namespace thresher {

/// Decompresses one raw Snappy block into exactly `output`. Returns false if the block is malformed or of
/// another size. Nothing outside the two spans is read or written.
[[nodiscard]] bool snappy_decompress(std::span<const uint8_t> input, std::span<uint8_t> output);

/// The bytes that a block stands for when it is one literal, as incompressible data of up to 64 KiB is.
/// Empty otherwise.
std::span<const uint8_t> snappy_stored_bytes(std::span<const uint8_t> input);

}  // namespace thresher
