#include "stores/staged_folder.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/parallel_for.h"
#include "stores/process.h"

namespace thresher {

StagedFolder::StagedFolder(std::shared_ptr<Store> store, std::string target, ExistingFiles existing)
    : store_(std::move(store)), target_(std::move(target)), existing_(existing) {
  while (target_.size() > 1 && target_.ends_with('/')) target_.pop_back();
  const FileEntry::Kind kind = store_->look_up(target_).kind;
  if (kind != FileEntry::Kind::Missing && kind != FileEntry::Kind::Folder)
    fail(ErrorKind::IO, "Cannot write partitions to '{}': it is a file, not a folder", target_);
  refuse_existing();
  staging_ = join_path(store_->staging_place(target_), hidden_name());
  for (std::filesystem::path path = target_; !store_->is_remote();) {
    above_.push_back(path = path.parent_path());
    if (path.empty() || store_->look_up(path).kind != FileEntry::Kind::Missing) break;
  }
  store_->make_folder(staging_);
  store_->inherit_permissions(staging_, target_);
}

StagedFolder::~StagedFolder() {
  // Readers pass over whatever is left.
  clean_up(std::chrono::seconds(20), [&] { store_->remove({staging_, FileEntry::Kind::Folder}); });
}

void StagedFolder::refuse_existing() const {
  if (existing_ == ExistingFiles::Refuse &&
      !std::ranges::all_of(store_->list(target_, false),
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
  for (const FileEntry& entry : store_->list(staging_, true)) {
    if (entry.kind == FileEntry::Kind::File && !added.contains(entry.path)) store_->remove(entry);
  }
}

std::vector<std::string> StagedFolder::folders() const {
  std::set<std::string> folders;
  for (const std::string& file : files_) {
    for (size_t slash = file.find('/'); slash != std::string::npos; slash = file.find('/', slash + 1))
      folders.insert(file.substr(0, slash));
  }
  return {folders.begin(), folders.end()};
}

void StagedFolder::publish() {
  refuse_existing();
  // An object is durable once it has been written.
  if (store_->is_remote()) return publish_file_by_file();
  // Syncs that wait together share the file system's commits.
  std::vector<std::string> written = folders();
  const size_t folder_count = written.size();
  written.insert(written.end(), files_.begin(), files_.end());
  parallel_for_io(written.size(), [&](size_t i) {
    store_->inherit_permissions(join_path(staging_, written[i]), join_path(target_, written[i]));
    store_->sync(join_path(staging_, written[i]));
  });
  store_->sync(staging_);
  const bool keeps_old = existing_ != ExistingFiles::Refuse && existing_ != ExistingFiles::Replace;
  if (keeps_old || !store_->exchange_folders(staging_, target_)) {
    publish_file_by_file();
    parallel_for_io(folder_count, [&](size_t i) { store_->sync(join_path(target_, written[i])); });
    store_->sync(target_);
  }
  for (const std::string& folder : above_) store_->sync(folder);
}

std::vector<FileEntry> StagedFolder::others_in_partitions() const {
  std::set<std::string> written;
  std::set<std::string> partitions;
  for (const std::string& file : files_) {
    const std::string& path = *written.insert(join_path(target_, file)).first;
    partitions.insert(path.substr(0, path.rfind('/')));
  }
  std::vector<FileEntry> others;
  for (const std::string& partition : partitions) {
    for (FileEntry& entry : store_->list(partition, false)) {
      if (!written.contains(entry.path)) others.push_back(std::move(entry));
    }
  }
  return others;
}

std::vector<FileEntry> StagedFolder::replaced_entries() const {
  if (existing_ == ExistingFiles::ReplacePartitions) return others_in_partitions();
  if (existing_ != ExistingFiles::Replace) return {};
  std::set<std::string> kept = {target_};
  for (const std::string& folder : folders()) kept.insert(join_path(target_, folder));
  for (const std::string& file : files_) kept.insert(join_path(target_, file));
  std::vector<FileEntry> entries = store_->list(target_, true);
  // What is in a folder that goes, goes with it.
  std::erase_if(entries, [&](const FileEntry& entry) {
    return entry.path == staging_ || kept.contains(entry.path) ||
           !kept.contains(entry.path.substr(0, entry.path.rfind('/')));
  });
  return entries;
}

void StagedFolder::publish_file_by_file() {
  const std::vector<FileEntry> stale = replaced_entries();
  store_->make_folder(target_);
  parallel_for_io(files_.size(), [&](size_t i) {
    const std::string path = join_path(target_, files_[i]);
    store_->make_folder(path.substr(0, path.rfind('/')));
    store_->move(join_path(staging_, files_[i]), path);
  });
  parallel_for_io(stale.size(), [&](size_t i) { store_->remove(stale[i]); });
}

}  // namespace thresher
