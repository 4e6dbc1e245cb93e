#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>

#include "api/open_database.h"
#include "api/profile_page.h"
#include "api/profiler.h"
#include "api/session.h"
#include "api/table_partitioning.h"
#include "api/terminal_text.h"
#include "api/text_table.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "bindings/python_cluster.h"
#include "bindings/python_columns.h"
#include "bindings/python_credentials.h"
#include "bindings/python_errors.h"
#include "bindings/python_functions.h"
#include "bindings/python_gil.h"
#include "bindings/python_store.h"
#include "bindings/python_streams.h"
#include "bindings/python_syntax.h"
#include "bindings/python_tables.h"
#include "bindings/python_values.h"
#include "formats/arrow/arrow_export.h"
#include "formats/arrow/arrow_hash.h"
#include "formats/arrow/arrow_table.h"
#include "kernels/repartitioner.h"
#include "thresher/arrow_c.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

/// Lets go of the GIL if this thread holds it, as another library may while it reads one of our streams.
class WithoutAnyGil {
 public:
  WithoutAnyGil() {
    if (Py_IsInitialized() != 0 && NB_CALL(gil_check)()) release_.emplace();
  }

 private:
  InEngine in_engine_;
  std::optional<ReleasedGil> release_;
};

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
    const WithoutAnyGil release;
    return use([](Cursor& result) { return result.next(); });
  }
  std::optional<ResultPart> next_part() {
    const WithoutAnyGil release;
    return use([](Cursor& result) { return result.next_part(); });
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
    const ReleasedGil release;
    object.reset();
  }

  std::shared_ptr<T> object;
};

using SessionHandle = Handle<Session>;
using ResultHandle = Handle<SharedResult>;
using WithoutGil = nb::call_guard<ReleasedGil>;

SessionHandle open_session(std::shared_ptr<Database> database) {
  return SessionHandle(std::make_shared<Session>(std::move(database), check_in_with_python));
}

nb::list next_rows(ResultHandle& self) {
  const std::optional<Batch> batch = self.object->next();
  return batch ? to_tuples(*batch) : nb::list();
}

TableExcerpt excerpt(ResultHandle& self, size_t count) {
  return self.object->use([&](Cursor& result) { return first_rows_of(result, count); });
}

void register_credentials(SessionHandle& self, std::string name, std::vector<std::string> scope,
                          SecretOptions options, nb::handle function) {
  Secret secret = Secret::make(std::move(name), std::move(scope), std::move(options));
  if (secret.option("provider") != "config" || !secret.credentials.is_anonymous() ||
      secret.options.contains("chain") || secret.options.contains("profile"))
    fail(ErrorKind::InvalidInput, "The function gives the credentials, so the options cannot");
  secret.callback = python_credentials(secret.type, function);
  self.object->database()->secrets().add(std::move(secret), syntax::OnConflict::Replace);
}

/// Runs the statement, and draws its last query.
std::string profile(SessionHandle& self, const Statement& statement) {
  const Profiler profiler;
  self.object->run(statement);
  return profile_page(profiler.profile().value(), *statement.sql);
}

/// The field with the Arrow form of a duration for each interval in it.
Field with_intervals_as_durations(const Field& field) {
  const LogicalType& type = field.type;
  if (type.id() == TypeId::Interval) return {field.name, type.with_arrow_form({.format = "tDu"})};
  if (type.id() == TypeId::IntervalNs) return {field.name, type.with_arrow_form({.format = "tDn"})};
  std::vector<Field> children;
  for (const Field& child : type.children()) children.push_back(with_intervals_as_durations(child));
  return {field.name, type.with_children(std::move(children)).with_arrow_form(type.arrow_form())};
}

