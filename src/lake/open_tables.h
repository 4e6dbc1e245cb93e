#pragma once

#include "lake/table_home.h"

namespace thresher::lake {

struct OpenTable {
  TableHomePtr home;
  std::shared_ptr<const TableVersion> version;

  /// Commits the edit, whose data files are `data`. If others have committed since `version`, it goes on top
  /// of theirs, unless they have changed the table's definition or what the statement has read of it.
  void commit(const TableEdit& edit, NewFiles& data, FileAccess& access) const;
};

/// The tables that one statement has opened, so that all of it sees one version of each.
class OpenTables {
 public:
  explicit OpenTables(FileAccess& access) : access_(access) {}

  /// Nothing if there is no such table.
  std::optional<OpenTable> find(const TableHomePtr& home);
  /// Raises if there is no such table.
  OpenTable get(const TableHomePtr& home);

 private:
  FileAccess& access_;
  std::map<std::pair<Format, std::string>, OpenTable> tables_;
};

}  // namespace thresher::lake
