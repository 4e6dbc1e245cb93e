#include "exec/sort/splitters.h"

#include <algorithm>
#include <array>
#include <functional>

namespace thresher {

Splitters::Splitters(const RowOrder& order, size_t row_count, size_t buckets, size_t threads)
    : order_(order), tree_(buckets), shares_prefix_(buckets) {
  constexpr size_t kSamplesPerBucket = 16;
  std::vector<SortEntry> sample(buckets * kSamplesPerBucket);
  const size_t stride = row_count / sample.size();
  for (size_t i = 0; i < sample.size(); ++i)
    order.encode(i * stride + i * 2'654'435'761 % stride, 1, &sample[i]);
  order.sort(sample);
  // A query can stop only between buckets.
  constexpr size_t kMostRowsInBucket = size_t{1} << 21;
  const size_t longest_run = std::min(buckets / (2 * threads), kMostRowsInBucket * buckets / row_count);
  for (size_t bucket = 0, run = 0; bucket < buckets; ++bucket) {
    sorted_.push_back(sample[bucket * kSamplesPerBucket]);
    run = bucket > 0 && (sorted_[bucket] ^ sorted_[bucket - 1]) >> 32 == 0 ? run + 1 : 0;
    shares_prefix_[bucket] = !order.is_exact() && run > longest_run ? 1 : 0;
  }
  size_t next = 1;
  plant(1, next);
}

void Splitters::plant(size_t node, size_t& next) {
  if (node >= tree_.size()) return;
  plant(2 * node, next);
  // Unless the prefix is all there is to the order, a row's number says nothing.
  tree_[node] = order_.is_exact() ? sorted_[next] : sorted_[next] >> 32 << 32;
  ++next;
  plant(2 * node + 1, next);
}

void Splitters::find_buckets(std::span<const SortEntry> entries, uint16_t* buckets) const {
  // Searching for several entries together hides the latency of each step.
  constexpr size_t kTogether = 4;
  const SortEntry* tree = tree_.data();
  const size_t size = tree_.size();
  for (size_t first = 0; first < entries.size(); first += kTogether) {
    const auto place = [&](size_t i) { return std::min(first + i, entries.size() - 1); };
    std::array<SortEntry, kTogether> keys;
    std::array<size_t, kTogether> nodes;
    nodes.fill(1);
#pragma unroll
    for (size_t i = 0; i < kTogether; ++i) keys[i] = entries[place(i)];
    for (size_t level = 1; level < size; level *= 2) {
#pragma unroll
      for (size_t i = 0; i < kTogether; ++i) nodes[i] = 2 * nodes[i] + size_t{keys[i] >= tree[nodes[i]]};
    }
#pragma unroll
    for (size_t i = 0; i < kTogether; ++i) buckets[place(i)] = static_cast<uint16_t>(nodes[i] - size);
  }
  if (order_.is_exact()) return;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (shares_prefix_[buckets[i]] == 0 || (sorted_[buckets[i]] ^ entries[i]) >> 32 != 0) continue;
    const auto tied = std::span(sorted_).subspan(1, buckets[i]);
    buckets[i] =
        std::ranges::upper_bound(tied, entries[i], std::bind_front(&RowOrder::less, &order_)) - tied.begin();
  }
}

}  // namespace thresher
