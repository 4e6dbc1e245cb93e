#include "kernels/hash.h"

#include <algorithm>
#include <cstring>

#include "kernels/column_hasher.h"

namespace thresher {

namespace {

// Odd numbers with about half of their bits set.
constexpr uint64_t kOffset = 0x243F'6A88'85A3'08D3;
constexpr uint64_t kFirstFactor = 0x9E37'79B9'7F4A'7C15;
constexpr uint64_t kSecondFactor = 0xD1B5'4A32'D192'ED03;

uint64_t folded_product(uint64_t left, uint64_t right) {
  const UInt128 product = UInt128{left} * right;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t load_word(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

/// Calls `fold_pair` with 16 bytes at a time, the last of which may overlap earlier ones.
template <typename FoldPair>
uint64_t fold_string(uint64_t hash, const StringView& text, FoldPair fold_pair) {
  if (text.is_inline()) return fold_pair(hash, text.head(), text.tail());
  const char* bytes = text.data();
  const char* last = bytes + text.size() - 8;
  hash += text.size() * kFirstFactor;
  for (; bytes + 8 < last; bytes += 16) hash = fold_pair(hash, load_word(bytes), load_word(bytes + 8));
  return fold_pair(hash, load_word(std::min(bytes, last)), load_word(last));
}

struct FastMixer {
  /// The second multiplication spreads strided keys, which one leaves in clusters.
  static uint64_t word(uint64_t hash, uint64_t word) {
    return folded_product(hash ^ word, kFirstFactor) * kSecondFactor;
  }

  static uint64_t bytes(uint64_t hash, const StringView& text) {
    return word(hash, fold_string(0, text, [](uint64_t state, uint64_t low, uint64_t high) {
                  return folded_product((low + state) ^ kOffset, high ^ kSecondFactor);
                }));
  }
};

/// Its values are promised not to change.
struct StableMixer {
  /// A bijection of the word, with the constants of SplitMix64's finalizer.
  static uint64_t word(uint64_t hash, uint64_t word) {
    uint64_t bits = (hash ^ word) + kFirstFactor;
    bits = (bits ^ (bits >> 30)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D0'49BB'1331'11EB;
    return bits ^ (bits >> 31);
  }

  static uint64_t bytes(uint64_t hash, const StringView& text) {
    return word(fold_string(hash, text,
                            [](uint64_t state, uint64_t low, uint64_t high) {
                              return folded_product(state ^ low ^ kOffset, kFirstFactor) ^
                                     folded_product(std::rotl(state, 32) ^ high ^ kFirstFactor,
                                                    kSecondFactor);
                            }),
                0);
  }
};

struct PluggedMixer {
  const Hasher* hasher;

  uint64_t word(uint64_t hash, uint64_t word) const { return hasher->fold_word(hash, word); }
  uint64_t bytes(uint64_t hash, const StringView& text) const {
    return hasher->fold_bytes(hash, text.text());
  }
};

template <typename Mixer>
class BuiltInHasher final : public Hasher {
 public:
  uint64_t start(uint64_t seed) const override { return Mixer::word(kOffset, seed); }
  uint64_t fold_word(uint64_t hash, uint64_t word) const override { return Mixer::word(hash, word); }
  uint64_t fold_bytes(uint64_t hash, std::string_view bytes) const override {
    return Mixer::bytes(hash, StringView(bytes));
  }
};

constinit const BuiltInHasher<FastMixer> kFastHasher;
constinit const BuiltInHasher<StableMixer> kStableHasher;

}  // namespace

const Hasher& fast_hasher() { return kFastHasher; }
const Hasher& stable_hasher() { return kStableHasher; }

void hash_keys(const Hasher& hasher, uint64_t seed, std::span<const Vector> columns,
               std::span<const size_t> channels, Rows rows, uint64_t* hashes) {
  std::fill_n(hashes, rows.count, hasher.start(seed));
  const auto fold_all = [&](auto mixer) {
    for (const size_t channel : channels)
      ColumnHasher(mixer).fold(columns[channel], rows.indices, rows.count, hashes);
  };
  if (&hasher == &kFastHasher) return fold_all(FastMixer());
  if (&hasher == &kStableHasher) return fold_all(StableMixer());
  fold_all(PluggedMixer{&hasher});
}

void make_hashes_collide(uint64_t* hashes, size_t count) {
  constexpr int kKeptBits = 6;
  for (size_t i = 0; i < count; ++i) hashes[i] = FastMixer::word(kOffset, hashes[i] >> (64 - kKeptBits));
}

}  // namespace thresher
