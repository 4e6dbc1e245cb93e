#include "kernels/group_cache.h"

#include <algorithm>
#include <array>
#include <ranges>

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
/// After each failure in a row it rests twice as long, up to this power of two of batches.
constexpr size_t kLongestRest = 8;

bool are_read_alike(const Vector& left, const Vector& right, size_t count) {
  return left.dictionary_id() != 0 && right.dictionary_id() != 0 &&
         left.entry_count() == right.entry_count() &&
         (left.indices() == right.indices() ||
          std::equal(left.indices(), left.indices() + count, right.indices()));
}

/// Sets found[row] to known[codes[row]] for each of `rows`, which are among the first `count`. `look_up` is
/// given one row for each code that is not yet known, and sets theirs.
template <typename LookUp>
void recall(const Array<uint32_t>& known, const uint32_t* codes, size_t count, Rows rows, uint32_t* found,
            LookUp look_up) {
  gather_from(known, codes, count, found);
  std::array<uint32_t, kBatchCapacity + Buffer::kPadding> missed;
  const size_t missed_count = rows.count == count ? select_between(reinterpret_cast<const int32_t*>(found),
                                                                   -1, -1, true, rows, missed.data())
                                                  : std::ranges::copy_if(
                                                        rows, missed.data(),
                                                        [&](uint32_t row) {
                                                          return found[row] == kUnknown;
                                                        }).out -
                                                        missed.data();
  if (missed_count == 0) return;
  std::array<uint32_t, kBatchCapacity> places;
  Rows firsts{places.data(), 0};
  for (const uint32_t row : std::span(missed).first(missed_count)) {
    places[firsts.count] = row;
    firsts.count += std::exchange(known[codes[row]], 0) == kUnknown ? 1 : 0;
  }
  look_up(firsts);
  for (const uint32_t row : firsts) known[codes[row]] = found[row];
  for (const uint32_t row : std::span(missed).first(missed_count)) found[row] = known[codes[row]];
}

}  // namespace

bool GroupCache::find_or_add(std::span<const Vector> encoded, const Batch& batch, Rows rows,
                             GroupTable& table, uint32_t* groups) {
  credit_ += kCreditPerRow * rows.count;
  if (resting_ > 0) {
    --resting_;
    return false;
  }
  if (!(fits_digits(encoded, batch.row_count) || choose_digits(encoded, batch.row_count)) ||
      !compute_codes(encoded, batch)) {
    failures_ = std::min(failures_ + 1, kLongestRest);
    resting_ = forced_ ? 0 : size_t{1} << failures_;
    return false;
  }
  failures_ = 0;
  recall(group_of_code_, codes_.data(), batch.row_count, rows, groups,
         [&](Rows missed) { table.find_or_add(batch.columns, missed, groups); });
  return true;
}

bool GroupCache::fits_digits(std::span<const Vector> encoded, size_t count) const {
  return !digits_.empty() && std::ranges::all_of(digits_, [&](const Digit& digit) {
    return digit.dictionary_ids.empty() || std::ranges::all_of(digit.keys, [&](size_t key) {
             return are_read_alike(encoded[digit.keys[0]], encoded[key], count);
           });
  });
}

bool GroupCache::choose_digits(std::span<const Vector> encoded, size_t count) {
  std::vector<Digit> digits;
  for (size_t key = 0; key < key_count_; ++key) {
    if (encoded[key].dictionary_id() == 0 && !encoded[key].type().fits_int64()) return false;
    const auto alike = std::ranges::find_if(digits, [&](const Digit& digit) {
      return are_read_alike(encoded[digit.keys[0]], encoded[key], count);
    });
    (alike == digits.end() ? digits.emplace_back() : *alike).keys.push_back(key);
  }
  for (Digit& digit : digits) {
    if (digit.keys.size() == 1 && encoded[digit.keys[0]].type().fits_int64()) continue;
    digit.dictionary_ids.resize(digit.keys.size());
    std::vector<LogicalType> types;
    for (const size_t key : digit.keys) types.push_back(encoded[key].type());
    if (digits.size() > 1) digit.values = std::make_unique<GroupTable>(types, false);
  }
  // Integers go first: they are the cheaper way to find that the keys do not suit.
  std::ranges::partition(digits, [](const Digit& digit) { return digit.dictionary_ids.empty(); });
  digits_ = std::move(digits);
  is_stale_ = true;
  return true;
}

