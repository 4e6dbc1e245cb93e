#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace thresher {

/// Names ignore the case of ASCII letters, quoted or not. This is the form in which they are compared.
std::string fold_case(std::string_view name);
std::string upper_case(std::string_view name);
bool same_name(std::string_view left, std::string_view right);

/// The candidate that the fewest edits turn `name` into, if that takes at most `max_edits`.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates,
                                        size_t max_edits = std::string::npos);

/// A sentence to append to an error about an unknown name; empty unless a candidate is a near miss or a known
/// synonym.
std::string suggestion(std::string_view name, std::span<const std::string> candidates);

}  // namespace thresher
