#include "bindings/python_errors.h"

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <memory>

#include "api/error_report.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

/// What a signal handler raised. Unlike a `python_error`, it can be raised in Python more than once.
struct SignalError : Error {
  SignalError() : Error(ErrorKind::Interrupted, "The query was interrupted") {}

  std::shared_ptr<nb::python_error> cause = std::make_shared<nb::python_error>();
};

const char* class_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Parser: return "ParserError";
    case ErrorKind::Binder: return "BinderError";
    case ErrorKind::Catalog: return "CatalogError";
    case ErrorKind::Conversion: return "ConversionError";
    case ErrorKind::OutOfRange: return "OutOfRangeError";
    case ErrorKind::InvalidInput: return "InvalidInputError";
    case ErrorKind::IO: return "FileError";
    case ErrorKind::OutOfMemory: return "OutOfMemoryError";
    case ErrorKind::Interrupted: return "InterruptError";
    case ErrorKind::NotImplemented: return "NotSupportedError";
    case ErrorKind::Constraint: return "ConstraintError";
    case ErrorKind::Internal: return "InternalError";
  }
  __builtin_unreachable();
}

void set_error(ErrorKind kind, std::string_view message) {
  // A message may quote bytes of a damaged file.
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "replace"));
  PyErr_SetObject(nb::module_::import_("thresher.errors").attr(class_name(kind)).ptr(), text.ptr());
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const SignalError& error) {
      PyErr_SetObject(error.cause->type().ptr(), error.cause->value().ptr());
    } catch (const Error& error) {
      set_error(error.kind(), error.what());
    }
  });
}

void check_signals() {
  // Another library's thread may be reading a result while the main one waits for it with the GIL held.
  if (gettid() != getpid()) return;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw SignalError();
}

}  // namespace thresher::python
