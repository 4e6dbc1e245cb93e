#include "base/version.h"

namespace thresher {

std::string_view version_number() { return THRESHER_VERSION; }

std::string_view source_commit() { return THRESHER_COMMIT; }

std::string_view platform_name() {
#ifdef __aarch64__
  return "linux_arm64";
#else
  return "linux_amd64";
#endif
}

}  // namespace thresher
