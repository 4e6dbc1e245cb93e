#include "formats/arrow/array_hasher.h"

#include <map>
#include <numeric>

#include "formats/arrow/array_reader.h"
#include "formats/arrow/array_window.h"
#include "kernels/group_by_tag.h"
#include "kernels/hash.h"
#include "kernels/mixers.h"
#include "kernels/pick_by_tag.h"
#include "kernels/simd_folds.h"
#include "kernels/simd_target.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

using Kind = ArrayLayout::Kind;

/// Enough that each of a hundred members has rows worth a call, and few enough to stay in the cache.
constexpr size_t kChunkRows = 4 * kBatchCapacity;

constexpr auto kInOrder = [] {
  std::array<uint32_t, kChunkRows> numbers;
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// Row rows[i] of the window is to be folded into hashes[places[i]].
struct Picks {
  const uint32_t* rows;
  const uint32_t* places;
  size_t count;
  uint64_t* hashes;

  bool is_in_order() const { return rows == kInOrder.data() && places == kInOrder.data(); }

  /// Replaces each hash with `fold(hash, row)`.
  template <typename Fold>
  void apply(Fold fold) const {
    run_for_cpu([&] {
      // Copies, which the stores cannot change.
      const Picks own = *this;
      const Fold own_fold = fold;
      if (is_in_order()) {
        for (size_t i = 0; i < own.count; ++i) own.hashes[i] = own_fold(own.hashes[i], i);
      } else {
        for (size_t i = 0; i < own.count; ++i)
          own.hashes[own.places[i]] = own_fold(own.hashes[own.places[i]], own.rows[i]);
      }
    });
  }
};

bool is_held_as_stored(const ArrayLayout& layout) {
  return layout.kind == Kind::FixedWidth && layout.convert == nullptr;
}

/// Writes a word for each of `count` booleans.
void read_bits(const ArrayWindow& window, size_t first, size_t count, uint64_t* words) {
  size_t i = 0;
  for (; i < count && (window.first + first + i) % 8 != 0; ++i) words[i] = window.bit(1, first + i) ? 1 : 0;
  const size_t whole_bytes = (count - i) / 8;
  run_for_cpu([=, bytes = window.buffer(1) + (window.first + first + i) / 8, out = words + i] {
#pragma clang loop vectorize(disable)
    for (size_t byte = 0; byte < whole_bytes; ++byte) {
      using Words = uint64_t __attribute__((ext_vector_type(8)));
      const Words bits = Words(bytes[byte]) >> Words{0, 1, 2, 3, 4, 5, 6, 7} & 1;
      std::memcpy(out + 8 * byte, &bits, sizeof(bits));
    }
  });
  for (i += 8 * whole_bytes; i < count; ++i) words[i] = window.bit(1, first + i) ? 1 : 0;
}

/// Whatever is unusual goes through an `ArrayReader`, which also has the words for what is invalid.
template <typename Mixer>
class ArrayHasher {
 public:
  ArrayHasher(const Hasher& hasher, Mixer mixer, std::string_view column_name)
      : hasher_(hasher), mixer_(mixer), column_name_(column_name) {}

  void fold(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) {
    if (!fold_in_place(layout, window, picks)) fold_through_vectors(layout, window, picks);
  }

  /// Works like `fold` on rows in order whose hashes are yet to be set to `seed`.
  void start(const ArrayLayout& layout, const ArrayWindow& window, uint64_t seed, Picks picks) {
    if (hash_consecutive_members(layout, window, seed, picks)) return;
    run_for_cpu([=] { std::fill_n(picks.hashes, picks.count, seed); });
    fold(layout, window, picks);
  }

 private:
  /// Returns false, having changed no hash, for a layout that it does not know; and for invalid rows.
  bool fold_in_place(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) {
    if (layout.kind == Kind::SparseUnion || layout.kind == Kind::DenseUnion)
      return fold_union(layout, window, picks);
    if (layout.kind == Kind::Offsets && layout.width == sizeof(uint32_t)) return fold_strings(window, picks);
    if (layout.kind == Kind::List && layout.width == sizeof(uint32_t))
      return fold_lists(layout.children[0], window, picks);
    if (layout.kind == Kind::Bits) {
      if (simd_ != nullptr && picks.is_in_order() && !window.may_have_nulls()) {
        fold_words(picks, [&window](size_t first, size_t count, uint64_t* words) {
          read_bits(window, first, count, words);
        });
        return true;
      }
      fold_valid(window, picks, [mixer = mixer_, window](uint64_t hash, size_t row) {
        return mixer.word(hash, window.bit(1, row));
      });
      return true;
    }
    if (!is_held_as_stored(layout)) return false;
    dispatch_physical(layout.type.physical(), [&]<typename T>() {
      if constexpr (sizeof(T) <= sizeof(uint64_t)) {
        if (simd_ != nullptr && picks.is_in_order() && !window.may_have_nulls()) {
          const uint8_t* values = window.start(1, sizeof(T));
          if (std::is_same_v<T, int64_t>) return simd_->fold_words(values, picks.count, picks.hashes);
          return fold_words(picks, [=](size_t first, size_t count, uint64_t* words) {
            run_for_cpu([=] {
              for (size_t i = 0; i < count; ++i)
                words[i] = mix_value(WordReader(), 0, load_at<T>(values, first + i));
            });
          });
        }
      }
      if constexpr (!std::is_same_v<T, StringView>) {
        fold_valid(window, picks,
                   [mixer = mixer_, values = window.start(1, sizeof(T))](uint64_t hash, size_t row) {
                     return mix_value(mixer, hash, load_at<T>(values, row));
                   });
      }
    });
    return true;
  }

  template <typename Fold>
  void fold_valid(const ArrayWindow& window, Picks picks, Fold fold) const {
    if (!window.may_have_nulls()) return picks.apply(fold);
    for (size_t i = 0; i < picks.count; ++i) {
      uint64_t& hash = picks.hashes[picks.places[i]];
      hash = window.bit(0, picks.rows[i]) ? fold(hash, picks.rows[i]) : mixer_.word(hash, kNullWord);
    }
  }

  /// `read(first, count, words)` writes the words of some of the picks. Needs `simd_`.
  template <typename Read>
  void fold_words(Picks picks, Read read) const {
    std::array<uint64_t, 512> words;
    for (size_t first = 0; first < picks.count; first += words.size()) {
      const size_t count = std::min(words.size(), picks.count - first);
      read(first, count, words.data());
      if (picks.places == kInOrder.data()) {
        simd_->fold_words(words.data(), count, picks.hashes + first);
      } else {
        Picks{kInOrder.data(), picks.places + first, count, picks.hashes}.apply(
            [&words](uint64_t hash, size_t i) { return FastMixer::word(hash, words[i]); });
      }
    }
  }

  bool fold_strings(const ArrayWindow& window, Picks picks) const {
    const char* bytes = window.buffer<char>(2);
    if (bytes == nullptr) return false;
    const uint64_t limit =
        std::max(load_at<int32_t>(window.buffer(1), window.array.offset + window.array.length), 0);
    bool is_valid = true;
    if (simd_ != nullptr && !window.may_have_nulls()) {
      fold_words(picks, [&](size_t first, size_t count, uint64_t* words) {
        is_valid &= simd_->digest_ranges(bytes, limit, window.start(1, sizeof(uint32_t)), picks.rows + first,
                                         count, words);
      });
      return is_valid;
    }
    fold_valid(window, picks,
               [=, &is_valid, mixer = mixer_, offsets = window.start(1, sizeof(uint32_t))](uint64_t hash,
                                                                                           size_t row) {
                 const uint64_t begin = load_at<uint32_t>(offsets, row);
                 const uint64_t size = load_at<uint32_t>(offsets, row + 1) - static_cast<uint32_t>(begin);
                 const char* data = bytes + begin;
                 std::array<char, StringView::kInlineSize> padded;
                 if (begin + size + padded.size() > limit) [[unlikely]] {
                   if (begin + size > limit) return uint64_t{is_valid = false};
                   if (size < padded.size()) {
                     padded = {};
                     data = static_cast<char*>(std::memcpy(padded.data(), data, size));
                   }
                 }
                 return mixer.bytes(hash, data, size);
               });
    return is_valid;
  }

  bool fold_lists(const ArrayLayout& items, const ArrayWindow& window, Picks picks) const {
    const ArrayWindow child = window.range_of(*window.array.children[0], 0, 0);
    if (!is_held_as_stored(items) || child.may_have_nulls()) return false;
    bool is_valid = true;
    dispatch_physical(items.type.physical(), [&]<typename T>() {
      if constexpr (!std::is_same_v<T, StringView>) {
        const uint8_t* offsets = window.start(1, sizeof(uint32_t));
        const uint8_t* values = child.array.length > 0 ? child.start(1, sizeof(T)) : nullptr;
        const int64_t limit = child.array.length;
        if constexpr (sizeof(T) <= sizeof(uint64_t)) {
          if (fold_short_lists<T>(window, values, limit, picks)) return;
        }
        fold_valid(window, picks, [=, &is_valid, mixer = mixer_](uint64_t hash, size_t row) {
          const int64_t begin = load_at<int32_t>(offsets, row);
          const int64_t end = load_at<int32_t>(offsets, row + 1);
          if (begin < 0 || begin > end || end > limit) [[unlikely]]
            return uint64_t{is_valid = false};
          uint64_t sum = end - begin;
          for (int64_t item = begin; item < end; ++item)
            sum += mix_value(mixer, item_seed(item - begin), load_at<T>(values, item));
          return mixer.word(hash, sum);
        });
      }
    });
    return is_valid;
  }

  /// Hashes the items of many lists in one run, which takes no branch on their lengths. Returns false, having
  /// changed no hash, unless the rows are in order, not NULL, and all short.
  template <typename T>
  bool fold_short_lists(const ArrayWindow& window, const uint8_t* values, int64_t limit, Picks picks) const {
    constexpr size_t kLongest = 8;
    constexpr size_t kLists = 256;
    if (simd_ == nullptr || !picks.is_in_order() || window.may_have_nulls() || limit == 0) return false;
    const auto start_of = [offsets = window.start(1, sizeof(uint32_t))](size_t row) {
      return load_at<uint32_t>(offsets, row);
    };
    const uint32_t longest = run_for_cpu([=, count = picks.count] {
      uint32_t most = 0;
      for (size_t row = 0; row < count; ++row) most = std::max(most, start_of(row + 1) - start_of(row));
      return most;
    });
    if (longest > kLongest || start_of(0) > start_of(picks.count) ||
        start_of(picks.count) > std::min<int64_t>(limit, INT32_MAX))
      return false;
    std::array<uint64_t, (kLists + 1) * kLongest> sums;
    std::array<uint64_t, kLists * kLongest> words;
    for (size_t first = 0; first < picks.count; first += kLists) {
      const size_t count = std::min(kLists, picks.count - first);
      const uint32_t base = start_of(first);
      const size_t items = start_of(first + count) - base;
      run_for_cpu([=, seeds = sums.data() + 1, out = words.data()] {
        // The next list overwrites the seeds that are too many.
        for (size_t row = first; row < first + count; ++row) {
          uint64_t* const own = seeds + (start_of(row) - base);
          for (size_t position = 0; position < kLongest; ++position) own[position] = item_seed(position);
        }
        for (size_t i = 0; i < items; ++i) out[i] = mix_value(WordReader(), 0, load_at<T>(values, base + i));
      });
      simd_->fold_words(words.data(), items, sums.data() + 1);
      // A list's word is its length plus the hashes of its items.
      uint64_t total = sums[0] = 0;
#pragma unroll 4
      for (size_t i = 1; i <= items; ++i) sums[i] = total += sums[i] + 1;
      uint64_t before = 0;
      for (size_t i = 0; i < count; ++i) {
        const uint64_t after = sums[start_of(first + i + 1) - base];
        words[i] = after - std::exchange(before, after);
      }
      simd_->fold_words(words.data(), count, picks.hashes + first);
    }
    return true;
  }

  static ArrayWindow member_of(const ArrayLayout& layout, const ArrayWindow& window, size_t member) {
    return window.range_of(*window.array.children[member], layout.kind == Kind::DenseUnion ? 0 : window.first,
                           0);
  }

  bool fold_union(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) {
    const size_t member_count = layout.children.size();
    bool are_alike = member_count > 1;
    for (size_t member = 0; are_alike && member < member_count; ++member) {
      const ArrayLayout& own = layout.children[member];
      are_alike = is_held_as_stored(own) && own.type.physical() == layout.children[0].type.physical() &&
                  !member_of(layout, window, member).may_have_nulls();
    }
    if (!are_alike) return fold_member_by_member(layout, window, picks);
    return dispatch_physical(layout.children[0].type.physical(), [&]<typename T>() {
      if constexpr (std::is_same_v<T, StringView>) {
        return false;
      } else {
        return fold_like_members<T>(layout, window, picks);
      }
    });
  }

  /// One pass, through tables by type id. An unknown id has no values and no rows.
  template <typename T>
  bool fold_like_members(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) const {
    std::array<const uint8_t*, 256> bases{};
    std::array<uint32_t, 256> lengths{};
    for (size_t member = 0; member < layout.children.size(); ++member) {
      const ArrayWindow values = member_of(layout, window, member);
      if (values.array.length == 0) continue;
      bases[layout.type_ids[member]] = values.start(1, sizeof(T));
      lengths[layout.type_ids[member]] = std::min<int64_t>(values.array.length, INT32_MAX);
    }
    const uint8_t* ids = window.start(0, 1);
    bool is_valid = true;
    if (layout.kind == Kind::SparseUnion) {
      picks.apply([&bases, &is_valid, ids, mixer = mixer_](uint64_t hash, size_t row) {
        const uint8_t* base = bases[ids[row]];
        if (base == nullptr) [[unlikely]]
          return uint64_t{is_valid = false};
        return mix_value(mixer, hash, load_at<T>(base, row));
      });
    } else {
      picks.apply([&bases, &lengths, &is_valid, ids, mixer = mixer_,
                   offsets = window.start(1, sizeof(uint32_t))](uint64_t hash, size_t row) {
        const auto offset = load_at<uint32_t>(offsets, row);
        if (offset >= lengths[ids[row]]) [[unlikely]]
          return uint64_t{is_valid = false};
        return mix_value(mixer, hash, load_at<T>(bases[ids[row]], offset));
      });
    }
    return is_valid;
  }

  /// Where a dense union's rows take about all of a range of each member, those ranges are hashed in order
  /// and the rows pick from them. Returns false, with the hashes undefined, for anything else.
  bool hash_consecutive_members(const ArrayLayout& layout, const ArrayWindow& window, uint64_t seed,
                                Picks picks) {
    const size_t count = picks.count;
    if (layout.kind != Kind::DenseUnion) return false;
    const uint8_t* ids = window.start(0, 1);
    const uint8_t* offsets = window.start(1, sizeof(uint32_t));
    // A member's offsets should ascend, so its first and last rows tell its range.
    const auto find_ends = [&](bool from_last) {
      std::array<int64_t, 256> ends;
      ends.fill(-1);
      for (size_t i = 0, missing = layout.children.size(); i < count && missing > 0; ++i) {
        const size_t row = from_last ? count - 1 - i : i;
        if (ends[ids[row]] >= 0) continue;
        ends[ids[row]] = load_at<uint32_t>(offsets, row);
        --missing;
      }
      return ends;
    };
    const std::array<int64_t, 256> firsts = find_ends(false);
    const std::array<int64_t, 256> lasts = find_ends(true);
    static_assert(kChunkRows <= UINT16_MAX);
    TagRanges ranges;
    Array<uint64_t> hashes(count);
    size_t used = 0;
    for (size_t member = 0; member < layout.children.size(); ++member) {
      const uint8_t id = layout.type_ids[member];
      const ArrowArray& child = *window.array.children[member];
      if (firsts[id] < 0) continue;
      if (lasts[id] < firsts[id] || lasts[id] >= std::min<int64_t>(child.length, INT32_MAX)) return false;
      const auto size = static_cast<uint32_t>(lasts[id] - firsts[id] + 1);
      if (size > count - used) return false;
      uint64_t* own = hashes.data() + std::exchange(used, used + size);
      run_for_cpu([=] { std::fill_n(own, size, seed); });
      if (layout.children[member].type.id() == TypeId::Union ||
          !fold_in_place(layout.children[member], window.range_of(child, firsts[id], 0),
                         {kInOrder.data(), kInOrder.data(), size, own}))
        return false;
      ranges.set(id, static_cast<uint32_t>(firsts[id]), size, static_cast<uint32_t>(used - size));
    }
    return pick_by_tag(ids, offsets, count, ranges, hashes.data(), picks.hashes);
  }

  bool fold_member_by_member(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) {
    const bool is_in_order = picks.is_in_order();
    const uint8_t* tags = window.start(0, 1);
    const Array<uint8_t> picked_tags(is_in_order ? 0 : picks.count);
    if (!is_in_order) {
      for (size_t i = 0; i < picks.count; ++i) picked_tags[i] = tags[picks.rows[i]];
      tags = picked_tags.data();
    }
    const Array<uint32_t> rows(picks.count);
    if (std::memcmp(tags, tags + 1, picks.count - 1) == 0) {
      const size_t member = std::ranges::find(layout.type_ids, tags[0]) - layout.type_ids.begin();
      return member < layout.children.size() && fold_member(layout, window, member, picks, rows.data());
    }
    const Array<uint32_t> places(picks.count);
    std::array<uint32_t, LogicalType::kMaxUnionMembers + 1> starts;
    group_by_tag(tags, picks.count, layout.type_ids, places.data(), starts.data());
    if (starts[layout.children.size()] < picks.count) return false;
    for (size_t i = 0; !is_in_order && i < picks.count; ++i) {
      rows[i] = picks.rows[places[i]];
      places[i] = picks.places[places[i]];
    }
    for (size_t member = 0; member < layout.children.size(); ++member) {
      const size_t start = starts[member];
      const Picks own{(is_in_order ? places : rows).data() + start, places.data() + start,
                      starts[member + 1] - start, picks.hashes};
      if (own.count > 0 && !fold_member(layout, window, member, own, rows.data() + start)) return false;
    }
    return true;
  }

  /// For rows of a union that all select one member. `scratch` has room for them, and may be `picks.rows`.
  bool fold_member(const ArrayLayout& layout, const ArrayWindow& window, size_t member, Picks picks,
                   uint32_t* scratch) {
    if (layout.kind == Kind::DenseUnion) {
      const uint8_t* offsets = window.start(1, sizeof(uint32_t));
      const uint32_t largest = run_for_cpu([=, rows = picks.rows, count = picks.count] {
        uint32_t most = 0;
        if (rows == kInOrder.data()) {
          for (size_t i = 0; i < count; ++i)
            most = std::max(most, scratch[i] = load_at<uint32_t>(offsets, i));
        } else {
          for (size_t i = 0; i < count; ++i)
            most = std::max(most, scratch[i] = load_at<uint32_t>(offsets, rows[i]));
        }
        return most;
      });
      if (largest >= std::min<int64_t>(window.array.children[member]->length, INT32_MAX)) return false;
      picks.rows = scratch;
    }
    fold(layout.children[member], member_of(layout, window, member), picks);
    return true;
  }

  void fold_through_vectors(const ArrayLayout& layout, const ArrayWindow& window, Picks picks) {
    ArrayReader& reader = readers_.try_emplace(&layout, layout, column_name_).first->second;
    const Array<uint64_t> some(std::min(picks.count, kBatchCapacity));
    for (size_t first = 0; first < picks.count; first += kBatchCapacity) {
      const size_t count = std::min(kBatchCapacity, picks.count - first);
      reader.read(picks.is_in_order() ? ArrayWindow{window.array, window.owner, window.first + first, count}
                                      : ArrayWindow{window.array,
                                                    window.owner,
                                                    window.first,
                                                    count,
                                                    ArrayWindow::Mode::Packed,
                                                    {picks.rows + first, count}},
                  vector_);
      for (size_t i = 0; i < count; ++i) some[i] = picks.hashes[picks.places[first + i]];
      fold_key(hasher_, vector_, Rows::all(count), some.data());
      for (size_t i = 0; i < count; ++i) picks.hashes[picks.places[first + i]] = some[i];
    }
  }

  const Hasher& hasher_;
  const Mixer mixer_;
  const SimdFolds* simd_ = std::is_same_v<Mixer, FastMixer> ? simd_folds() : nullptr;
  std::string_view column_name_;
  std::map<const ArrayLayout*, ArrayReader> readers_;
  Vector vector_;
};

}  // namespace

void fold_array(const Hasher& hasher, const ArrayLayout& layout, std::string_view column_name,
                const ArrowArray& array, size_t first, size_t count, std::optional<uint64_t> seed,
                uint64_t* hashes) {
  with_mixer(hasher, [&](auto mixer) {
    ArrayHasher column(hasher, mixer, column_name);
    const Buffer no_owner;
    for (size_t done = 0; done < count; done += kChunkRows) {
      const size_t size = std::min(kChunkRows, count - done);
      const ArrayWindow window{array, no_owner, array.offset + first + done, size};
      const Picks picks{kInOrder.data(), kInOrder.data(), size, hashes + done};
      seed ? column.start(layout, window, *seed, picks) : column.fold(layout, window, picks);
    }
  });
}

}  // namespace thresher
