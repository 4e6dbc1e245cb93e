#include "vector/selection.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"

namespace thresher {
namespace {

using PaddedIndices = std::array<uint32_t, kBatchCapacity + Buffer::kPadding / sizeof(uint32_t)>;

alignas(64) constexpr PaddedIndices kZeros{};
alignas(64) constexpr PaddedIndices kIdentity = [] {
  PaddedIndices indices{};
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}();

void check_position(size_t position) {
  if (position > UINT32_MAX) {
    fail(ErrorKind::OutOfRange, "position {} does not fit in a selection's 32 bits", position);
  }
}

}  // namespace

const uint32_t* identity_indices() { return kIdentity.data(); }
const uint32_t* zero_indices() { return kZeros.data(); }

size_t subtract_rows(Rows rows, Rows taken, uint32_t* out) {
  size_t kept = 0;
  // Each step of a merge waits for the last, which marking a batch's positions avoids.
  if (rows.count > 0 && taken.count > 0 &&
      std::max(rows[rows.count - 1], taken[taken.count - 1]) < kBatchCapacity) {
    std::array<uint8_t, kBatchCapacity> is_taken{};
    for (const uint32_t position : taken) is_taken[position] = 1;
    for (const uint32_t position : rows) {
      out[kept] = position;
      kept += 1 - is_taken[position];
    }
    return kept;
  }
  size_t slot = 0;
  for (size_t taken_slot = 0; slot < rows.count && taken_slot < taken.count;) {
    const uint32_t position = rows[slot];
    const uint32_t next_taken = taken[taken_slot];
    out[kept] = position;
    kept += position < next_taken ? 1 : 0;
    slot += position <= next_taken ? 1 : 0;
    taken_slot += position >= next_taken ? 1 : 0;
  }
  for (; slot < rows.count; ++slot) out[kept++] = rows[slot];
  return kept;
}

Selection Selection::with_capacity(size_t capacity) {
  if (capacity > 0) check_position(capacity - 1);
  return SelectionStorage::adopt(Buffer(capacity * sizeof(uint32_t)), 0);
}

Selection Selection::identity(size_t count) {
  return from_predicate(count, [](size_t) { return true; });
}

Selection Selection::from_indices(std::span<const uint32_t> indices) {
  Selection selection = with_capacity(indices.size());
  for (const uint32_t position : indices) selection.push(position);
  return selection;
}

Selection::Selection(const Selection& other)
    : Selection(SelectionStorage::adopt(SelectionStorage::of(other), other.size_)) {}

Selection::~Selection() { Buffer::adopt(indices_); }

void Selection::push(size_t position) {
  check_position(position);
  if (size_ > 0 && position <= indices_[size_ - 1]) {
    fail(ErrorKind::InvalidInput, "a selection ascends, so {} cannot follow {}", position,
         indices_[size_ - 1]);
  }
  Buffer buffer = Buffer::adopt(indices_);
  const bool has_room = buffer.is_unshared() && buffer.capacity() >= (size_ + 1) * sizeof(uint32_t);
  buffer.release();
  if (!has_room) {
    Buffer larger(2 * (size_ + 1) * sizeof(uint32_t));
    std::ranges::copy(*this, larger.data<uint32_t>());
    *this = SelectionStorage::adopt(std::move(larger), size_);
  }
  indices_[size_++] = static_cast<uint32_t>(position);
}

Selection Selection::compose(const Selection& earlier) const {
  if (size_ > 0 && indices_[size_ - 1] >= earlier.size_) {
    fail(ErrorKind::OutOfRange, "slot {} is past a selection of {}", indices_[size_ - 1], earlier.size_);
  }
  Selection composed = with_capacity(size_);
  std::ranges::transform(*this, composed.indices_, [&](uint32_t slot) { return earlier.indices_[slot]; });
  composed.size_ = size_;
  return composed;
}

Selection Selection::without(const Selection& taken) const {
  Selection rest = with_capacity(size_);
  rest.size_ = subtract_rows(rows_of(*this), rows_of(taken), rest.indices_);
  return rest;
}

Selection Selection::complement(size_t count) const { return identity(count).without(*this); }

}  // namespace thresher
