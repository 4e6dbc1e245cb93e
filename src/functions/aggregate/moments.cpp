#include <cmath>

#include "base/error.h"
#include "functions/aggregate/fold.h"

// Moments are kept about the running mean, so that they lose no digits when the values lie far from zero. The
// updates are Welford's, and the merges Pébay's, "Formulas for robust, one-pass parallel computation of
// covariances and arbitrary-order statistical moments".

namespace thresher {

namespace {

using Result = std::optional<double>;

struct Spread {
  static constexpr size_t kArguments = 1;
  double count, mean;
  /// The sum of the squared distances from the mean.
  double squares;

  void add(double value) {
    const double distance = value - mean;
    mean += distance / ++count;
    squares += distance * (value - mean);
  }
  void merge(const Spread& other) {
    const double distance = other.mean - mean;
    const double share = other.count / (count + other.count);
    squares += other.squares + distance * distance * count * share;
    mean += distance * share;
    count += other.count;
  }

  /// One value has no spread, even if it is not finite.
  double sum_of_squares() const { return count > 1 ? squares : 0; }
  double population_variance() const { return sum_of_squares() / count; }
  Result sample_variance() const { return count > 1 ? Result(squares / (count - 1)) : std::nullopt; }
};

struct Shape {
  static constexpr size_t kArguments = 1;
  /// The sums of the second to fourth powers of the distances from the mean.
  double count, mean, m2, m3, m4;

  void add(double value) {
    if (count == 0) {
      *this = {1, value};
    } else {
      merge({1, value});
    }
  }
  void merge(const Shape& other) {
    const double a = count;
    const double b = other.count;
    const double step = (other.mean - mean) / (a + b);
    const double between = step * step * a * b * (a + b);
    m4 += other.m4 + between * step * step * (a * a - a * b + b * b) +
          6 * step * step * (a * a * other.m2 + b * b * m2) + 4 * step * (a * other.m3 - b * m3);
    m3 += other.m3 + between * step * (a - b) + 3 * step * (a * other.m2 - b * m2);
    m2 += other.m2 + between;
    mean += step * b;
    count += b;
  }

  double excess_kurtosis() const { return count * m4 / (m2 * m2) - 3; }
};

/// Of a dependent variable, and then an independent one.
struct JointSpread {
  static constexpr size_t kArguments = 2;
  double count;
  Spread y, x;
  /// The sum of the products of the distances from the means.
  double products;

  void add(double y_value, double x_value) {
    const double x_distance = x_value - x.mean;
    x.add(x_value);
    y.add(y_value);
    products += x_distance * (y_value - y.mean);
    ++count;
  }
  void merge(const JointSpread& other) {
    products += other.products + (other.x.mean - x.mean) * (other.y.mean - y.mean) * count * other.count /
                                     (count + other.count);
    x.merge(other.x);
    y.merge(other.y);
    count += other.count;
  }

