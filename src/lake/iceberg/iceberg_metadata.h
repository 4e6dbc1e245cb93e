#pragma once

#include "lake/record.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// Finds and reads the metadata file, unless the request has it. Raises `Corruption`.
SnapshotRequest with_metadata(SnapshotRequest request, FileAccess& access);

/// The metadata file of a table. Raises `Corruption`.
class IcebergMetadata {
 public:
  IcebergMetadata(const SnapshotRequest& given, FileAccess& access);

  Record root() const { return root_; }
  /// Null for a table that has never had rows.
  Record snapshot(const SnapshotRequest& request) const;
  /// The columns of a schema, by default the current one.
  std::vector<LakeField> schema(std::optional<int64_t> id) const;
  /// For versions 2 and 3.
  Record current_schema() const;
  /// A column as the latest schema that has it states it.
  LakeField column(int64_t id) const;
  /// The fields of a partition spec.
  std::vector<Record> spec(int64_t id) const;
  /// Where a file that the metadata names can be opened.
  std::string locate(std::string_view path) const;
  /// Where new files go.
  std::string data_folder() const { return folder_for("data"); }
  std::string metadata_folder() const { return folder_for("metadata"); }

 private:
  std::string folder_for(std::string_view kind) const;

  JsonReader reader_;
  JsonReader names_reader_;
  Record root_;
  Record names_;
  /// Set if the table has been moved there.
  std::string moved_to_;
};

std::vector<Commit> iceberg_history(const SnapshotRequest& request, FileAccess& access);

}  // namespace thresher::lake
