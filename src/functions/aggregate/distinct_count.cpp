#include <array>
#include <bit>

#include "functions/aggregate/collector.h"
#include "kernels/group_cache.h"
#include "kernels/group_table.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Numbers the values of all groups together, and keeps a bit for each number in a word for each group. Pairs
/// of a group and a later number go into a hash table. Its state is a list of the group's values.
class DistinctCount final : public Collector {
 public:
  explicit DistinctCount(const LogicalType& type) : Collector({&type, 1}), values_({type}, false) {}

  void resize(size_t group_count) override {
    Collector::resize(group_count);
    masks_.resize(group_count, 0);
    if (group_count > 0) return;
    values_.take_keys();
    other_pairs_.take_keys();
    cache_.forget();
  }

 private:
  void add(std::span<const Vector> columns, GroupIds groups) override {
    constexpr size_t kPrefetchDistance = 32;
    const Rows rows = valid_rows(columns[0], Rows::all(groups.count), scratch_rows_.data());
    if (rows.count == 0) return;
    number_values(columns[0], groups.count, rows);
    const uint32_t* ids = ids_of(groups);
    Rows others{other_rows_.data(), 0};
    for (size_t i = 0; i < rows.count; ++i) {
      __builtin_prefetch(&masks_[ids[rows[std::min(i + kPrefetchDistance, rows.count - 1)]]]);
      if (const uint32_t row = rows[i]; numbers_[row] < kMostMaskedValues) {
        masks_[ids[row]] |= uint64_t{1} << numbers_[row];
      } else {
        other_rows_[others.count++] = row;
      }
    }
    if (others.count == 0) return;
    std::array<Vector, 2> pairs;
    pairs[0].borrow(TypeId::UInteger, ids, groups.count, {});
    pairs[1].borrow(TypeId::UInteger, numbers_.data(), groups.count, {});
    other_pairs_.find_or_add(pairs, others, scratch_rows_.data());
  }

  void number_values(const Vector& values, size_t count, Rows rows) {
    const Batch keys{.columns = {values}, .row_count = count};
    const bool may_index = values.type().fits_int64() ? values.is_flat() : values.dictionary_id() != 0;
    if (!may_index || !cache_.find_or_add(keys.columns, keys, rows, values_, numbers_.data()))
      values_.find_or_add(keys.columns, rows, numbers_.data());
  }

  GroupedRows take_states() override {
    const size_t other_count = other_pairs_.size();
    size_t count = other_count;
    for (const uint64_t mask : masks_) count += std::popcount(mask);
    const Array<uint32_t> owners(count);
    const Array<uint32_t> numbers(count);
    const std::vector<Vector> others = other_pairs_.take_keys();
    std::copy_n(others[0].values<uint32_t>(), other_count, owners.data());
    std::copy_n(others[1].values<uint32_t>(), other_count, numbers.data());
    for (size_t group = 0, row = other_count; group < masks_.size(); ++group) {
      for (uint64_t rest = masks_[group]; rest != 0; rest &= rest - 1, ++row) {
        owners[row] = static_cast<uint32_t>(group);
        numbers[row] = std::countr_zero(rest);
      }
    }
    Vector values;
    take(values_.take_keys()[0], numbers.data(), count, values);
    return group_rows({std::move(values)}, {owners.data(), count}, group_count());
  }

  Vector reduce(GroupedRows states) override {
    Vector counts;
    auto* out = counts.reset<int64_t>(TypeId::BigInt, states.group_count());
    for (size_t group = 0; group < states.group_count(); ++group) out[group] = states.size(group);
    return counts;
  }

  GroupTable values_;
  GroupCache cache_{1, false};
  Array<uint64_t> masks_;
  GroupTable other_pairs_{{TypeId::UInteger, TypeId::UInteger}, false};
  Array<uint32_t> numbers_{kBatchCapacity};
  Array<uint32_t> other_rows_{kBatchCapacity};
};

}  // namespace

std::unique_ptr<Accumulator> make_distinct_count(const LogicalType& type) {
  return std::make_unique<DistinctCount>(type);
}

}  // namespace thresher
