#pragma once

#include "binder/bind_context.h"
#include "catalog/catalog_view.h"
#include "formats/files/write_options.h"
#include "syntax/statements.h"

namespace thresher {

struct CopyPlan {
  WriteOptions options;
  /// Its root is a `WriteNode`, for a `FileWriter` with those options.
  Plan plan;
};

CopyPlan plan_copy(const syntax::Copy& copy, const BindContext& context);

/// The INSERT that reads the file into the table.
syntax::Insert as_insert(const syntax::CopyFrom& copy, const FoundEntry& table, const BindContext& context);

/// The value of each option, where a bare word is a string and a tuple is a list.
std::vector<Value> bind_copy_options(std::span<const syntax::Option> options, const BindContext& context);

}  // namespace thresher
