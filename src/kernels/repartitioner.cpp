#include "kernels/repartitioner.h"

#include "base/error.h"
#include "kernels/hash.h"

namespace thresher {

void Repartitioner::check_count(size_t count) {
  if (count < 1 || count > kMostPartitions)
    fail(ErrorKind::InvalidInput, "the number of partitions must be 1 to {}, not {}", kMostPartitions, count);
}

Repartitioner::Repartitioner(std::vector<size_t> key_channels, size_t count, const Hasher& hasher,
                             uint64_t seed, Output output)
    : key_channels_(std::move(key_channels)), hasher_(hasher), seed_(seed), output_(std::move(output)) {
  check_count(count);
  partitions_.resize(count);
  tallies_.resize(count);
}

void Repartitioner::push(const Batch& batch) {
  const Rows rows = batch.rows();
  uint64_t* targets = hashes_.data();
  hash_keys(hasher_, seed_, batch.columns, key_channels_, rows, targets);
  for (size_t i = 0; i < rows.count; ++i) targets[i] = partition_of(targets[i], partitions_.size());
  route(batch, targets);
}

void Repartitioner::route(const Batch& batch, const uint64_t* targets) {
  const Rows rows = batch.rows();
  // A counting sort over the partitions that occur, so that a batch's cost does not grow with their number.
  touched_.clear();
  for (size_t i = 0; i < rows.count; ++i) {
    if (tallies_[targets[i]]++ == 0) touched_.push_back(static_cast<uint32_t>(targets[i]));
  }
  uint32_t start = 0;
  for (const uint32_t partition : touched_) start += std::exchange(tallies_[partition], start);
  for (size_t i = 0; i < rows.count; ++i) grouped_rows_[tallies_[targets[i]]++] = rows[i];
  start = 0;
  for (const uint32_t partition : touched_) {
    const uint32_t end = std::exchange(tallies_[partition], 0);
    append(partition, batch, &grouped_rows_[start], end - start);
    start = end;
  }
}

void Repartitioner::append(size_t partition, const Batch& batch, const uint32_t* rows, size_t count) {
  Partition& held = partitions_[partition];
  if (held.row_count + count > kBatchCapacity) {
    emit(partition);
    for (ColumnBuilder& column : held.columns) column.reserve(kBatchCapacity);
  }
  for (size_t channel = 0; channel < batch.columns.size(); ++channel) {
    if (channel == held.columns.size()) held.columns.emplace_back(batch.columns[channel].type());
    held.columns[channel].append(batch.columns[channel], rows, count);
  }
  held.row_count += count;
}

void Repartitioner::emit(size_t partition) {
  Batch batch{.row_count = std::exchange(partitions_[partition].row_count, 0)};
  for (ColumnBuilder& column : partitions_[partition].columns) batch.columns.push_back(column.finish());
  output_(partition, std::move(batch));
}

void Repartitioner::flush() {
  for (size_t partition = 0; partition < partitions_.size(); ++partition) {
    if (partitions_[partition].row_count > 0) emit(partition);
  }
}

}  // namespace thresher
