#include "storage/key_index.h"

#include <algorithm>

#include "kernels/hash.h"
#include "kernels/number_sort.h"
#include "kernels/packed_integers.h"
#include "storage/order_keys.h"

namespace thresher {

namespace {

constexpr uint32_t kZoneMask = 63;

int64_t first_entry_for(uint64_t hash) { return static_cast<uint32_t>(hash >> 32) & ~kZoneMask; }

/// The place of the first entry that is not less than `wanted`. Hashes are even, so a value tells its place.
int64_t interpolated_place(const PackedIntegers& entries, int64_t count, int64_t wanted) {
  constexpr int kRefinements = 2;
  int64_t place = wanted * count >> 32;
  for (int step = 0; step < kRefinements; ++step)
    place = std::clamp<int64_t>(place + ((wanted - entries.at(place)) * count >> 32), 0, count - 1);
  while (place > 0 && entries.at(place - 1) >= wanted) --place;
  while (place < count && entries.at(place) < wanted) ++place;
  return place;
}

}  // namespace

bool needs_key_index(const ColumnChunk& column) {
  const auto overlap = [](IntegerRange before, IntegerRange after) { return before.max >= after.min; };
  if (column.statistics.null_count == column.row_count) return false;
  if (column.statistics.order != ValueOrder::Unknown && column.type.fits_int64()) return false;
  return std::ranges::adjacent_find(column.zones, overlap) != column.zones.end();
}

ChunkHandlePtr build_key_index(std::span<const ColumnPiece> pieces) {
  Array<int64_t> entries;
  for (const auto& [values, count] : pieces) {
    const size_t first = entries.size();
    entries.resize(first + count);
    auto* hashes = reinterpret_cast<uint64_t*>(&entries[first]);
    hash_keys(stable_hasher(), 0, {&values, 1}, std::array<size_t, 1>{}, Rows::all(count), hashes);
    for (size_t i = 0; i < count; ++i) hashes[i] = first_entry_for(hashes[i]) | (first + i) / kZoneRows;
  }
  sort_numbers({entries.data(), entries.size()});
  const Array<uint32_t> distinct(entries.size());
  return store_numbers({distinct.data(), std::unique_copy(entries.begin(), entries.end(), distinct.data())});
}

ChunkHandlePtr key_index_of(const ColumnChunk& column) {
  if (!needs_key_index(column)) return nullptr;
  std::vector<ColumnPiece> pieces;
  append_pieces(column.read(), pieces);
  return build_key_index(pieces);
}

uint64_t find_zones(const ChunkHandle& index, std::span<const uint64_t> hashes) {
  const Vector words = std::move(index.chunk()->page->read().columns[0]);
  SectionReader sections(words.values<uint64_t>());
  sections.next<uint64_t>();
  const PackedIntegers entries(sections);
  const auto count = static_cast<int64_t>(index.row_count);
  uint64_t zones = 0;
  for (const uint64_t hash : hashes) {
    const int64_t first = first_entry_for(hash);
    for (int64_t place = interpolated_place(entries, count, first); place < count; ++place) {
      const int64_t zone = entries.at(place) - first;
      if (zone > kZoneMask) break;
      zones |= uint64_t{1} << zone;
    }
  }
  return zones;
}

}  // namespace thresher
