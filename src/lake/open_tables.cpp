#include "lake/open_tables.h"

#include <algorithm>
#include <set>

#include "stores/http/client.h"

namespace thresher::lake {

namespace {

std::set<std::string> identities_of(std::span<const DataFile> files) {
  std::set<std::string> identities;
  for (const DataFile& file : files) identities.insert(file.identity());
  return identities;
}

std::set<std::string> files_of_deleted_keys(const Snapshot& snapshot) {
  std::set<std::string> all;
  for (const DeletedKeys& deleted : snapshot.deleted_keys) all.merge(identities_of(deleted.files));
  return all;
}

/// What others have done since `base` that the edit cannot follow. Empty if nothing.
std::string_view find_conflict(const TableVersion& base, const TableVersion* latest, const TableEdit& edit) {
  if (latest == nullptr) return "dropped it";
  if (latest->definition() != base.definition()) return "created it, or changed its definition";
  const SnapshotPtr before = base.snapshot();
  const SnapshotPtr now = latest->snapshot();
  const std::vector<FileFilter> filters = before->scans.filters();
  if (edit.operation == Operation::Compact) {
    if (!std::ranges::includes(identities_of(now->files(FileFilter())), identities_of(edit.removed)))
      return "changed files that were being compacted";
  } else if (filters.empty()) {
    return "";
  }
  const auto reads_the_same = [&](const FileFilter& filter) {
    return identities_of(before->files(filter)) == identities_of(now->files(filter));
  };
  const bool is_unchanged = std::ranges::all_of(filters, reads_the_same) &&
                            files_of_deleted_keys(*before) == files_of_deleted_keys(*now);
  return is_unchanged ? "" : "added, changed or deleted rows among those that this statement has read";
}

bool try_to_commit(const OpenTable& table, const TableEdit& edit, NewFiles& data, FileAccess& access) {
  NewFiles metadata(access);
  const TableVersion::Publish publish = table.version->prepare(edit, metadata);
  metadata.sync();
  const auto keep = [&](bool is_kept) {
    data.keep(is_kept);
    metadata.keep(is_kept);
  };
  keep(true);
  try {
    const bool is_committed = publish();
    keep(is_committed);
    return is_committed;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::IO || error.kind() == ErrorKind::Interrupted) {
      fail(error.kind(),
           "Cannot tell whether the commit to '{}' was made, so its files are kept. Look at the table's "
           "history before running the statement again. {}",
           table.home->name, error.what());
    }
    keep(error.kind() == ErrorKind::OutOfMemory);
    throw;
  }
}

}  // namespace

void OpenTable::commit(const TableEdit& edit, NewFiles& data, FileAccess& access) const {
  constexpr int kMostAttempts = 100;
  constexpr int kLongestPauseBits = 9;
  data.sync();
  naming_table(home->name, [&] {
    OpenTable latest = *this;
    for (int attempt = 1; !try_to_commit(latest, edit, data, access); ++attempt) {
      pause_for(std::chrono::milliseconds(TableEdit::random_id() %
                                          (1 << std::min(attempt + 2, kLongestPauseBits))));
      latest.version = home->open(access);
      std::string_view conflict = find_conflict(*version, latest.version.get(), edit);
      if (conflict.empty() && attempt == kMostAttempts) conflict = "come first in each of many attempts";
      if (!conflict.empty()) {
        fail(ErrorKind::Transaction,
             "Nothing was written to '{}' because of a conflict: another writer has {}. Run the statement "
             "again",
             home->name, conflict);
      }
    }
  });
}

std::optional<OpenTable> OpenTables::find(const TableHomePtr& home) {
  const std::pair key(home->format, home->name);
  if (const auto known = tables_.find(key); known != tables_.end()) return known->second;
  std::shared_ptr<const TableVersion> version = naming_table(home->name, [&] { return home->open(access_); });
  if (!version) return std::nullopt;
  return tables_[key] = {home, std::move(version)};
}

OpenTable OpenTables::get(const TableHomePtr& home) {
  std::optional<OpenTable> table = find(home);
  if (!table) {
    fail(ErrorKind::Catalog, "There is no {} table '{}'", home->format == Format::Delta ? "Delta" : "Iceberg",
         home->name);
  }
  return std::move(*table);
}

}  // namespace thresher::lake