/// If the consumer `reads_all`, workers make the arrays where they can.
nb::capsule export_stream(ResultHandle& self, bool reads_all, bool intervals_as_durations) {
  std::vector<Field> fields = self.object->fields();
  if (intervals_as_durations) std::ranges::transform(fields, fields.begin(), with_intervals_as_durations);
  if (reads_all && fields == self.object->fields())
    self.object->use([](Cursor& result) { result.pack_arrays(); });
  nb::capsule capsule = make_stream_capsule();
  export_arrow_stream(
      std::move(fields), [result = self.object] { return result->next_part(); }, stream_in(capsule));
  return capsule;
}

void register_source(SessionHandle& self, std::string name, nb::handle source) {
  TablePtr table = import_table(std::move(name), source);
  const ReleasedGil release;
  self.object->register_table(table);
}

nb::bytes hash_capsule(nb::handle capsule, uint64_t seed) {
  ArrowArrayStream* stream = stream_in(capsule);
  std::vector<uint64_t> hashes;
  {
    const ReleasedGil release;
    hashes = hash_stream(*stream, stable_hasher(), seed);
  }
  return nb::bytes(hashes.data(), hashes.size() * sizeof(uint64_t));
}

std::vector<ResultHandle> partition_stream(nb::handle capsule, const std::vector<std::string>& keys,
                                           size_t count) {
  ArrowArrayStream* stream = stream_in(capsule);
  std::vector<Cursor> partitions;
  {
    const ReleasedGil release;
    const TablePtr table = import_arrow_stream("data", stream, ArrowValues::Stored);
    partitions = partition_table(*table, keys, count, stable_hasher(), 0);
  }
  std::vector<ResultHandle> results;
  for (Cursor& rows : partitions) results.emplace_back(std::make_shared<SharedResult>(std::move(rows)));
  return results;
}

/// An enum's labels as a list, or else a tuple of the same for each of the type's children.
nb::object enum_labels(const LogicalType& type) {
  nb::list parts;
  for (const std::string& label : type.labels()) parts.append(label);
  for (const Field& child : type.children()) parts.append(enum_labels(child.type));
  return type.id() == TypeId::Enum ? nb::object(parts) : nb::tuple(parts);
}

