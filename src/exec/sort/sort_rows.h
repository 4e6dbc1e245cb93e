#pragma once

#include <vector>

#include "base/array.h"
#include "exec/query_context.h"
#include "kernels/page.h"
#include "kernels/sort_key.h"

namespace thresher {

/// Makes `order` the numbers of the rows, sorted by the keys. Rows with the same keys keep their order.
Job sort_rows(QueryContext& context, const RowSet& rows, std::vector<SortKey> keys, Array<uint32_t>& order);

}  // namespace thresher
