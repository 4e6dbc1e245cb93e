#include "stores/store.h"

#include <cstdlib>
#include <random>

#include "base/error.h"

namespace thresher {

std::string_view scheme_of(std::string_view path) {
  const size_t colon = path.find("://");
  return colon == std::string_view::npos || path.find('/') < colon ? "" : path.substr(0, colon);
}

std::string join_path(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

std::string expand_path(const std::string& path) {
  constexpr std::string_view kFileScheme = "file://";
  if (path.starts_with(kFileScheme)) return path.substr(kFileScheme.size());
  const char* home = path.starts_with("~/") ? std::getenv("HOME") : nullptr;
  return home != nullptr ? join_path(home, path.substr(2)) : path;
}

bool Store::put_if_absent(const std::string& path, std::string_view /*bytes*/) {
  fail(ErrorKind::NotImplemented,
       "Not supported: a commit to '{}', whose store cannot refuse to replace a file", path);
}

std::string unique_uuid() {
  const std::string random = unique_name() + unique_name();
  return fmt::format("{}-{}-4{}-8{}-{}", random.substr(0, 8), random.substr(8, 4), random.substr(13, 3),
                     random.substr(17, 3), random.substr(20));
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace thresher
