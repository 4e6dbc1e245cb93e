#include "exec/window/group_top_filter.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>
#include "base/memory_budget.h"
#include "base/memory_manager.h"
#include "kernels/group_cache.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

/// With more bounds than this, keeping them misses the cache as much as sorting the rows would.
constexpr size_t kMostKeptCodes = size_t{1} << 20;
/// Batches are judged only after this many have come, since the best rows of sorted input come last.
constexpr size_t kMostHeldBatches = 32;
constexpr size_t kRoomPerHeldBatch = size_t{8} << 20;
/// If so many rows have passed, and they are over half of all, the filter is given up.
constexpr uint64_t kRowsToGiveUp = 256 * kBatchCapacity;

struct GroupTopSpec {
  std::vector<LogicalType> key_types;
  std::vector<size_t> partition_by;
  std::optional<SortKey> first_key;
  uint64_t limit;
  size_t room;
};

/// An integer that never falls as the value grows. Different values may share one.
template <typename T>
int64_t coarse_code(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return ordered_bits(value);
  } else if constexpr (std::is_same_v<T, StringView>) {
    uint64_t start = 0;
    std::memcpy(&start, value.data(), std::min<size_t>(value.size(), sizeof(start)));
    return static_cast<int64_t>(__builtin_bswap64(start) >> 1);
  } else if constexpr (std::is_same_v<T, Interval> || std::is_same_v<T, NanoInterval>) {
    return 0;
  } else {
    return static_cast<int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX));
  }
}

class GroupTopState final : public TransformState {
 public:
  explicit GroupTopState(const GroupTopSpec& spec)
      : spec_(spec), table_(spec.key_types, false), cache_(spec.key_types.size(), false) {}

  void push(Batch&& input) override {
    Held& held = held_.emplace_back(std::move(input));
    if (!has_given_up_) observe(held);
    is_releasing_ = has_given_up_ ||
                    held_.size() >= std::clamp<size_t>(spec_.room / kRoomPerHeldBatch, 1, kMostHeldBatches);
  }

  uint64_t dropped_rows() const { return dropped_rows_; }
  void flush() override { is_releasing_ = true; }

  bool pull(Batch& output) override {
    if (!is_releasing_ || held_.empty()) return false;
    Held held = std::move(held_.front());
    held_.pop_front();
    output = std::move(held.batch);
    if (held.codes.empty()) return true;
    Buffer survivors;
    auto* kept = survivors.reuse<uint32_t>(kBatchCapacity);
    size_t count = 0;
    for (uint32_t row = 0; row < output.row_count; ++row) {
      kept[count] = row;
      count += held.codes[row] <= best_[held.groups[row] * spec_.limit] ? 1 : 0;
    }
    output.select(survivors, count);
    passed_rows_ += count;
    dropped_rows_ += output.row_count - count;
    has_given_up_ |= passed_rows_ > kRowsToGiveUp && 2 * passed_rows_ > seen_rows_;
    return true;
  }

 private:
  struct Held {
    Batch batch;
    /// Both are empty if every row is to pass.
    Array<uint32_t> groups;
    Array<int64_t> codes;
  };

  void observe(Held& held) {
    apply_selection(held.batch);
    const size_t count = held.batch.row_count;
    held.groups.assign(count, 0);
    const MemoryBudget::Scope scope(budget_);
    if (!spec_.partition_by.empty()) find_groups(held);
    const size_t groups = std::max<size_t>(table_.size(), 1);
    const size_t most_codes = std::min(kMostKeptCodes, spec_.room / 64);
    has_given_up_ = spec_.limit > most_codes / groups || budget_->used() > spec_.room / 2;
    if (has_given_up_) return;
    best_.resize(groups * spec_.limit, INT64_MAX);
    encode(held);
    for (size_t row = 0; row < count; ++row) offer(&best_[held.groups[row] * spec_.limit], held.codes[row]);
    seen_rows_ += count;
  }

  void find_groups(Held& held) {
    std::vector<Vector> encoded;
    Batch keys{.row_count = held.batch.row_count};
    for (const size_t channel : spec_.partition_by) {
      const Vector& column = encoded.emplace_back(held.batch.columns[channel]);
      Vector flat;
      keys.columns.push_back(column.type().is_fixed_width() ? flatten(column, keys.row_count, flat) : column);
    }
    if (!cache_.find_or_add(encoded, keys, keys.rows(), table_, held.groups.data()))
      table_.find_or_add(keys.columns, keys.rows(), held.groups.data());
  }

  void encode(Held& held) const {
    const size_t count = held.batch.row_count;
    held.codes.resize(count);
    int64_t* codes = held.codes.data();
    if (!spec_.first_key) {
      for (size_t row = 0; row < count; ++row) codes[row] = static_cast<int64_t>(seen_rows_ + row);
      return;
    }
    Vector scratch;
    const Vector& keys = flatten(held.batch.columns[spec_.first_key->channel], count, scratch);
    const int64_t flip = spec_.first_key->descending ? -1 : 0;
    dispatch_physical(keys.type().physical(), [&]<typename T>() {
      const T* values = keys.values<T>();
      for (size_t row = 0; row < count; ++row) codes[row] = coarse_code(values[row]) ^ flip;
    });
    for_each_null(keys, count,
                  [&](size_t row) { codes[row] = spec_.first_key->nulls_first ? INT64_MIN : INT64_MAX; });
  }

  /// Puts a code in the place of the greatest in a group's heap, if it is less.
  void offer(int64_t* heap, int64_t code) const {
    if (code >= heap[0]) return;
    size_t place = 0;
    for (size_t child = 1; child < spec_.limit; child = 2 * place + 1) {
      child += child + 1 < spec_.limit && heap[child + 1] > heap[child] ? 1 : 0;
      if (heap[child] <= code) break;
      heap[std::exchange(place, child)] = heap[child];
    }
    heap[place] = code;
  }

  const GroupTopSpec& spec_;
  std::shared_ptr<MemoryBudget> budget_ = MemoryBudget::for_worker();
  GroupTable table_;
  GroupCache cache_;
  /// For each group, a max-heap of its `limit` least codes.
  Array<int64_t> best_;
  std::deque<Held> held_;
  bool is_releasing_ = false;
  bool has_given_up_ = false;
  uint64_t seen_rows_ = 0;
  uint64_t passed_rows_ = 0;
  uint64_t dropped_rows_ = 0;
};

class GroupTopFilter final : public Transform {
 public:
  explicit GroupTopFilter(GroupTopSpec spec) : spec_(std::move(spec)) {}
  std::unique_ptr<TransformState> make_state() override { return std::make_unique<GroupTopState>(spec_); }
  void return_state(TransformState& state) override {
    dropped_rows_ += static_cast<GroupTopState&>(state).dropped_rows();
  }
  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(fmt::format("dropped before sorting: {}", dropped_rows_));
  }

 private:
  GroupTopSpec spec_;
  uint64_t dropped_rows_ = 0;
};

}  // namespace

std::shared_ptr<Transform> make_group_top_filter(const QueryContext& context,
                                                 const std::vector<LogicalType>& types,
                                                 std::vector<size_t> partition_by,
                                                 std::optional<SortKey> first_key, uint64_t limit) {
  std::vector<LogicalType> key_types;
  for (const size_t channel : partition_by) key_types.push_back(types[channel]);
  return std::make_shared<GroupTopFilter>(GroupTopSpec{std::move(key_types), std::move(partition_by),
                                                       first_key, limit,
                                                       context.memory().share(context.thread_count())});
}

}  // namespace thresher
