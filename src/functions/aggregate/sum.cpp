#include <algorithm>
#include <array>

#include "base/error.h"
#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"
#include "kernels/gather.h"
#include "kernels/group_sums.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"
#include "types/int128.h"
#include "types/nearest_float.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

/// Any sum of millions of values up to this size fits 64 bits.
constexpr uint64_t kLargestNarrowSummand = uint64_t{1} << 40;

/// At least the magnitude of each value.
uint64_t magnitude_of(const int64_t* values, size_t count) {
  return run_for_cpu([=] {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= static_cast<uint64_t>(values[i] ^ (values[i] >> 63));
    return bits + 1;
  });
}

/// The high and the low halves are summed apart, so that no total overflows.
Int128 total_of(const int64_t* values, size_t count) {
  return run_for_cpu([=] {
    uint64_t lows = 0;
    int64_t highs = 0;
    for (size_t i = 0; i < count; ++i) {
      lows += static_cast<uint32_t>(values[i]);
      highs += static_cast<int32_t>(static_cast<uint64_t>(values[i]) >> 32);
    }
    return Int128{highs} * (int64_t{1} << 32) + lows;
  });
}

double total_of(const double* values, size_t count) {
  return run_for_cpu([=] {
    std::array<double, 16> lanes{};
    size_t i = 0;
    for (; i + lanes.size() <= count; i += lanes.size()) {
      for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += values[i + lane];
    }
    double total = 0;
    for (const double lane : lanes) total += lane;
    for (; i < count; ++i) total += values[i];
    return total;
  });
}

template <typename State>
class Sum final : public Accumulator {
 public:
  explicit Sum(LogicalType type) : type_(type) {}

  void resize(size_t group_count) override {
    group_count_ = group_count;
    if (group_count == 0) {
      sums_.clear();
      recent_.clear();
    }
    seen_.resize(group_count);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const size_t rows = groups.count;
    const Vector& values = nulls_.strip(arguments[0], groups);
    seen_.note(groups, groups.count == rows);
    if constexpr (std::is_same_v<State, double>) {
      add(values.values<double>(), groups);
    } else if (values.type().physical() == PhysicalType::Int128) {
      add_checked(values.values<Int128>(), groups);
    } else {
      add(as_int64(values, groups.count, widened_), groups);
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    flush_recent();
    Vector& out = columns.emplace_back();
    gather_values(sums_.data(), sizeof(State), groups.data(), groups.size(), out.reset(type_, groups.size()));
    seen_.apply(groups.data(), 0, out);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }

  void finalize(size_t first, size_t count, Vector& result) override {
    flush_recent();
    const State* sums = sums_.data() + first;
    if constexpr (std::is_same_v<State, Int128>) {
      const Int128 bound = kPowersOfTen.back();
      if (type_.is_decimal() &&
          std::any_of(sums, sums + count, [&](Int128 sum) { return sum >= bound || sum <= -bound; }))
        overflow();
    }
    std::copy_n(sums, count, result.reset<State>(type_, count));
    seen_.apply(nullptr, first, result);
  }

 private:
  /// No count of 64-bit values that a query can reach overflows 128 bits.
  template <typename T>
  void add(const T* values, GroupIds groups) {
    if (group_count_ <= kFewGroups && add_to_few(values, groups)) return;
    if constexpr (std::is_integral_v<T>) {
      if (const uint64_t magnitude = magnitude_of(values, groups.count); magnitude <= kLargestNarrowSummand) {
        if (recent_bound_ + magnitude * groups.count > INT64_MAX) flush_recent();
        recent_bound_ += magnitude * groups.count;
        recent_.resize(group_count_, 0);
        return add_by_group([=](size_t i) { return values[i]; }, groups, recent_);
      }
    }
    sums_.resize(group_count_, 0);
    add_by_group([=](size_t i) { return values[i]; }, groups, sums_);
  }

  /// Returns false, having added nothing, if the values are too large.
  template <typename T>
  bool add_to_few(const T* values, GroupIds groups) {
    sums_.resize(group_count_, 0);
    if (groups.ids == nullptr) {
      sums_[0] += total_of(values, groups.count);
      return true;
    }
    std::array<T, kFewGroups> added;
    if (!sum_few_groups(values, groups.ids, groups.count, {added.data(), group_count_})) return false;
    for (size_t group = 0; group < group_count_; ++group) sums_[group] += added[group];
    return true;
  }

  /// Makes `sums_` complete.
  void flush_recent() {
    sums_.resize(group_count_, 0);
    if constexpr (std::is_same_v<State, Int128>) {
      bool overflowed = false;
      for (size_t group = 0; group < recent_.size(); ++group)
        overflowed |= __builtin_add_overflow(sums_[group], recent_[group], &sums_[group]);
      if (overflowed) overflow();
    }
    recent_.clear();
    recent_bound_ = 0;
  }

  void add_checked(const Int128* values, GroupIds groups) {
    sums_.resize(group_count_, 0);
    const uint32_t* ids = ids_of(groups);
    State* sums = sums_.data();
    bool overflowed = false;
    for (size_t i = 0; i < groups.count; ++i)
      overflowed |= __builtin_add_overflow(sums[ids[i]], values[i], &sums[ids[i]]);
    if (overflowed) overflow();
  }

  [[noreturn]] void overflow() const {
    fail(ErrorKind::OutOfRange, "Overflow in sum: the total does not fit {}", type_.to_string());
  }

  LogicalType type_;
  size_t group_count_ = 0;
  /// A group's total is the sum of its entries in these two, each of which may be short. Small integers go to
  /// the narrower one, of which more groups fit the cache.
  Array<State> sums_;
  Array<int64_t> recent_;
  /// No entry of `recent_` has a greater magnitude.
  uint64_t recent_bound_ = 0;
  SeenGroups seen_;
  NullStripper nulls_;
  Buffer widened_;
};

class Average final : public Accumulator {
 public:
  /// The sum of decimals is kept as a HUGEINT, which has a little more room.
  explicit Average(LogicalType sum)
      : scale_(sum.scale()), sum_(make_sum(sum.is_decimal() ? TypeId::HugeInt : sum)) {}

