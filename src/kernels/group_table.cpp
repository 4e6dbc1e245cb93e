#include "kernels/group_table.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/compare.h"
#include "kernels/hash.h"

namespace thresher {

namespace {

constexpr uint64_t kTagMask = ~uint64_t{0} << 32;
constexpr size_t kPrefetchDistance = 48;
/// A table of up to so many slots stays in the cache, and is kept emptier so that probes rarely collide.
constexpr size_t kCachedSlots = 64 * 1024;

}  // namespace

GroupTable::GroupTable(const std::vector<LogicalType>& key_types, bool colliding_hashes)
    : keys_(key_types.begin(), key_types.end()), colliding_hashes_(colliding_hashes) {
  for (size_t channel = 0; channel < key_types.size(); ++channel) channels_.push_back(channel);
}

void GroupTable::reserve(size_t groups) {
  const size_t wanted = std::max({size_t{16}, 2 * groups, std::min(4 * groups, kCachedSlots)});
  if (wanted <= slots_.size()) return;
  const Array<Slot> old = std::exchange(slots_, Array<Slot>(std::bit_ceil(wanted), 0));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const Slot slot : old) {
    if (slot == 0) continue;
    size_t place = slot >> shift_;
    while (slots_[place] != 0) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = slot;
  }
}

void GroupTable::hash(std::span<const Vector> columns, Rows rows) {
  hash_keys(columns, channels_, rows, hashes_.data());
  if (colliding_hashes_) make_hashes_collide(hashes_.data(), rows.count);
}

void GroupTable::append_tags(std::span<const Vector> columns, Rows rows, Array<uint32_t>& tags) {
  hash(columns, rows);
  tags.resize(tags.size() + rows.count);
  std::transform(hashes_.data(), hashes_.data() + rows.count, tags.end() - rows.count,
                 [](uint64_t hash) { return hash >> 32; });
}

void GroupTable::find_or_add(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  hash(columns, rows);
  find_hashed(columns, rows, groups);
}

void GroupTable::find_or_add(std::span<const Vector> columns, const uint32_t* tags, size_t count,
                             uint32_t* groups) {
  std::transform(tags, tags + count, hashes_.data(), [](uint64_t tag) { return tag << 32; });
  find_hashed(columns, Rows::all(count), groups);
}

void GroupTable::find_hashed(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  reserve(size_ + rows.count);
  for (size_t i = 0; i < rows.count; ++i) places_[i] = static_cast<uint32_t>(hashes_[i] >> shift_);
  while (rows.count > 0) {
    size_t added = 0;
    const size_t candidates = find_candidates(rows, added, groups);
    std::fill_n(same_.data(), candidates, 1);
    for (size_t key = 0; key < keys_.size(); ++key) {
      if (added > 0) keys_[key].append(columns[key], added_rows_.data(), added);
      if (candidates > 0)
        match_keys(columns[key], candidate_rows_.data(), keys_[key].view(), candidate_groups_.data(),
                   candidates, same_.data());
    }
    if (std::memchr(same_.data(), 0, candidates) == nullptr) return;
    // The rare rows that met another key with their tag look on from the next slot.
    rows = {candidate_rows_.data(), 0};
    for (size_t i = 0; i < candidates; ++i) {
      if (same_[i] != 0) continue;
      hashes_[rows.count] = hashes_[i];
      places_[rows.count] = (places_[i] + 1) & (slots_.size() - 1);
      candidate_rows_[rows.count++] = candidate_rows_[i];
    }
  }
}

/// Moves each row to an empty slot, which it takes, or to one with its tag, which makes it a candidate.
size_t GroupTable::find_candidates(Rows rows, size_t& added, uint32_t* groups) {
  Slot* slots = slots_.data();
  uint64_t* hashes = hashes_.data();
  uint32_t* places = places_.data();
  uint32_t* candidate_rows = candidate_rows_.data();
  uint32_t* candidate_groups = candidate_groups_.data();
  uint32_t* added_rows = added_rows_.data();
  const size_t mask = slots_.size() - 1;
  const size_t old_size = size_;
  size_t size = old_size;
  size_t candidates = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    __builtin_prefetch(slots + places[std::min(i + kPrefetchDistance, rows.count - 1)]);
    const uint32_t row = rows[i];
    const uint64_t tag = hashes[i] & kTagMask;
    size_t place = places[i];
    Slot slot = slots[place];
    // One branch, rarely taken, for both ways to stop: new and known keys may alternate at random.
    while (std::min(slot, (slot & kTagMask) ^ tag) != 0) {
      place = (place + 1) & mask;
      slot = slots[place];
    }
    const bool is_new = slot == 0;
    slot |= (tag | (size + 1)) & -uint64_t{is_new};
    slots[place] = slot;
    groups[row] = candidate_groups[candidates] = static_cast<uint32_t>(slot) - 1;
    added_rows[size - old_size] = candidate_rows[candidates] = row;
    hashes[candidates] = tag;
    places[candidates] = static_cast<uint32_t>(place);
    size += is_new;
    candidates += !is_new;
  }
  added = size - old_size;
  size_ = size;
  return candidates;
}

void GroupTable::add_unseen(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  for (size_t key = 0; key < keys_.size(); ++key) keys_[key].append(columns[key], rows);
  append_tags(columns, rows, unseen_tags_);
  const size_t first = std::exchange(size_, size_ + rows.count);
  for (size_t i = 0; i < rows.count; ++i) groups[rows[i]] = static_cast<uint32_t>(first + i);
}

Array<uint32_t> GroupTable::take_tags() {
  Array<uint32_t> tags = std::move(unseen_tags_);
  // Empty slots all write to one place past the end, which takes no branch.
  tags.resize(size_ + 1);
  for (const Slot slot : slots_)
    tags[std::min<size_t>(static_cast<uint32_t>(slot) - 1, size_)] = static_cast<uint32_t>(slot >> 32);
  tags.resize(size_);
  return tags;
}

std::vector<Vector> GroupTable::take_keys() {
  std::vector<Vector> keys;
  for (ColumnBuilder& key : keys_) keys.push_back(key.finish());
  size_ = 0;
  slots_ = {};
  return keys;
}

}  // namespace thresher
