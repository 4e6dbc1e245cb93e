#include <algorithm>

#include "exec/window/calls.h"
#include "exec/window/frames.h"
#include "exec/window/group_folder.h"

namespace thresher {

namespace {

/// A wider tree is smaller, but a frame takes more of its nodes.
constexpr uint32_t kFanOut = 4;

/// A segment tree. Level 0 is the arguments, and each entry above is the state of `kFanOut` entries below.
using Levels = std::vector<std::vector<StoredColumn>>;

void add_levels(QueryContext& context, const SortedPart& part, const WindowCall& call, Levels& levels) {
  const auto folder = std::make_unique<GroupFolder>(context, *call.aggregate);
  for (auto size = static_cast<uint32_t>(part.row_count / kFanOut); size > 0; size /= kFanOut) {
    folder->read_from(levels.back(), levels.size() > 1);
    levels.push_back(folder->fold_level(size, part.page_rows, [&](uint32_t group, uint32_t node) {
      folder->add(group, node * kFanOut, (node + 1) * kFanOut);
    }));
  }
}

class TreeReader {
 public:
  TreeReader(QueryContext& context, const SortedPart& part, const WindowCall& call, const Levels& levels)
      : part_(part), call_(call), levels_(levels), folder_(context, *call.aggregate) {}

  Vector evaluate(const RowPlaces& places) {
    frames_.find(part_, call_, places);
    folder_.start(places.count);
    for (const Frames::Range& range : frames_.ranges()) fold(0, range);
    return folder_.results();
  }

 private:
  /// From left to right: the entries before the first whole parent, the parents, and the entries after them.
  void fold(size_t level, const Frames::Range& range) {
    const auto parents = std::make_unique_for_overwrite<Frames::Range>();
    const bool is_top = level + 1 == levels_.size();
    bool has_parents = false;
    folder_.read_from(levels_[level], level > 0);
    for (uint32_t i = 0; i < frames_.count; ++i) {
      const uint32_t begin = (range.begin[i] + kFanOut - 1) / kFanOut;
      const uint32_t end = is_top ? begin : std::max(begin, range.end[i] / kFanOut);
      parents->begin[i] = begin;
      parents->end[i] = end;
      has_parents |= begin < end;
      folder_.add(i, range.begin[i], begin < end ? begin * kFanOut : range.end[i]);
    }
    if (!has_parents) return;
    fold(level + 1, *parents);
    folder_.read_from(levels_[level], level > 0);
    for (uint32_t i = 0; i < frames_.count; ++i) {
      if (parents->begin[i] < parents->end[i]) folder_.add(i, parents->end[i] * kFanOut, range.end[i]);
    }
  }

  const SortedPart& part_;
  const WindowCall& call_;
  const Levels& levels_;
  Frames frames_;
  GroupFolder folder_;
};

}  // namespace

PreparedCall frame_aggregate(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  const auto levels = std::make_shared<Levels>(1, part.arguments_of(call));
  // A state as large as its rows would save nothing.
  if (!call.aggregate->is_holistic) add_levels(context, part, call, *levels);
  return [&context, &part, &call, levels] {
    return [reader = std::make_shared<TreeReader>(context, part, call, *levels)](const RowPlaces& places) {
      return reader->evaluate(places);
    };
  };
}

}  // namespace thresher
