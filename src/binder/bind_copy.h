#pragma once

#include "binder/bind_context.h"
#include "io/files/write_options.h"
#include "syntax/statements.h"

namespace thresher {

/// What a `FileWriter` takes.
struct CopyPlan {
  WriteOptions options;
  Plan rows;
};

CopyPlan plan_copy(const syntax::Copy& copy, const BindContext& context);

}  // namespace thresher
