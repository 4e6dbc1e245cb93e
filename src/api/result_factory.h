#pragma once

#include "api/cursor.h"
#include "thresher/result.h"

namespace thresher {

/// Makes public results, whose header shows no cursor.
struct ResultFactory {
  static Result make(Cursor cursor);
};

}  // namespace thresher
