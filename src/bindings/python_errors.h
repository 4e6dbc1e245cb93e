#pragma once

namespace thresher::python {

/// Makes each `Error` that leaves the module the exception of its kind in `thresher.errors`.
void translate_errors();

/// Runs Python's signal handlers if this is the main thread, and throws what they raise. Takes the GIL.
void check_signals();

}  // namespace thresher::python
