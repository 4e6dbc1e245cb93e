#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace thresher {

/// A run of bytes in a file.
struct Extent {
  uint64_t offset;
  uint64_t size;
};

/// Disjoint extents, of which neighbors are merged.
class ExtentSet {
 public:
  uint64_t bytes() const { return bytes_; }

  /// Calls `visit` with each extent, in order.
  void for_each(const auto& visit) const {
    for (const auto& [offset, size] : sizes_) visit(Extent{offset, size});
  }

  void add(Extent extent);
  /// Removes `size` bytes from the start of the first extent that has as many.
  std::optional<Extent> take(uint64_t size);
  /// Removes the last extent.
  std::optional<Extent> take_last();

 private:
  /// Maps the offset of each extent to its size.
  std::map<uint64_t, uint64_t> sizes_;
  uint64_t bytes_ = 0;
};

}  // namespace thresher
