#include "exec/window/sorted_part.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/memory_manager.h"
#include "exec/collector.h"
#include "exec/query_context.h"
#include "exec/sort/runs.h"
#include "exec/sort/sort_rows.h"
#include "exec/sort/sorted_rows.h"
#include "kernels/compare.h"
#include "kernels/group_table.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Numbers the partitions. Sorting by that is quicker than by their keys, and leaves more room for the others
/// in a sort's prefix.
Vector number_partitions(QueryContext& context, const WindowSpec& spec, const RowSet& rows,
                         size_t& partition_count) {
  std::vector<Vector> keys;
  std::vector<LogicalType> types;
  for (const size_t channel : spec.partition_by)
    types.push_back(keys.emplace_back(rows.columns[channel]).type());
  GroupTable table(types, context.options().colliding_hashes);
  Vector numbers;
  auto* out = numbers.reset<uint32_t>(TypeId::UInteger, rows.row_count);
  for (size_t first = 0; first < rows.row_count; first += kBatchCapacity) {
    context.raise_if_stopped();
    const Batch batch = window_of(keys, first, std::min(kBatchCapacity, rows.row_count - first));
    table.find_or_add(batch.columns, batch.rows(), out + first);
  }
  partition_count = table.size();
  return numbers;
}

/// Keeps the first `limit` rows of each partition, and those that a sort's prefix cannot tell from them, in
/// linear time.
void keep_top_rows(const WindowSpec& spec, const Vector* numbers, size_t partition_count, RowSet& rows) {
  const auto partition_of = [&](size_t row) {
    return numbers != nullptr ? numbers->values<uint32_t>()[row] : 0;
  };
  const RowOrder order(rows.columns, spec.order_by, rows.row_count);
  const Array<uint32_t> ends(partition_count, 0);
  for (size_t row = 0; row < rows.row_count; ++row) ++ends[partition_of(row)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint32_t{0});
  const Array<SortEntry> entries(rows.row_count);
  const Array<SortEntry> encoded(kBatchCapacity);
  for (size_t first = 0; first < rows.row_count; first += kBatchCapacity) {
    const size_t count = std::min(kBatchCapacity, rows.row_count - first);
    order.encode(first, count, encoded.data());
    for (size_t i = 0; i < count; ++i) entries[ends[partition_of(first + i)]++] = encoded[i];
  }

  Array<uint32_t> kept;
  SortEntry* begin = entries.data();
  for (const uint32_t end : ends) {
    const std::span own(begin, entries.data() + end);
    begin += own.size();
    SortEntry* last = &own[std::min<size_t>(spec.limit.value_or(SIZE_MAX), own.size()) - 1];
    std::nth_element(own.data(), last, begin);
    for (const SortEntry entry : own) {
      if (entry >> 32 <= *last >> 32) kept.push_back(row_of(entry));
    }
  }
  std::ranges::sort(kept);
  for (Vector& column : rows.columns) take(Vector(column), kept.data(), kept.size(), column);
  rows.row_count = kept.size();
}

/// Sets `partition_keys` to the channels that tell partitions apart.
Job sort_in_memory(QueryContext& context, SortedPart& part, PageList pages,
                   std::vector<size_t>& partition_keys) {
  const WindowSpec& spec = *part.spec;
  RowSet rows;
  co_await concatenate(context, spec.types, std::move(pages), rows);
  for (const Value& constant : spec.constants) rows.columns.push_back(Vector::constant(constant));
  std::vector<SortKey> keys = spec.order_by;
  size_t partition_count = 1;
  if (!spec.partition_by.empty()) {
    partition_keys = {rows.columns.size()};
    keys.insert(keys.begin(), {rows.columns.size()});
    rows.columns.push_back(number_partitions(context, spec, rows, partition_count));
  }
  if (spec.limit && *spec.limit < rows.row_count / partition_count && !spec.order_by.empty()) {
    keep_top_rows(spec, spec.partition_by.empty() ? nullptr : &rows.columns.back(), partition_count, rows);
  }
  if (!keys.empty()) {
    Array<uint32_t> order;
    co_await sort_rows(context, rows, keys, order);
    // What the calls read is put in order once. The rest is only looked at on its way out.
    std::vector<bool> is_read(rows.columns.size());
    for (const WindowCall& call : spec.calls) {
      for (const size_t channel : call.arguments) is_read[channel] = true;
      if (call.unit == FrameUnit::Range) is_read[call.range_key] = true;
    }
    co_await context.for_each(rows.columns.size(), [&](size_t channel) {
      const Vector unsorted = std::exchange(rows.columns[channel], Vector());
      if (is_read[channel] && !unsorted.is_constant())
        return take(unsorted, order.data(), order.size(), rows.columns[channel]);
      rows.columns[channel] = slice(unsorted, {order.data(), order.size(), order.buffer()});
    });
  }
  part.row_count = rows.row_count;
  for (Vector& column : rows.columns) part.columns.emplace_back(std::move(column));
}

