#pragma once

#include "binder/bind_context.h"
#include "catalog/catalog_view.h"
#include "formats/files/named_options.h"
#include "formats/files/write_options.h"
#include "syntax/statements.h"

namespace thresher {

struct CopyPlan {
  WriteOptions options;
  /// Its root is a `WriteNode`, for a `FileWriter` with those options.
  Plan plan;
};

CopyPlan plan_copy(const syntax::Copy& copy, const BindContext& context);
NamedOptions options_of_copy(const syntax::Copy& copy, const BindContext& context);

/// Whether the plan's rows come from an ORDER BY.
bool is_ordered(const PlanNode& node);
/// Brings the rows of each partition together, so that one file is open at a time.
PlanPtr sort_by_partition(PlanPtr rows, std::span<const PlanColumn> keys, bool keeps_order, IdSource& ids);

/// The INSERT that reads the file into the table.
syntax::Insert as_insert(const syntax::CopyFrom& copy, const FoundEntry& table, const BindContext& context);

/// The value of each option, where a bare word is a string and a tuple is a list.
std::vector<Value> bind_copy_options(std::span<const syntax::Option> options, const BindContext& context);

}  // namespace thresher
