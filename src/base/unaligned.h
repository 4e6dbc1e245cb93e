#pragma once

#include <cstring>

namespace thresher {

template <typename T>
T load_unaligned(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

}  // namespace thresher
