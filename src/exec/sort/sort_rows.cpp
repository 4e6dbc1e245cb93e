#include "exec/sort/sort_rows.h"

#include <algorithm>
#include <bit>

namespace thresher {

namespace {

/// A bucket of this many entries sorts within the cache.
constexpr size_t kBucketRows = 16 * 1024;
/// More would make the scatter miss the TLB.
constexpr size_t kMostBuckets = 1024;
constexpr size_t kSamplesPerBucket = 16;
/// A query can stop only between parts.
constexpr size_t kMostRowsPerPart = size_t{1} << 19;

/// Entries that cut the order into `buckets` about equal parts. No two rows tie, so skew cannot spoil this.
std::vector<SortEntry> choose_splitters(const RowOrder& order, size_t row_count, size_t buckets) {
  std::vector<SortEntry> sample(buckets * kSamplesPerBucket);
  const size_t stride = row_count / sample.size();
  for (size_t i = 0; i < sample.size(); ++i)
    order.encode(i * stride + i * 2'654'435'761 % stride, 1, &sample[i]);
  order.sort(sample);
  std::vector<SortEntry> splitters;
  for (size_t bucket = 0; bucket < buckets; ++bucket) splitters.push_back(sample[bucket * kSamplesPerBucket]);
  return splitters;
}

/// The last splitter that each entry is not before. Entries are searched for together, which hides the
/// latency of each step, and by their columns only among the splitters that their prefix ties with.
void find_buckets(const RowOrder& order, std::span<const SortEntry> splitters,
                  std::span<const SortEntry> entries, uint16_t* buckets) {
  const SortEntry last_of_prefix = order.is_exact() ? 0 : UINT32_MAX;
  std::fill_n(buckets, entries.size(), 0);
  for (size_t step = splitters.size() / 2; step > 0; step /= 2) {
    // Appending a bit, unlike adding a step, is never compiled to a branch.
    for (size_t i = 0; i < entries.size(); ++i) {
      const size_t doubled = size_t{2} * buckets[i];
      buckets[i] = doubled + size_t{(entries[i] | last_of_prefix) >= splitters[(doubled + 1) * step]};
    }
  }
  if (order.is_exact()) return;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto tied = splitters.subspan(1, buckets[i]);
    if (tied.empty() || (tied.back() ^ entries[i]) >> 32 != 0) continue;
    buckets[i] =
        std::ranges::upper_bound(tied, entries[i], std::bind_front(&RowOrder::less, &order)) - tied.begin();
  }
}

/// Moves the entries into buckets that follow one another in the order, and gives where each starts.
Job distribute(QueryContext& context, const RowOrder& order, size_t buckets, Array<SortEntry>& entries,
               std::vector<size_t>& starts) {
  const std::vector<SortEntry> splitters = choose_splitters(order, entries.size(), buckets);
  const size_t parts =
      std::min(buckets, std::max(4 * context.thread_count(), entries.size() / kMostRowsPerPart));
  const auto part_start = [&](size_t part) { return entries.size() * part / parts; };
  Array<uint16_t> bucket_of(entries.size());
  std::vector<size_t> places(parts * buckets);
  co_await context.for_each(parts, [&](size_t part) {
    constexpr size_t kEntriesTogether = 256;
    for (size_t first = part_start(part), end = part_start(part + 1); first < end;
         first += kEntriesTogether) {
      const size_t count = std::min(kEntriesTogether, end - first);
      find_buckets(order, splitters, {&entries[first], count}, &bucket_of[first]);
      for (const uint16_t bucket : std::span(&bucket_of[first], count)) ++places[part * buckets + bucket];
    }
  });
  starts = {0};
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    size_t place = starts.back();
    for (size_t part = 0; part < parts; ++part)
      place += std::exchange(places[part * buckets + bucket], place);
    starts.push_back(place);
  }
  Array<SortEntry> moved(entries.size());
  co_await context.for_each(parts, [&](size_t part) {
    for (size_t i = part_start(part), end = part_start(part + 1); i < end; ++i)
      moved[places[part * buckets + bucket_of[i]]++] = entries[i];
  });
  entries = std::move(moved);
}

}  // namespace

Job sort_rows(QueryContext& context, const RowSet& rows, std::vector<SortKey> keys, Array<uint32_t>& order) {
  const RowOrder row_order(rows.columns, keys, rows.row_count);
  Array<SortEntry> entries(rows.row_count);
  co_await context.for_each_batch(
      rows.row_count, [&](size_t first, size_t count) { row_order.encode(first, count, &entries[first]); });

  std::vector<size_t> starts{0, rows.row_count};
  const size_t buckets = std::min(std::bit_ceil(rows.row_count / kBucketRows), kMostBuckets);
  if (buckets > 1) co_await distribute(context, row_order, buckets, entries, starts);

  order.resize(rows.row_count);
  co_await context.for_each(buckets, [&](size_t bucket) {
    const std::span part(entries.data() + starts[bucket], entries.data() + starts[bucket + 1]);
    row_order.sort(part);
    std::ranges::transform(part, order.data() + starts[bucket], row_of);
  });
}

}  // namespace thresher
