#include "types/comparison.h"

#include <array>
#include <cstddef>

namespace thresher {
namespace {

struct ComparisonTraits {
  std::string_view text;
  Comparison mirrored;
  Comparison negated;
};

using enum Comparison;

/// In the order of `Comparison`.
constexpr auto kComparisonTraits = std::to_array<ComparisonTraits>({
    {"=", Equal, NotEqual},
    {"!=", NotEqual, Equal},
    {"<", Greater, GreaterEqual},
    {"<=", GreaterEqual, Greater},
    {">", Less, LessEqual},
    {">=", LessEqual, Less},
    {"IS DISTINCT FROM", Distinct, NotDistinct},
    {"IS NOT DISTINCT FROM", NotDistinct, Distinct},
});

const ComparisonTraits& traits(Comparison comparison) {
  return kComparisonTraits[static_cast<size_t>(comparison)];
}

}  // namespace

Comparison mirrored(Comparison comparison) { return traits(comparison).mirrored; }
Comparison negated(Comparison comparison) { return traits(comparison).negated; }
std::string_view to_string(Comparison comparison) { return traits(comparison).text; }

}  // namespace thresher
