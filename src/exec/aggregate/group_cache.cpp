#include "exec/aggregate/group_cache.h"

#include <algorithm>

#include "kernels/gather.h"
#include "kernels/select.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"

namespace thresher {

namespace {

constexpr uint32_t kUnknown = UINT32_MAX;
/// Beyond 8 MB the array misses the cache as a hash table does.
constexpr uint64_t kMostCodes = uint64_t{1} << 21;
/// A row that skips the hash table saves about the time of clearing this many entries.
constexpr uint64_t kCreditPerRow = 16;
constexpr size_t kRestingBatches = 16;

}  // namespace

bool GroupCache::find_or_add(const Batch& batch, Rows rows, GroupTable& table, uint32_t* groups) {
  credit_ += kCreditPerRow * rows.count;
  if (resting_ > 0) {
    --resting_;
    return false;
  }
  if (!cover(batch)) {
    resting_ = forced_ ? 0 : kRestingBatches;
    return false;
  }
  uint32_t* codes = codes_.data();
  std::fill_n(codes, batch.row_count, 0);
  for (size_t key = 0; key < domains_.size(); ++key)
    add_codes(batch.columns[key], domains_[key], batch.row_count);
  gather_values(group_of_code_.data(), sizeof(uint32_t), codes, batch.row_count, groups);

  Rows missed{missed_.data(), 0};
  if (rows.count == batch.row_count) {
    missed.count =
        select_between(reinterpret_cast<const int32_t*>(groups), -1, -1, true, rows, missed_.data());
  } else {
    missed.count = std::copy_if(rows.begin(), rows.end(), missed_.data(),
                                [&](uint32_t row) { return groups[row] == kUnknown; }) -
                   missed_.data();
  }
  if (missed.count > 0) table.find_or_add(batch.columns, missed, groups);
  for (const uint32_t row : missed) group_of_code_[codes[row]] = groups[row];
  return true;
}

/// Makes the array cover the batch's keys, if that is possible and pays.
bool GroupCache::cover(const Batch& batch) {
  uint64_t size = 1;
  for (size_t key = 0; key < domains_.size(); ++key) {
    const Vector& column = batch.columns[key];
    Domain& domain = domains_[key];
    if (column.is_flat() && column.type().fits_int64()) {
      if (!cover_integers(domain, integer_range(column, batch.row_count))) return false;
    } else if (column.dictionary_id() == 0) {
      return false;
    } else if (column.dictionary_id() != domain.dictionary_id) {
      domain = {.dictionary_id = column.dictionary_id(), .size = column.entry_count()};
      is_stale_ = true;
    }
    size *= domain.size;
    if (size > kMostCodes) return false;
  }
  if (!is_stale_) return true;
  if (size > credit_ && !forced_) return false;
  credit_ -= std::min(size, credit_);
  group_of_code_.assign(size, kUnknown);
  is_stale_ = false;
  return true;
}

bool GroupCache::cover_integers(Domain& domain, IntegerRange range) {
  const IntegerRange old =
      domain.size < 2 ? IntegerRange{}
                      : IntegerRange{domain.base, domain.base + static_cast<int64_t>(domain.size - 2)};
  if (range.is_empty()) range = old.is_empty() ? IntegerRange{0, 0} : old;
  if (range.min >= old.min && range.max <= old.max) return true;
  range.include(old);
  if (range.span() >= kMostCodes) return false;
  // Growing by more than is needed keeps a drifting key from clearing the array for every batch.
  const auto slack = static_cast<int64_t>(range.span() / 4);
  if (range.min < old.min) range.min -= range.min > INT64_MIN + slack ? slack : 0;
  if (range.max > old.max) range.max += range.max < INT64_MAX - slack ? slack : 0;
  domain = {.base = range.min, .size = range.span() + 2};
  is_stale_ = true;
  return true;
}

void GroupCache::add_codes(const Vector& column, const Domain& domain, size_t count) {
  uint32_t* codes = codes_.data();
  const auto size = static_cast<uint32_t>(domain.size);
  if (domain.dictionary_id != 0) {
    run_for_cpu([=, entries = column.indices()] {
      for (size_t i = 0; i < count; ++i) codes[i] = codes[i] * size + entries[i];
    });
    return;
  }
  const int64_t* values = as_int64(column, count, widened_);
  const auto before_base = static_cast<uint32_t>(domain.base) - 1;
  if (column.may_have_nulls()) {
    for (size_t i = 0; i < count; ++i)
      codes[i] = codes[i] * size +
                 (get_bit(column.validity(), i) ? static_cast<uint32_t>(values[i]) - before_base : 0);
    return;
  }
  run_for_cpu([=] {
    for (size_t i = 0; i < count; ++i)
      codes[i] = codes[i] * size + (static_cast<uint32_t>(values[i]) - before_base);
  });
}

}  // namespace thresher
