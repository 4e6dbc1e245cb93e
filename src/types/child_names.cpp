#include "types/child_names.h"

#include <algorithm>

#include "types/text_cursor.h"

namespace thresher {

std::optional<size_t> find_child(const LogicalType& type, std::string_view name) {
  const std::span<const Field> children = type.children();
  auto found = std::ranges::find(children, name, &Field::name);
  if (found == children.end()) {
    found = std::ranges::find_if(children, [&](const Field& child) {
      return std::ranges::equal(child.name, name, {}, ascii_lower, ascii_lower);
    });
  }
  return found == children.end() ? std::nullopt : std::optional<size_t>(found - children.begin());
}

}  // namespace thresher
