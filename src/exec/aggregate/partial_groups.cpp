#include "exec/aggregate/partial_groups.h"

#include <numeric>

#include "kernels/take.h"

namespace thresher {

size_t PartialGroups::row_count(size_t first_segment, size_t end_segment) const {
  size_t count = 0;
  for (const auto kind : kKinds) {
    for (const PagePtr& page : this->*kind) count += page->row_count(first_segment, end_segment);
  }
  return count;
}

PartitionOrder::PartitionOrder(const Array<uint32_t>& tags)
    : tags_(tags), starts_(kGroupPartitions + 1), places_(tags.size()) {
  // Tables choose a place by the high bits of a tag.
  for (const uint32_t tag : tags) ++starts_[tag % kGroupPartitions + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<uint32_t> next = starts_;
  for (size_t row = 0; row < tags.size(); ++row) places_[row] = next[tags[row] % kGroupPartitions]++;
}

void PartitionOrder::arrange(std::vector<Vector> columns, std::vector<Vector>& ordered) const {
  for (Vector& column : columns) ordered.push_back(permuted(std::exchange(column, Vector()), places_.data()));
}

Array<uint32_t> PartitionOrder::rows() const {
  Array<uint32_t> rows(places_.size());
  for (uint32_t row = 0; row < places_.size(); ++row) rows[places_[row]] = row;
  return rows;
}

PagePtr PartitionOrder::make_page(std::vector<Vector> ordered) const {
  Vector tags;
  tags.borrow(TypeId::UInteger, tags_.data(), tags_.size(), {});
  arrange({tags}, ordered);
  return Page::make(std::move(ordered), starts_);
}

}  // namespace thresher
