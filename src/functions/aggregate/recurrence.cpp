// The last value of y = a * y + b over rows of a and b, from 0, for the exponentially weighted methods of
// DataFrames.

#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"

namespace thresher {

namespace {

/// Two steps make one of the same form, so a state is merged as a row is folded in. Neither has NULLs.
class Recurrence final : public Accumulator {
 public:
  void resize(size_t group_count) override { steps_.resize(group_count, {1, 0}); }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    for (size_t row = 0; row < groups.count; ++row) {
      Step& step = steps_[ids_of(groups)[row]];
      const double factor = arguments[0].at<double>(row);
      step = {factor * step.factor, factor * step.addend + arguments[1].at<double>(row)};
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    for (const auto part : {&Step::factor, &Step::addend}) {
      auto* out = columns.emplace_back().reset<double>(TypeId::Double, groups.size());
      for (const uint32_t group : groups) *out++ = steps_[group].*part;
    }
  }
  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }

  void finalize(size_t first, size_t count, Vector& result) override {
    auto* out = result.reset<double>(TypeId::Double, count);
    for (size_t i = 0; i < count; ++i) out[i] = steps_[first + i].addend;
  }

 private:
  struct Step {
    double factor;
    double addend;
  };

  Array<Step> steps_;
};

}  // namespace

void add_recurrence(AggregateTable& table) {
  const auto bind = [](AggregateFunction& function, const AggregateForm& /*form*/) {
    function.result_type = TypeId::Double;
    function.state_width = 2;
    function.follows_input_order = true;
    function.make_accumulator = [] { return std::make_unique<Recurrence>(); };
    return take_doubles(function);
  };
  table.add({"python-recurrence"}, bind, {.values = 2});
}

}  // namespace thresher