  double covariance() const { return products / count; }
  double slope() const { return covariance() / x.population_variance(); }
  double correlation() const {
    return covariance() / (std::sqrt(x.population_variance()) * std::sqrt(y.population_variance()));
  }
};

double finite(double value, std::string_view function) {
  if (!std::isfinite(value)) fail(ErrorKind::OutOfRange, "The result of {} is not finite", function);
  return value;
}

Result sample_deviation(const Spread& s) {
  const Result variance = s.sample_variance();
  return variance ? Result(std::sqrt(*variance)) : variance;
}

Result skewness(const Shape& s) {
  const double n = s.count;
  if (n < 3 || s.m2 == 0) return std::nullopt;
  return finite(n * std::sqrt(n - 1) / (n - 2) * s.m3 / (s.m2 * std::sqrt(s.m2)), "skewness");
}

Result sample_kurtosis(const Shape& s) {
  const double n = s.count;
  if (n < 4 || s.m2 == 0) return std::nullopt;
  return finite((n - 1) * ((n + 1) * s.excess_kurtosis() + 6) / ((n - 2) * (n - 3)), "kurtosis");
}

Result population_kurtosis(const Shape& s) {
  return s.m2 == 0 ? std::nullopt : Result(finite(s.excess_kurtosis(), "kurtosis_pop"));
}

Result sample_covariance(const JointSpread& s) {
  return s.count > 1 ? Result(s.products / (s.count - 1)) : std::nullopt;
}

Result intercept(const JointSpread& s) {
  const double slope = s.slope();
  return std::isfinite(slope) ? Result(s.y.mean - slope * s.x.mean) : std::nullopt;
}

Result determination(const JointSpread& s) {
  if (s.x.sum_of_squares() == 0) return std::nullopt;
  return s.y.sum_of_squares() == 0 ? 1 : s.correlation() * s.correlation();
}

}  // namespace

void add_moments(AggregateTable& table) {
  add_fold<Spread>(table, {"var_samp", "variance"}, [](const auto& s) { return s.sample_variance(); });
  table.doc("x", "The variance of a sample.", "round(var_samp(y), 3)", "700.0");
  add_fold<Spread>(table, {"var_pop"}, [](const auto& s) -> Result { return s.population_variance(); });
  table.doc("x", "The variance of a population.", "round(var_pop(y), 3)", "466.667");
  add_fold<Spread>(table, {"stddev_samp", "stddev"}, sample_deviation);
  table.doc("x", "The standard deviation of a sample.", "round(stddev_samp(y), 3)", "26.458");
  add_fold<Spread>(table, {"stddev_pop"},
                   [](const auto& s) -> Result { return std::sqrt(s.population_variance()); });
  table.doc("x", "The standard deviation of a population.", "round(stddev_pop(y), 3)", "21.602");
  add_fold<Spread>(table, {"sem"}, [](const auto& s) -> Result { return std::sqrt(s.squares) / s.count; });
  table.doc("x", "The standard error of the mean.", "round(sem(y), 3)", "12.472");
  add_fold<Shape>(table, {"skewness"}, skewness);
  table.doc("x", "The skewness of a sample.", "round(skewness(y), 3)", "1.458");
  add_fold<Shape>(table, {"kurtosis"}, sample_kurtosis);
  table.doc("x", "The excess kurtosis of a sample of four or more.", "kurtosis(y)", "NULL");
  add_fold<Shape>(table, {"kurtosis_pop"}, population_kurtosis);
  table.doc("x", "The excess kurtosis of a population.", "round(kurtosis_pop(y), 3)", "-1.5");
  add_fold<JointSpread>(table, {"covar_samp"}, sample_covariance);
  table.doc("y, x", "The covariance of a sample.", "round(covar_samp(y, x), 3)", "10.0");
  add_fold<JointSpread>(table, {"covar_pop"}, [](const auto& s) -> Result { return s.covariance(); });
  table.doc("y, x", "The covariance of a population.", "round(covar_pop(y, x), 3)", "6.667");
  add_fold<JointSpread>(table, {"corr"}, [](const auto& s) -> Result { return s.correlation(); });
  table.doc("y, x", "The correlation coefficient.", "round(corr(y, x), 3)", "0.655");
  add_fold<JointSpread>(table, {"regr_slope"}, [](const auto& s) -> Result { return s.slope(); });
  table.doc("y, x", "The slope of the least-squares line.", "round(regr_slope(y, x), 3)", "30.0");
  add_fold<JointSpread>(table, {"regr_intercept"}, intercept);
  table.doc("y, x", "Its value where `x` is 0.", "round(regr_intercept(y, x), 3)", "-20.0");
  add_fold<JointSpread>(table, {"regr_r2"}, determination);
  table.doc("y, x", "Its coefficient of determination.", "round(regr_r2(y, x), 3)", "0.429");
  add_fold<JointSpread>(table, {"regr_sxx"}, [](const auto& s) -> Result { return s.x.sum_of_squares(); });
  table.doc("y, x", "The sum of the squared deviations of `x`.", "round(regr_sxx(y, x), 3)", "0.667");
  add_fold<JointSpread>(table, {"regr_syy"}, [](const auto& s) -> Result { return s.y.sum_of_squares(); });
  table.doc("y, x", "The same of `y`.", "round(regr_syy(y, x), 3)", "1400.0");
  add_fold<JointSpread>(table, {"regr_sxy"}, [](const auto& s) -> Result { return s.products; });
  table.doc("y, x", "The sum of the products of their deviations.", "round(regr_sxy(y, x), 3)", "20.0");
}

}  // namespace thresher
