#pragma once

#include "base/array.h"
#include "lake/snapshot.h"

// What a statement does to a table, in terms that both formats have.
namespace thresher::lake {

enum class Operation : uint8_t { Append, Overwrite, Delete, Update, Merge, Compact, AddColumn };

struct PartitionField {
  /// The index of the column.
  size_t field;
  /// As Iceberg names it: `identity`, `day`, `bucket[16]`.
  std::string transform = "identity";
  /// The key in the names of folders.
  std::string name;

  bool operator==(const PartitionField&) const = default;
};

struct NewTable {
  std::vector<Field> fields;
  /// A flag for each field: NOT NULL.
  std::vector<bool> is_required;
  std::vector<PartitionField> partitions;
  std::map<std::string, std::string> properties;
};

/// How a table takes new files and loses rows.
struct WriteRules {
  enum class Deletes : uint8_t {
    /// A file that loses rows is written again without them.
    Rewrite,
    /// The commit takes `TableEdit::deletions`.
    Record,
  };

  Format format;
  /// Where data files go.
  std::string folder;
  std::vector<PartitionField> partitions;
  Deletes deletes = Deletes::Rewrite;
  /// About how large a file grows.
  uint64_t file_bytes = 0;
  /// As COPY names it.
  std::string compression = "snappy";
};

struct WrittenFile {
  std::string path;
  uint64_t size = 0;
  uint64_t row_count = 0;
  /// A value for each of `WriteRules::partitions`.
  std::vector<Value> partition;
  /// By the index of the field. Strings are short, and floats have bounds only if they have no NaN.
  std::map<size_t, ColumnStatistics> statistics;
};

/// Some of the rows of a file.
struct FileDeletion {
  /// Its deletion vector is inline, and has the rows that were deleted before too. Its `row_count` is set.
  DataFile file;
  /// Only the new ones, in order.
  Array<uint64_t> positions;
};

struct TableEdit {
  Operation operation;
  std::vector<WrittenFile> added;
  std::vector<DataFile> removed;
  std::vector<FileDeletion> deletions;
  std::optional<Field> new_column;
  /// Tells its commit from all others, in any attempt. It is positive.
  int64_t id = random_id();

  static int64_t random_id();
  bool changes_files() const { return !added.empty() || !removed.empty() || !deletions.empty(); }
};

}  // namespace thresher::lake
