#pragma once

#include "exec/window/stored_column.h"
#include "exec/window/window.h"

namespace thresher {

/// Whole partitions, one after another, each in its order.
struct SortedPart {
  /// What holding them in memory takes at its peak.
  static size_t memory_for(const WindowSpec& spec, const PageList& pages);

  /// If they take more than `room`, they are sorted in runs, and everything about them is kept in pages.
  Job sort(QueryContext& context, const WindowSpec& window, PageList pages, size_t room);

  std::vector<StoredColumn> arguments_of(const WindowCall& call) const;

  const WindowSpec* spec = nullptr;
  size_t row_count = 0;
  /// For the builders of further columns.
  size_t page_rows = 0;
  /// By channel.
  std::vector<StoredColumn> columns;
  /// The first row of each partition, and of each group of peers if a call needs those.
  Marks partitions, peers;
};

/// Where some consecutive rows of a part lie.
struct RowPlaces {
  /// The partitions or the groups of peers that they belong to.
  struct Spans {
    void locate(const Marks& starts, size_t first, size_t count);

    Numbers number, begin, end;
  };

  void locate(const SortedPart& part, size_t first_row, size_t row_count);

  size_t first;
  size_t count;
  Spans partition, peers;
};

}  // namespace thresher
