#pragma once

#include "syntax/tree.h"
#include "types/value.h"

namespace thresher {

/// A number is the first of INTEGER, BIGINT and HUGEINT that holds it, or a DECIMAL of exactly its digits.
/// With an exponent, or with too many digits for those, it is a DOUBLE.
Value literal_value(const syntax::Literal& literal);

}  // namespace thresher
