#pragma once

#include "scan/scan_plan.h"
#include "storage/file/node.h"
#include "stores/stores.h"

// How the nodes of a cluster read a table of a remote database themselves.

namespace thresher::file {

inline constexpr std::string_view kDatabaseOrigin = "database";

SplitOrigin origin_of_table(const FileEntry& database, const Link& table);

/// Reads the descriptions of the assigned row groups alone.
ScanPlanPtr open_assigned_table(const SplitAssignment& assignment, Stores& stores);

}  // namespace thresher::file
