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

}  // namespace

const uint32_t* identity_indices() { return kIdentity.data(); }
const uint32_t* zero_indices() { return kZeros.data(); }

size_t subtract_rows(Rows rows, Rows taken, uint32_t* out) {
  size_t kept = 0;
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

size_t Selection::checked_count(size_t count) {
  if (count > size_t{UINT32_MAX} + 1) {
    fail(ErrorKind::OutOfRange, "position {} does not fit in a selection's 32 bits", count - 1);
  }
  return count;
}

Selection Selection::identity(size_t count) {
  return from_predicate(count, [](size_t) { return true; });
}

void Selection::push(size_t position) {
  checked_count(std::max(position, position + 1));
  const size_t bytes = size_ * sizeof(uint32_t);
  if (!buffer_.is_unshared() || buffer_.capacity() < bytes + sizeof(uint32_t)) {
    buffer_.grow(bytes + sizeof(uint32_t), bytes);
  }
  buffer_.data<uint32_t>()[size_++] = static_cast<uint32_t>(position);
}

Selection Selection::compose(const Selection& earlier) const {
  if (size_ > 0 && begin()[size_ - 1] >= earlier.size_) {
    fail(ErrorKind::OutOfRange, "slot {} is past a selection of {}", begin()[size_ - 1], earlier.size_);
  }
  Buffer composed(size_ * sizeof(uint32_t));
  std::transform(begin(), end(), composed.data<uint32_t>(),
                 [&](uint32_t slot) { return earlier.begin()[slot]; });
  return {std::move(composed), size_};
}

Selection Selection::without(const Selection& taken) const {
  Buffer rest(size_ * sizeof(uint32_t));
  const size_t size = subtract_rows(rows(), taken.rows(), rest.data<uint32_t>());
  return {std::move(rest), size};
}

Selection Selection::complement(size_t count) const { return identity(count).without(*this); }

}  // namespace thresher
