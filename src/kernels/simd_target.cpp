#include "kernels/simd_target.h"

#include <hwy/targets.h>

namespace thresher {

void use_portable_simd(bool portable) { hwy::SetSupportedTargetsForTest(portable ? HWY_STATIC_TARGET : 0); }

}  // namespace thresher
