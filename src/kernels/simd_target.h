#pragma once

namespace thresher {

/// Makes every kernel in the process use the portable code, or the best for this CPU again. For tests:
/// call it while no query runs.
void use_portable_simd(bool portable);

}  // namespace thresher
