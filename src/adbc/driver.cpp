// The C functions of the ADBC driver, each of which turns exceptions into a status.

#include <cstring>

#include "adbc/client_statement.h"
#include "adbc/metadata.h"
#include "api/error_report.h"

namespace thresher::adbc {

namespace {

using DatabaseRef = Reference<ClientDatabase>*;
using ClientRef = Reference<Client>*;
using StatementRef = Reference<ClientStatement>*;

Status status_of(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::Catalog:
      return std::strstr(error.what(), "already") != nullptr ? Status::AlreadyExists : Status::NotFound;
    case ErrorKind::Parser:
    case ErrorKind::Binder:
    case ErrorKind::InvalidInput: return Status::InvalidArgument;
    case ErrorKind::Conversion:
    case ErrorKind::OutOfRange: return Status::InvalidData;
    case ErrorKind::Constraint: return Status::Integrity;
    case ErrorKind::Transaction: return Status::InvalidState;
    case ErrorKind::Interrupted: return Status::Cancelled;
    case ErrorKind::NotImplemented: return Status::NotImplemented;
    case ErrorKind::Internal: return Status::Internal;
    default: return Status::IO;
  }
}

Status report(ErrorReport* out, Status status, const char* message) {
  if (out == nullptr) return status;
  if (out->release != nullptr) out->release(out);
  *out = {.message = strdup(message), .release = [](ErrorReport* self) {
            std::free(self->message);
            self->message = nullptr;
            self->release = nullptr;
          }};
  return status;
}

template <typename Action>
Status guarded(ErrorReport* error, const Action& action) noexcept {
  try {
    action();
    return Status::Ok;
  } catch (const Misuse& misuse) {
    return report(error, misuse.status, misuse.what());
  } catch (const Error& failure) {
    return report(error, status_of(failure), failure.what());
  } catch (const std::exception& failure) {
    return report(error, Status::Internal, failure.what());
  }
}

template <typename Object>
Object& object_of(Reference<Object>* reference) {
  if (reference == nullptr || reference->object == nullptr)
    throw Misuse(Status::InvalidState, "The object is not initialized, or has been released");
  return *reference->object;
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

template <typename Object>
Status create(Reference<Object>* out, ErrorReport* error) {
  return guarded(error, [&] { out->object = new Object(); });
}

template <typename Object>
Status release(Reference<Object>* reference, ErrorReport* error) {
  return guarded(error, [&] {
    delete &object_of(reference);
    reference->object = nullptr;
  });
}

template <typename Object>
Status set_option(Reference<Object>* reference, const char* key, const char* value, ErrorReport* error) {
  return guarded(error, [&] { object_of(reference).set_option(key, text_or_empty(value)); });
}

/// A stream that takes over one array and its schema.
Owned<ArrowArrayStream> stream_of(ArrowArray* array, ArrowSchema* schema) {
  struct Parts {
    Owned<ArrowArray> array;
    Owned<ArrowSchema> schema;
  };
  auto* parts = new Parts;
  static_cast<ArrowArray&>(parts->array) = std::exchange(*array, {});
  static_cast<ArrowSchema&>(parts->schema) = std::exchange(*schema, {});
  Owned<ArrowArrayStream> stream;
  stream.private_data = parts;
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    *out = std::exchange<ArrowSchema>(static_cast<Parts*>(self->private_data)->schema, {});
    return 0;
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    *out = std::exchange<ArrowArray>(static_cast<Parts*>(self->private_data)->array, {});
    return 0;
  };
  stream.get_last_error = [](ArrowArrayStream* /*self*/) { return ""; };
  stream.release = [](ArrowArrayStream* self) {
    delete static_cast<Parts*>(self->private_data);
    self->release = nullptr;
  };
  return stream;
}

void execute(ClientStatement& statement, ArrowArrayStream* out, int64_t* changed_rows) {
  Cursor result = statement.execute();
  int64_t count = -1;
  if (result.kind() == Cursor::Kind::Status) {
    if (const std::optional<Batch> row = result.next()) count = row->columns[0].at<int64_t>(0);
    if (out != nullptr) export_rows(std::move(result), {}, out);
  } else if (out != nullptr) {
    // A short query's error is then reported by this call, with its status.
    result.prefetch(100'000);
    std::vector<Field> fields = result.fields();
    export_rows(std::move(result), std::move(fields), out);
  } else {
    discard(std::move(result));
  }
  if (changed_rows != nullptr) *changed_rows = count;
}

/// A driver's table of functions.
class FunctionSlots {
 public:
  FunctionSlots(void* slots, Slot end) : slots_(static_cast<void**>(slots), static_cast<size_t>(end)) {
    std::ranges::fill(slots_.subspan(static_cast<size_t>(Slot::DatabaseInit)), nullptr);
  }
  /// Does nothing for a function that the table's version lacks.
  template <typename Function>
  void set(Slot slot, Function function) {
    if (static_cast<size_t>(slot) < slots_.size())
      slots_[static_cast<size_t>(slot)] = reinterpret_cast<void*>(+function);
  }

 private:
  std::span<void*> slots_;
};

void add_database_functions(FunctionSlots& table) {
  table.set(Slot::DatabaseNew, create<ClientDatabase>);
  table.set(Slot::DatabaseSetOption, set_option<ClientDatabase>);
  table.set(Slot::DatabaseRelease, release<ClientDatabase>);
  table.set(Slot::DatabaseInit, [](DatabaseRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).database = open_database(object_of(self).request); });
  });
}

