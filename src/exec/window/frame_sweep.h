#pragma once

#include <algorithm>
#include <memory>

#include "exec/query_context.h"
#include "exec/window/frames.h"

namespace thresher {

/// The distinct rows of a call's arguments, numbered.
struct DistinctValues {
  DistinctValues(const QueryContext& context, const SortedPart& part, const WindowCall& call);

  size_t size() const { return first_rows.size(); }

  Array<uint32_t> of_row;
  Array<uint32_t> first_rows;
};

/// Moves from each row's frame to the next: calls `enter` with the rows that join it, `leave` with those that
/// leave it, and then `arrive` with the row whose frame it now is. Linear unless the frames move back and
/// forth.
template <typename Enter, typename Leave, typename Arrive>
void sweep_frames(const QueryContext& context, const SortedPart& part, const WindowCall& call, Enter enter,
                  Leave leave, Arrive arrive) {
  struct Span {
    uint32_t begin = 0, end = 0;
  };
  const auto for_difference = [](Span span, Span other, auto& visit) {
    for (uint32_t row = span.begin; row < std::min(span.end, other.begin); ++row) visit(row);
    for (uint32_t row = std::max(span.begin, other.end); row < span.end; ++row) visit(row);
  };
  const auto places = std::make_unique_for_overwrite<RowPlaces>();
  const auto frames = std::make_unique_for_overwrite<Frames>();
  std::array<Span, 3> held, next;
  for (size_t first = 0; first < part.row_count; first += kBatchCapacity) {
    places->locate(part, first, std::min(kBatchCapacity, part.row_count - first));
    frames->find(part, call, *places);
    for (size_t i = 0; i < frames->count; ++i) {
      context.raise_if_stopped();
      for (size_t range = 0; range < frames->range_count; ++range) {
        next[range] = {frames->storage[range].begin[i], frames->storage[range].end[i]};
        for_difference(next[range], held[range], enter);
      }
      for (size_t range = 0; range < frames->range_count; ++range)
        for_difference(held[range], next[range], leave);
      held = next;
      arrive(static_cast<uint32_t>(first + i));
    }
  }
}

}  // namespace thresher
