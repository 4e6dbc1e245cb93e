#pragma once

#include <deque>
#include <map>

#include "base/memory_manager.h"
#include "storage/chunk_handle.h"
#include "storage/file/chunk_bytes.h"

namespace thresher::file {

class FileChunk;

/// Reads the columns of one database file, and keeps them in memory until that is needed for something else.
/// Thread-safe.
class ChunkSource final : public Droppable {
 public:
  /// What it reads is charged to `budget`.
  static std::shared_ptr<ChunkSource> make(DiskPtr disk, std::shared_ptr<MemoryBudget> budget);
  ChunkSource(DiskPtr disk, std::shared_ptr<MemoryBudget> budget)
      : disk_(std::move(disk)), budget_(std::move(budget)) {}

  const Disk& disk() const { return *disk_; }
  const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }

  /// The chunks that link to one dictionary get one object, and so share what is computed for its entries.
  DictionaryPtr dictionary(const Link& link, const LogicalType& type);
  /// Where the dictionary was last read or written, if in this file.
  std::optional<Link> find_link(const DictionaryPtr& dictionary);
  void remember(const DictionaryPtr& dictionary, const Link& link);

  void note_cached(std::weak_ptr<const FileChunk> chunk);
  bool drop_some() override;

 private:
  /// The caller holds `dictionaries_mutex_`.
  void add(const DictionaryPtr& dictionary, const LogicalType& type, const Link& link);

  const DiskPtr disk_;
  const std::shared_ptr<MemoryBudget> budget_;

  /// Held while a dictionary is read.
  std::mutex dictionaries_mutex_;
  std::multimap<Link, std::pair<LogicalType, std::weak_ptr<const TableDictionary>>> dictionaries_;
  std::map<std::weak_ptr<const TableDictionary>, Link, std::owner_less<>> links_;
  size_t dictionaries_after_sweep_ = 0;

  std::mutex cached_mutex_;
  /// Oldest first.
  std::deque<std::weak_ptr<const FileChunk>> cached_;
  size_t cached_after_sweep_ = 0;
};

/// What the chunks of one table share. Thread-safe.
class TableContext {
 public:
  TableContext(std::shared_ptr<ChunkSource> chunks, std::string name)
      : source(std::move(chunks)), name_(std::move(name)) {}

  void rename(const std::string& name);
  /// Runs `read`, and turns a `Corruption` into an error that names the table.
  template <typename Read>
  auto blaming_table(const Read& read) const {
    try {
      return read();
    } catch (const Corruption& problem) {
      fail_damaged(problem);
    }
  }

  const std::shared_ptr<ChunkSource> source;

 private:
  [[noreturn]] void fail_damaged(const Corruption& problem) const;

  mutable std::mutex mutex_;
  std::string name_;
};

/// A column of a row group in a database file. A `shared_ptr` must own it.
class FileChunk final : public ChunkHandle, public std::enable_shared_from_this<FileChunk> {
 public:
  /// `links` has the leaf, and then the dictionaries.
  FileChunk(std::shared_ptr<TableContext> table, LogicalType type, std::vector<Link> links, size_t rows,
            size_t bytes, ColumnStatistics known);

  /// Takes what `describe` has put, or a zero, which stands for null.
  static ChunkHandlePtr parse(std::shared_ptr<TableContext> table, const LogicalType& type, NodeReader& node);
  void describe(Node& node) const;

  ChunkPtr chunk() const override;
  DictionaryPtr dictionary() const override;

  TableContext& table() const { return *table_; }
  const std::vector<Link>& links() const { return links_; }
  /// Reads the chunk from the file, whatever is in memory. Throws `Corruption`.
  ColumnChunk read() const;

  void cache(ChunkPtr chunk) const;
  /// Lets go of the chunk, unless it has been used since the last call.
  bool try_drop() const;

 private:
  ChunkPtr cached() const;

  const std::shared_ptr<TableContext> table_;
  const LogicalType type_;
  const std::vector<Link> links_;

  /// Held while it is read, so that two workers do not both read it.
  mutable std::mutex reading_mutex_;
  mutable std::mutex mutex_;
  mutable ChunkPtr cached_;
  mutable bool is_used_ = false;
};

}  // namespace thresher::file
