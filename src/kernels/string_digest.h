#pragma once

#include <cstddef>
#include <cstdint>

namespace thresher {

/// Reduces a string to a word, reading no byte outside it.
using StringDigest = uint64_t (*)(const char* data, size_t size);

/// One that takes up to 64 bytes in a single masked load, if this CPU has those; else null.
StringDigest simd_string_digest();

}  // namespace thresher
