// The bins of a histogram.

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/shortcuts.h"
#include "vector/key_order.h"

namespace thresher {
namespace {

/// The multiple of 1, 2 or 5 times a power of ten that is nearest to a positive step.
template <typename T>
T round_step(T step) {
  T power = 1;
  while (power * 10 <= step) power *= 10;
  while (power > step) power /= 10;
  const auto nearest_multiple = [&](T unit) {
    if constexpr (std::is_floating_point_v<T>) {
      return std::round(step / unit) * unit;
    } else {
      return (step + unit / 2) / unit * unit;
    }
  };
  const T by_twos = nearest_multiple(power * (3 * power <= step ? 10 : 2));
  const T by_fives = nearest_multiple(power * (2 * power <= step ? 5 : 1));
  const auto error = [&](T rounded) { return std::max(rounded - step, step - rounded); };
  return error(by_twos) < error(by_fives) ? by_twos : by_fives;
}

/// Upper bounds, from the highest down. Integers are computed in thousandths.
std::vector<int64_t> equal_bins(int64_t low, int64_t high, int64_t count, bool is_rounded) {
  constexpr Int128 kScale = 1000;
  const Int128 min = low * kScale;
  Int128 max = high * kScale;
  Int128 step = std::max<Int128>((max - min) / count, 1);
  if (is_rounded) {
    step = round_step(step);
    max = (max / step + (max % step > 0 ? 1 : 0)) * step;
    count *= 2;
  }
  std::vector<int64_t> bounds;
  for (Int128 bound = max; bound > min && std::ssize(bounds) < count; bound -= step) {
    const auto whole = static_cast<int64_t>(std::min<Int128>(bound / kScale, INT64_MAX));
    if (bounds.empty() || whole != bounds.back()) bounds.push_back(whole);
  }
  return bounds;
}

std::vector<double> equal_bins(double low, double high, int64_t count, bool is_rounded) {
  double step = (high - low) / static_cast<double>(count);
  if (!std::isfinite(step) || step < 1e-300)
    fail(ErrorKind::InvalidInput, "Bins need a finite range, not {} to {}", low, high);
  // Bounds are rounded to a tenth of the step's leading digit, which takes the error of the arithmetic off
  // them.
  const double digits = 10 / std::pow(10, std::floor(std::log10(step)));
  if (is_rounded) {
    step = round_step(step);
    high = std::ceil(high / step) * step;
    count *= 2;
  }
  std::vector<double> bounds;
  for (int64_t place = 0; place < count; ++place) {
    double bound = high - static_cast<double>(place) * step;
    if (is_rounded) bound = std::round(bound * digits) / digits;
    if (bound <= low) break;
    if (bounds.empty() || bound != bounds.back()) bounds.push_back(bound);
  }
  return bounds;
}

template <typename T>
Overload equal_width(TypeId type) {
  return [type](ScalarFunction& call) {
    call.result_type = LogicalType::list(type);
    call.can_fail = true;
    call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
      constexpr int64_t kMostBins = 1'000'000;
      ListBuilder<T> lists(result, count);
      for (size_t row = 0; row < count; ++row) {
        const T low = arguments[0].at<T>(row);
        const T high = arguments[1].at<T>(row);
        const int64_t bins = arguments[2].at<int64_t>(row);
        if (high < low || bins < 1 || bins > kMostBins)
          fail(ErrorKind::InvalidInput, "Cannot make {} bins from {} to {}: it takes 1 to {}, upwards", bins,
               low, high, kMostBins);
        const std::vector<T> bounds =
            low == high ? std::vector{high} : equal_bins(low, high, bins, arguments[3].at<uint8_t>(row) != 0);
        std::ranges::reverse_copy(bounds, lists.extend(row, bounds.size()).begin());
      }
      lists.set_items(lists.items());
    };
    return match_parameters(call, {type, type, TypeId::BigInt, TypeId::Boolean});
  };
}

/// Counts the bounds below each value, which takes no branch. Returns false for another type or many bounds.
template <typename T>
bool find_among_few(const Vector& values, size_t count, const Vector& bounds, NestedEntry list, bool is_exact,
                    int64_t* places) {
  constexpr uint32_t kMostBounds = 16;
  const PhysicalType physical = std::is_same_v<T, double>      ? PhysicalType::Double
                                : sizeof(T) == sizeof(int64_t) ? PhysicalType::Int64
                                                               : PhysicalType::Int32;
  if (values.type().physical() != physical || list.length > kMostBounds || !takes_shortcuts()) return false;
  std::array<T, kMostBounds + 1> own{};
  for (uint32_t i = 0; i < list.length; ++i) own[i] = bounds.at<T>(list.row + i);
  for (size_t row = 0; row < count; ++row) {
    const T value = values.at<T>(row);
    uint32_t below = 0;
    for (uint32_t i = 0; i < list.length; ++i) below += key_less(own[i], value) ? 1 : 0;
    places[row] = __builtin_unpredictable(is_exact && key_less(value, own[below])) ? list.length : below;
  }
  return true;
}

/// The place of the first bound that is not below the value, or with `is_exact` that equals it. The bounds
/// are a constant list that ascends. A value without one gets their count.
Overload finding_bin(bool is_exact) {
  return [is_exact](ScalarFunction& call) {
    take_arguments_as_they_are(call);
    call.result_type = TypeId::BigInt;
    call.kernel = [is_exact](std::span<const Vector> arguments, size_t count, Vector& result) {
      const Vector& values = arguments[0];
      const Vector& bounds = arguments[1].children()[0];
      const NestedEntry list = arguments[1].at<NestedEntry>(0);
      const EntryComparator compare = entry_comparator(values.type().physical());
      auto* places = result.reset<int64_t>(result.type(), count);
      if (find_among_few<double>(values, count, bounds, list, is_exact, places) ||
          find_among_few<int64_t>(values, count, bounds, list, is_exact, places) ||
          find_among_few<int32_t>(values, count, bounds, list, is_exact, places))
        return;
      for (size_t row = 0; row < count; ++row) {
        const auto order = [&](uint32_t place) {
          return compare(bounds, bounds.entry_of(list.row + place), values, values.entry_of(row));
        };
        uint32_t low = 0;
        for (uint32_t high = list.length; low < high;) {
          const uint32_t middle = low + (high - low) / 2;
          order(middle) < 0 ? low = middle + 1 : high = middle;
        }
        places[row] = is_exact && low < list.length && order(low) != 0 ? list.length : low;
      }
    };
    return call.arguments.size() == 2 && call.arguments[1].constant &&
           call.arguments[1].type.id() == TypeId::List &&
           item_type(call.arguments[1].type) == call.arguments[0].type;
  };
}

/// Turns a histogram of those places into one with every bin. The keys are a constant list, whose last is
/// that of the other values, and is left out if there are none.
bool bind_binned_counts(ScalarFunction& call) {
  if (call.arguments.size() != 2 || !call.arguments[1].constant ||
      call.arguments[1].type.id() != TypeId::List || call.arguments[1].constant->is_null() ||
      call.arguments[1].constant->children().empty())
    return false;
  call.result_type = LogicalType::map(item_type(call.arguments[1].type), TypeId::UBigInt);
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const NestedEntry keys = arguments[1].at<NestedEntry>(0);
    const Vector& pairs = arguments[0].children()[0];
    ListBuilder<uint32_t> key_rows(result, count);
    std::vector<uint32_t> rows;
    Array<uint64_t> totals;
    for (size_t row = 0; row < count; ++row) {
      std::vector<uint64_t> counts(keys.length);
      const NestedEntry map = arguments[0].at<NestedEntry>(row);
      for (uint32_t pair = map.row; pair < map.row + map.length; ++pair) {
        const uint32_t field_row = pairs.at<NestedEntry>(pair).row;
        counts[std::min<uint64_t>(pairs.children()[0].at<int64_t>(field_row), keys.length - 1)] =
            pairs.children()[1].at<uint64_t>(field_row);
      }
      if (counts.back() == 0) counts.pop_back();
      key_rows.extend(row, counts.size());
      for (uint32_t place = 0; place < counts.size(); ++place) {
        rows.push_back(keys.row + place);
        totals.push_back(counts[place]);
      }
    }
    Vector values;
    values.borrow(TypeId::UBigInt, totals.data(), totals.size(), totals.buffer());
    Vector entries(item_type(result.type()));
    make_structs({taken(arguments[1].children()[0], rows), values}, rows.size(), entries);
    key_rows.set_items(std::move(entries));
  };
  return match_parameters(call, {LogicalType::map(TypeId::BigInt, TypeId::UBigInt), call.arguments[1].type});
}

}  // namespace

void add_bin_functions(FunctionTable& table) {
  table.add({"equi_width_bins"}, equal_width<int64_t>(TypeId::BigInt));
  table.add({"equi_width_bins"}, equal_width<double>(TypeId::Double))
      .doc("min, max, count, is_rounded", "The upper bounds of bins of one width, for `histogram`.",
           "equi_width_bins(0, 97::BIGINT, 4, true)", "[20, 40, 60, 80, 100]");
  table.add({"histogram bin"}, finding_bin(false));
  table.add({"histogram exact bin"}, finding_bin(true));
  table.add({"histogram of bins"}, bind_binned_counts);
}

}  // namespace thresher
