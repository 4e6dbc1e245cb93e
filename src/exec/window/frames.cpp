#include "exec/window/frames.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/compare.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Finds one end of the frames: their first rows, or those after their last.
class BoundFinder {
 public:
  BoundFinder(const SortedPart& part, const WindowCall& call, const RowPlaces& places, bool is_end)
      : part_(part),
        call_(call),
        places_(places),
        bound_(is_end ? call.end : call.start),
        is_end_(is_end),
        count_(places.count) {}

  void find(Numbers& out) const {
    switch (bound_.kind) {
      case FrameBound::UnboundedPreceding: return copy(places_.partition.begin, out);
      case FrameBound::UnboundedFollowing: return copy(places_.partition.end, out);
      case FrameBound::CurrentRow:
        if (call_.unit != FrameUnit::Rows) return copy(own_peers(), out);
        for (size_t i = 0; i < count_; ++i)
          out[i] = static_cast<uint32_t>(places_.first + i + (is_end_ ? 1 : 0));
        return;
      default: break;
    }
    const Vector stored = part_.columns[bound_.channel].range(places_.first, count_);
    Vector copied;
    const Vector& values = flatten(stored, count_, copied);
    call_.unit == FrameUnit::Range ? search(values, out) : step(values, out);
  }

 private:
  void copy(const Numbers& from, Numbers& out) const { std::copy_n(from.begin(), count_, out.begin()); }
  const Numbers& own_peers() const { return is_end_ ? places_.peers.end : places_.peers.begin; }
  bool precedes() const { return bound_.kind == FrameBound::Preceding; }

  [[noreturn]] void refuse_distance() const {
    fail(ErrorKind::InvalidInput, "The distance in {} ...{} cannot be negative or NULL", to_sql(call_.unit),
         to_sql(bound_.kind));
  }

  /// Counts rows or groups of peers.
  void step(const Vector& distances, Numbers& out) const {
    const bool by_groups = call_.unit == FrameUnit::Groups;
    const auto most = static_cast<int64_t>(by_groups ? part_.peers.size : part_.row_count);
    for (size_t i = 0; i < count_; ++i) {
      if (distances.is_null(i) || distances.values<int64_t>()[i] < 0) refuse_distance();
      const int64_t distance = std::min(distances.values<int64_t>()[i], most);
      const int64_t here =
          static_cast<int64_t>(by_groups ? places_.peers.number[i] : places_.first + i) + (is_end_ ? 1 : 0);
      out[i] =
          static_cast<uint32_t>(std::clamp<int64_t>(precedes() ? here - distance : here + distance, 0, most));
    }
    if (by_groups) part_.peers.rows.look_up(out.data(), count_, out.data());
    for (size_t i = 0; i < count_; ++i)
      out[i] = std::clamp(out[i], places_.partition.begin[i], places_.partition.end[i]);
  }

  /// Sets `verdicts[i]` if key i lies before value i in the order, or is level with it and that counts.
  void compare_keys(const Vector& keys, const Vector& values, bool level_counts,
                    std::array<uint8_t, kBatchCapacity>& verdicts) const {
    const SortKey& order = part_.spec->order_by[0];
    const Comparison ascending = level_counts ? Comparison::LessEqual : Comparison::Less;
    Vector compared;
    compare_vectors(order.descending ? mirrored(ascending) : ascending, keys, values, count_, compared);
    std::copy_n(compared.values<uint8_t>(), count_, verdicts.begin());
    for (size_t i = 0; keys.may_have_nulls() && i < count_; ++i) {
      if (keys.is_null(i)) verdicts[i] = order.nulls_first ? 1 : 0;
    }
  }

  /// A binary search for all rows in step. A row whose key is NULL has its peers for a bound.
  void search(const Vector& targets, Numbers& low) const {
    const StoredColumn& keys = part_.columns[call_.range_key];
    Numbers high, middle;
    std::array<uint8_t, kBatchCapacity> is_before;
    for (size_t i = 0; i < count_; ++i) middle[i] = static_cast<uint32_t>(places_.first + i);
    const Vector own = keys.gather(middle.data(), count_);
    compare_keys(own, targets, !precedes(), is_before);
    uint32_t longest = 0;
    for (size_t i = 0; i < count_; ++i) {
      if (!own.is_null(i) && (targets.is_null(i) || (is_before[i] != 0) == precedes())) refuse_distance();
      low[i] = own.is_null(i) ? own_peers()[i]
               : precedes()   ? places_.partition.begin[i]
                              : places_.peers.begin[i];
      high[i] = own.is_null(i) ? own_peers()[i]
                : precedes()   ? places_.peers.end[i]
                               : places_.partition.end[i];
      longest = std::max(longest, high[i] - low[i]);
    }
    for (; longest > 0; longest /= 2) {
      for (size_t i = 0; i < count_; ++i)
        middle[i] = low[i] < high[i] ? (low[i] + high[i]) / 2 : static_cast<uint32_t>(places_.first);
      compare_keys(keys.gather(middle.data(), count_), targets, is_end_, is_before);
      for (size_t i = 0; i < count_; ++i) {
        const bool is_open = low[i] < high[i];
        low[i] = is_open && is_before[i] != 0 ? middle[i] + 1 : low[i];
        high[i] = is_open && is_before[i] == 0 ? middle[i] : high[i];
      }
    }
  }

  const SortedPart& part_;
  const WindowCall& call_;
  const RowPlaces& places_;
  WindowCall::Bound bound_;
  bool is_end_;
  size_t count_;
};

}  // namespace

void Frames::find(const SortedPart& part, const WindowCall& call, const RowPlaces& places) {
  count = places.count;
  Range& whole = storage[0];
  BoundFinder(part, call, places, false).find(whole.begin);
  BoundFinder(part, call, places, true).find(whole.end);
  for (size_t i = 0; i < count; ++i) whole.end[i] = std::max(whole.begin[i], whole.end[i]);
  range_count = call.exclusion == FrameExclusion::NoOthers ? 1
                : call.exclusion == FrameExclusion::Ties   ? 3
                                                           : 2;
  if (range_count == 1) return;

  const bool excludes_peers = call.exclusion != FrameExclusion::CurrentRow;
  Range& after = storage[range_count - 1];
  for (size_t i = 0; i < count; ++i) {
    const auto row = static_cast<uint32_t>(places.first + i);
    const auto within = [begin = whole.begin[i], end = whole.end[i]](uint32_t place) {
      return std::clamp(place, begin, end);
    };
    storage[1].begin[i] = within(row);
    storage[1].end[i] = within(row + 1);
    after.begin[i] = within(excludes_peers ? places.peers.end[i] : row + 1);
    after.end[i] = whole.end[i];
    whole.end[i] = within(excludes_peers ? places.peers.begin[i] : row);
  }
}

}  // namespace thresher
