// An enum converts as its label would.

#include <unordered_map>

#include "functions/cast/child_cast.h"
#include "functions/cast/kernel.h"

namespace thresher {

namespace {

template <typename Visit>
Cast dispatch_enum(const LogicalType& type, Visit visit) {
  return type.width() == 1 ? visit(uint8_t{}) : type.width() == 2 ? visit(uint16_t{}) : visit(uint32_t{});
}

/// The views point at the type's labels, which are never destroyed.
Cast enum_to_text(const LogicalType& from) {
  return dispatch_enum(from, [labels = from.labels()]<typename Code>(Code) {
    return Cast{row_kernel([labels](Code code) { return StringView(labels[code]); })};
  });
}

Cast text_to_enum(const LogicalType& to, CastFailure failure) {
  const auto codes = std::make_shared<std::unordered_map<std::string_view, uint32_t>>();
  for (const std::string& label : to.labels()) codes->emplace(label, codes->size());
  return dispatch_enum(to, [&]<typename Code>(Code) {
    return fallible_cast<std::string_view>(failure, [codes](std::string_view text) {
      const auto found = codes->find(text);
      return found != codes->end() ? std::optional(static_cast<Code>(found->second)) : std::nullopt;
    });
  });
}

}  // namespace

Cast bind_enum_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  if (from.id() != TypeId::Enum) return text_to_enum(to, failure);
  if (to == TypeId::Varchar) return enum_to_text(from);
  return chain_casts(enum_to_text(from), TypeId::Varchar, {TypeId::Varchar, to, failure});
}

}  // namespace thresher
