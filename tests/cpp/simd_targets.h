#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace thresher {

/// Runs `test` once on each compiled SIMD target that this processor has, the portable one included.
template <typename Test>
void for_each_simd_target(const Test& test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace thresher