void define_result(nb::module_& module) {
  nb::class_<TableExcerpt>(module, "Excerpt")
      .def("text", fitted_table)
      .def("rows", [](const TableExcerpt& self) { return self.first_rows; })
      .def("numbers",
           [](const TableExcerpt& self) {
             std::vector<bool> numbers;
             for (const Field& field : self.fields) numbers.push_back(is_number(field.type));
             return numbers;
           })
      .def("has_more", [](const TableExcerpt& self) { return self.has_gap; });
  nb::class_<ResultHandle>(module, "Result")
      .def("is_status",
           [](ResultHandle& self) {
             return self.object->use([](Cursor& result) { return result.kind() == Cursor::Kind::Status; });
           })
      .def("excerpt", excerpt, WithoutGil())
      .def("schema", [](ResultHandle& self) { return schema_of(self.object->fields()); })
      .def("enum_labels", [](ResultHandle& self,
                             size_t column) { return enum_labels(self.object->fields().at(column).type); })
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

/// An `InterruptScope` for a `with` block.
struct Interruptible {
  std::function<void()> check;
  std::unique_ptr<InterruptScope> scope;
};

void define_session(nb::module_& module) {
  nb::class_<Interruptible>(module, "Interruptible")
      .def("__enter__",
           [](Interruptible& self) { self.scope = std::make_unique<InterruptScope>(self.check); })
      .def("__exit__", [](Interruptible& self, const nb::args& /*exception*/) { self.scope.reset(); });
  nb::class_<SessionHandle>(module, "Session")
      .def(
          "__init__",
          [](SessionHandle* self, nb::handle cluster, std::string path, bool is_read_only,
             std::vector<std::pair<std::string, std::string>> settings) {
            const DatabaseRequest request{std::move(path), is_read_only, std::move(settings),
                                          cluster.is_none() ? nullptr : adopt_cluster(cluster)};
            const ReleasedGil release;
            new (self) SessionHandle(std::make_shared<Session>(open_database(request), check_in_with_python));
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("sibling", [](SessionHandle& self) { return open_session(self.object->database()); })
      .def(
          "execute",
          [](SessionHandle& self, const Statement& statement, nb::handle variables) {
            return ResultHandle(std::make_shared<SharedResult>(
                self.object->execute(statement, PythonNames(variables).get())));
          },
          nb::arg(), nb::arg().none() = nb::none(), WithoutGil())
      .def(
          "run",
          [](SessionHandle& self, const Statement& statement, nb::handle variables) {
            self.object->run(statement, PythonNames(variables).get());
          },
          nb::arg(), nb::arg().none() = nb::none(), WithoutGil())
      .def(
          "resolve",
          [](SessionHandle& self, const Statement& statement) { return self.object->resolve(statement); },
          WithoutGil())
      .def(
          "check",
          [](SessionHandle& self, const Statement& statement, bool trusts_frames, nb::handle variables) {
            return check_frame(*self.object, statement, trusts_frames, PythonNames(variables).get());
          },
          nb::arg(), nb::arg(), nb::arg().none(), WithoutGil())
      .def(
          "infer_exactly",
          [](SessionHandle& self, const Statement& statement) {
            return exact_frame(*self.object, statement);
          },
          WithoutGil())
      .def(
          "collect",
          [](SessionHandle& self, const Statement& statement, nb::handle variables) {
            const TablePtr rows =
                self.object->collect(statement, "collected rows", PythonNames(variables).get());
            return Frame({.fields = rows->fields(), .table = rows});
          },
          nb::arg(), nb::arg().none() = nb::none(), WithoutGil())
      .def("profile", profile, WithoutGil())
      .def("take_warnings",
           [](SessionHandle& self) {
             std::vector<std::string> warnings = self.object->take_warnings();
             for (std::string& warning : warnings) warning = printable_lines(warning);
             return warnings;
           })
      .def(
          "has_table",
          [](SessionHandle& self, const std::string& name) { return self.object->has_table(name); },
          WithoutGil())
      .def("has_transaction", [](SessionHandle& self) { return self.object->has_transaction(); })
      .def(
          "register_function",
          [](SessionHandle& self, const std::string& name, const Function* function) {
            self.object->database()->register_function(name, function != nullptr ? function->host : nullptr);
          },
          nb::arg(), nb::arg().none())
      .def("set", [](SessionHandle& self, const std::string& name,
                     const std::string& value) { self.object->set(name, value); })
      .def("register_credentials", register_credentials)
      .def(
          "register_store",
          [](SessionHandle& self, const std::string& scheme, nb::handle store) {
            self.object->database()->register_store(scheme, store.is_none() ? nullptr : python_store(store));
          },
          nb::arg(), nb::arg().none())
      .def("require_external_access",
           [](SessionHandle& self, const std::string& path) {
             self.object->database()->store_access().require_allowed(path);
           })
      .def("register", register_source)
      .def(
          "unregister",
          [](SessionHandle& self, const std::string& name) { self.object->unregister_table(name); },
          WithoutGil())
      .def("interruptible",
           [](SessionHandle& self) { return Interruptible{self.object->interrupter().make_check()}; })
      .def("interrupt", [](SessionHandle& self) { self.object->interrupter().interrupt(); }, WithoutGil());
}

}  // namespace
}  // namespace thresher::python

NB_MODULE(_engine, module) {
  using namespace thresher;
  // A program may well end with a connection open.
  nb::set_leak_warnings(false);
  python::translate_errors();
  python::watch_for_exit();
  module.attr("version") = THRESHER_VERSION;
  module.def("printable", [](const std::string& text) { return printable_lines(text); });
  module.def("progress_line", progress_line);
  module.attr("most_partitions") = Repartitioner::kMostPartitions;
  module.def("stream_of_lists", python::stream_of_lists);
  module.def("hash_rows", python::hash_capsule);
  module.def("partition", python::partition_stream);
  python::define_functions(module);
  python::define_tasks(module);
  python::define_syntax(module);
  python::define_result(module);
  python::define_session(module);
}
