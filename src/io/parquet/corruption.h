#pragma once

#include <stdexcept>

namespace thresher::parquet {

/// Says what is wrong with a column's bytes. The reader turns it into an IO error that says where.
class Corruption : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const char* problem) {
  if (!holds) [[unlikely]] {
    throw Corruption(problem);
  }
}

}  // namespace thresher::parquet
