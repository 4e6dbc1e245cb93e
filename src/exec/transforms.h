#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/operator.h"
#include "expr/evaluator.h"

namespace thresher {

/// Narrows each batch's selection.
std::shared_ptr<Transform> make_filter_transform(ExprPtr condition, Layout layout,
                                                 const ExecutionOptions& options);

/// Gives one column for each expression.
std::shared_ptr<Transform> make_projection_transform(ExprList expressions, Layout layout);

/// The input has the columns to keep, then a start, a stop and a step. The output has the numbers in their
/// place.
std::shared_ptr<Transform> make_series_transform(size_t kept_columns, bool inclusive,
                                                 const ExecutionOptions& options);

/// Gives each batch once for every list of expressions, as those columns.
std::shared_ptr<Transform> make_expand_transform(std::vector<ExprList> rows, Layout layout);

/// Copies the rows of sparse batches into full ones, while batches are sparse enough for that to pay.
std::shared_ptr<Transform> make_compactor(std::vector<LogicalType> types, const ExecutionOptions& options);

/// Skips `offset` rows and gives at most `limit`. It counts again whenever the `restart_keys` change.
std::shared_ptr<StreamingSink> make_limit(uint64_t offset, std::optional<uint64_t> limit,
                                          std::vector<size_t> restart_keys);

/// Changes nothing, and counts the rows that pass in its profile.
std::shared_ptr<Transform> make_row_counter();

}  // namespace thresher
