#include "functions/aggregate/halves.h"

#include <numeric>

#include "base/error.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// A state of several columns is a struct.
LogicalType state_type(const AggregateFunction& function) {
  std::vector<Vector> columns;
  function.make_accumulator()->export_states({zero_indices(), 0}, columns);
  if (columns.size() == 1) return columns[0].type();
  std::vector<Field> fields;
  for (const Vector& column : columns) fields.push_back({fmt::format("s{}", fields.size()), column.type()});
  return LogicalType::structure(std::move(fields));
}

class Half : public Accumulator {
 public:
  explicit Half(const AggregateFunction& whole)
      : whole_(whole.make_accumulator()), width_(whole.state_width) {}

  void resize(size_t group_count) final { whole_->resize(group_count); }
  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) final {
    whole_->export_states(groups, columns);
  }
  void merge(std::span<const Vector> states, GroupIds groups) final { whole_->merge(states, groups); }

 protected:
  std::unique_ptr<Accumulator> whole_;
  size_t width_;
};

class PartialHalf final : public Half {
 public:
  PartialHalf(const AggregateFunction& whole, LogicalType state) : Half(whole), state_(state) {}

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    whole_->update(arguments, groups);
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    std::vector<uint32_t> groups(count);
    std::iota(groups.begin(), groups.end(), static_cast<uint32_t>(first));
    std::vector<Vector> columns;
    whole_->export_states(groups, columns);
    if (width_ == 1) {
      result = std::move(columns[0]);
      return;
    }
    auto* entries = result.reset<NestedEntry>(state_, count);
    for (uint32_t row = 0; row < count; ++row) entries[row] = {.row = row};
    result.set_children(std::move(columns));
  }

 private:
  LogicalType state_;
};

class FinalHalf final : public Half {
 public:
  using Half::Half;

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const Vector& states = flatten(arguments[0], groups.count, flat_);
    if (width_ == 1) return whole_->merge({&states, 1}, groups);
    std::array<uint32_t, kBatchCapacity> rows;
    for (size_t i = 0; i < groups.count; ++i) rows[i] = states.values<NestedEntry>()[i].row;
    fields_.resize(width_);
    for (size_t i = 0; i < width_; ++i) take(states.children()[i], rows.data(), groups.count, fields_[i]);
    whole_->merge(fields_, groups);
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    whole_->finalize(first, count, result);
  }

 private:
  Vector flat_;
  std::vector<Vector> fields_;
};

}  // namespace

AggregateFunction partial_half(AggregateFunction whole) {
  AggregateFunction half = whole;
  half.name.insert(0, kPartialHalf);
  half.result_type = state_type(whole);
  half.is_reproducible = true;
  half.make_accumulator = [whole = std::move(whole), state = half.result_type] {
    return std::make_unique<PartialHalf>(whole, state);
  };
  return half;
}

AggregateFunction final_half(AggregateFunction whole) {
  AggregateFunction half = whole;
  half.name.insert(0, kFinalHalf);
  half.parameter_types = {state_type(whole)};
  half.make_accumulator = [whole = std::move(whole)] { return std::make_unique<FinalHalf>(whole); };
  return half;
}

}  // namespace thresher
