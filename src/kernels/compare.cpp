#include "kernels/compare.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "base/unaligned.h"
#include "kernels/gather.h"
#include "kernels/masked_text.h"
#include "kernels/nested_compare.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "vector/key_order.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

/// As `==`, but without a call for strings of an ordinary size.
[[gnu::always_inline]] inline bool same_text(const StringView& left, const StringView& right) {
  // Short strings, and long ones that come from one dictionary, are the same view.
  if (((left.head() ^ right.head()) | (left.tail() ^ right.tail())) == 0) return true;
  if (left.is_inline() || left.head() != right.head()) return false;
  const auto difference = [a = left.data(), b = right.data()](size_t offset) {
    return load_unaligned<uint64_t>(a + offset) ^ load_unaligned<uint64_t>(b + offset);
  };
  const size_t last = left.size() - 8;
  if (last > 60) return std::memcmp(left.data(), right.data(), left.size()) == 0;
  if (last > 28) {
    uint64_t differing = difference(last);
#pragma unroll
    for (size_t offset = 4; offset < 60; offset += 8) differing |= difference(std::min(offset, last));
    return differing == 0;
  }
  return (difference(4) | difference(std::min<size_t>(12, last)) | difference(std::min<size_t>(20, last)) |
          difference(last)) == 0;
}

void match_mostly_by_views(const StringView* left, const uint32_t* left_entries, const StringView* right,
                           const uint32_t* right_entries, size_t count, uint8_t* same) {
#pragma unroll 4
  for (size_t i = 0; i < count; ++i) {
    const StringView& a = left[left_entries[i]];
    const StringView& b = right[right_entries[i]];
    if (((a.head() ^ b.head()) | (a.tail() ^ b.tail())) != 0) [[unlikely]]
      same[i] &= static_cast<uint8_t>(a == b);
  }
}

/// Gathering the right values first lets many be compared at once.
template <typename T>
void match_in_order(const T* left, const T* right, const uint32_t* right_entries, size_t count,
                    uint8_t* same) {
  std::array<T, kBatchCapacity> gathered;
  if (right_entries != identity_indices()) {
    gather_values(right, sizeof(T), right_entries, count, gathered.data());
    right = gathered.data();
  }
  run_for_cpu([=] {
    uint8_t* __restrict flags = same;
    for (size_t i = 0; i < count; ++i) flags[i] &= static_cast<uint8_t>(left[i] == right[i]);
  });
}

template <typename T, typename Test>
void compare_values(const Vector& left, const Vector& right, size_t count, bool negate,
                    uint8_t* __restrict out, Test test) {
  const auto compare = [=, a = left.values<T>(), b = right.values<T>(), is_left_flat = left.is_flat(),
                        is_right_flat = right.is_flat()] {
    uint8_t* __restrict flags = out;
    const T first_a = a[0];
    const T first_b = b[0];
    if (is_left_flat && is_right_flat) {
      for (size_t i = 0; i < count; ++i) flags[i] = test(a[i], b[i]) != negate;
    } else if (is_left_flat) {
      for (size_t i = 0; i < count; ++i) flags[i] = test(a[i], first_b) != negate;
    } else if (is_right_flat) {
      for (size_t i = 0; i < count; ++i) flags[i] = test(first_a, b[i]) != negate;
    } else {
      std::fill_n(flags, count, test(first_a, first_b) != negate);
    }
  };
  if (count == 0) return;
  if constexpr (sizeof(T) <= sizeof(uint64_t)) {
    run_for_cpu(compare);
  } else {
    compare();
  }
}

}  // namespace

void compare_vectors(Comparison comparison, const Vector& left, const Vector& right, size_t count,
                     Vector& result) {
  using enum Comparison;
  if (comparison == Greater || comparison == LessEqual) {
    return compare_vectors(mirrored(comparison), right, left, count, result);
  }
  auto* out = result.reset<uint8_t>(TypeId::Boolean, count);
  const bool negate = comparison == NotEqual || comparison == GreaterEqual || comparison == Distinct;
  if (left.type().is_nested()) {
    compare_nested_rows(is_ordering(comparison), left, right, count, out);
    for (size_t i = 0; i < count; ++i) out[i] ^= negate ? 1 : 0;
  } else {
    dispatch_physical(left.type().physical(), [&]<typename T>() {
      if (is_ordering(comparison)) {
        compare_values<T>(left, right, count, negate, out,
                          [](const T& a, const T& b) { return key_less(a, b); });
      } else {
        compare_values<T>(left, right, count, negate, out,
                          [](const T& a, const T& b) { return key_equal(a, b); });
      }
    });
  }
  if (!is_null_safe(comparison)) {
    propagate_nulls(left, count, result);
    propagate_nulls(right, count, result);
  } else if (left.may_have_nulls() || right.may_have_nulls()) {
    for (size_t i = 0; i < count; ++i) {
      if (left.is_null(i) || right.is_null(i)) out[i] = (left.is_null(i) == right.is_null(i)) != negate;
    }
  }
}

void propagate_nulls(const Vector& source, size_t count, Vector& result) {
  if (!source.may_have_nulls() || (source.is_constant() && !source.is_null(0))) return;
  uint64_t* validity = result.mutable_validity();
  for (size_t word = 0; word < bitmap_words(count); ++word) {
    validity[word] &= source.is_constant() ? 0 : source.validity()[word];
  }
}

