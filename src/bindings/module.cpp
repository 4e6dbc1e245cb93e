#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "api/database.h"
#include "api/table_partitioning.h"
#include "base/error.h"
#include "bindings/python_errors.h"
#include "bindings/python_parameters.h"
#include "bindings/python_values.h"
#include "io/arrow/arrow_export.h"
#include "io/arrow/arrow_hash.h"
#include "io/arrow/arrow_source.h"
#include "kernels/repartitioner.h"
#include "thresher/arrow_c.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

/// The name that the Arrow PyCapsule interface gives a stream's capsule.
constexpr const char* kStreamCapsule = "arrow_array_stream";

/// A result that Python objects and Arrow streams share. A second thread is refused rather than made to wait:
/// it might hold the GIL that the first one needs.
class SharedResult {
 public:
  explicit SharedResult(Cursor result) : result_(std::move(result)) {}

  const std::vector<Field>& fields() const { return result_.fields(); }

  template <typename Action>
  auto use(const Action& action) {
    if (is_in_use_.exchange(true)) fail(ErrorKind::InvalidInput, "Another thread is reading this result");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(
        &is_in_use_, [](std::atomic<bool>* flag) { *flag = false; });
    return action(result_);
  }
  std::optional<Batch> next() {
    return use([](Cursor& result) { return result.next(); });
  }

 private:
  Cursor result_;
  std::atomic<bool> is_in_use_{false};
};

/// Owns an object for Python, and lets go of it without the GIL: its destructor may wait for workers.
template <typename T>
struct Handle {
  explicit Handle(std::shared_ptr<T> shared) : object(std::move(shared)) {}
  Handle(Handle&&) noexcept = default;
  ~Handle() {
    if (!object) return;
    const nb::gil_scoped_release release;
    object.reset();
  }

  std::shared_ptr<T> object;
};

using ConnectionHandle = Handle<Database>;
using ResultHandle = Handle<SharedResult>;
using Schema = std::vector<std::pair<std::string, std::string>>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

Schema schema_of(const std::vector<Field>& fields) {
  Schema schema;
  for (const Field& field : fields) schema.emplace_back(field.name, field.type.to_string());
  return schema;
}

nb::list next_rows(ResultHandle& self) {
  std::optional<Batch> batch;
  {
    const nb::gil_scoped_release release;
    batch = self.object->next();
  }
  return batch ? to_tuples(*batch) : nb::list();
}

nb::capsule export_stream(ResultHandle& self) {
  auto* stream = new Owned<ArrowArrayStream>();
  nb::capsule capsule(stream, kStreamCapsule,
                      [](void* pointer) noexcept { delete static_cast<Owned<ArrowArrayStream>*>(pointer); });
  export_arrow_stream(self.object->fields(), [result = self.object] { return result->next(); }, stream);
  return capsule;
}

ArrowArrayStream* stream_in(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), kStreamCapsule) == 0) {
    fail(ErrorKind::InvalidInput, "__arrow_c_stream__ did not return a capsule named \"{}\"", kStreamCapsule);
  }
  return static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
}

TableSourcePtr import_stream(std::string name, nb::handle capsule) {
  ArrowArrayStream* stream = stream_in(capsule);
  const nb::gil_scoped_release release;
  return import_arrow_stream(std::move(name), stream);
}

void register_stream(ConnectionHandle& self, std::string name, nb::handle capsule) {
  TableSourcePtr table = import_stream(std::move(name), capsule);
  const nb::gil_scoped_release release;
  self.object->register_source(std::move(table));
}

nb::bytes hash_capsule(nb::handle capsule, uint64_t seed) {
  ArrowArrayStream* stream = stream_in(capsule);
  std::vector<uint64_t> hashes;
  {
    const nb::gil_scoped_release release;
    hashes = hash_stream(*stream, stable_hasher(), seed);
  }
  return nb::bytes(hashes.data(), hashes.size() * sizeof(uint64_t));
}

std::vector<ResultHandle> partition_stream(nb::handle capsule, const std::vector<std::string>& keys,
                                           size_t count) {
  const TableSourcePtr table = import_stream("data", capsule);
  std::vector<Cursor> partitions;
  {
    const nb::gil_scoped_release release;
    partitions = partition_table(*table, keys, count, stable_hasher(), 0);
  }
  std::vector<ResultHandle> results;
  for (Cursor& rows : partitions) results.emplace_back(std::make_shared<SharedResult>(std::move(rows)));
  return results;
}

void define_result(nb::module_& module) {
  nb::class_<ResultHandle>(module, "Result")
      .def("schema", [](ResultHandle& self) { return schema_of(self.object->fields()); })
      .def("next_rows", next_rows)
      .def("export_stream", export_stream)
      .def(
          "prefetch",
          [](ResultHandle& self, size_t rows) {
            self.object->use([&](Cursor& result) { result.prefetch(rows); });
          },
          WithoutGil())
      .def("raise_if_failed",
           [](ResultHandle& self) { self.object->use([](Cursor& result) { result.raise_if_failed(); }); });
}

void define_connection(nb::module_& module) {
  nb::class_<ConnectionHandle>(module, "Connection")
      .def("__init__",
           [](ConnectionHandle* self) {
             new (self) ConnectionHandle(std::make_shared<Database>([](double) { check_signals(); }));
           })
      .def(
          "execute",
          [](ConnectionHandle& self, const Statement& statement) {
            return ResultHandle(std::make_shared<SharedResult>(self.object->execute(statement)));
          },
          WithoutGil())
      .def(
          "run", [](ConnectionHandle& self, const Statement& statement) { self.object->run(statement); },
          WithoutGil())
      .def(
          "resolve",
          [](ConnectionHandle& self, const Statement& statement) { return self.object->resolve(statement); },
          WithoutGil())
      .def(
          "describe",
          [](ConnectionHandle& self, const Statement& query) {
            return schema_of(self.object->describe(query));
          },
          WithoutGil())
      .def("set", [](ConnectionHandle& self, const std::string& name,
                     const std::string& value) { self.object->set(name, value); })
      .def("register", register_stream)
      .def(
          "unregister",
          [](ConnectionHandle& self, const std::string& name) { self.object->unregister_source(name); },
          WithoutGil())
      .def("interrupt", [](ConnectionHandle& self) { self.object->interrupt(); }, WithoutGil());
}

}  // namespace
}  // namespace thresher::python

NB_MODULE(_engine, module) {
  using namespace thresher;
  // A program may well end with a connection open.
  nb::set_leak_warnings(false);
  python::translate_errors();
  module.attr("version") = THRESHER_VERSION;
  nb::class_<Statement>(module, "Statement")
      .def("gives_rows", &Statement::gives_rows)
      .def("with_parameters", [](const Statement& self, nb::handle values) {
        return Statement{self.sql, self.tree, python::to_parameters(values)};
      });
  module.def("parse", [](const nb::bytes& sql) { return parse_statements({sql.c_str(), sql.size()}); });
  module.attr("most_partitions") = Repartitioner::kMostPartitions;
  module.def("hash_rows", python::hash_capsule);
  module.def("partition", python::partition_stream);
  python::define_result(module);
  python::define_connection(module);
}
