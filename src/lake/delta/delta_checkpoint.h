#pragma once

#include "lake/delta/delta_snapshot.h"

namespace thresher::lake {

/// Writes a classic checkpoint of the snapshot in one file, and points `_last_checkpoint` at it.
void write_delta_checkpoint(const DeltaSnapshot& table, FileAccess& access);

}  // namespace thresher::lake
