#include "functions/aggregate/accumulators.h"
#include "types/calendar.h"

namespace thresher {

namespace {

/// Sums and a count: of the ticks of a time, or of the months, days and microseconds of an interval.
class TimeAverage final : public Accumulator {
 public:
  explicit TimeAverage(LogicalType type) : type_(type), totals_(time_average_width(type)) {
    parts_.push_back(make_count());
    while (parts_.size() < totals_.size()) parts_.push_back(make_sum(TypeId::HugeInt));
  }

  void resize(size_t group_count) override {
    for (const auto& part : parts_) part->resize(group_count);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    parts_[0]->update(arguments, groups);
    if (type_.id() != TypeId::Interval) return parts_[1]->update(arguments, groups);
    add_field(*parts_[1], &Interval::months, arguments[0], groups);
    add_field(*parts_[2], &Interval::days, arguments[0], groups);
    add_field(*parts_[3], &Interval::micros, arguments[0], groups);
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    for (const auto& part : parts_) part->export_states(groups, columns);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    for (size_t i = 0; i < parts_.size(); ++i) parts_[i]->merge(states.subspan(i, 1), groups);
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    for (size_t i = 0; i < parts_.size(); ++i) parts_[i]->finalize(first, count, totals_[i]);
    result.reset(type_, count);
    for (size_t row = 0; row < count; ++row) {
      const int64_t rows = totals_[0].values<int64_t>()[row];
      if (rows == 0) {
        result.set_null(row);
      } else if (type_.id() == TypeId::Interval) {
        result.mutable_values<Interval>()[row] = mean_interval(row, rows);
      } else {
        const Int128 ticks = total(1, row);
        result.mutable_values<int64_t>()[row] =
            static_cast<int64_t>(ticks / rows + (ticks % rows > rows / 2));
      }
    }
  }

 private:
  template <typename T>
  void add_field(Accumulator& sum, T Interval::* field, const Vector& intervals, GroupIds groups) {
    auto* out = field_.reset<int64_t>(TypeId::BigInt, groups.count);
    for (size_t row = 0; row < groups.count; ++row) {
      out[row] = intervals.at<Interval>(row).*field;
      if (intervals.is_null(row)) field_.set_null(row);
    }
    sum.update({&field_, 1}, groups);
  }

  Int128 total(size_t part, size_t row) const { return totals_[part].values<Int128>()[row]; }

  /// What is left over of each unit goes to the next smaller one.
  Interval mean_interval(size_t row, int64_t rows) const {
    const Int128 spare_days = total(1, row) % rows * 30;
    const Int128 spare_micros = (total(2, row) % rows + spare_days % rows) * kMicrosPerDay;
    return {static_cast<int32_t>(total(1, row) / rows),
            static_cast<int32_t>(total(2, row) / rows + spare_days / rows),
            static_cast<int64_t>((total(3, row) + spare_micros) / rows)};
  }

  LogicalType type_;
  std::vector<std::unique_ptr<Accumulator>> parts_;
  std::vector<Vector> totals_;
  Vector field_;
};

}  // namespace

size_t time_average_width(LogicalType type) { return type.id() == TypeId::Interval ? 4 : 2; }

std::unique_ptr<Accumulator> make_time_average(LogicalType type) {
  return std::make_unique<TimeAverage>(type);
}

}  // namespace thresher
