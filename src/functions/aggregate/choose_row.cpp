#include <algorithm>

#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/ranking.h"
#include "functions/nested_vectors.h"
#include "kernels/column_builder.h"
#include "kernels/gather.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "vector/key_order.h"

namespace thresher {

namespace {

/// Each batch's winners are copied to growing columns, and a group holds a place in them.
class RowChooser final : public Accumulator {
 public:
  RowChooser(Ranking ranking, End end)
      : ranking_(std::move(ranking)),
        end_(end),
        copies_(ranking_.types.begin(), ranking_.types.end()),
        batch_(copies_.size()),
        scratch_(copies_.size()),
        held_(copies_.size()) {}

  void resize(size_t group_count) override {
    places_.resize(group_count, kNoRow);
    if (group_count > 0) return;
    for (ColumnBuilder& column : copies_) column.finish();
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    choose(arguments, ranking_.eligible_rows(arguments, groups.count, rows_.data()), groups);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    choose(states, valid_rows(states.back(), Rows::all(groups.count), rows_.data()), groups);
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    for (const ColumnBuilder& column : copies_)
      write(column.view(), groups.data(), 0, groups.size(), columns.emplace_back());
    Vector& presence = columns.emplace_back();
    std::fill_n(presence.reset<uint8_t>(TypeId::Boolean, groups.size()), groups.size(), 1);
    for (size_t i = 0; i < groups.size(); ++i) {
      if (places_[groups[i]] == kNoRow) presence.set_null(i);
    }
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    write(copies_[0].view(), identity_indices(), first, count, result);
  }

 private:
  /// While a batch is chosen from, a place with this bit is a row of the batch. No column has 2^31 rows.
  static constexpr uint32_t kInBatch = uint32_t{1} << 31;

  void choose(std::span<const Vector> columns, Rows rows, GroupIds groups) {
    for (const SortKey& key : ranking_.keys) {
      batch_[key.channel] = flatten(columns[key.channel], groups.count, scratch_[key.channel]);
      held_[key.channel] = copies_[key.channel].view();
    }
    const std::span<uint32_t> changed(changed_.data(), challenge(rows, ids_of(groups)));
    std::ranges::fill(batch_, Vector());
    std::ranges::fill(held_, Vector());
    for (size_t i = 0; i < changed.size(); ++i)
      rows_[i] = std::exchange(places_[changed[i]], static_cast<uint32_t>(copies_[0].size() + i)) & ~kInBatch;
    for (size_t i = 0; i < copies_.size(); ++i) copies_[i].append(columns[i], rows_.data(), changed.size());
    if (copies_[0].size() > 4 * places_.size() + kBatchCapacity) drop_losers();
  }

  /// Points each group that has a new winner at its row. Returns how many of those it has put in `changed_`.
  size_t challenge(Rows rows, const uint32_t* ids) {
    if (ranking_.keys.empty()) {
      return end_ == End::Last ? challenge(rows, ids, [](uint32_t, uint32_t) { return true; })
                               : challenge(rows, ids, [](uint32_t, uint32_t) { return false; });
    }
    const size_t channel = ranking_.keys[0].channel;
    const bool has_nulls = std::ranges::count(ranking_.required, channel) == 0 &&
                           (batch_[channel].may_have_nulls() || held_[channel].may_have_nulls());
    if (ranking_.keys.size() == 1 && !has_nulls) {
      switch (ranking_.types[channel].physical()) {
        case PhysicalType::Int32: return challenge_by_number<int32_t>(rows, ids);
        case PhysicalType::Int64: return challenge_by_number<int64_t>(rows, ids);
        case PhysicalType::Double: return challenge_by_number<double>(rows, ids);
        default: break;
      }
    }
    return challenge(rows, ids, [&](uint32_t row, uint32_t place) {
      return ranking_.precedes(batch_, row, (place & kInBatch) != 0 ? batch_ : held_, place & ~kInBatch);
    });
  }

  template <typename T>
  size_t challenge_by_number(Rows rows, const uint32_t* ids) {
    const SortKey key = ranking_.keys[0];
    const T* batch = batch_[key.channel].values<T>();
    const T* held = held_[key.channel].values<T>();
    // Two loads in a row would each miss the cache.
    if (places_.size() * sizeof(T) > kCachedBytes / 4) {
      for (const uint32_t row : rows) __builtin_prefetch(&places_[ids[row]]);
      for (const uint32_t row : rows) {
        const uint32_t place = places_[ids[row]];
        __builtin_prefetch(held + (place & -uint32_t{place != kNoRow}));
      }
    }
    return challenge(rows, ids, [=](uint32_t row, uint32_t place) {
      const T best = ((place & kInBatch) != 0 ? batch : held)[place & ~kInBatch];
      return key.descending ? key_less(best, batch[row]) : key_less(batch[row], best);
    });
  }

  template <typename Beats>
  size_t challenge(Rows rows, const uint32_t* ids, Beats beats) {
    size_t changed = 0;
    uint32_t* const places = places_.data();
    uint32_t* const changed_groups = changed_.data();
    for (const uint32_t row : rows) {
      uint32_t& place = places[ids[row]];
      if (place != kNoRow && !beats(row, place)) continue;
      changed_groups[changed] = ids[row];
      changed += (place == kNoRow ? 1 : 0) | ((place & kInBatch) == 0 ? 1 : 0);
      place = row | kInBatch;
    }
    return changed;
  }

  void drop_losers() {
    Array<uint32_t> winners;
    for (uint32_t& place : places_) {
      if (place != kNoRow) winners.push_back(std::exchange(place, static_cast<uint32_t>(winners.size())));
    }
    for (ColumnBuilder& column : copies_) {
      Vector kept;
      take(column.finish(), winners.data(), winners.size(), kept);
      column.append_all(kept, winners.size());
    }
  }

  void write(const Vector& column, const uint32_t* groups, size_t first, size_t count, Vector& result) const {
    Array<uint32_t> rows(count);
    for (size_t i = 0; i < count; ++i) rows[i] = places_[first + groups[i]];
    take_or_null(column, rows, result);
  }

  Ranking ranking_;
  End end_;
  std::vector<ColumnBuilder> copies_;
  Array<uint32_t> places_;

  /// While a batch is chosen from, the keys of its rows and of the copies.
  std::vector<Vector> batch_;
  std::vector<Vector> scratch_;
  std::vector<Vector> held_;
  Array<uint32_t> rows_{kBatchCapacity};
  Array<uint32_t> changed_{kBatchCapacity};
};

}  // namespace

std::unique_ptr<Accumulator> make_row_chooser(Ranking ranking, End end) {
  return std::make_unique<RowChooser>(std::move(ranking), end);
}

}  // namespace thresher
