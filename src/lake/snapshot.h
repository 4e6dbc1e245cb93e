#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "base/error.h"
#include "formats/corruption.h"
#include "formats/files/file_access.h"
#include "scan/scan_needs.h"

// What Delta and Iceberg have in common: a version of a table is a schema, and Parquet files less some rows.
namespace thresher::lake {

enum class Format : uint8_t { Delta, Iceberg };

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
  /// Whether it is no column of the table, but the id that a scan gives each row.
  bool is_row_id = false;

  // The rest is for writing.
  bool is_required = false;
  bool has_fixed_size = false;
  std::optional<int32_t> written_id;
  /// Its value in a new row that is given none.
  Value default_value;

  /// Only what reading needs.
  void serialize(auto& archive) {
    archive(name, type, id, stored_names, initial_value, children, is_map_entry, is_row_id);
  }
};

std::vector<Field> plain_fields(std::span<const LakeField> fields);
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

  void serialize(auto& archive) { archive(path, offset, inline_bytes, count); }
};

/// A row's id is the number of its file, above so many bits of its position there.
inline constexpr int kPositionBits = 36;

struct DataFile {
  /// The metadata has the size of a remote file, which never changes, so that no request has to ask for it.
  FileEntry entry() const { return {path, FileEntry::Kind::File, size}; }
  const std::string& path_as_stated() const { return stated_path.empty() ? path : stated_path; }
  /// Equal for files that give the same rows.
  std::string identity() const;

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
  /// By the index of the field, for those that `FileFilter::key_fields` lists.
  std::map<size_t, ColumnStatistics> statistics;
  /// Set by a scan that gives row ids.
  uint64_t number = 0;
};

/// Files of keys, whose rows are deleted from older files.
struct DeletedKeys {
  /// Each may be a column that the table no longer has.
  std::vector<LakeField> keys;
  std::vector<DataFile> files;
  /// Whether each of those files is known to be newer than every file of rows.
  bool follows_all_rows = false;
};

/// Decides by statistics which files a scan's filters may need.
class FileFilter {
 public:
  /// Passes every file.
  FileFilter() = default;
  /// Columns from `field_count` on have no statistics.
  FileFilter(const ScanNeeds& needs, size_t field_count);

  bool is_empty() const { return filters_.empty(); }
  bool tests_any(std::span<const size_t> fields) const;
  /// `statistics_of` takes the index of a field.
  bool may_match(uint64_t row_count, const std::function<ColumnStatistics(size_t)>& statistics_of) const;
  /// The scan's columns that are stored as integers, by whose bounds a join or a top-N may spare a file.
  std::vector<size_t> key_fields(std::span<const LakeField> fields) const;
  /// The values one of which the field must have, if a filter lists them.
  std::optional<std::vector<Value>> required_values(size_t field) const;

 private:
  ExprList filters_;
  std::map<ColumnId, size_t> fields_;
  std::set<size_t> tested_fields_;
};

/// What a statement's scans have asked of a snapshot, which its write must know. Thread-safe.
class ScanLog {
 public:
  void note(const FileFilter& filter);
  std::vector<FileFilter> filters() const;
  /// Gives each file its number, which is the same in every scan.
  void number(std::span<DataFile> files);
  DataFile numbered_file(uint64_t number) const;

 private:
  mutable std::mutex mutex_;
  std::vector<FileFilter> filters_;
  std::vector<DataFile> files_;
  std::map<std::string, uint64_t> numbers_;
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
  mutable ScanLog scans;
};
using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// The rows that these of a snapshot's files give.
SnapshotPtr snapshot_of_files(const Snapshot& whole, std::vector<DataFile> files);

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
  /// For Iceberg: the current metadata file and its text, once they have been found.
  std::string metadata_path, metadata;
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

/// A table's path as a user has written it, without a slash at its end.
std::string table_path(const std::string& written);
/// The same place, whatever the working directory becomes.
std::string absolute_path(const std::string& path);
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
