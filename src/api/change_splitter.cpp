#include "api/change_splitter.h"

#include "base/error.h"
#include "kernels/take.h"
#include "types/value.h"

namespace thresher {

void ChangeSplitter::add_route(RowChange change, std::vector<size_t> channels,
                               std::shared_ptr<TableWriter> writer) {
  routes_.push_back({change, std::move(channels), std::move(writer)});
}

std::shared_ptr<TableWriter> ChangeSplitter::sole_writer() const {
  return routes_.size() == 1 && routes_[0].channels.size() == layout_.row_id + 1 ? routes_[0].writer
                                                                                 : nullptr;
}

size_t ChangeSplitter::fixed_piece_bytes() const {
  size_t largest = 0;
  for (const Route& route : routes_) largest = std::max(largest, route.writer->fixed_piece_bytes());
  return largest;
}

void ChangeSplitter::sort_out(const Batch& batch) {
  for (std::vector<uint32_t>& rows : rows_) rows.clear();
  const int64_t* ids = batch.columns[layout_.row_id].values<int64_t>();
  const auto* changes = layout_.change ? batch.columns[*layout_.change].values<RowChange>() : nullptr;
  const RowChange only_change = *layout_.changes.begin();
  for (uint32_t row = 0; row < batch.row_count; ++row) {
    const RowChange change = changes != nullptr ? changes[row] : only_change;
    if (change == RowChange::Error)
      fail(ErrorKind::Constraint, "{}", batch.columns[layout_.message.value()].value_at(row).as_string());
    if (change != RowChange::Insert && std::exchange(last_id_, ids[row]) == ids[row]) continue;
    rows_[static_cast<size_t>(change)].push_back(row);
    ++changed_rows_;
  }
}

void ChangeSplitter::push(const Batch& batch, size_t most_bytes) {
  sort_out(batch);
  for (const auto& [change, channels, writer] : routes_) {
    const std::vector<uint32_t>& rows = rows_[static_cast<size_t>(change)];
    if (rows.empty()) continue;
    Batch part{.row_count = rows.size()};
    for (const size_t channel : channels) {
      const Vector& column = batch.columns[channel];
      if (rows.size() == batch.row_count) {
        part.columns.push_back(column);
      } else {
        take(column, rows.data(), rows.size(), part.columns.emplace_back(column.type()));
      }
    }
    writer->push(part, most_bytes / routes_.size());
  }
}

void ChangeSplitter::end() {
  for (const Route& route : routes_) route.writer->end();
}

std::optional<TableWriter::Piece> ChangeSplitter::take_piece() {
  for (const Route& route : routes_) {
    if (std::optional<Piece> piece = route.writer->take_piece()) return piece;
  }
  return std::nullopt;
}

uint64_t ChangeSplitter::finish() {
  for (const Route& route : routes_) route.writer->finish();
  return changed_rows_;
}

}  // namespace thresher
