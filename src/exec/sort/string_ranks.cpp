#include "exec/sort/string_ranks.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "kernels/gather.h"
#include "kernels/group_table.h"
#include "kernels/sort_key.h"

namespace thresher {

namespace {

/// A table of more misses the cache, and sorting them on one thread takes too long.
constexpr size_t kMostRankedStrings = 32 * 1024;
/// Numbering pays when a string comes about this often.
constexpr size_t kLeastRepeats = 16;

/// Sets the number of each of a flat column's entries from `first` to `end`, while `goes_on`.
void number_strings(GroupTable& table, const Vector& column, size_t first, size_t end, uint32_t* numbers,
                    const std::function<bool()>& goes_on) {
  for (; first < end && goes_on(); first += kBatchCapacity) {
    const Vector piece = column.entries(first, std::min(kBatchCapacity, end - first));
    table.find_or_add({&piece, 1}, Rows::all(piece.entry_count()), numbers + first);
  }
}

Array<uint32_t> ranks_of(const Vector& distinct) {
  const SortKey key{0};
  const RowOrder order({&distinct, 1}, {&key, 1}, distinct.entry_count());
  Array<SortEntry> entries(distinct.entry_count());
  order.encode(0, entries.size(), entries.data());
  order.sort(entries);
  Array<uint32_t> ranks(entries.size());
  for (uint32_t rank = 0; rank < entries.size(); ++rank) ranks[row_of(entries[rank])] = rank;
  return ranks;
}

}  // namespace

Job rank_strings(QueryContext& context, Vector& column, size_t count) {
  const Force force = context.options().rank_strings;
  if (force == Force::Never || count == 0 || (force == Force::Auto && count < kLeastRepeats * kBatchCapacity))
    co_return;
  const size_t most = force == Force::Always ? count : std::min(kMostRankedStrings, count / kLeastRepeats);
  const size_t parts = std::min(context.thread_count(), count);
  const auto start = [&](size_t part) { return count * part / parts; };

  Vector ranked;
  auto* numbers = ranked.reset<uint32_t>(TypeId::UInteger, count);
  std::vector<Vector> distinct(parts);
  std::atomic<bool> are_many{false};
  co_await context.for_each(parts, [&](size_t part) {
    GroupTable own({column.type()}, context.options().colliding_hashes);
    number_strings(own, column, start(part), start(part + 1), numbers, [&] {
      if (own.size() > most) are_many = true;
      return !are_many && !context.is_stopped();
    });
    distinct[part] = own.take_keys()[0];
  });
  if (are_many) co_return;

  GroupTable all({column.type()}, context.options().colliding_hashes);
  std::deque<Array<uint32_t>> renumbered;
  for (const Vector& own : distinct)
    number_strings(all, own, 0, own.entry_count(), renumbered.emplace_back(own.entry_count()).data(),
                   [] { return true; });
  const Array<uint32_t> ranks = ranks_of(all.take_keys()[0]);
  co_await context.for_each(parts, [&](size_t part) {
    const Array<uint32_t>& own = renumbered[part];
    gather_from(ranks, own.data(), own.size(), own.data());
    gather_from(own, numbers + start(part), start(part + 1) - start(part), numbers + start(part));
  });
  if (column.may_have_nulls()) std::copy_n(column.validity(), bitmap_words(count), ranked.mutable_validity());
  column = std::move(ranked);
}

}  // namespace thresher
