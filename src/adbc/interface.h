#pragma once

#include <cstddef>
#include <cstdint>

#include "thresher/arrow_c.h"

// The layouts and the numbers that ADBC 1.1.0 fixes.
namespace thresher::adbc {

inline constexpr int kVersion100 = 1'000'000;
inline constexpr int kVersion110 = 1'001'000;

enum class Status : uint8_t {
  Ok = 0,
  NotImplemented = 2,
  NotFound = 3,
  AlreadyExists = 4,
  InvalidArgument = 5,
  InvalidState = 6,
  InvalidData = 7,
  Integrity = 8,
  Internal = 9,
  IO = 10,
  Cancelled = 11,
};

/// The fields of version 1.0.0, which are all that a caller need have.
struct ErrorReport {
  char* message;
  int32_t vendor_code;
  char sqlstate[5];
  void (*release)(ErrorReport*);
};

/// A database, a connection or a statement.
template <typename Object>
struct Reference {
  Object* object;
  void* driver;
};

/// The places of the functions in a driver's table. The driver manager fills those that are null.
enum class Slot : uint8_t {
  DatabaseInit = 3,
  DatabaseNew,
  DatabaseSetOption,
  DatabaseRelease,
  ConnectionCommit,
  ConnectionGetInfo,
  ConnectionGetObjects,
  ConnectionGetTableSchema,
  ConnectionGetTableTypes,
  ConnectionInit,
  ConnectionNew,
  ConnectionSetOption,
  ConnectionReadPartition,
  ConnectionRelease,
  ConnectionRollback,
  StatementBind,
  StatementBindStream,
  StatementExecuteQuery,
  StatementExecutePartitions,
  StatementGetParameterSchema,
  StatementNew,
  StatementPrepare,
  StatementRelease,
  StatementSetOption,
  StatementSetSqlQuery,
  EndOfVersion100 = 29,
  ConnectionCancel = 39,
  ConnectionGetOption,
  StatementCancel = 49,
  StatementExecuteSchema,
  EndOfVersion110 = 58,
};

}  // namespace thresher::adbc
