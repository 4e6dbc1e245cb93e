#pragma once

#include "types/logical_type.h"

namespace thresher {

/// Whether it is a struct whose fields have no names, as that of `(1, 'a')` is.
bool is_tuple_type(const LogicalType& type);

}  // namespace thresher