void add_connection_functions(FunctionSlots& table) {
  table.set(Slot::ConnectionNew, create<Client>);
  table.set(Slot::ConnectionSetOption, set_option<Client>);
  table.set(Slot::ConnectionRelease, release<Client>);
  table.set(Slot::ConnectionInit, [](ClientRef self, DatabaseRef database, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).open(object_of(database)); });
  });
  table.set(Slot::ConnectionCommit, [](ClientRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).end_transaction("COMMIT"); });
  });
  table.set(Slot::ConnectionRollback, [](ClientRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).end_transaction("ROLLBACK"); });
  });
  table.set(Slot::ConnectionCancel, [](ClientRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).session().interrupter().interrupt(); });
  });
  table.set(Slot::ConnectionGetOption,
            [](ClientRef self, const char* key, char* out, size_t* size, ErrorReport* error) {
              return guarded(error, [&] {
                const std::string value = object_of(self).option(key);
                if (std::exchange(*size, value.size() + 1) > value.size())
                  std::memcpy(out, value.c_str(), *size);
              });
            });
  table.set(Slot::ConnectionGetInfo, [](ClientRef self, const uint32_t* codes, size_t count,
                                        ArrowArrayStream* out, ErrorReport* error) {
    const auto wanted = codes != nullptr ? std::optional(std::span(codes, count)) : std::nullopt;
    return guarded(error, [&] { export_info(object_of(self), wanted, out); });
  });
  table.set(Slot::ConnectionGetTableTypes, [](ClientRef self, ArrowArrayStream* out, ErrorReport* error) {
    return guarded(error, [&] { export_table_types(object_of(self), out); });
  });
  table.set(Slot::ConnectionGetObjects,
            [](ClientRef self, int depth, const char* catalog, const char* schema, const char* name,
               const char** types, const char* column, ArrowArrayStream* out, ErrorReport* error) {
              const ObjectFilter filter{depth, catalog, schema, name, types, column};
              return guarded(error, [&] { export_objects(object_of(self), filter, out); });
            });
  table.set(Slot::ConnectionGetTableSchema, [](ClientRef self, const char* catalog, const char* schema,
                                               const char* name, ArrowSchema* out, ErrorReport* error) {
    return guarded(error, [&] {
      const std::string sql =
          table_to_sql(text_or_empty(catalog), text_or_empty(schema), text_or_empty(name));
      export_fields(object_of(self).execute("FROM " + sql + " LIMIT 0").fields(), out);
    });
  });
}

void add_statement_functions(FunctionSlots& table) {
  table.set(Slot::StatementSetOption, set_option<ClientStatement>);
  table.set(Slot::StatementRelease, release<ClientStatement>);
  table.set(Slot::StatementNew, [](ClientRef client, StatementRef out, ErrorReport* error) {
    return guarded(error, [&] { out->object = new ClientStatement(object_of(client)); });
  });
  table.set(Slot::StatementSetSqlQuery, [](StatementRef self, const char* sql, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).set_sql(text_or_empty(sql)); });
  });
  table.set(Slot::StatementPrepare, [](StatementRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).last_statement(); });
  });
  table.set(Slot::StatementGetParameterSchema, [](StatementRef self, ArrowSchema* out, ErrorReport* error) {
    return guarded(error, [&] { export_fields(object_of(self).parameter_fields(), out); });
  });
  table.set(Slot::StatementExecuteSchema, [](StatementRef self, ArrowSchema* out, ErrorReport* error) {
    return guarded(error, [&] { export_fields(object_of(self).result_fields(), out); });
  });
  table.set(Slot::StatementBindStream, [](StatementRef self, ArrowArrayStream* rows, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).bind(rows); });
  });
  table.set(Slot::StatementBind,
            [](StatementRef self, ArrowArray* rows, ArrowSchema* schema, ErrorReport* error) {
              return guarded(error, [&] {
                Owned<ArrowArrayStream> stream = stream_of(rows, schema);
                object_of(self).bind(&stream);
              });
            });
  table.set(Slot::StatementExecuteQuery,
            [](StatementRef self, ArrowArrayStream* out, int64_t* changed_rows, ErrorReport* error) {
              return guarded(error, [&] { execute(object_of(self), out, changed_rows); });
            });
  table.set(Slot::StatementCancel, [](StatementRef self, ErrorReport* error) {
    return guarded(error, [&] { object_of(self).client().session().interrupter().interrupt(); });
  });
}

}  // namespace

/// A driver manager derives this name from that of libthresher.so.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] Status AdbcThresherInit(int version, void* driver,
                                                                  ErrorReport* error) {
  if (version != kVersion100 && version != kVersion110)
    return report(error, Status::NotImplemented, "The driver has the versions 1.0.0 and 1.1.0 of ADBC");
  FunctionSlots table(driver, version == kVersion100 ? Slot::EndOfVersion100 : Slot::EndOfVersion110);
  add_database_functions(table);
  add_connection_functions(table);
  add_statement_functions(table);
  return Status::Ok;
}

}  // namespace thresher::adbc
