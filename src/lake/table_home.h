#pragma once

#include "lake/new_files.h"

namespace thresher::lake {

/// The version of a table that was the latest when it was opened. Its methods raise `Corruption`.
class TableVersion {
 public:
  /// Makes a commit visible, in one step. Returns false if another writer has committed since this version.
  /// After an IO error the outcome is unknown, and after any other error nothing has been committed.
  using Publish = std::function<bool()>;

  virtual ~TableVersion() = default;

  virtual SnapshotPtr snapshot() const = 0;
  /// Raises if the table has a feature that we would break by the operation.
  virtual WriteRules rules(Operation operation) const = 0;
  /// Equal for versions that take the same files.
  virtual std::string definition() const = 0;
  /// Writes all that the next version needs, but for the commit itself. This must outlive the result.
  virtual Publish prepare(const TableEdit& edit, NewFiles& files) const = 0;
};

/// Where the versions of a table are kept, whether it exists or not: a folder, or a name in a catalog. Its
/// methods raise `Corruption`. A `shared_ptr` must own it.
class TableHome : public std::enable_shared_from_this<TableHome> {
 public:
  TableHome(Format table_format, std::string table_name)
      : format(table_format), name(std::move(table_name)) {}
  virtual ~TableHome() = default;

  /// Says where the latest metadata is. Nothing if there is no such table.
  virtual std::optional<SnapshotRequest> locate(FileAccess& access) const = 0;
  /// Null if there is no such table.
  virtual std::unique_ptr<TableVersion> open(FileAccess& access) const = 0;
  /// A version without rows, whose first commit makes the table.
  virtual std::unique_ptr<TableVersion> draft(const NewTable& table, FileAccess& access) const = 0;
  /// Takes the table out of its catalog, and leaves its files. Returns false if there is no such table.
  virtual bool drop(FileAccess& access) const {
    if (!naming_table(name, [&] { return open(access); })) return false;
    fail(ErrorKind::NotImplemented, "Not supported: dropping the table '{}'. Remove its folder", name);
  }

  const Format format;
  /// Its path, or its qualified name.
  const std::string name;
};
using TableHomePtr = std::shared_ptr<const TableHome>;

/// What ATTACH makes of a folder of tables, or of a service that lists them. Thread-safe.
class TableCatalog {
 public:
  virtual ~TableCatalog() = default;

  /// Takes no request.
  virtual TableHomePtr table(const std::string& schema, const std::string& name) const = 0;
  /// Null unless what was attached is itself one table.
  virtual TableHomePtr sole_table() const { return nullptr; }
  virtual std::vector<std::string> schemas(FileAccess& access) const = 0;
  virtual std::vector<std::string> tables(const std::string& schema, FileAccess& access) const = 0;
  /// Returns false if there is one of that name.
  virtual bool create_schema(const std::string& schema, FileAccess& access) const = 0;
  /// Returns false if there is none. Raises unless it is empty.
  virtual bool drop_schema(const std::string& schema, FileAccess& access) const = 0;
};

}  // namespace thresher::lake
