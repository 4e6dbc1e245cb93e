#pragma once

#include "base/parallel_for.h"
#include "storage/file/file_chunk.h"
#include "storage/file/link_list.h"
#include "storage/memory_table.h"
#include "storage/row_group.h"

namespace thresher::file {

/// A row group that a database file has. A changed copy of it is a plain `RowGroup` again.
struct FileRowGroup final : RowGroup {
  /// Its chunks are all `FileChunk`s.
  FileRowGroup(RowGroup group, const ChunkSource& file, Link node)
      : RowGroup(std::move(group)), source(&file), link(std::move(node)) {}

  const ChunkSource* source;
  Link link;
};

/// Calls `visit(chunk, column)` for each chunk of a row group. The list of deleted rows has no column.
void for_each_chunk(const RowGroup& group,
                    const std::function<void(const ChunkHandlePtr&, std::optional<size_t>)>& visit);

Node describe_group(const RowGroup& group);
std::string write_sketches(const TableRows& rows);

/// One version of a table in a database file. Thread-safe.
class FileTable final : public TableLocation {
 public:
  /// What its node leads to.
  struct Parts {
    LinkList groups;
    Link sketches;
    TableRows rows;
  };
  using PartsPtr = std::shared_ptr<const Parts>;

  /// It reads nothing yet. It will share the row groups that it has in common with `earlier`, if that is not
  /// null, and what they have cached.
  FileTable(std::shared_ptr<TableContext> context, std::vector<Field> fields, Link link,
            const FileTable* earlier, SplitOrigin origin);
  /// For a version that has just been written.
  FileTable(std::shared_ptr<TableContext> context, std::vector<Field> fields, Link link, PartsPtr parts);

  /// Null unless the table is such a version.
  static const FileTable* of(const MemoryTable& table);

  TableRows load() const override { return parts()->rows; }
  /// Only the row groups with these numbers, and no sketches.
  TableRows load(std::span<const size_t> groups) const;
  bool is_remote() const override { return context_->source->disk().is_remote(); }
  SplitOrigin origin() const override { return origin_; }

  const std::shared_ptr<TableContext>& context() const { return context_; }
  const Link& link() const { return link_; }
  /// Null if they have not been read.
  PartsPtr known_parts() const;

  /// Reads every byte of the table from the file, decodes it, and returns what is wrong. `parallel_for` takes
  /// the row groups.
  std::vector<std::string> find_damage(const ParallelFor& parallel_for) const;

 private:
  PartsPtr parts() const;
  /// Fills in those of the row groups that are null.
  void read_groups(std::span<const Link> links, std::vector<RowGroupPtr>& groups) const;
  RowGroupPtr read_group(const Link& link) const;
  void check_group(const Link& link, size_t number, std::vector<std::string>& problems) const;

  const std::shared_ptr<TableContext> context_;
  const std::vector<Field> fields_;
  const Link link_;
  const SplitOrigin origin_;

  mutable std::mutex mutex_;
  mutable PartsPtr parts_;
  /// Kept until `parts_` has been read.
  mutable PartsPtr earlier_parts_;
};

}  // namespace thresher::file
