#include <bit>

#include "exec/window/calls.h"
#include "exec/window/frame_sweep.h"

namespace thresher {

namespace {

/// Counts values in a tournament tree. Of those with the highest count, the lowest wins.
class Tally {
 public:
  explicit Tally(size_t value_count) : leaves_(std::bit_ceil(value_count)), scores_(2 * leaves_, 0) {}

  void add(uint32_t value, int64_t change) {
    size_t node = leaves_ + value;
    scores_[node] = ((scores_[node] >> 32) + change) << 32 | ~value;
    for (; node > 1; node /= 2) {
      const uint64_t best = std::max(scores_[node], scores_[node ^ 1]);
      if (std::exchange(scores_[node / 2], best) == best) break;
    }
  }

  bool is_empty() const { return scores_[1] >> 32 == 0; }
  uint32_t most_frequent() const { return ~static_cast<uint32_t>(scores_[1]); }

 private:
  size_t leaves_;
  /// A count above the inverted value.
  Array<uint64_t> scores_;
};

}  // namespace

PreparedCall frame_mode(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  static constexpr uint32_t kNoMode = UINT32_MAX;
  const StoredColumn& column = part.columns[call.arguments[0]];
  const DistinctValues values(context, part, call);
  uint32_t null_value = kNoMode;
  for (size_t first = 0; first < values.size(); first += kBatchCapacity) {
    const Vector some =
        column.gather(&values.first_rows[first], std::min(kBatchCapacity, values.size() - first));
    for (size_t i = 0; i < some.entry_count(); ++i)
      null_value = some.is_null(i) ? static_cast<uint32_t>(first + i) : null_value;
  }

  Tally tally(values.size());
  const auto counting = [&](int64_t change) {
    return [&, change](uint32_t row) {
      if (values.of_row[row] != null_value) tally.add(values.of_row[row], change);
    };
  };
  const auto modes = std::make_shared<Array<uint32_t>>(part.row_count);
  sweep_frames(context, part, call, counting(1), counting(-1), [&](uint32_t row) {
    (*modes)[row] = tally.is_empty() ? kNoMode : values.first_rows[tally.most_frequent()];
  });

  return [&column, modes] {
    return [&column, &modes = *modes](const RowPlaces& places) {
      const uint32_t* own = &modes[places.first];
      Numbers rows;
      std::replace_copy(own, own + places.count, rows.begin(), kNoMode, static_cast<uint32_t>(places.first));
      Vector result = column.gather(rows.data(), places.count);
      for (size_t i = 0; i < places.count; ++i) {
        if (own[i] == kNoMode) result.set_null(i);
      }
      return result;
    };
  };
}

}  // namespace thresher
