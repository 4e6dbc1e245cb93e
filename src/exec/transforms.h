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

/// Whether one of them draws from a sequence or from seeded random numbers. Its values follow the order of
/// the rows, so one worker computes it.
bool numbers_rows(const ExprList& expressions);

/// Makes a transform that outputs one column for each expression.
std::shared_ptr<Transform> make_projection_transform(ExprList expressions, Layout layout);

/// Makes a transform that expands each row into a series. The input has the columns to keep, then a start, a
/// stop and a step; the output has the series' numbers instead of those three.
std::shared_ptr<Transform> make_series_transform(size_t kept_columns, bool inclusive,
                                                 const ExecutionOptions& options);

/// Makes a transform that outputs each batch once for every list of expressions, projected through that list.
std::shared_ptr<Transform> make_expand_transform(std::vector<ExprList> rows, Layout layout);

/// Copies the rows of sparse batches into full ones, while batches are sparse enough for that to pay.
std::shared_ptr<Transform> make_compactor(std::vector<LogicalType> types, const ExecutionOptions& options);

/// Makes a limit that skips `offset` rows and outputs at most `limit`. The count restarts whenever the
/// `restart_keys` change.
std::shared_ptr<StreamingSink> make_limit(uint64_t offset, std::optional<uint64_t> limit,
                                          std::vector<size_t> restart_keys);

/// Makes a transform that only counts the rows that pass, in its profile.
std::shared_ptr<Transform> make_row_counter();

}  // namespace thresher