/// Makes the array cover the batch's codes, if that is possible and pays.
bool GroupCache::compute_codes(std::span<const Vector> encoded, const Batch& batch) {
  const size_t count = batch.row_count;
  uint32_t* codes = codes_.data();
  std::fill_n(codes, count, 0);
  uint64_t size = 1;
  for (Digit& digit : digits_) {
    const Vector& first = batch.columns[digit.keys[0]];
    if (digit.dictionary_ids.empty()) {
      if (!cover_integers(digit, integer_range(first, count))) return false;
      add_integers(digit, first, count);
    } else {
      if (!cover_dictionaries(digit, encoded) || size * digit.radix > kMostCodes) return false;
      const uint32_t* values =
          digit.values ? number_values(digit, encoded, count) : encoded[digit.keys[0]].indices();
      run_for_cpu([=, radix = static_cast<uint32_t>(digit.radix)] {
        for (size_t i = 0; i < count; ++i) codes[i] = codes[i] * radix + values[i];
      });
    }
    size *= digit.radix;
    if (size > kMostCodes) return false;
  }
  if (!is_stale_) return true;
  if (!pay_to_clear(size)) return false;
  group_of_code_.assign(size, kUnknown);
  is_stale_ = false;
  return true;
}

bool GroupCache::pay_to_clear(uint64_t entries) {
  if (entries > credit_ && !forced_) return false;
  credit_ -= std::min(entries, credit_);
  return true;
}

bool GroupCache::cover_integers(Digit& digit, IntegerRange range) {
  const IntegerRange old = digit.radix < 2
                               ? IntegerRange{}
                               : IntegerRange{digit.base, digit.base + static_cast<int64_t>(digit.radix - 2)};
  if (range.is_empty()) range = old.is_empty() ? IntegerRange{0, 0} : old;
  if (range.min >= old.min && range.max <= old.max) return true;
  range.include(old);
  if (range.span() >= kMostCodes) return false;
  // Growing by more than is needed keeps a drifting key from clearing the array for every batch.
  const auto slack = static_cast<int64_t>(range.span() / 4);
  if (range.min < old.min) range.min -= range.min > INT64_MIN + slack ? slack : 0;
  if (range.max > old.max) range.max += range.max < INT64_MAX - slack ? slack : 0;
  digit.base = range.min;
  digit.radix = range.span() + 2;
  is_stale_ = true;
  return true;
}

bool GroupCache::cover_dictionaries(Digit& digit, std::span<const Vector> encoded) {
  const auto ids =
      digit.keys | std::views::transform([&](size_t key) { return encoded[key].dictionary_id(); });
  if (std::ranges::equal(ids, digit.dictionary_ids)) return true;
  const size_t entries = encoded[digit.keys[0]].entry_count();
  if (digit.values) {
    if (entries > kMostCodes || !pay_to_clear(entries)) return false;
    digit.digit_of_entry.assign(entries, kUnknown);
  } else {
    digit.radix = entries;
    is_stale_ = true;
  }
  std::ranges::copy(ids, digit.dictionary_ids.begin());
  return true;
}

const uint32_t* GroupCache::number_values(Digit& digit, std::span<const Vector> encoded, size_t count) {
  recall(digit.digit_of_entry, encoded[digit.keys[0]].indices(), count, Rows::all(count), numbers_.data(),
         [&](Rows missed) {
           std::vector<Vector> columns;
           for (const size_t key : digit.keys) columns.push_back(encoded[key]);
           digit.values->find_or_add(columns, missed, numbers_.data());
           digit.numbered_entries += missed.count;
         });
  // Where the rows of a build side mostly differ, numbering would hash each once more for nothing.
  if (digit.keys.size() > 1 && digit.numbered_entries > kBatchCapacity &&
      4 * digit.values->size() > 3 * digit.numbered_entries) {
    digit.values = nullptr;
    digit.radix = digit.digit_of_entry.size();
    is_stale_ = true;
    return encoded[digit.keys[0]].indices();
  }
  if (const size_t size = digit.values->size(); size > digit.radix) {
    // Values that have grown this many are likely to go on until they are as many as the entries.
    const size_t most = std::max(size, digit.digit_of_entry.size());
    digit.radix =
        8 * size > most && size > kBatchCapacity ? std::max(most, size + size / 8) : size + size / 2;
    is_stale_ = true;
  }
  return numbers_.data();
}

void GroupCache::add_integers(const Digit& digit, const Vector& column, size_t count) {
  uint32_t* codes = codes_.data();
  const auto radix = static_cast<uint32_t>(digit.radix);
  const int64_t* values = as_int64(column, count, widened_);
  const auto before_base = static_cast<uint32_t>(digit.base) - 1;
  uint32_t* numbers = numbers_.data();
  run_for_cpu([=] {
    for (size_t i = 0; i < count; ++i) numbers[i] = static_cast<uint32_t>(values[i]) - before_base;
  });
  fill_nulls(column, count, 0, numbers);
  run_for_cpu([=] {
    for (size_t i = 0; i < count; ++i) codes[i] = codes[i] * radix + numbers[i];
  });
}

}  // namespace thresher
