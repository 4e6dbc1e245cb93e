#include <algorithm>
#include <array>

#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"
#include "kernels/gather.h"
#include "kernels/group_sums.h"
#include "kernels/validity.h"

namespace thresher {

namespace {

class Count final : public Accumulator {
 public:
  void resize(size_t group_count) override { counts_.resize(group_count, 0); }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    if (groups.ids == nullptr && !arguments.empty() && arguments[0].is_flat()) {
      counts_[0] += static_cast<int64_t>(count_valid_entries(arguments[0], groups.count));
      return;
    }
    if (!arguments.empty()) groups = nulls_.groups_of_valid_rows(arguments[0], groups);
    int64_t* counts = counts_.data();
    if (groups.ids == nullptr) {
      counts[0] += static_cast<int64_t>(groups.count);
      return;
    }
    if (counts_.size() > kFewGroups) return add_by_group([](size_t /*row*/) { return 1; }, groups, counts_);
    std::array<uint32_t, kFewGroups> added;
    count_few_groups(groups.ids, groups.count, {added.data(), counts_.size()});
    for (size_t group = 0; group < counts_.size(); ++group) counts[group] += added[group];
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    auto* out = columns.emplace_back().reset<int64_t>(TypeId::BigInt, groups.size());
    gather_values(counts_.data(), sizeof(int64_t), groups.data(), groups.size(), out);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    const int64_t* counts = nulls_.strip(states[0], groups).values<int64_t>();
    add_by_group([=](size_t i) { return counts[i]; }, groups, counts_);
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    std::copy_n(counts_.data() + first, count, result.reset<int64_t>(TypeId::BigInt, count));
  }

 private:
  Array<int64_t> counts_;
  NullStripper nulls_;
};

}  // namespace

std::unique_ptr<Accumulator> make_count() { return std::make_unique<Count>(); }

void add_counts(AggregateTable& table) {
  table.add({"count"}, [](AggregateFunction& function, const AggregateForm& form) {
    function.result_type = TypeId::BigInt;
    function.make_accumulator = make_count;
    if (form.is_distinct)
      function.make_accumulator = std::bind_front(make_distinct_count, function.parameter_types[0]);
    function.is_count = true;
    return true;
  });
  table.doc("[value]", "The number of rows, or of values that are not NULL.", "count(DISTINCT x)", "2");
}

}  // namespace thresher
