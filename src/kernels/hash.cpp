#include "kernels/hash.h"

#include <algorithm>

#include "kernels/column_hasher.h"

namespace thresher {

namespace {

template <typename Mixer>
class BuiltInHasher final : public Hasher {
 public:
  uint64_t start(uint64_t seed) const override { return Mixer::word(kHashOffset, seed); }
  uint64_t fold_word(uint64_t hash, uint64_t word) const override { return Mixer::word(hash, word); }
  uint64_t fold_bytes(uint64_t hash, std::string_view bytes) const override {
    return mix_value(Mixer(), hash, StringView(bytes));
  }
};

constinit const BuiltInHasher<FastMixer> kFastHasher;
constinit const BuiltInHasher<StableMixer> kStableHasher;

}  // namespace

const Hasher& fast_hasher() { return kFastHasher; }
const Hasher& stable_hasher() { return kStableHasher; }

void fold_key(const Hasher& hasher, const Vector& column, Rows rows, uint64_t* hashes) {
  with_mixer(hasher, [&](auto mixer) { ColumnHasher(mixer).fold(column, rows.indices, rows.count, hashes); });
}

void hash_keys(const Hasher& hasher, uint64_t seed, std::span<const Vector> columns,
               std::span<const size_t> channels, Rows rows, uint64_t* hashes) {
  std::fill_n(hashes, rows.count, hasher.start(seed));
  for (const size_t channel : channels) fold_key(hasher, columns[channel], rows, hashes);
}

void make_hashes_collide(uint64_t* hashes, size_t count) {
  constexpr int kKeptBits = 6;
  for (size_t i = 0; i < count; ++i) hashes[i] = FastMixer::word(kHashOffset, hashes[i] >> (64 - kKeptBits));
}

}  // namespace thresher
