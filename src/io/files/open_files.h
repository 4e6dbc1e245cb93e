#pragma once

#include "io/files/file_access.h"
#include "io/files/read_options.h"
#include "thresher/error.h"

namespace thresher {

class FileTable;

/// The files of one statement. Their columns may be guesses at first. If the statement then fails, or its
/// result has to stream, `settle` looks at all the files, and the statement is bound again.
class OpenFiles {
 public:
  OpenFiles(ForEach workers, FileHistory& history) : access_(std::move(workers), history) {}

  FileAccess& access() { return access_; }

  /// The same `key` gives the same table, until it is settled.
  TableSourcePtr open(const std::string& key, const ReadOptions& options);

  /// Whether a scan has yet to reach rows that could prove a guess wrong.
  bool has_unread_guess() const;
  /// Files that are opened from now on are settled at once.
  void stop_guessing() { is_settled_ = true; }
  /// The same, and settles those that are open. Returns false if none was a guess.
  bool settle();
  /// The same, if a wrong guess could have caused the error.
  bool settle_after(const Error& error);

 private:
  FileAccess access_;
  std::map<std::string, TableSourcePtr> tables_;
  std::map<std::string, std::shared_ptr<FileTable>> guesses_;
  bool is_settled_ = false;
};

}  // namespace thresher
