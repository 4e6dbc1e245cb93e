#pragma once

#include <string>
#include <string_view>

#include "exec/profile.h"

namespace thresher {

/// One HTML page, without scripts or links: the plan as a tree shaded by time, and a timeline for each
/// worker. `sql` may be empty.
std::string profile_page(const QueryProfile& profile, std::string_view sql);

}  // namespace thresher
