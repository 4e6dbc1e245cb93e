#pragma once

#include "lake/table_edit.h"
#include "scan/table_writer.h"

namespace thresher::lake {

/// Takes the ids that a scan of a snapshot has given to rows, as one BIGINT column in any order, and keeps a
/// bit for each.
class RowDeleter final : public TableWriter {
 public:
  explicit RowDeleter(SnapshotPtr snapshot) : snapshot_(std::move(snapshot)) {}

  void push(const Batch& batch, size_t most_bytes) override;
  void end() override {}
  std::optional<Piece> take_piece() override { return std::nullopt; }
  uint64_t finish() override { return row_count_; }

  /// Adds the files that lose all their rows to the edit's `removed`, and the others to its `deletions`.
  void add_to(TableEdit& edit, FileAccess& access);

 private:
  const SnapshotPtr snapshot_;
  /// By the files' numbers.
  std::map<uint64_t, Array<uint64_t>> bitmaps_;
  uint64_t row_count_ = 0;
};

}  // namespace thresher::lake
