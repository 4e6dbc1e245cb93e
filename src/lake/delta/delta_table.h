#pragma once

#include "lake/table_home.h"

namespace thresher::lake {

/// A commit is the next file of the folder's log, put there only if it is absent.
TableHomePtr delta_folder(const std::string& folder);

}  // namespace thresher::lake
