#include <cmath>

#include "base/error.h"
#include "functions/aggregate/fold.h"

namespace thresher {

namespace {

using Result = std::optional<double>;

/// Neumaier's summation, which keeps what each addition rounds off.
struct CompensatedSum {
  static constexpr size_t kArguments = 1;
  double count, sum, error;

  void add(double value) {
    const double next = sum + value;
    error += std::abs(sum) >= std::abs(value) ? sum - next + value : value - next + sum;
    sum = next;
    ++count;
  }
  void merge(const CompensatedSum& other) {
    add(other.sum);
    error += other.error;
    count += other.count - 1;
  }
  double total() const { return std::isfinite(sum) ? sum + error : sum; }
};

struct Product {
  static constexpr size_t kArguments = 1;
  double count = 0, product = 1;

  void add(double value) { merge({1, value}); }
  void merge(const Product& other) { *this = {count + other.count, product * other.product}; }
};

struct LogarithmSum {
  static constexpr size_t kArguments = 1;
  double count, sum;

  void add(double value) { merge({1, std::log(value)}); }
  void merge(const LogarithmSum& other) { *this = {count + other.count, sum + other.sum}; }
};

struct PairSums {
  static constexpr size_t kArguments = 2;
  double count, first, second, products;

  void add(double left, double right) { merge({1, left, right, left * right}); }
  void merge(const PairSums& other) {
    *this = {count + other.count, first + other.first, second + other.second, products + other.products};
  }
};

class PairCount final : public Fold<PairSums> {
 public:
  PairCount() : Fold(nullptr) {}

  void finalize(size_t first, size_t count, Vector& result) override {
    auto* out = result.reset<uint32_t>(TypeId::UInteger, count);
    for (size_t i = 0; i < count; ++i) {
      if (states_[first + i].count > UINT32_MAX)
        fail(ErrorKind::OutOfRange, "Overflow in regr_count: the count does not fit UINTEGER");
      out[i] = static_cast<uint32_t>(states_[first + i].count);
    }
  }
};

bool bind_pair_count(AggregateFunction& function, const AggregateForm& /*form*/) {
  function.result_type = TypeId::UInteger;
  function.make_accumulator = [] { return std::make_unique<PairCount>(); };
  function.state_width = PairCount::kWidth;
  function.is_count = true;
  return take_doubles(function);
}

}  // namespace

void add_float_sums(AggregateTable& table) {
  add_fold<CompensatedSum>(table, {"fsum", "kahan_sum", "sumkahan"},
                           [](const auto& s) -> Result { return s.total(); });
  table.doc("x", "A sum of doubles with less rounding error.", "fsum(y)", "90.0");
  add_fold<CompensatedSum>(table, {"favg"}, [](const auto& s) -> Result { return s.total() / s.count; });
  table.doc("x", "The mean from that sum.", "favg(y)", "30.0");
  add_fold<Product>(table, {"product"}, [](const auto& s) -> Result { return s.product; });
  table.doc("x", "The product.", "product(x)", "4.0");
  add_fold<LogarithmSum>(table, {"geomean", "geometric_mean"},
                         [](const auto& s) -> Result { return std::exp(s.sum / s.count); });
  table.doc("x", "The geometric mean.", "round(geomean(y), 3)", "22.894");
  add_fold<PairSums>(table, {"weighted_avg", "wavg"},
                     [](const auto& s) -> Result { return s.products / s.second; });
  table.doc("x, weight", "The weighted mean.", "weighted_avg(y, x)", "34.0");
  add_fold<PairSums>(table, {"regr_avgy"}, [](const auto& s) -> Result { return s.first / s.count; });
  table.doc("y, x", "The mean of `y` where neither is NULL.", "regr_avgy(y, x)", "30.0");
  add_fold<PairSums>(table, {"regr_avgx"}, [](const auto& s) -> Result { return s.second / s.count; });
  table.doc("y, x", "The mean of `x` where neither is NULL.", "round(regr_avgx(y, x), 3)", "1.667");
  table.add({"regr_count"}, bind_pair_count, {.values = 2});
  table.doc("y, x", "The number of rows where neither is NULL.", "regr_count(y, x)", "3");
}

}  // namespace thresher
