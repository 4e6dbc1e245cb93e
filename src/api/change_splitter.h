#pragma once

#include <array>

#include "binder/table_changes.h"
#include "scan/table_writer.h"

namespace thresher {

/// Takes the rows of a `ChangePlan`, and hands each to the writers of its kind of change. Of the rows that
/// share an id, it passes on only the first. It raises the error that a row asks for.
class ChangeSplitter final : public TableWriter {
 public:
  explicit ChangeSplitter(const ChangeLayout& layout) : layout_(layout) {}

  /// The writer is to get these channels of the rows with this change.
  void add_route(RowChange change, std::vector<size_t> channels, std::shared_ptr<TableWriter> writer);
  /// The writer of the only route if that takes all channels, and so can take the rows directly. Otherwise
  /// null.
  std::shared_ptr<TableWriter> sole_writer() const;

  size_t fixed_piece_bytes() const override;
  void push(const Batch& batch, size_t most_bytes) override;
  void end() override;
  std::optional<Piece> take_piece() override;
  uint64_t finish() override;

 private:
  struct Route {
    RowChange change;
    std::vector<size_t> channels;
    std::shared_ptr<TableWriter> writer;
  };

  void sort_out(const Batch& batch);

  const ChangeLayout layout_;
  std::vector<Route> routes_;
  /// The rows of the current batch that are inserted, updated and deleted.
  std::array<std::vector<uint32_t>, 3> rows_;
  int64_t last_id_ = -1;
  uint64_t changed_rows_ = 0;
};

}  // namespace thresher
