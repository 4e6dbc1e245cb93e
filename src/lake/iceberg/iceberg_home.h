#pragma once

#include "lake/table_home.h"
#include "lake/tree.h"

namespace thresher::lake {

/// A commit, in the words of the REST API.
struct IcebergCommit {
  /// What `IcebergHome::locate` or `stage` gave.
  const SnapshotRequest& base;
  bool is_first;
  /// What must still hold of the table, unless the commit is its first.
  Tree requirements;
  Tree updates;
  /// The id of the snapshot that it adds, if any.
  std::optional<int64_t> snapshot;
};

/// Makes the commits of an Iceberg table, and leaves it to a folder or a catalog to keep its metadata.
class IcebergHome : public TableHome {
 public:
  explicit IcebergHome(std::string table_name) : TableHome(Format::Iceberg, std::move(table_name)) {}

  std::unique_ptr<TableVersion> open(FileAccess& access) const final;
  std::unique_ptr<TableVersion> draft(const NewTable& table, FileAccess& access) const final;

  /// Gives the metadata of a table that is not there yet. `creation` has its `schema`, `partition-spec` and
  /// `properties`.
  virtual SnapshotRequest stage(const Tree& creation, FileAccess& access) const = 0;
  /// Raises if `commit` cannot follow this metadata.
  virtual void check_writable(const SnapshotRequest& /*base*/) const {}
  /// As `TableVersion::Publish`.
  virtual bool commit(const IcebergCommit& change, FileAccess& access) const = 0;
};

}  // namespace thresher::lake