Job sort_in_runs(QueryContext& context, SortedPart& part, PageList pages, size_t room) {
  const WindowSpec& spec = *part.spec;
  part.row_count = pages.row_count();
  part.page_rows = context.options().batch_size;
  std::vector<StoredColumn::Builder> builders;
  SortSpec sort{spec.types};
  for (const LogicalType& type : spec.types) {
    sort.output.push_back(builders.size());
    builders.emplace_back(type, part.page_rows);
  }
  for (const size_t channel : spec.partition_by) sort.keys.push_back({channel});
  sort.keys.insert(sort.keys.end(), spec.order_by.begin(), spec.order_by.end());
  const auto store = [&](const Batch& batch) {
    context.raise_if_stopped();
    for (size_t channel = 0; channel < builders.size(); ++channel)
      builders[channel].append(batch.columns[channel], batch.row_count);
  };

  std::vector<PagePtr> unread = std::move(pages).release();
  if (sort.keys.empty()) {
    for (PagePtr& page : unread) std::ranges::for_each(std::exchange(page, nullptr)->read_batches(), store);
  } else {
    const size_t workers = context.thread_count();
    std::vector<std::vector<SortedRun>> made(workers);
    co_await context.for_each(workers, [&](size_t worker) {
      PageList own;
      for (size_t i = worker; i < unread.size(); i += workers) own.add(std::move(unread[i]));
      make_runs(context, sort, std::move(own), room / workers / 2 + 1, made[worker]);
    });
    std::vector<SortedRun> runs;
    for (std::vector<SortedRun>& own : made) std::ranges::move(own, std::back_inserter(runs));
    std::shared_ptr<Source> merged;
    co_await merge_runs(context, sort, std::move(runs), room / 2 + 1, merged);
    const std::unique_ptr<SourceState> reader = merged->make_state();
    for (uint64_t morsel = 0; reader->claim(morsel, {}) == Supply::Ready;) {
      for (Batch batch; reader->next(batch);) store(batch);
    }
  }
  for (StoredColumn::Builder& builder : builders) part.columns.push_back(builder.finish());
  for (const Value& constant : spec.constants) part.columns.emplace_back(Vector::constant(constant));
}

/// Marks the rows in which one of the keys changes.
Marks find_starts(const QueryContext& context, const SortedPart& part, const std::vector<size_t>& keys) {
  Marks::Builder starts(part.page_rows);
  std::array<uint8_t, kBatchCapacity> continues{};
  starts.append(continues.data(), 1);
  for (size_t first = 1; first < part.row_count; first += kBatchCapacity - 1) {
    context.raise_if_stopped();
    const size_t count = std::min(kBatchCapacity, part.row_count - first + 1);
    continues.fill(1);
    for (const size_t key : keys) {
      Vector flat;
      const Vector values = part.columns[key].range(first - 1, count);
      match_neighbours(flatten(values, count, flat), count, continues.data());
    }
    starts.append(continues.data() + 1, count - 1);
  }
  return starts.finish();
}

bool needs_peers(const WindowCall& call) {
  return (call.function > WindowFunction::RowNumber && call.function < WindowFunction::Ntile) ||
         call.exclusion > FrameExclusion::CurrentRow ||
         (call.unit != FrameUnit::Rows && !call.covers_partition);
}

}  // namespace

size_t SortedPart::memory_for(const WindowSpec& spec, const PageList& pages) {
  // The marks and a tree of states, for each call.
  constexpr size_t kBytesPerResult = 16;
  return SortedRows::memory_for(pages.row_count(), 2 * pages.bytes()) +
         pages.row_count() * kBytesPerResult * spec.calls.size();
}

Job SortedPart::sort(QueryContext& context, const WindowSpec& window, PageList pages, size_t room) {
  if (pages.row_count() > kMostRowsInMemory)
    fail(ErrorKind::OutOfRange, "A window's partition has more than {} rows", kMostRowsInMemory);
  spec = &window;
  std::vector<size_t> keys = window.partition_by;
  if (context.memory().is_forced() || memory_for(window, pages) > room) {
    room = std::min(room, memory_for(window, pages) / 2);
    co_await sort_in_runs(context, *this, std::move(pages), room);
  } else {
    co_await sort_in_memory(context, *this, std::move(pages), keys);
  }
  co_await context.for_each(std::ranges::any_of(window.calls, needs_peers) ? 2 : 1, [&](size_t index) {
    std::vector<size_t> own = keys;
    for (const SortKey& key : std::span(window.order_by).first(index * window.order_by.size()))
      own.push_back(key.channel);
    (index == 0 ? partitions : peers) = find_starts(context, *this, own);
  });
}

std::vector<StoredColumn> SortedPart::arguments_of(const WindowCall& call) const {
  std::vector<StoredColumn> arguments;
  for (const size_t channel : call.arguments) arguments.push_back(columns[channel]);
  return arguments;
}

void RowPlaces::Spans::locate(const Marks& starts, size_t first_row, size_t row_count) {
  const Vector counts = starts.counts.range(first_row + 1, row_count);
  const auto* next = counts.values<uint32_t>();
  for (size_t i = 0; i < row_count; ++i) number[i] = next[i] - 1;
  starts.rows.look_up(number.data(), row_count, begin.data());
  starts.rows.look_up(next, row_count, end.data());
}

void RowPlaces::locate(const SortedPart& part, size_t first_row, size_t row_count) {
  first = first_row;
  count = row_count;
  partition.locate(part.partitions, first, count);
  if (part.peers.size > 0) peers.locate(part.peers, first, count);
}

}  // namespace thresher
