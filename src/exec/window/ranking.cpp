#include "base/error.h"
#include "exec/window/calls.h"

namespace thresher {

namespace {

template <typename Formula>
Vector tabulate(const LogicalType& type, size_t count, Formula formula) {
  Vector result;
  auto* values = result.reset<decltype(formula(0))>(type, count);
  for (size_t i = 0; i < count; ++i) values[i] = formula(i);
  return result;
}

/// The first buckets each take one of the rows that are left over.
int64_t bucket_of(int64_t row, int64_t row_count, int64_t buckets) {
  if (buckets <= 0) fail(ErrorKind::InvalidInput, "ntile needs at least 1 bucket, not {}", buckets);
  const int64_t size = row_count / buckets;
  const int64_t larger = row_count % buckets;
  return 1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size);
}

Vector rank_rows(const SortedPart& part, const WindowCall& call, const RowPlaces& places) {
  const size_t count = places.count;
  const auto within = [&](size_t row, size_t i) {
    return static_cast<int64_t>(row - places.partition.begin[i]);
  };
  const auto size = [&](size_t i) { return within(places.partition.end[i], i); };
  const auto share = [](int64_t some, int64_t all) {
    return all == 0 ? 0 : static_cast<double>(some) / static_cast<double>(all);
  };
  switch (call.function) {
    case WindowFunction::RowNumber:
      return tabulate(call.type, count, [&](size_t i) { return within(places.first + i, i) + 1; });
    case WindowFunction::Rank:
      return tabulate(call.type, count, [&](size_t i) { return within(places.peers.begin[i], i) + 1; });
    case WindowFunction::PercentRank:
      return tabulate(call.type, count,
                      [&](size_t i) { return share(within(places.peers.begin[i], i), size(i) - 1); });
    case WindowFunction::CumeDist:
      return tabulate(call.type, count,
                      [&](size_t i) { return share(within(places.peers.end[i], i), size(i)); });
    case WindowFunction::DenseRank: {
      Numbers earlier;
      part.peers.counts.look_up(places.partition.begin.data(), count, earlier.data());
      return tabulate(call.type, count,
                      [&](size_t i) { return int64_t{places.peers.number[i] - earlier[i]} + 1; });
    }
    default: break;
  }
  const Vector buckets = part.columns[call.arguments[0]].range(places.first, count);
  Vector result = tabulate(call.type, count, [&](size_t i) {
    return buckets.is_null(i) ? 0 : bucket_of(within(places.first + i, i), size(i), buckets.at<int64_t>(i));
  });
  for (size_t i = 0; i < count; ++i) {
    if (buckets.is_null(i)) result.set_null(i);
  }
  return result;
}

}  // namespace

PreparedCall ranking(const SortedPart& part, const WindowCall& call) {
  return [&] { return [&](const RowPlaces& places) { return rank_rows(part, call, places); }; };
}

}  // namespace thresher
