#include "io/files/staged_folder.h"

#include <algorithm>

#include "base/error.h"
#include "io/files/tasks.h"

namespace thresher {

StagedFolder::StagedFolder(std::shared_ptr<Storage> storage, std::string target,
                           WriteOptions::Existing existing)
    : storage_(std::move(storage)), target_(std::move(target)), existing_(existing) {
  while (target_.size() > 1 && target_.ends_with('/')) target_.pop_back();
  const FileEntry::Kind kind = storage_->look_up(target_).kind;
  if (kind != FileEntry::Kind::Missing && kind != FileEntry::Kind::Folder)
    fail(ErrorKind::IO, "Cannot write partitions to '{}': it is a file, not a folder", target_);
  refuse_existing();
  staging_ = join_path(storage_->staging_place(target_), hidden_name());
  storage_->make_folder(staging_);
}

StagedFolder::~StagedFolder() {
  try {
    storage_->remove({staging_, FileEntry::Kind::Folder});
  } catch (const Error&) {
    // Readers pass over what is left, and there is nobody to tell.
    return;
  }
}

void StagedFolder::refuse_existing() const {
  if (existing_ == WriteOptions::Existing::Refuse &&
      !std::ranges::all_of(storage_->list(target_, false),
                           [](const FileEntry& entry) { return entry.name().starts_with(kPartialPrefix); })) {
    fail(ErrorKind::IO,
         "The folder '{}' is not empty. OVERWRITE replaces all that is in it, and APPEND adds to it",
         target_);
  }
}

std::string StagedFolder::add(const std::string& relative_path) {
  return join_path(staging_, files_.emplace_back(relative_path));
}

void StagedFolder::remove_strays() {
  std::set<std::string> added;
  for (const std::string& file : files_) added.insert(join_path(staging_, file));
  for (const FileEntry& entry : storage_->list(staging_, true)) {
    if (entry.kind == FileEntry::Kind::File && !added.contains(entry.path)) storage_->remove(entry);
  }
}

void StagedFolder::publish() {
  refuse_existing();
  const bool keeps_old =
      existing_ == WriteOptions::Existing::Overlay || existing_ == WriteOptions::Existing::Append;
  if (keeps_old || !storage_->exchange_folders(staging_, target_)) publish_file_by_file();
}

void StagedFolder::publish_file_by_file() {
  std::set<std::string> old;
  for (const FileEntry& entry : existing_ == WriteOptions::Existing::Replace ? storage_->list(target_, true)
                                                                             : std::vector<FileEntry>()) {
    if (entry.kind == FileEntry::Kind::File && !entry.path.starts_with(staging_)) old.insert(entry.path);
  }
  storage_->make_folder(target_);
  for (const std::string& file : files_) old.erase(join_path(target_, file));
  for_each_remote(files_.size(), [&](size_t i) {
    const std::string path = join_path(target_, files_[i]);
    storage_->make_folder(path.substr(0, path.rfind('/')));
    storage_->move(join_path(staging_, files_[i]), path);
  });
  const std::vector<std::string> stale(old.begin(), old.end());
  for_each_remote(stale.size(), [&](size_t i) { storage_->remove({stale[i], FileEntry::Kind::File}); });
}

}  // namespace thresher
