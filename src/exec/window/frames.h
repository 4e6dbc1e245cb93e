#pragma once

#include "exec/window/sorted_part.h"

namespace thresher {

/// The frames of some rows. Each is up to three ranges of rows, in order, any of which may be empty.
struct Frames {
  struct Range {
    Numbers begin, end;
  };

  void find(const SortedPart& part, const WindowCall& call, const RowPlaces& places);

  std::span<Range> ranges() { return std::span(storage).first(range_count); }
  std::span<const Range> ranges() const { return std::span(storage).first(range_count); }

  size_t count;
  size_t range_count;
  std::array<Range, 3> storage;
};

}  // namespace thresher
