#pragma once

#include <map>
#include <optional>

#include "base/error.h"
#include "formats/corruption.h"
#include "formats/files/file_access.h"
#include "scan/scan_needs.h"

// What Delta and Iceberg have in common: a version of a table is a schema, and Parquet files less some rows.
namespace thresher::lake {

/// A column or a part of one, and how to find it in a file.
struct LakeField {
  std::string name;
  LogicalType type;
  /// If it is set, and a file has ids, the field is found by this.
  std::optional<int64_t> id;
  /// Otherwise it is found by any of these.
  std::vector<std::string> stored_names;
  /// Its value in a file that lacks it. Null stands for a NULL of any type.
  Value initial_value;
  /// A struct's fields, a list's item, or a map's entry, which is a struct.
  std::vector<LakeField> children;
  bool is_map_entry = false;
};

LakeField make_struct_field(std::vector<LakeField> fields);
LakeField make_list_field(LakeField item);
LakeField make_map_field(LakeField key, LakeField value);

/// The type that both formats spell `decimal(9, 2)`. Nothing for another name.
std::optional<LogicalType> parse_decimal_type(std::string_view name);

/// A bitmap of the deleted positions in one file.
struct DeletionVector {
  /// Empty if the bitmap is in `inline_bytes`.
  std::string path;
  uint64_t offset = 0;
  std::string inline_bytes;
  uint64_t count = 0;
};

struct DataFile {
  /// Where it can be opened.
  std::string path;
  /// The path as the table's metadata spells it, if that differs.
  std::string stated_path;
  uint64_t size = 0;
  /// Counts deleted rows too.
  std::optional<uint64_t> row_count;
  /// The values of its partition, by the index of the field.
  std::map<size_t, Value> constants;
  std::optional<DeletionVector> deletion_vector;
  /// Parquet files of paths and positions, some of which may be in this file.
  std::vector<std::shared_ptr<const DataFile>> position_deletes;
  /// Deleted keys apply to the files of their partition that have a lower number.
  int64_t sequence_number = 0;
  /// Equal for files of one partition, and empty in a table without partitions.
  std::string partition;
};

/// Files of keys, whose rows are deleted from older files.
struct DeletedKeys {
  /// Each may be a column that the table no longer has.
  std::vector<LakeField> keys;
  std::vector<DataFile> files;
};

/// Decides by statistics which files a scan's filters may need.
class FileFilter {
 public:
  /// Columns from `field_count` on have no statistics.
  FileFilter(const ScanNeeds& needs, size_t field_count);

  bool is_empty() const { return filters_.empty(); }
  /// `statistics_of` takes the index of a field.
  bool may_match(uint64_t row_count, const std::function<ColumnStatistics(size_t)>& statistics_of) const;
  /// The values one of which the field must have, if a filter lists them.
  std::optional<std::vector<Value>> required_values(size_t field) const;

 private:
  ExprList filters_;
  std::map<ColumnId, size_t> fields_;
};

/// One version of a table. It belongs to the statement whose `FileAccess` has opened it.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  /// Leaves out files that the filter rules out. Raises `Corruption`.
  virtual std::vector<DataFile> files(const FileFilter& filter) const = 0;

  /// The folder or the file by which it was opened.
  std::string path;
  std::vector<LakeField> fields;
  std::vector<DeletedKeys> deleted_keys;
};
using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// Which version of a table to read. Without a version or a time, the latest.
struct SnapshotRequest {
  std::string path;
  /// Delta's version, or the id of Iceberg's snapshot.
  std::optional<int64_t> version;
  /// In microseconds since 1970: the version that was the latest then.
  std::optional<int64_t> time;
  /// For Iceberg: the start of the name of a metadata file, such as "3" for v3.metadata.json.
  std::string metadata_version;
  /// For Iceberg: whether the table has been copied from the location that its metadata names.
  bool has_moved = false;
};

/// A row of a table's history.
struct Commit {
  int64_t version;
  std::optional<int64_t> time;
  std::string operation;
  // The rest is Iceberg's.
  int64_t sequence_number = 0;
  std::string manifest_list;
};

/// All the bytes of a file of metadata.
std::string read_whole(const FileEntry& file, FileAccess& access);
/// Makes a path of a table's metadata one that stores take: `file:/a` is `/a`.
std::string without_file_scheme(std::string_view path);
/// Converts a text that has no time zone as one in UTC. NULL if it does not convert.
Value value_of_text(std::string_view text, const LogicalType& type);

/// Runs `action`, and makes a `Corruption` an error that names the table.
template <typename Action>
auto naming_table(const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const Corruption& problem) {
    fail(ErrorKind::IO, "Cannot read the table '{}': {}", path, problem.what());
  }
}

}  // namespace thresher::lake
