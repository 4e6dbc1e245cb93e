#include "exec/sort/sort_rows.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "exec/sort/splitters.h"
#include "exec/sort/string_ranks.h"

namespace thresher {

namespace {

/// A bucket of this many entries sorts within the cache.
constexpr size_t kBucketRows = 16 * 1024;
/// Fewer are sorted sooner than they are shared out.
constexpr size_t kFewestBucketRows = 2 * 1024;
/// More would make the scatter miss the TLB.
constexpr size_t kMostBuckets = 1024;
/// A query can stop only between parts.
constexpr size_t kMostRowsPerPart = size_t{1} << 19;
/// Rows are tested for their order so many at a time, which is all that unsorted rows pay for the test.
constexpr size_t kTestedRows = 128;

bool is_in_order(const RowOrder& order, size_t first, size_t end) {
  const auto less = [&](SortEntry left, SortEntry right) { return order.less(left, right); };
  std::array<SortEntry, kTestedRows> entries;
  for (; first + 1 < end; first += kTestedRows - 1) {
    const std::span piece(entries.data(), std::min(kTestedRows, end - first));
    order.encode(first, piece.size(), piece.data());
    if (!std::ranges::is_sorted(piece, less)) return false;
  }
  return true;
}

/// Sets `in_order` to whether the rows are sorted as they stand.
Job test_order(QueryContext& context, const RowOrder& order, size_t row_count, std::atomic<bool>& in_order) {
  in_order = context.options().skip_sorts && is_in_order(order, 0, std::min(row_count, kTestedRows));
  if (!in_order || row_count <= kTestedRows) co_return;
  co_await context.for_each((row_count + kBucketRows - 1) / kBucketRows, [&](size_t part) {
    const size_t first = part * kBucketRows;
    if (in_order && !is_in_order(order, first, std::min(row_count, first + kBucketRows + 1)))
      in_order = false;
  });
}

/// Fills `entries` as buckets that follow one another in the order, and gives where each starts. Encoding the
/// rows twice is quicker than keeping their entries.
Job distribute(QueryContext& context, const RowOrder& order, size_t buckets, Array<SortEntry>& entries,
               std::vector<size_t>& starts) {
  const Splitters splitters(order, entries.size(), buckets, context.thread_count());
  const size_t parts =
      std::min(buckets, std::max(4 * context.thread_count(), entries.size() / kMostRowsPerPart));
  const Array<uint16_t> bucket_of(entries.size());
  std::vector<size_t> places(parts * buckets);
  const auto for_each_piece = [&](auto visit) {
    return context.for_each(parts, [&, visit](size_t part) {
      std::array<SortEntry, Splitters::kMostAtOnce> piece;
      const size_t end = entries.size() * (part + 1) / parts;
      for (size_t first = entries.size() * part / parts; first < end; first += piece.size()) {
        const size_t count = std::min(piece.size(), end - first);
        order.encode(first, count, piece.data());
        visit(std::span(piece).first(count), &bucket_of[first], &places[part * buckets]);
      }
    });
  };

  co_await for_each_piece([&](std::span<const SortEntry> piece, uint16_t* targets, size_t* counts) {
    splitters.find_buckets(piece, targets);
    for (const uint16_t bucket : std::span(targets, piece.size())) ++counts[bucket];
  });
  starts = {0};
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    size_t place = starts.back();
    for (size_t part = 0; part < parts; ++part)
      place += std::exchange(places[part * buckets + bucket], place);
    starts.push_back(place);
  }
  co_await for_each_piece(
      [out = entries.data()](std::span<const SortEntry> piece, const uint16_t* targets, size_t* next) {
        for (size_t i = 0; i < piece.size(); ++i) {
          SortEntry* place = out + next[targets[i]]++;
          // There are too many buckets for the processor to follow, so each asks for its next line.
          __builtin_prefetch(place + 4, 1, 2);
          *place = piece[i];
        }
      });
}

}  // namespace

Job sort_rows(QueryContext& context, const RowSet& rows, std::vector<SortKey> keys, Array<uint32_t>& order) {
  std::vector<Vector> columns;
  bool may_be_exact = true;
  for (SortKey& key : keys) {
    Vector& column = columns.emplace_back(rows.columns[key.channel]);
    key.channel = columns.size() - 1;
    if (may_be_exact && column.type().is_string()) co_await rank_strings(context, column, rows.row_count);
    may_be_exact = may_be_exact && column.type().is_fixed_width();
  }
  const RowOrder row_order(columns, keys, rows.row_count);
  std::atomic<bool> in_order;
  co_await test_order(context, row_order, rows.row_count, in_order);
  if (in_order) {
    order.resize(rows.row_count);
    std::iota(order.begin(), order.end(), uint32_t{0});
    co_return;
  }

  Array<SortEntry> entries(rows.row_count);
  std::vector<size_t> starts{0, rows.row_count};
  const size_t shares = context.thread_count() > 1
                            ? std::min(rows.row_count / kFewestBucketRows, 2 * context.thread_count())
                            : 1;
  const size_t buckets =
      std::min(std::bit_ceil(std::max(rows.row_count / kBucketRows, shares)), kMostBuckets);
  if (buckets > 1) {
    co_await distribute(context, row_order, buckets, entries, starts);
  } else {
    row_order.encode(0, entries.size(), entries.data());
  }

  order.resize(rows.row_count);
  co_await context.for_each(buckets, [&](size_t bucket) {
    const std::span part(entries.data() + starts[bucket], entries.data() + starts[bucket + 1]);
    row_order.sort(part);
    std::ranges::transform(part, order.data() + starts[bucket], row_of);
  });
}

}  // namespace thresher
