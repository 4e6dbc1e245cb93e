#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace thresher {

/// What went wrong. Every kind but `Internal` is the user's to fix.
enum class ErrorKind : uint8_t {
  Parser,          ///< The text is not valid SQL.
  Binder,          ///< A column is unknown or ambiguous, or types or clauses do not fit together.
  Catalog,         ///< A table, schema, function, type or setting is unknown, or a name is taken.
  Conversion,      ///< A value does not convert to the type asked for.
  OutOfRange,      ///< A computation overflowed, or is undefined for its arguments.
  InvalidInput,    ///< An argument, a setting's value or the data is not acceptable.
  IO,              ///< A file or a stream is missing, unreadable or damaged.
  OutOfMemory,     ///< The statement needs more memory than it can get.
  Interrupted,     ///< `Connection::interrupt` stopped the query.
  NotImplemented,  ///< The statement uses something that the engine lacks.
  Internal,        ///< A bug in the engine.
  Constraint,      ///< A statement would violate a key, a CHECK or a NOT NULL.
  Cluster,         ///< The cluster is missing, lacks what a task needs, or keeps losing its work.
  Transaction,     ///< A transaction conflicts with another, has been aborted, or is not open.
};

/// Ends a statement or a call, never the process. The connection stays usable.
class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::optional<size_t> query_offset = std::nullopt)
      : std::runtime_error(message), kind_(kind), query_offset_(query_offset) {}

  ErrorKind kind() const { return kind_; }
  /// The byte of the query text that the message is about.
  std::optional<size_t> query_offset() const { return query_offset_; }

 private:
  ErrorKind kind_;
  std::optional<size_t> query_offset_;
};

}  // namespace thresher
