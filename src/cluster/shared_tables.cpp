#include "cluster/shared_tables.h"

#include <numeric>

#include "base/memory_budget.h"
#include "cluster/chunk.h"
#include "cluster/stage.h"
#include "kernels/take.h"
#include "scan/table_scan.h"

namespace thresher {

namespace {

std::vector<Dataset::Piece> put_pieces(Coordinator& coordinator, const ScanPlanPtr& table,
                                       size_t piece_rows) {
  ScanRequest request{.source = table, .fields = std::vector<size_t>(table->fields().size())};
  std::iota(request.fields.begin(), request.fields.end(), 0);
  request.output = request.fields;
  request.layout.resize(request.fields.size());
  request.batch_size = std::min(piece_rows, kBatchCapacity);

  std::vector<Dataset::Piece> pieces;
  Array<char> bytes;
  uint64_t rows = 0;
  const auto end_piece = [&] {
    const auto owner = std::make_shared<const Array<char>>(std::exchange(bytes, {}));
    pieces.push_back({coordinator.cluster().put({{owner->data(), owner->size()}, owner}),
                      std::exchange(rows, 0), owner->size()});
  };
  TableScan scan(request);
  for (size_t morsel = 0; morsel < table->morsel_count(); ++morsel) {
    scan.open(morsel);
    for (Batch batch; scan.next(batch);) {
      coordinator.poll();
      if (batch.selected_count() == 0) continue;
      const MemoryBudget::Scope uncharged(nullptr);
      rows += batch.selected_count();
      Chunk::write(materialize(std::exchange(batch, {})), bytes);
      if (rows >= piece_rows || bytes.size() >= coordinator.options().task_bytes / 4) end_piece();
    }
  }
  if (rows > 0) end_piece();
  return pieces;
}

}  // namespace

DatasetPtr SharedTables::share(Coordinator& coordinator, const ScanNode& scan) {
  // Enough for the tasks to get about equal shares.
  constexpr size_t kPiecesPerSlot = 4;
  const TablePtr& table = scan.table;
  const ScanPlanPtr& splits = scan.splits;
  prune();
  std::unique_lock lock(mutex_);
  if (const auto known = copies_.find(table); known != copies_.end()) return known->second;
  lock.unlock();

  const auto copy = std::make_shared<Dataset>(Dataset{table->name()});
  for (const auto& [name, type] : table->fields()) copy->columns.push_back({0, type, name});
  const auto rows = static_cast<size_t>(splits->row_count());
  const size_t piece_rows = std::max(std::min(kBatchCapacity, coordinator.options().task_rows),
                                     rows / (kPiecesPerSlot * coordinator.size_tasks().slots));
  if (coordinator.is_dry()) {
    const auto bytes =
        static_cast<uint64_t>(static_cast<double>(piece_rows) * estimated_row_bytes(copy->columns));
    for (size_t first = 0; first < rows; first += piece_rows)
      copy->pieces.push_back({nullptr, std::min(piece_rows, rows - first), bytes});
    return copy;
  }
  copy->pieces = put_pieces(coordinator, splits, piece_rows);
  // Other tables give a scan only the rows that it needs.
  if (dynamic_cast<const SingleSplitTable*>(table.get()) == nullptr) return copy;
  const std::lock_guard adding(mutex_);
  return copies_.emplace(table, copy).first->second;
}

void SharedTables::prune() {
  std::vector<DatasetPtr> dropped;  // Outlives the lock.
  const std::lock_guard lock(mutex_);
  std::erase_if(copies_, [&](const auto& entry) {
    const bool is_gone = entry.first.expired();
    if (is_gone) dropped.push_back(entry.second);
    return is_gone;
  });
}

}  // namespace thresher
