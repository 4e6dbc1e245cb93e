#pragma once

#include <span>

#include "syntax/tree.h"
#include "types/logical_type.h"

namespace thresher {

class CatalogView;

/// A name that is not built in is looked for in the catalog.
LogicalType bind_type(const syntax::TypeName& type, const CatalogView& catalog);

/// The same for a type as SQL spells it.
LogicalType bind_type_named(const std::string& text, const CatalogView& catalog);

/// Each spelling of a built-in type that takes no parameters, in upper case.
std::span<const std::pair<std::string_view, LogicalType>> built_in_type_names();

}  // namespace thresher
