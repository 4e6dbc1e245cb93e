#pragma once

#include <memory>
#include <vector>

#include "exec/sort/sort.h"
#include "kernels/page.h"

namespace thresher {

/// Part of a sort's input, sorted and cut into blocks.
struct SortedRun {
  std::vector<PagePtr> blocks;
  /// The keys of each block's first row.
  PagePtr fences;
};

/// Sorts pages on the calling thread, about `room` bytes at a time, and adds the runs to `runs`.
void make_runs(QueryContext& context, const SortSpec& spec, PageList pages, size_t room,
               std::vector<SortedRun>& runs);

/// Sorts any number of pages into others, on the calling thread and in about `room` bytes.
PageList sort_pages(QueryContext& context, const SortSpec& spec, PageList pages, size_t room);

/// Makes `merged` a source whose morsels are consecutive ranges of keys, each of which a worker collects from
/// all the runs and sorts in about `room` bytes.
Job merge_runs(QueryContext& context, SortSpec spec, std::vector<SortedRun> runs, size_t room,
               std::shared_ptr<Source>& merged);

}  // namespace thresher
