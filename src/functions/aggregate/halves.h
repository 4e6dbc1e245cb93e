#pragma once

#include "functions/aggregate_function.h"

namespace thresher {

// An aggregate in two halves, for rows that lie in different places. The partial half gives the state of each
// group as a value. The final half takes such values, in the order of the input, and gives the result.

/// Before the name of a function, these name its halves. Both are bound with the whole's argument types.
inline constexpr std::string_view kPartialHalf = "partial ";
inline constexpr std::string_view kFinalHalf = "final ";

AggregateFunction partial_half(AggregateFunction whole);
AggregateFunction final_half(AggregateFunction whole);

}  // namespace thresher
