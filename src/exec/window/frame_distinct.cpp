// A value is in the frames of some runs of rows. Each run adds it to the few nodes of a binary tree over the
// rows that cover the run, so a row's distinct values are those of the nodes above it, each once.

#include <numeric>

#include "exec/window/calls.h"
#include "exec/window/frame_sweep.h"
#include "exec/window/group_folder.h"

namespace thresher {

namespace {

struct Presence {
  /// Nodes of the level that is being built; at first, rows.
  uint32_t begin, end;
  uint32_t value_row;
};

/// The states of each level's nodes, from the rows up.
using Levels = std::vector<std::vector<StoredColumn>>;

Array<Presence> find_presences(const QueryContext& context, const SortedPart& part, const WindowCall& call) {
  const DistinctValues values(context, part, call);
  const Array<uint32_t> counts(values.size(), 0);
  const Array<uint32_t> since(values.size());
  Array<Presence> presences;
  uint32_t next_row = 0;
  const auto end_presence = [&](uint32_t value) {
    presences.push_back({since[value], next_row, values.first_rows[value]});
  };
  sweep_frames(
      context, part, call,
      [&](uint32_t row) {
        if (counts[values.of_row[row]]++ == 0) since[values.of_row[row]] = next_row;
      },
      [&](uint32_t row) {
        if (--counts[values.of_row[row]] == 0) end_presence(values.of_row[row]);
      },
      [&](uint32_t /*row*/) { ++next_row; });
  for (uint32_t value = 0; value < values.size(); ++value) {
    if (counts[value] > 0) end_presence(value);
  }
  return presences;
}

/// Folds into `size` nodes the ends of presences that cover only half of a parent.
std::vector<StoredColumn> build_level(const SortedPart& part, const Array<Presence>& presences, uint32_t size,
                                      GroupFolder& folder) {
  const auto for_each_end = [&](auto visit) {
    for (const auto [begin, end, value_row] : presences) {
      if (begin % 2 == 1) visit(begin, value_row);
      if (end % 2 == 1) visit(end - 1, value_row);
    }
  };
  const Array<uint32_t> ends(size + 1, 0);
  for_each_end([&](uint32_t node, uint32_t /*row*/) { ++ends[node]; });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint32_t{0});
  const Array<uint32_t> rows(ends[size]);
  for_each_end([&](uint32_t node, uint32_t row) { rows[ends[node]++] = row; });

  uint32_t next = 0;
  return folder.fold_level(size, part.page_rows, [&](uint32_t group, uint32_t node) {
    for (; next < ends[node]; ++next) folder.add(group, rows[next], rows[next] + 1);
  });
}

Levels build_levels(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  Array<Presence> presences = find_presences(context, part, call);
  const std::vector<StoredColumn> arguments = part.arguments_of(call);
  const auto folder = std::make_unique<GroupFolder>(context, *call.aggregate);
  folder->read_from(arguments, false);
  Levels levels;
  for (auto size = static_cast<uint32_t>(part.row_count); !presences.empty(); size = (size + 1) / 2) {
    levels.push_back(build_level(part, presences, size, *folder));
    size_t kept = 0;
    for (const auto [begin, end, value_row] : presences) {
      if ((begin + 1) / 2 < end / 2) presences[kept++] = {(begin + 1) / 2, end / 2, value_row};
    }
    presences.resize(kept);
  }
  return levels;
}

}  // namespace

PreparedCall frame_distinct(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  return [&context, &call, levels = std::make_shared<Levels>(build_levels(context, part, call))] {
    return [&levels = *levels,
            folder = std::make_shared<GroupFolder>(context, *call.aggregate)](const RowPlaces& places) {
      folder->start(places.count);
      for (size_t level = 0; level < levels.size(); ++level) {
        folder->read_from(levels[level], true);
        for (uint32_t i = 0; i < places.count; ++i) {
          const auto node = static_cast<uint32_t>((places.first + i) >> level);
          folder->add(i, node, node + 1);
        }
      }
      return folder->results();
    };
  };
}

}  // namespace thresher
