#include "kernels/group_table.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <array>
#include "kernels/compare.h"
#include "kernels/gather.h"
#include "kernels/hash.h"
#include "kernels/select.h"
#include "kernels/simd_target.h"

namespace thresher {

namespace {

constexpr size_t kPrefetchDistance = 32;
/// A shorter loop has to look further ahead.
constexpr size_t kLookupPrefetchDistance = 64;

/// A bit for each of eight tags that is `wanted` or `other`. All are compared at once, so a search takes no
/// branch until a bucket is full.
uint32_t slots_with(const uint32_t* tags, uint32_t wanted, uint32_t other) {
  using Tags = uint32_t __attribute__((ext_vector_type(8)));
  using Flags = bool __attribute__((ext_vector_type(8)));
  Tags all;
  std::memcpy(&all, tags, sizeof(all));
  return __builtin_bit_cast(uint8_t, __builtin_convertvector((all == wanted) | (all == other), Flags));
}

uint32_t wanted_or_empty(const uint32_t* tags, uint32_t wanted) { return slots_with(tags, wanted, 0); }

}  // namespace

GroupTable::GroupTable(const std::vector<LogicalType>& key_types, bool colliding_hashes, Sharing sharing)
    : keys_(key_types.begin(), key_types.end()), colliding_hashes_(colliding_hashes), sharing_(sharing) {
  for (size_t channel = 0; channel < key_types.size(); ++channel) channels_.push_back(channel);
}

void GroupTable::reserve(size_t groups) {
  // With five slots of eight taken on average, one bucket in eight is full.
  const size_t wanted = groups / 5 + 2;
  if (wanted <= buckets_.size()) return;
  const Array<Bucket> old = std::exchange(buckets_, Array<Bucket>(std::bit_ceil(wanted)));
  std::memset(buckets_.data(), 0, buckets_.size() * sizeof(Bucket));
  shift_ = 32 - std::countr_zero(buckets_.size());
  if (size_ == 0) return;
  const Array<uint8_t> filled(buckets_.size(), 0);
  run_for_cpu(
      [&old, buckets = buckets_.data(), counts = filled.data(), shift = shift_, mask = filled.size() - 1] {
        for (const Bucket& from : old) {
          const size_t taken = std::countr_zero(wanted_or_empty(from.tags, 0) | 1U << Bucket::kSlots);
          for (size_t slot = 0; slot < taken; ++slot) {
            size_t to = from.tags[slot] >> shift;
            while (counts[to] == Bucket::kSlots) to = (to + 1) & mask;
            buckets[to].tags[counts[to]] = from.tags[slot];
            buckets[to].groups[counts[to]++] = from.groups[slot];
          }
        }
      });
}

void GroupTable::hash(std::span<const Vector> columns, Rows rows) {
  std::array<uint64_t, kBatchCapacity> hashes;
  hash_keys(columns, channels_, rows, hashes.data());
  if (colliding_hashes_) make_hashes_collide(hashes.data(), rows.count);
  run_for_cpu([count = rows.count, from = hashes.data(), tags = tags_.data()] {
    for (size_t i = 0; i < count; ++i) tags[i] = std::max(static_cast<uint32_t>(from[i] >> 32), 1U);
  });
}

void GroupTable::append_tags(std::span<const Vector> columns, Rows rows, Array<uint32_t>& tags) {
  hash(columns, rows);
  tags.resize(tags.size() + rows.count);
  std::copy_n(tags_.data(), rows.count, tags.end() - rows.count);
}

void GroupTable::find_or_add(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  hash(columns, rows);
  find_hashed(columns, rows, groups);
}

void GroupTable::find_or_add(std::span<const Vector> columns, const uint32_t* tags, size_t count,
                             uint32_t* groups) {
  std::copy_n(tags, count, tags_.data());
  find_hashed(columns, Rows::all(count), groups);
}

void GroupTable::add_keys(size_t key, const Vector& column, const uint32_t* rows, size_t count) {
  const bool shares =
      sharing_ == Sharing::All || (sharing_ == Sharing::Dictionaries && column.dictionary_id() != 0);
  shares ? keys_[key].append_sharing(column, rows, count) : keys_[key].append(column, rows, count);
}

void GroupTable::find_hashed(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  reserve(size_ + rows.count);
  const size_t old_size = size_;
  find_or_insert(columns, are_keys_known_ && size_ > 0 ? find_known(columns, rows, groups) : rows, groups);
  are_keys_known_ = 4 * (size_ - old_size) < rows.count;
}

/// Only reads the table, which takes a third of the instructions. Each row guesses the first group with its
/// tag in its own bucket, or any group. Returns the rows whose guess was wrong, with their tags in `tags_`.
Rows GroupTable::find_known(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  uint32_t* const guesses = rows.is_dense() ? groups : candidate_groups_.data();
  run_for_cpu([=, buckets = buckets_.data(), tags = tags_.data(), shift = shift_,
               is_far = buckets_.size() * sizeof(Bucket) > kCachedBytes / 8] {
    const auto guess = [=](size_t i) {
      const Bucket& bucket = buckets[tags[i] >> shift];
      guesses[i] = bucket.groups[std::countr_zero(slots_with(bucket.tags, tags[i], tags[i]) |
                                                  1U << (Bucket::kSlots - 1))];
    };
    size_t i = 0;
    for (; is_far && i + kLookupPrefetchDistance < rows.count; ++i) {
      __builtin_prefetch(buckets + (tags[i + kLookupPrefetchDistance] >> shift));
      guess(i);
    }
    for (; i < rows.count; ++i) guess(i);
  });
  for (size_t i = 0; guesses != groups && i < rows.count; ++i) groups[rows[i]] = guesses[i];
  std::fill_n(same_.data(), rows.count, 1);
  for (size_t key = 0; key < keys_.size(); ++key)
    match_keys(columns[key], rows.indices, keys_[key].view(), guesses, rows.count, same_.data());
  uint32_t* const missed = candidate_rows_.data();
  const size_t count = select_flagged(same_.data(), false, Rows::all(rows.count), missed);
  for (size_t i = 0; i < count; ++i) {
    tags_[i] = tags_[missed[i]];
    missed[i] = rows[missed[i]];
  }
  return {missed, count};
}

void GroupTable::find_or_insert(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  run_for_cpu([count = rows.count, tags = tags_.data(), places = places_.data(), shift = shift_] {
    for (size_t i = 0; i < count; ++i) places[i] = (tags[i] >> shift) * Bucket::kSlots;
  });
  while (rows.count > 0) {
    size_t added = 0;
    const size_t candidates = find_candidates(rows, added, groups);
    std::fill_n(same_.data(), candidates, 1);
    for (size_t key = 0; key < keys_.size(); ++key) {
      if (added > 0) add_keys(key, columns[key], added_rows_.data(), added);
      if (candidates > 0)
        match_keys(columns[key], candidate_rows_.data(), keys_[key].view(), candidate_groups_.data(),
                   candidates, same_.data());
    }
    if (std::memchr(same_.data(), 0, candidates) == nullptr) return;
    // The rare rows that met another key with their tag look on from the next slot.
    rows = {candidate_rows_.data(), 0};
    for (size_t i = 0; i < candidates; ++i) {
      if (same_[i] != 0) continue;
      tags_[rows.count] = tags_[i];
      places_[rows.count] = (places_[i] + 1) & (buckets_.size() * Bucket::kSlots - 1);
      candidate_rows_[rows.count++] = candidate_rows_[i];
    }
  }
}

/// Moves each row to an empty slot, which it takes, or to one with its tag, which makes it a candidate.
size_t GroupTable::find_candidates(Rows rows, size_t& added, uint32_t* groups) {
  const size_t old_size = size_;
  size_t candidates = 0;
  Bucket ignored;
  std::tie(size_, candidates) = run_for_cpu([=, buckets = buckets_.data(), mask = buckets_.size() - 1,
                                             tags = tags_.data(), places = places_.data(),
                                             candidate_rows = candidate_rows_.data(),
                                             candidate_groups = candidate_groups_.data(),
                                             added_rows = added_rows_.data(), unread = &ignored] {
    size_t size = old_size;
    size_t found = 0;
    for (size_t i = 0; i < rows.count; ++i) {
      __builtin_prefetch(buckets + places[std::min(i + kPrefetchDistance, rows.count - 1)] / Bucket::kSlots);
      const uint32_t row = rows[i];
      const uint32_t tag = tags[i];
      size_t number = places[i] / Bucket::kSlots;
      uint32_t stops = wanted_or_empty(buckets[number].tags, tag) & (~0U << places[i] % Bucket::kSlots);
      while (stops == 0) stops = wanted_or_empty(buckets[number = (number + 1) & mask].tags, tag);
      const size_t slot = std::countr_zero(stops);
      Bucket& bucket = buckets[number];
      const bool is_new = bucket.tags[slot] == 0;
      const uint32_t group = bucket.groups[slot] | (static_cast<uint32_t>(size) & -uint32_t{is_new});
      // New and known keys may alternate at random. A known one is written elsewhere, since the next read
      // of its bucket would wait for the write.
      Bucket* written = __builtin_unpredictable(is_new) ? &bucket : unread;
      written->tags[slot] = tag;
      written->groups[slot] = group;
      groups[row] = candidate_groups[found] = group;
      added_rows[size - old_size] = candidate_rows[found] = row;
      tags[found] = tag;
      places[found] = static_cast<uint32_t>(number * Bucket::kSlots + slot);
      size += is_new;
      found += !is_new;
    }
    return std::pair(size, found);
  });
  added = size_ - old_size;
  return candidates;
}

void GroupTable::add_unseen(std::span<const Vector> columns, Rows rows, uint32_t* groups) {
  for (size_t key = 0; key < keys_.size(); ++key) add_keys(key, columns[key], rows.indices, rows.count);
  append_tags(columns, rows, unseen_tags_);
  const size_t first = std::exchange(size_, size_ + rows.count);
  for (size_t i = 0; i < rows.count; ++i) groups[rows[i]] = static_cast<uint32_t>(first + i);
}

Array<uint32_t> GroupTable::take_tags() {
  Array<uint32_t> tags = std::move(unseen_tags_);
  // Empty slots all write to one place past the end, which takes no branch.
  tags.resize(size_ + 1);
  for (const Bucket& bucket : buckets_) {
    for (size_t slot = 0; slot < Bucket::kSlots; ++slot)
      tags[bucket.groups[slot] | (size_ & -size_t{bucket.tags[slot] == 0})] = bucket.tags[slot];
  }
  tags.resize(size_);
  return tags;
}

std::vector<Vector> GroupTable::take_keys() {
  std::vector<Vector> keys;
  for (ColumnBuilder& key : keys_) keys.push_back(key.finish());
  size_ = 0;
  buckets_ = {};
  return keys;
}

}  // namespace thresher
