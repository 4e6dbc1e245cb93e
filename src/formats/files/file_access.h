#pragma once

#include <atomic>
#include <set>

#include <span>
#include "base/parallel_for.h"
#include "formats/files/split_cache.h"
#include "stores/stores.h"

namespace thresher {

class MemoryBudget;

/// A record that `ignore_errors` left out.
struct RejectedRecord {
  std::string path;
  uint64_t line;
  /// Empty if no one column is at fault.
  std::string column;
  std::string problem;
  /// The record's text, or its start if it is long.
  std::string text;
};

/// What `ignore_errors` left out in a session's last statement that had that option. Thread-safe.
class RejectedRecords {
 public:
  void replace(std::vector<RejectedRecord> records, std::vector<std::string> warnings);
  std::vector<RejectedRecord> records() const;
  /// Returns each warning once.
  std::vector<std::string> take_warnings();

 private:
  mutable std::mutex mutex_;
  std::vector<RejectedRecord> records_;
  std::vector<std::string> warnings_;
};

/// What a database remembers of files from one statement to the next. Thread-safe.
class FileHistory {
 public:
  /// Standard input can be read only once, so the first call spools it.
  InputFilePtr standard_input();

  /// Once a sample has given a table the wrong columns, later statements do not trust it, and so agree with
  /// that one. `key` stands for the paths and the options.
  void note_guess(const std::string& key, bool was_wrong);
  bool was_guessed_wrongly(const std::string& key) const;

  /// Null if there is none. Set it before any statement runs.
  std::shared_ptr<SplitCache> cache;
  std::atomic<uint64_t> statement_count{0};
  /// Whether any statement has read a URL.
  std::atomic<bool> has_read_urls{false};

 private:
  std::mutex input_mutex_;
  InputFilePtr standard_input_;

  mutable std::mutex mutex_;
  std::set<std::string> wrong_guesses_;
};

/// Opens files for one statement. It keeps what it had to spool, so that the statement can run again. Opening
/// is thread-safe.
class FileAccess {
 public:
  FileAccess(ParallelFor workers, FileHistory& history, RejectedRecords& rejected,
             std::shared_ptr<Stores> stores)
      : workers_(std::move(workers)), history_(history), published_(rejected), stores_(std::move(stores)) {}

  Stores& stores() { return *stores_; }
  const std::shared_ptr<Stores>& shared_stores() const { return stores_; }
  FileHistory& history() { return history_; }
  const RejectedRecords& rejected_records() const { return published_; }

  /// Runs work on these files in parallel: on more threads than the engine has, if they are remote.
  void for_each(std::span<const FileEntry> files, size_t count, const LoopBody& body);

  /// Raises for a named pipe, which `open` would spool.
  InputFilePtr open_seekable(const FileEntry& file);
  InputFilePtr open(const FileEntry& file);
  /// Decompresses the file if need be, and converts it to UTF-8 if `encoding` is not empty.
  InputFilePtr open_text(const FileEntry& file, const std::string& encoding);

  /// The file behind all that this statement has opened under a path, if that can be cached.
  std::optional<VersionedFile> cacheable_file(const std::string& path);
  uint64_t statement_number() const { return statement_number_; }

  /// Adds to what this statement has left out. `count` may be more than are listed.
  void report_rejected(const std::string& path, uint64_t count, std::vector<RejectedRecord> listed);
  /// Makes what has been reported the session's rejected records.
  void publish_rejected();
  /// Drops what it keeps of URLs, and the rejected records of all files.
  void forget_remote_files();

  /// Whether other processes will read the rows. Set it before any file is opened.
  bool is_distributed = false;

 private:
  InputFilePtr kept(const std::string& key, const std::function<InputFilePtr()>& make);
  InputFilePtr open_in_store(const FileEntry& file);

  ParallelFor workers_;
  FileHistory& history_;
  const uint64_t statement_number_ = ++history_.statement_count;
  RejectedRecords& published_;
  const std::shared_ptr<Stores> stores_;
  /// Gives what is spooled spill files of its own, which go when the statement does.
  std::shared_ptr<MemoryBudget> spool_budget_;
  std::mutex mutex_;
  std::map<std::string, InputFilePtr> kept_;
  /// By path. The version is empty if there is no strong one, or if the path has had several.
  std::map<std::string, VersionedFile> versions_;
  std::vector<RejectedRecord> rejected_;
  std::map<std::string, uint64_t> rejected_counts_;
};

}  // namespace thresher
