#include "storage/memory_table.h"

#include <algorithm>

#include "base/interrupt.h"
#include "scan/derived_data.h"
#include "storage/column_statistics.h"
#include "storage/compaction.h"
#include "storage/key_index.h"
#include "storage/order_keys.h"
#include "storage/row_group_reader.h"

namespace thresher {

namespace {

ChunkHandlePtr store_nulls(const LogicalType& type, size_t row_count, EncodingChoice choice) {
  std::vector<ColumnPiece> pieces;
  for (size_t first = 0; first < row_count; first += kBatchCapacity)
    pieces.push_back({Vector::null_constant(type), std::min(kBatchCapacity, row_count - first)});
  return store_column(encode_column(type, std::move(pieces), choice));
}

}  // namespace

void TableRows::add_to_sketch(size_t column, const DistinctSketch& values) {
  DistinctCounter both;
  both.merge(values);
  if (sketches[column]) both.merge(*sketches[column]);
  if (DistinctSketch merged = both.sketch(); !sketches[column] || merged != *sketches[column])
    sketches[column] = std::make_shared<const DistinctSketch>(std::move(merged));
}

MemoryTable::MemoryTable(std::string name, std::vector<Field> fields, TableStorage storage,
                         std::optional<TableRows> rows, std::shared_ptr<const TableLocation> location)
    : name_(std::move(name)),
      fields_(std::move(fields)),
      storage_(std::move(storage)),
      location_(std::move(location)),
      is_loaded_(rows.has_value()),
      derived_(MemoryBudget::current() ? std::make_shared<DerivedData>(MemoryBudget::current()) : nullptr) {
  if (rows && !rows->groups.empty()) rows_ = std::move(*rows);
  rows_.sketches.resize(fields_.size());
}

const TableRows& MemoryTable::rows() const {
  if (is_loaded_.load(std::memory_order_acquire)) return rows_;
  const std::lock_guard lock(loading_mutex_);
  if (!is_loaded_) rows_ = location_->load();
  is_loaded_ = true;
  return rows_;
}

uint64_t MemoryTable::morsel_rows(size_t morsel) const { return row_groups()[morsel]->row_count; }

ColumnStatistics MemoryTable::statistics(size_t morsel, size_t column) const {
  return row_groups()[morsel]->statistics(column);
}

ColumnSummary MemoryTable::summary(size_t column) const {
  const TableRows& all = rows();
  const std::lock_guard lock(summaries_mutex_);
  if (const auto known = summaries_.find(column); known != summaries_.end()) return known->second;
  SummaryBuilder builder;
  for (const RowGroupPtr& group : all.groups) builder.add(group->row_count, group->statistics(column), {});
  if (all.sketches[column]) builder.add_sketch(*all.sketches[column]);
  return summaries_[column] = builder.finish();
}

uint64_t MemoryTable::zones_with_keys(size_t morsel, size_t column, std::span<const uint64_t> hashes) const {
  const RowGroup::Column& stored = row_groups()[morsel]->columns[column];
  if (!stored.key_index) return kAllZones;
  uint64_t zones = find_zones(*stored.key_index, hashes);
  if (!stored.patch) return zones;
  for (const uint32_t row : read_numbers(stored.patch->rows)) zones |= uint64_t{1} << row / kZoneRows;
  return zones;
}

std::unique_ptr<MorselReader> MemoryTable::make_reader(std::span<const size_t> columns) const {
  return make_row_group_reader(row_groups(), columns);
}

Download MemoryTable::download(size_t morsel, std::span<const size_t> columns) const {
  std::vector<ChunkHandlePtr> wanted;
  size_t bytes = 0;
  for (const size_t column : columns)
    bytes += wanted.emplace_back(row_groups()[morsel]->columns[column].values)->decoded_bytes;
  return {bytes, [wanted] {
            const auto chunks = std::make_shared<std::vector<ChunkPtr>>();
            for (const ChunkHandlePtr& column : wanted) chunks->push_back(column->chunk());
            return std::shared_ptr<const void>(chunks);
          }};
}

uint64_t MemoryTable::row_count() const {
  uint64_t count = 0;
  for (const RowGroupPtr& group : row_groups()) count += group->live_rows();
  return count;
}

MemoryTablePtr MemoryTable::with_rows(TableRows rows) const {
  return std::make_shared<const MemoryTable>(name_, fields_, storage_, std::move(rows));
}

MemoryTablePtr MemoryTable::with_appended(const MemoryTable& other, uint64_t first_row) const {
  TableRows next = rows();
  for (const RowGroupPtr& group : other.row_groups()) {
    const uint64_t skipped = std::min<uint64_t>(first_row, group->live_rows());
    first_row -= skipped;
    if (skipped == 0) {
      next.groups.push_back(group);
    } else if (skipped < group->live_rows()) {
      const Array<uint32_t> live = group->live_positions();
      next.groups.push_back(subset_of_group(*group, {live.begin() + skipped, live.end()}, storage_));
    }
  }
  for (size_t column = 0; column < fields_.size(); ++column) {
    if (const auto& added = other.rows().sketches[column]) next.add_to_sketch(column, *added);
  }
  merge_small_tail(next.groups, storage_);
  return with_rows(std::move(next));
}

MemoryTablePtr MemoryTable::with_columns(std::string name, std::vector<Field> fields,
                                         std::span<const std::optional<size_t>> sources) const {
  TableRows next;
  TableStorage storage{storage_.row_group_size, storage_.encoding};
  for (size_t column = 0; column < sources.size(); ++column) {
    const std::optional<size_t> source = sources[column];
    next.sketches.push_back(source ? rows().sketches[*source] : nullptr);
    if (source && storage_.is_key(*source)) storage.key_columns.push_back(column);
  }
  // By column and row count.
  std::map<std::pair<size_t, size_t>, ChunkHandlePtr> nulls;
  for (const RowGroupPtr& group : row_groups()) {
    poll_interrupt();
    RowGroup changed(group->row_count);
    changed.deleted = group->deleted;
    for (size_t column = 0; column < sources.size(); ++column) {
      if (const std::optional<size_t> source = sources[column]) {
        changed.columns.push_back(group->columns[*source]);
        continue;
      }
      ChunkHandlePtr& shared = nulls[{column, group->row_count}];
      if (!shared) shared = store_nulls(fields[column].type, group->row_count, storage.encoding);
      changed.columns.push_back({shared});
    }
    next.groups.push_back(std::make_shared<const RowGroup>(std::move(changed)));
  }
  return std::make_shared<const MemoryTable>(std::move(name), std::move(fields), std::move(storage),
                                             std::move(next));
}

MemoryTablePtr MemoryTable::with_key_columns(std::vector<size_t> columns) const {
  const TableStorage storage{storage_.row_group_size, storage_.encoding, std::move(columns)};
  TableRows next = rows();
  for (size_t column = 0; column < fields_.size(); ++column) {
    if (storage.is_key(column) == storage_.is_key(column)) continue;
    for (RowGroupPtr& group : next.groups) {
      check_interrupt();
      RowGroup changed = *group;
      RowGroup::Column& stored = changed.columns[column];
      stored.key_index = storage.is_key(column) ? key_index_of(*stored.values->chunk()) : nullptr;
      if (stored.key_index != group->columns[column].key_index)
        group = std::make_shared<const RowGroup>(std::move(changed));
    }
  }
  return std::make_shared<const MemoryTable>(name_, fields_, storage, std::move(next));
}

}  // namespace thresher
