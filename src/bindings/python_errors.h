#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <optional>
#include <string>

namespace thresher::python {

/// Makes each `Error` that leaves the module the exception of its kind in `thresher.errors`.
void translate_errors();

/// An error that becomes this very Python exception when it first leaves the module. `text` is what later
/// readers and other libraries are told of it. Any thread may destroy it, without the GIL.
std::exception_ptr carrying(nanobind::handle exception, const std::string& text);

/// Throws the `Error` that an exception of `thresher.errors` stands for, or else what carries the exception.
[[noreturn]] void rethrow_in_engine(const nanobind::python_error& error);

/// If this is the main thread, runs Python's signal handlers and updates the progress bar, and throws what
/// they raise. Takes the GIL.
void check_in_with_python(std::optional<double> progress);

}  // namespace thresher::python
