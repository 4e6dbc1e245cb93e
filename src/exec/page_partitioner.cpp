#include "exec/page_partitioner.h"

#include <algorithm>

#include "kernels/column_codec.h"

namespace thresher {

namespace {

/// With more, a batch gives each partition too few rows to be worth a call.
constexpr size_t kLargestFanOut = 64;
constexpr size_t kBytesPerPartition = size_t{128} << 10;
/// Growing columns take up to so many times the size of their rows.
constexpr size_t kSlack = 3;

}  // namespace

size_t PagePartitioner::fan_out(size_t room) {
  return std::clamp<size_t>(room / kBytesPerPartition, 4, kLargestFanOut);
}

PagePartitioner::PagePartitioner(std::vector<size_t> key_channels, size_t count, size_t level, size_t room)
    : partitions_(count),
      room_(room),
      // Tables hash with the seed 0.
      repartitioner_(std::move(key_channels), count, fast_hasher(), level + 1,
                     [this](size_t partition, Batch batch) {
                       PagePtr page = Page::make(std::move(batch));
                       held_bytes_ -= std::min(held_bytes_, page->bytes());
                       partitions_[partition].add(std::move(page));
                     }) {}

void PagePartitioner::push(const Batch& batch) {
  for (const Vector& column : batch.columns)
    held_bytes_ += bytes_of(column, batch.rows().indices, batch.selected_count());
  repartitioner_.push(batch);
  if (kSlack * held_bytes_ > room_) repartitioner_.flush();
}

std::vector<PageList> PagePartitioner::finish() {
  repartitioner_.flush();
  return std::move(partitions_);
}

}  // namespace thresher
