#include "bindings/python_errors.h"

#include <unistd.h>

#include <memory>

#include "api/error_report.h"
#include "api/terminal_text.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

/// It is no `Error`, so that the engine passes it on as it is.
struct RaisedInPython : std::runtime_error {
  RaisedInPython(nb::handle raised, const std::string& text)
      : std::runtime_error(text), exception(raised.inc_ref().ptr(), release_soon) {}

  /// Has the main thread do it, since a worker must not wait for the GIL.
  static void release_soon(PyObject* object) {
    const auto release = [](void* pointer) {
      Py_DECREF(static_cast<PyObject*>(pointer));
      return 0;
    };
    if (Py_IsInitialized() != 0) Py_AddPendingCall(release, object);
  }

  std::shared_ptr<PyObject> exception;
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
  // A message may quote names, values and the bytes of a damaged file, and will be printed.
  PyErr_SetString(nb::module_::import_("thresher.errors").attr(class_name(kind)).ptr(),
                  printable_lines(message).c_str());
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const RaisedInPython& error) {
      PyErr_SetObject(PyExceptionInstance_Class(error.exception.get()), error.exception.get());
    } catch (const Error& error) {
      set_error(error.kind(), error.what());
    }
  });
}

std::exception_ptr carrying(nb::handle exception, const std::string& text) {
  return std::make_exception_ptr(RaisedInPython(exception, text));
}

void check_in_with_python(std::optional<double> progress) {
  // Another library's thread may be reading a result while the main one waits for it with the GIL held.
  if (gettid() != getpid()) return;
  const nb::gil_scoped_acquire gil;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress) nb::module_::import_("thresher._progress").attr("update")(*progress);
  } catch (const nb::python_error& error) {
    throw RaisedInPython(error.value(), "The query was interrupted");
  }
}

}  // namespace thresher::python
