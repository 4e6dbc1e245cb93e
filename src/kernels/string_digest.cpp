#include "kernels/string_digest.h"

#include "kernels/mixers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/string_digest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3_DL

namespace hn = hwy::HWY_NAMESPACE;

/// Two rounds of AES spread each byte over its 16-byte block, and the keys tell the blocks apart.
uint64_t digest(const char* data, size_t size) {
  const hn::Full512<uint8_t> bytes;
  const auto keys = hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(kStringKeys.data()));
  const auto* next = reinterpret_cast<const uint8_t*>(data);
  auto state = keys;
  size_t rest = size;
  for (; HWY_UNLIKELY(rest > 64); rest -= 64, next += 64)
    state = hn::AESRound(hn::AESRound(state ^ hn::LoadU(bytes, next), keys), keys);
  state =
      hn::AESRound(hn::AESRound(state ^ hn::MaskedLoad(hn::FirstN(bytes, rest), bytes, next), keys), keys);
  const auto four = hn::BitCast(hn::Full512<uint64_t>(), state);
  const auto two = hn::LowerHalf(four) ^ hn::UpperHalf(hn::Full256<uint64_t>(), four);
  const auto one = hn::LowerHalf(two) ^ hn::UpperHalf(hn::Full128<uint64_t>(), two);
  return hn::GetLane(one + hn::Shuffle01(one)) + size;
}

StringDigest best_digest() { return digest; }

#else

StringDigest best_digest() { return nullptr; }

#endif

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(best_digest);

StringDigest simd_string_digest() { return HWY_DYNAMIC_DISPATCH(best_digest)(); }

}  // namespace thresher
#endif
