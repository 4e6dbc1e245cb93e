#pragma once

#include "syntax/tree.h"
#include "types/logical_type.h"

namespace thresher {

class Catalog;

/// A name that is not built in is looked for in the catalog.
LogicalType bind_type(const syntax::TypeName& type, const Catalog& catalog);

}  // namespace thresher
