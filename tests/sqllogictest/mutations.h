#pragma once

#include <random>
#include <string>
#include <vector>

#include "script.h"

namespace thresher::sqllogictest {

/// Damages statements with pieces of the other statements in their script.
class Mutator {
 public:
  /// The script outlives it.
  explicit Mutator(const Script& script);

  /// The statement with a few of its tokens dropped, repeated or replaced.
  std::string mutate(const std::string& sql);

 private:
  std::vector<std::string_view> pieces_;
  std::mt19937 random_{1};
};

}  // namespace thresher::sqllogictest
