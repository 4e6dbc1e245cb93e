#pragma once

#include <mutex>

#include "lake/table_edit.h"
#include "vector/batch.h"

namespace thresher::lake {

/// Starts the name of each file that we write into a table, other than a commit.
inline constexpr std::string_view kFilePrefix = "thresher-";
/// A path in the folder that no other file has.
std::string unique_path(std::string_view folder, std::string_view suffix);
int64_t milliseconds_now();

/// Files that no commit refers to yet. It removes them when it is destroyed, unless they are kept.
/// Thread-safe.
class NewFiles {
 public:
  explicit NewFiles(FileAccess& access) : access_(access) {}
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles();

  /// For one that something else writes.
  void add(std::string path);
  void write(const std::string& path, std::string_view bytes);
  /// Makes them, and their folders, survive a crash of the machine.
  void sync() const;
  void keep(bool is_kept) { is_kept_ = is_kept; }

 private:
  FileAccess& access_;
  std::mutex mutex_;
  std::vector<std::string> paths_;
  bool is_kept_ = false;
};

/// The bytes of a Parquet file of metadata. `ids` is as `WriteOptions::field_ids`.
std::string encode_parquet(std::vector<Field> fields, std::vector<std::optional<int32_t>> ids,
                           std::span<const Batch> rows);

/// Raises if the folder has files other than those of a creation that did not end. They would be no part of a
/// table there, and its maintenance would remove them.
void require_unused_folder(const std::string& folder, FileAccess& access);

}  // namespace thresher::lake
