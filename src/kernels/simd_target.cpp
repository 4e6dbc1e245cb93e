#include "kernels/simd_target.h"

#include <hwy/targets.h>

namespace thresher {

#ifdef __x86_64__

static bool has_avx2() { return (hwy::SupportedTargets() & HWY_AVX2) != 0; }

std::atomic<bool> avx2_in_use{has_avx2()};

#endif

void use_portable_simd(bool portable) {
  hwy::SetSupportedTargetsForTest(portable ? HWY_STATIC_TARGET : 0);
#ifdef __x86_64__
  avx2_in_use = has_avx2();
#endif
}

}  // namespace thresher