void match_keys(const Vector& left, const uint32_t* left_rows, const Vector& right,
                const uint32_t* right_rows, size_t count, uint8_t* __restrict same) {
  std::array<uint32_t, kBatchCapacity> left_scratch;
  std::array<uint32_t, kBatchCapacity> right_scratch;
  const uint32_t* lefts = entries_of(left, left_rows, count, left_scratch.data());
  const uint32_t* rights = entries_of(right, right_rows, count, right_scratch.data());
  if (left.type().is_nested()) return match_nested_entries(left, lefts, right, rights, count, same);
  dispatch_physical(left.type().physical(), [&]<typename T>() {
    const T* a = left.values<T>();
    const T* b = right.values<T>();
    const uint32_t* places = rights;
    // A string's text takes a second miss, and the rows that stream past leave little of the cache.
    const size_t near_bytes = std::is_same_v<T, StringView> ? kCachedBytes / 32 : kCachedBytes;
    const Array<T> near(right.entry_count() * sizeof(T) > near_bytes ? count : 0);
    if (!near.empty()) {
      gather_from(b, right.entry_count(), sizeof(T), rights, count, near.data());
      b = near.data();
      places = identity_indices();
    }
    const auto equal = [=, is_far = !near.empty()](size_t i) {
      if constexpr (std::is_same_v<T, StringView>) {
        if (is_far) prefetch_text(b[std::min(i + kTextPrefetchDistance, count - 1)]);
        return same_text(a[lefts[i]], b[places[i]]);
      } else {
        return key_equal(a[lefts[i]], b[places[i]]);
      }
    };
    if (!left.may_have_nulls() && !right.may_have_nulls()) {
      if constexpr (std::is_same_v<T, StringView>) {
        // If views alone decide, the plain loop is the quicker. The first rows tell.
        constexpr size_t kSampledRows = 16;
        bool reads_text = false;
        for (size_t i = 0; i < std::min(count, kSampledRows); ++i)
          reads_text |= !a[lefts[i]].is_inline() && a[lefts[i]].tail() != b[places[i]].tail();
        if (const MaskedText* masked = reads_text ? masked_text() : nullptr)
          return masked->match(a, lefts, b, places, count, !near.empty(), same);
        if (!reads_text) return match_mostly_by_views(a, lefts, b, places, count, same);
      }
      if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(uint64_t)) {
        if (lefts == identity_indices()) return match_in_order(a, b, places, count, same);
      }
      for (size_t i = 0; i < count; ++i) same[i] &= equal(i);
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      const bool left_null = left.is_null_entry(lefts[i]);
      const bool right_null = right.is_null_entry(rights[i]);
      same[i] &= left_null || right_null ? left_null == right_null : equal(i);
    }
  });
}

void match_neighbours(const Vector& column, size_t count, uint8_t* __restrict same) {
  if (!column.is_flat()) {
    return run_for_cpu([=, entries = column.indices()] {
      for (size_t i = 1; i < count; ++i) same[i] &= static_cast<uint8_t>(entries[i] == entries[i - 1]);
    });
  }
  if (column.may_have_nulls() || column.type().is_nested())
    return match_keys(column, identity_indices() + 1, column, identity_indices(), count - 1, same + 1);
  dispatch_physical(column.type().physical(), [&]<typename T>() {
    const T* values = column.values<T>();
    for (size_t i = 1; i < count; ++i) same[i] &= key_equal(values[i], values[i - 1]);
  });
}

EntryComparator entry_comparator(PhysicalType type) {
  if (type == PhysicalType::Nested) return compare_nested_entries;
  return dispatch_physical(type, []<typename T>() -> EntryComparator {
    return [](const Vector& left, size_t left_entry, const Vector& right, size_t right_entry) {
      const T& a = left.values<T>()[left_entry];
      const T& b = right.values<T>()[right_entry];
      return key_equal(a, b) ? 0 : key_less(a, b) ? -1 : 1;
    };
  });
}

IntegerRange integer_range(const Vector& column, size_t count) {
  return dispatch_physical(column.type().physical(), [&]<typename T>() -> IntegerRange {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, uint64_t>) {
      const T* values = column.values<T>();
      if (!column.may_have_nulls() && count > 0) {
        return run_for_cpu([=] {
          T min = values[0];
          T max = values[0];
          for (size_t i = 0; i < count; ++i) {
            min = std::min(min, values[i]);
            max = std::max(max, values[i]);
          }
          return IntegerRange{min, max};
        });
      }
      IntegerRange range;
      for (size_t first = 0; first < count; first += kBatchCapacity) {
        const size_t size = std::min(kBatchCapacity, count - first);
        std::array<uint8_t, kBatchCapacity> flags;
        expand_bits(column.validity() + first / 64, size, flags.data());
        if (std::memchr(flags.data(), 1, size) == nullptr) continue;
        range.include(run_for_cpu([=, is_valid = flags.data(), part = values + first] {
          T min = std::numeric_limits<T>::max();
          T max = std::numeric_limits<T>::min();
          for (size_t i = 0; i < size; ++i) {
            const T value = part[i];
            min = std::min(min, is_valid[i] != 0 ? value : std::numeric_limits<T>::max());
            max = std::max(max, is_valid[i] != 0 ? value : std::numeric_limits<T>::min());
          }
          return IntegerRange{min, max};
        }));
      }
      return range;
    }
    return {INT64_MIN, INT64_MAX};
  });
}

}  // namespace thresher
