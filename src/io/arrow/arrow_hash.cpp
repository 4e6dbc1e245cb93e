#include "io/arrow/arrow_hash.h"

#include "thresher/arrow_c.h"

#include <numeric>

#include "kernels/hash.h"

namespace thresher {

void ArrowKeys::hash(const ArrowArray& keys, const Hasher& hasher, uint64_t seed, uint64_t* hashes) const {
  table_.check(keys);
  std::vector<Vector> columns(table_.fields().size());
  std::vector<size_t> channels(columns.size());
  std::iota(channels.begin(), channels.end(), 0);
  std::vector<ArrayReader> readers;
  for (const size_t column : channels) readers.push_back(table_.reader(column));
  const Buffer no_owner;
  for (size_t first = 0, length = keys.length; first < length; first += kBatchCapacity) {
    const Rows rows = Rows::all(std::min(kBatchCapacity, length - first));
    for (const size_t column : channels)
      readers[column].read(*keys.children[column], no_owner, keys.offset + first, rows.count, rows,
                           columns[column]);
    hash_keys(hasher, seed, columns, channels, rows, hashes + first);
  }
}

}  // namespace thresher
