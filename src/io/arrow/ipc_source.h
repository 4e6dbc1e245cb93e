#pragma once

#include "io/input_file.h"
#include "io/table_source.h"

namespace thresher {

/// Opens an Arrow IPC file, each of whose record batches is a morsel, or a stream, which is one morsel.
TableSourcePtr open_arrow_ipc(InputFilePtr file);

}  // namespace thresher
