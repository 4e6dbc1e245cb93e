#pragma once

#include "optimizer/optimizer.h"

namespace thresher {

// Each pass leaves a plan that gives the same rows.

/// Compares, groups and sorts collated text and variants by their comparison keys.
void compare_by_keys(Plan& plan, const OptimizerOptions& options);
/// Computes constant expressions and simplifies logic.
void fold_constants(Plan& plan, const OptimizerOptions& options);
/// Moves each filter term to where it first applies, and simplifies the joins that it passes.
void push_down_filters(Plan& plan, const OptimizerOptions& options);
/// Drops the columns, and the work for them, that nothing refers to.
void prune_columns(Plan& plan, const OptimizerOptions& options);
/// Leaves no join whose right input refers to its left one.
void decorrelate(Plan& plan, const OptimizerOptions& options);
/// Where many aggregates each see the rows with one value of a key, as in a PIVOT, groups by that key first.
void group_pivots(Plan& plan, const OptimizerOptions& options);
/// Computes the group keys that follow from the others, and sums that follow from one another, once for each
/// group.
void derive_aggregates(Plan& plan, const OptimizerOptions& options);
/// Turns a window that only aggregates whole partitions into a join with their totals, which sorts nothing.
void join_windows(Plan& plan, const OptimizerOptions& options);
/// Has the paths that one node follows in a JSON document share one parse of it.
void merge_json_paths(Plan& plan, const OptimizerOptions& options);
/// Leaves each call of a host function as the only definition of a projection, alone or as the first result
/// of a CASE, and above the filters and limits that can go before it.
void isolate_host_calls(Plan& plan, const OptimizerOptions& options);
/// Groups by all the keys of grouping sets first, so that each set reads those groups and not every row.
void reduce_before_expanding(Plan& plan, const OptimizerOptions& options);

/// Asks each scan's table for its splits. Their rows are unknown until then, so estimates come after.
void plan_scans(Plan& plan, const OptimizerOptions& options);

/// Has a grouped count(DISTINCT) of few values keep them as bits in each group's state.
void mask_distinct_values(Plan& plan, const OptimizerOptions& options);
/// Leaves no aggregate with DISTINCT.
void split_distinct(Plan& plan, const OptimizerOptions& options);
/// Replaces an ungrouped count, min or max of a whole table with what its exact statistics say.
void answer_from_statistics(Plan& plan, const OptimizerOptions& options);
/// Gives an aggregation the items of a list that is written out, as by UNPIVOT, without building the list.
void unroll_lists(Plan& plan, const OptimizerOptions& options);
/// Samples the columns of strings whose distinct values decide a plan.
void count_distinct_values(Plan& plan, const OptimizerOptions& options);
/// Reorders joins by estimated cost.
void order_joins(Plan& plan, const OptimizerOptions& options);
/// Gives each reader of a shared join that multiplies its rows a copy, which runtime filters can then reach.
void inline_shared(Plan& plan, const OptimizerOptions& options);
/// Aggregates an input of a join before the join, where that leaves far fewer rows.
void aggregate_eagerly(Plan& plan, const OptimizerOptions& options);
/// Estimates the rows of every node, and has each join hold its smaller input, or in a recursion the one
/// that never changes.
void choose_build_sides(Plan& plan, const OptimizerOptions& options);
/// Tells a sort under a LIMIT, and a window under a bound on its ranks, how many rows are wanted. A LIMIT for
/// each group gets such a window.
void limit_sorts(Plan& plan, const OptimizerOptions& options);

/// Drops a sort, or a DISTINCT, that a table's stored order shows to be idle.
void use_stored_order(Plan& plan, const OptimizerOptions& options);
/// Reads the group keys that follow from a unique one after a top-N, for the groups that it keeps.
void fetch_dependent_keys(Plan& plan, const OptimizerOptions& options);
/// Reads and computes the columns that a top-N only carries after it, for the rows that it keeps.
void fetch_late(Plan& plan, const OptimizerOptions& options);
/// Has an aggregation over a join group by the build side's keys, so that it finds a build row's group once.
void group_by_builds(Plan& plan, const OptimizerOptions& options);
/// Finds the aggregations whose scans are clustered by a key, so that most groups end within their morsel.
void find_clustered_groups(Plan& plan, const OptimizerOptions& options);

// These two only record choices. They can be run again on a plan whose build sides or scans have
// changed.

/// Chooses how each join finds its pairs, whether each aggregation has two phases, and which shared
/// subplans are streamed.
void choose_algorithms(Plan& plan, const OptimizerOptions& options);
/// Draws the edges from each join's build side and each top-N to the scans that they can filter.
void route_runtime_filters(Plan& plan, const OptimizerOptions& options);

// These refine the choices above, for a plan that runs in one process. Those that are not in the file of
// their name are in schedule_builds.cpp and spare_join_work.cpp.

/// Has a join whose probe key is computed from one column filter that column's scans by the same computation.
void filter_computed_keys(Plan& plan, const OptimizerOptions& options);
/// Has a selective join filter the build sides of later joins on the same key.
void transfer_filters(Plan& plan, const OptimizerOptions& options);
/// Finds the builds that can run before the others, side by side.
void schedule_builds(Plan& plan, const OptimizerOptions& options);
/// Has a join that builds a whole stored table keep its index with that table.
void keep_indexes(Plan& plan, const OptimizerOptions& options);
/// Finds the joins whose filter every probe row has passed.
void trust_filters(Plan& plan, const OptimizerOptions& options);

}  // namespace thresher
