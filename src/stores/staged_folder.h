#pragma once

#include <set>

#include "stores/store.h"

namespace thresher {

/// What a write does with the files in a folder that is not empty.
enum class ExistingFiles : uint8_t {
  Refuse,
  Replace,
  /// Replaces those whose names are written.
  Overlay,
  Append,
  /// Replaces those in the folders that get a new file.
  ReplacePartitions,
};

/// Files that are written to a hidden folder, and take their place in the target when all are whole.
class StagedFolder {
 public:
  /// Raises if the target is a file, or has files that may not be touched.
  StagedFolder(std::shared_ptr<Store> store, std::string target, ExistingFiles existing);
  /// Removes the hidden folder.
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  /// Where to write the file that is to have this path within the target.
  std::string add(const std::string& relative_path);
  const std::string& staging() const { return staging_; }
  /// Removes the files that were not added, which writers that died have left.
  void remove_strays();
  /// Once it returns, the files survive a crash of the machine.
  void publish();

 private:
  void refuse_existing() const;
  /// Those that the files are in, at any depth, as paths within the target.
  std::vector<std::string> folders() const;
  /// The files and the folders in the target that are to be removed.
  std::vector<FileEntry> replaced_entries() const;
  std::vector<FileEntry> others_in_partitions() const;
  void publish_file_by_file();

  std::shared_ptr<Store> store_;
  std::string target_;
  ExistingFiles existing_;
  std::string staging_;
  /// The local folders above the target that gain an entry.
  std::vector<std::string> above_;
  std::vector<std::string> files_;
};

}  // namespace thresher