  void resize(size_t group_count) override {
    sum_->resize(group_count);
    count_->resize(group_count);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    sum_->update(arguments, groups);
    count_->update(arguments, groups);
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    sum_->export_states(groups, columns);
    count_->export_states(groups, columns);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    sum_->merge(states.first(1), groups);
    count_->merge(states.last(1), groups);
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    sum_->finalize(first, count, sums_);
    count_->finalize(first, count, counts_);
    auto* out = result.reset<double>(TypeId::Double, count);
    for (size_t i = 0; i < count; ++i) {
      const int64_t rows = counts_.values<int64_t>()[i];
      if (rows == 0) {
        out[i] = 0;
        result.set_null(i);
      } else if (sums_.type().is_floating()) {
        out[i] = sums_.values<double>()[i] / static_cast<double>(rows);
      } else {
        out[i] = NearestFloat<double>(scale_, rows)(sums_.values<Int128>()[i]);
      }
    }
  }

 private:
  int scale_;
  std::unique_ptr<Accumulator> sum_;
  std::unique_ptr<Accumulator> count_ = make_count();
  Vector sums_;
  Vector counts_;
};

/// Sums in 128 bits, so that only a total that is out of range is an error.
class DurationSum final : public Accumulator {
 public:
  explicit DurationSum(LogicalType type) : type_(type) {}

  void resize(size_t group_count) override { ticks_->resize(group_count); }
  void update(std::span<const Vector> arguments, GroupIds groups) override {
    ticks_->update(arguments, groups);
  }
  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    ticks_->export_states(groups, columns);
  }
  void merge(std::span<const Vector> states, GroupIds groups) override { ticks_->merge(states, groups); }

  void finalize(size_t first, size_t count, Vector& result) override {
    ticks_->finalize(first, count, totals_);
    auto* out = result.reset<int64_t>(type_, count);
    for (size_t i = 0; i < count; ++i) {
      const Int128 total = totals_.is_null(i) ? 0 : totals_.values<Int128>()[i];
      out[i] = static_cast<int64_t>(total);
      if (out[i] != total)
        fail(ErrorKind::OutOfRange, "Overflow in sum: the result does not fit {}", type_.to_string());
      if (totals_.is_null(i)) result.set_null(i);
    }
  }

 private:
  LogicalType type_;
  std::unique_ptr<Accumulator> ticks_ = make_sum(TypeId::HugeInt);
  Vector totals_;
};

bool bind_sum(AggregateFunction& function, const AggregateForm& /*form*/) {
  LogicalType& type = function.parameter_types[0];
  type = type.plain();
  if (type.id() == TypeId::Duration) {
    function.result_type = type;
    function.make_accumulator = [type] { return std::make_unique<DurationSum>(type); };
    return true;
  }
  if (type.id() == TypeId::Null || type.id() == TypeId::Boolean) type = TypeId::Integer;
  if (type.id() == TypeId::UBigInt) type = TypeId::HugeInt;
  if (type.id() == TypeId::Float || type.id() == TypeId::UHugeInt) type = TypeId::Double;
  function.result_type = type.is_decimal()   ? LogicalType::decimal(LogicalType::kMaxPrecision, type.scale())
                         : type.is_integer() ? TypeId::HugeInt
                                             : type;
  function.make_accumulator = [result = function.result_type] { return make_sum(result); };
  return type.is_numeric();
}

bool bind_count_if(AggregateFunction& function, const AggregateForm& form) {
  const TypeId type = function.parameter_types[0].id();
  return (type == TypeId::Boolean || type == TypeId::Null) && bind_sum(function, form);
}

bool bind_average(AggregateFunction& function, const AggregateForm& form) {
  LogicalType& type = function.parameter_types[0];
  if (type.id() == TypeId::Date) type = TypeId::TimestampNs;
  if (is_time(type.id()) || is_timestamp(type.id()) || type.id() == TypeId::Interval ||
      type.id() == TypeId::Duration) {
    function.result_type = type = type.plain();
    function.make_accumulator = [type] { return make_time_average(type); };
    function.state_width = time_average_width(type);
    return true;
  }
  if (type.id() == TypeId::Boolean || !bind_sum(function, form)) return false;
  function.make_accumulator = [sum = function.result_type] { return std::make_unique<Average>(sum); };
  function.result_type = TypeId::Double;
  function.state_width = 2;
  return true;
}

}  // namespace

std::unique_ptr<Accumulator> make_sum(LogicalType result) {
  if (result.is_floating()) return std::make_unique<Sum<double>>(result);
  return std::make_unique<Sum<Int128>>(result);
}

void add_sums(AggregateTable& table) {
  table.add({"sum"}, bind_sum);
  table.doc("value", "The sum of numbers or durations; of integers, a `HUGEINT`.", "sum(y) FILTER (x = 2)",
            "80");
  table.add({"count_if", "countif"}, bind_count_if);
  table.doc("condition", "The number of rows where it is true.", "count_if(y > 10)", "2");
  table.add({"avg", "mean"}, bind_average);
  table.doc("value", "The mean of numbers, intervals or moments.", "avg(y)", "30.0");
}

}  // namespace thresher
