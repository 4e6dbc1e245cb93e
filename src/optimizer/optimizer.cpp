#include "optimizer/optimizer.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/interrupt.h"
#include "optimizer/passes.h"

namespace thresher {

namespace {

struct Pass {
  std::string_view name;
  void (*run)(Plan&, const OptimizerOptions&);
  bool is_optional = true;
};

// Filters go down before decorrelation, so that a subquery's outer side is a join and not a product, and
// again after it, to the joins that it made.
constexpr std::array kPasses{
    Pass{"comparison_keys", compare_by_keys, false},
    Pass{"folding", fold_constants},
    Pass{"pushdown", push_down_filters},
    Pass{"pruning", prune_columns},
    Pass{"decorrelation", decorrelate, false},
    Pass{"pivots", group_pivots},
    Pass{"derived_aggregates", derive_aggregates},
    Pass{"pushdown", push_down_filters},
    Pass{"pruning", prune_columns},
    Pass{"window_joins", join_windows},
    Pass{"host_calls", isolate_host_calls, false},
    Pass{"json_paths", merge_json_paths},
    Pass{"splits", plan_scans, false},
    Pass{"distinct_counts", count_distinct_values},
    Pass{"distinct_masks", mask_distinct_values},
    Pass{"distinct_aggregates", split_distinct, false},
    Pass{"statistics", answer_from_statistics},
    Pass{"stored_order", use_stored_order},
    Pass{"grouping_sets", reduce_before_expanding},
    Pass{"unrolled_lists", unroll_lists},
    Pass{"join_order", order_joins},
    Pass{"inlining", inline_shared},
    Pass{"eager_aggregation", aggregate_eagerly},
    Pass{"top_n", limit_sorts},
    Pass{"late_fetch", fetch_late},
    Pass{"dependent_keys", fetch_dependent_keys},
    Pass{"build_side", choose_build_sides},
    Pass{"group_joins", group_by_builds},
    Pass{"clustered_groups", find_clustered_groups},
    Pass{"algorithms", choose_algorithms, false},
    Pass{"runtime_filters", route_runtime_filters, false},
    Pass{"computed_filters", filter_computed_keys},
    Pass{"filter_transfer", transfer_filters},
    Pass{"kept_indexes", keep_indexes},
    Pass{"early_builds", schedule_builds},
    Pass{"complete_filters", trust_filters},
};

}  // namespace

std::vector<std::string_view> optional_pass_names() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses) {
    if (pass.is_optional && std::ranges::count(names, pass.name) == 0) names.push_back(pass.name);
  }
  return names;
}

std::vector<PassTime> optimize(Plan& plan, const OptimizerOptions& options) {
  std::vector<PassTime> times;
  for (const Pass& pass : kPasses) {
    if (pass.is_optional &&
        std::count(options.disabled_passes.begin(), options.disabled_passes.end(), pass.name) > 0)
      continue;
    check_interrupt();
    const auto start = std::chrono::steady_clock::now();
    pass.run(plan, options);
    auto time = std::ranges::find(times, pass.name, &PassTime::name);
    if (time == times.end()) time = times.insert(time, {pass.name, 0});
    time->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return times;
}

}  // namespace thresher
