#include "storage/compaction.h"

#include "base/interrupt.h"
#include "base/memory_budget.h"
#include "base/memory_manager.h"
#include "storage/column_encoder.h"
#include "storage/key_index.h"

namespace thresher {

namespace {

using Neighbours = std::span<const RowGroupPtr>;

RowGroupPtr merge_row_groups(Neighbours groups, const TableStorage& storage) {
  RowGroup merged(0);
  std::vector<Array<uint32_t>> live;
  for (const RowGroupPtr& group : groups) {
    merged.row_count += group->live_rows();
    live.push_back(group->deleted ? group->live_positions() : Array<uint32_t>());
  }
  for (size_t column = 0; column < groups[0]->columns.size(); ++column) {
    std::vector<ColumnPiece> pieces;
    for (size_t i = 0; i < groups.size(); ++i) {
      const Vector values = groups[i]->columns[column].read();
      append_pieces(live[i].empty() ? values : copy_rows(values, {live[i].data(), live[i].size()}), pieces);
    }
    const LogicalType type = pieces[0].values.type();
    merged.columns.push_back(
        make_group_column(encode_column(type, std::move(pieces), storage.encoding), column, storage));
  }
  return std::make_shared<const RowGroup>(std::move(merged));
}

/// Cuts the row groups into runs that each fit in one. A group that is fuller than 1 / `share` stays alone.
std::vector<Neighbours> mergeable_runs(Neighbours groups, const TableStorage& storage, size_t share) {
  const size_t most_bytes = most_row_group_bytes();
  const auto is_small = [&](const RowGroup& group) {
    return group.live_rows() <= storage.row_group_size / share && group.bytes() <= most_bytes / share;
  };
  std::vector<Neighbours> runs;
  for (size_t first = 0, end = 0; first < groups.size(); first = end) {
    for (size_t rows = 0, bytes = 0; end < groups.size() && is_small(*groups[end]); ++end) {
      if ((rows += groups[end]->live_rows()) > storage.row_group_size ||
          (bytes += groups[end]->bytes()) > most_bytes)
        break;
    }
    end = std::max(end, first + 1);
    runs.push_back(groups.subspan(first, end - first));
  }
  return runs;
}

RowGroup::Column patch_applied(const RowGroup& group, size_t column, const TableStorage& storage) {
  const RowGroup::Column& stored = group.columns[column];
  return stored.patch ? make_group_column(encode_column(stored.read(), storage.encoding), column, storage)
                      : stored;
}

RowGroupPtr changes_applied(const RowGroupPtr& group, const TableStorage& storage) {
  if (!group->has_changes()) return group;
  if (group->deleted) {
    const Array<uint32_t> live = group->live_positions();
    return subset_of_group(*group, {live.data(), live.size()}, storage);
  }
  RowGroup applied(group->row_count);
  for (size_t column = 0; column < group->columns.size(); ++column)
    applied.columns.push_back(patch_applied(*group, column, storage));
  return std::make_shared<const RowGroup>(std::move(applied));
}

}  // namespace

size_t most_row_group_bytes() {
  return MemoryBudget::current() ? MemoryBudget::current()->manager().limit() / 32 : SIZE_MAX;
}

RowGroup::Column make_group_column(ColumnChunk chunk, size_t column, const TableStorage& storage) {
  ChunkHandlePtr index = storage.is_key(column) ? key_index_of(chunk) : nullptr;
  return {store_column(std::move(chunk)), std::move(index)};
}

RowGroupPtr subset_of_group(const RowGroup& group, std::span<const uint32_t> rows,
                            const TableStorage& storage) {
  RowGroup subset(rows.size());
  for (size_t column = 0; column < group.columns.size(); ++column) {
    const RowGroup::Column& stored = group.columns[column];
    ColumnChunk chunk = stored.patch ? encode_column(copy_rows(stored.read(), rows), storage.encoding)
                                     : subset_of_column(*stored.values->chunk(), rows, storage.encoding);
    subset.columns.push_back(make_group_column(std::move(chunk), column, storage));
  }
  return std::make_shared<const RowGroup>(std::move(subset));
}

void merge_small_tail(std::vector<RowGroupPtr>& groups, const TableStorage& storage) {
  if (groups.empty()) return;
  size_t first = groups.size() - 1;
  for (size_t rows = groups.back()->live_rows(), bytes = groups.back()->bytes(); first > 0; --first) {
    const RowGroup& earlier = *groups[first - 1];
    if (earlier.live_rows() >= 2 * rows || (rows += earlier.live_rows()) > storage.row_group_size ||
        (bytes += earlier.bytes()) >= most_row_group_bytes())
      break;
  }
  if (first + 1 == groups.size()) return;
  groups[first] = merge_row_groups(std::span(groups).subspan(first), storage);
  groups.resize(first + 1);
}

void merge_small_neighbours(std::vector<RowGroupPtr>& groups, const TableStorage& storage) {
  // A row group that is less full than this costs a scan more than merging it would once.
  constexpr size_t kSmallShare = 8;
  std::vector<RowGroupPtr> merged;
  for (const Neighbours run : mergeable_runs(groups, storage, kSmallShare)) {
    poll_interrupt();
    // The tail's sizes halve from one group to the next. Merging those after each change would undo its gain.
    const auto halves = [](const RowGroupPtr& before, const RowGroupPtr& after) {
      return before->row_count >= 2 * after->row_count;
    };
    if (std::ranges::adjacent_find(run, std::not_fn(halves)) == run.end()) {
      merged.insert(merged.end(), run.begin(), run.end());
    } else {
      merged.push_back(merge_row_groups(run, storage));
    }
  }
  groups = std::move(merged);
}

MemoryTablePtr compact_table(const MemoryTable& table, const ParallelFor& parallel_for) {
  const std::vector<Neighbours> runs = mergeable_runs(table.row_groups(), table.storage(), 1);
  TableRows next{std::vector<RowGroupPtr>(runs.size()), table.rows().sketches};
  parallel_for(runs.size(), [&](size_t run) {
    next.groups[run] = runs[run].size() > 1 ? merge_row_groups(runs[run], table.storage())
                                            : changes_applied(runs[run][0], table.storage());
  });
  return next.groups == table.row_groups() ? nullptr : table.with_rows(std::move(next));
}

}  // namespace thresher
