#pragma once

#include "syntax/tree.h"
#include "types/logical_type.h"

namespace thresher {

LogicalType bind_type(const syntax::TypeName& type);

}  // namespace thresher
