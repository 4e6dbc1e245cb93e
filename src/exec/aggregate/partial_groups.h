#pragma once

#include <array>
#include <vector>

#include "base/array.h"
#include "kernels/page.h"

namespace thresher {

inline constexpr size_t kGroupPartitions = 256;

/// What the workers of a grouped aggregate leave for its merge. Each page has the keys first and their tags,
/// as a `GroupTable` makes them, last.
struct PartialGroups {
  /// Between those are exported states.
  std::vector<PagePtr> states;
  /// Between those are the other columns of the input, which no aggregate has seen yet.
  std::vector<PagePtr> rows;

  static constexpr std::array kKinds{&PartialGroups::states, &PartialGroups::rows};

  size_t row_count(size_t first_segment, size_t end_segment) const;
};

/// Puts rows in the order of their tags' partitions.
class PartitionOrder {
 public:
  explicit PartitionOrder(const Array<uint32_t>& tags);

  /// Appends flat columns, in that order, to `ordered`.
  void arrange(std::vector<Vector> columns, std::vector<Vector>& ordered) const;
  /// The row at each place.
  Array<uint32_t> rows() const;
  /// Adds the tags to ordered columns, with a segment for each partition.
  PagePtr make_page(std::vector<Vector> ordered) const;

 private:
  const Array<uint32_t>& tags_;
  std::vector<uint32_t> starts_;
  Array<uint32_t> places_;
};

}  // namespace thresher
