#include <algorithm>
#include <array>

#include "base/error.h"
#include "exec/join/join.h"
#include "exec/pipeline_builder.h"
#include "plan/join_condition.h"

namespace thresher {

namespace {

// What an index takes for each build row, at its peak.
constexpr size_t kHashIndexBytes = 24;
constexpr size_t kSortedIndexBytes = 80;

/// One input of the join, and the columns that the join has it compute.
struct JoinInput {
  const PlanNode* node;
  ColumnSet ids;
  Demand demand;
  ExprList columns;

  size_t channel_for(const ExprPtr& expr) {
    collect_columns(*expr, demand.columns);
    return place_in(columns, expr);
  }
};

class JoinTranslator {
 public:
  JoinTranslator(PipelineBuilder& builder, const JoinNode& join)
      : builder_(builder),
        join_(join),
        builds_left_(join.build_side == Side::Left),
        left_{join.inputs[0].get(), output_ids(*join.inputs[0])},
        right_{join.inputs[1].get(), output_ids(*join.inputs[1])},
        build_(builds_left_ ? left_ : right_),
        probe_(builds_left_ ? right_ : left_) {}

  Stream translate(const Demand& demand) {
    Stream output;
    ProbeSetup& setup = spec_.setup;
    setup.options = builder_.options();
    setup.output.probe = pass_columns(probe_, demand, output);
    setup.probe_types = output.types;
    setup.output.build = pass_columns(build_, demand, output);
    if (join_.join_kind == JoinKind::Mark) {
      output.layout.push_back(join_.mark.id);
      output.types.push_back(join_.mark.type);
    }
    for (const Demand::KeyFilter& keys : demand.key_filters) hand_down(keys);

    ExprList terms = join_.conditions;
    if (join_.test) std::ranges::copy(conjuncts_of(join_.test), std::back_inserter(terms));
    spec_.matches = plan_search(terms, !join_.gives_right() && !builds_left_);
    if (join_.test) spec_.unknowns = plan_unknowns();
    plan_partitioning();
    offer_filters();
    choose_probe();

    Stream build_stream = translate_input(build_);
    spec_.build_types = build_stream.types;
    const auto [build, probe] = make_join_operators(builder_.context(), std::move(spec_));
    std::shared_ptr<Pipeline> build_pipeline = builder_.end(std::move(build_stream), build);
    Stream stream = translate_input(probe_);
    builder_.append_streaming_sink(stream, probe, std::move(build_pipeline));
    output.phases = std::move(stream.phases);
    output.may_be_sparse = true;
    return output;
  }

 private:
  std::vector<size_t> pass_columns(JoinInput& input, const Demand& demand, Stream& output) {
    std::vector<size_t> channels;
    if (&input == &right_ && !join_.gives_right()) return channels;
    for (const PlanColumn& column : input.node->output()) {
      if (!demand.columns.contains(column.id)) continue;
      channels.push_back(input.channel_for(column.reference()));
      output.layout.push_back(column.id);
      output.types.push_back(column.type);
    }
    return channels;
  }

  Stream translate_input(JoinInput& input) {
    Stream stream = builder_.translate(*input.node, std::move(input.demand));
    builder_.project(stream, input.columns);
    builder_.consolidate(stream);
    return stream;
  }

  /// A filter from above goes to the input that has its column, unless that input's rows decide what becomes
  /// of others, and from there across equal keys to the other input.
  void hand_down(const Demand::KeyFilter& keys) {
    const bool is_inner = join_.join_kind == JoinKind::Inner && !join_.nearest;
    const bool is_left = left_.ids.contains(keys.column);
    if (join_.join_kind == JoinKind::Full || !(is_left || (is_inner && right_.ids.contains(keys.column))))
      return;
    JoinInput& owner = is_left ? left_ : right_;
    owner.demand.key_filters.push_back(keys);
    for (const ExprPtr& term : join_.conditions) {
      const auto sides = as_sided_comparison(*term, owner.ids);
      if (sides && sides->is_equality() && sides->first->column == keys.column &&
          sides->second->kind == ExprKind::Column) {
        (is_left ? right_ : left_).demand.key_filters.push_back({sides->second->column, keys.filter});
      }
    }
  }

  void plan_partitioning() {
    const auto add_keys = [&](ExprList terms, std::vector<size_t> JoinSpec::Keys::* channels) {
      for (const KeyComparison& key : extract_keys(terms, std::mem_fn(&SidedComparison::is_equality))) {
        (spec_.probe_keys.*channels).push_back(key.probe);
        (spec_.build_keys.*channels).push_back(key.build);
      }
    };
    add_keys(join_.conditions, &JoinSpec::Keys::equal);
    if (join_.test) {
      add_keys(conjuncts_of(join_.test), &JoinSpec::Keys::equal);
      add_keys(conjuncts_of(join_.test), &JoinSpec::Keys::tested);
    }
  }

  void offer_filters() {
    std::vector<JoinSpec::FilterOutput>& filters = spec_.filters;
    const JoinKind kind = join_.join_kind;
    const bool drops_unmatched_probe_rows =
        kind == JoinKind::Inner || kind == JoinKind::Semi || (builds_left_ && kind != JoinKind::Full);
    if (!drops_unmatched_probe_rows || builder_.options().runtime_filters == Force::Never) return;
    for (const ExprPtr& term : join_.conditions) {
      const auto sides = as_sided_comparison(*term, probe_.ids);
      if (!sides || sides->comparison != Comparison::Equal || sides->first->kind != ExprKind::Column)
        continue;
      filters.push_back({build_.channel_for(sides->second), std::make_shared<RuntimeFilter>()});
      probe_.demand.key_filters.push_back({sides->first->column, filters.back().filter});
    }
  }

  KeyComparison key_for(const SidedComparison& sides) {
    return {probe_.channel_for(sides.first), sides.comparison, build_.channel_for(sides.second)};
  }

  /// Takes the comparisons of the two sides that `accept` likes out of `terms`.
  template <typename Accept>
  std::vector<KeyComparison> extract_keys(ExprList& terms, Accept accept) {
    std::vector<KeyComparison> keys;
    ExprList rest;
    for (const ExprPtr& term : terms) {
      if (const auto sides = as_sided_comparison(*term, probe_.ids); sides && accept(*sides)) {
        keys.push_back(key_for(*sides));
      } else {
        rest.push_back(term);
      }
    }
    terms = std::move(rest);
    return keys;
  }

  PairSearch plan_search(ExprList terms, bool existence_only) {
    std::vector<KeyComparison> keys = extract_keys(terms, std::mem_fn(&SidedComparison::is_equality));
    IndexMaker index;
    if (join_.nearest) {
      const auto nearest = as_sided_comparison(*join_.nearest, probe_.ids);
      if (!nearest || !terms.empty())
        fail(ErrorKind::NotImplemented,
             "an ASOF JOIN whose conditions do not each compare one side with the other");
      const bool looks_back =
          nearest->comparison == Comparison::Greater || nearest->comparison == Comparison::GreaterEqual;
      spec_.nearest_first = SortKey{.channel = key_for(*nearest).build, .descending = looks_back};
      spec_.index_bytes_per_row += kSortedIndexBytes;
      return with_residual(
          std::bind_front(make_asof_index, on_own_channels(std::move(keys)), key_for(*nearest)), terms);
    }
    if (keys.empty()) keys = extract_one_sided(terms);
    if (const ExprPtr sorted = most_bounded(terms)) {
      index = plan_ranges(on_own_channels(std::move(keys)), *sorted, terms);
    } else if (keys.empty()) {
      index = make_nested_loop_index;
    } else {
      index = hashed(std::move(keys), existence_only && terms.empty());
    }
    return with_residual(std::move(index), terms);
  }

  IndexMaker hashed(std::vector<KeyComparison> keys, bool existence_only = false) {
    spec_.index_bytes_per_row += kHashIndexBytes;
    return std::bind_front(make_equality_index, std::move(keys), existence_only);
  }

  std::vector<KeyComparison> on_own_channels(std::vector<KeyComparison> keys) {
    for (KeyComparison& key : keys) {
      probe_.columns.push_back(probe_.columns[key.probe]);
      key.probe = probe_.columns.size() - 1;
    }
    return keys;
  }

  /// A key that matches where a predicate of one input is true.
  KeyComparison key_requiring(const JoinInput& input, const ExprPtr& predicate) {
    const ExprPtr always = make_boolean(true);
    return &input == &probe_
               ? KeyComparison{probe_.channel_for(predicate), Comparison::Equal, build_.channel_for(always)}
               : KeyComparison{probe_.channel_for(always), Comparison::Equal, build_.channel_for(predicate)};
  }

  /// Terms about one input, which an outer join cannot push down, are tested once for each row and not each
  /// pair.
  std::vector<KeyComparison> extract_one_sided(ExprList& terms) {
    std::vector<KeyComparison> keys;
    for (const JoinInput* input : {&probe_, &build_}) {
      ExprList own;
      ExprList rest;
      for (const ExprPtr& term : terms)
        (is_subset(columns_of(*term), input->ids) && !can_fail(*term) ? own : rest).push_back(term);
      terms = std::move(rest);
      if (!own.empty()) keys.push_back(key_requiring(*input, make_and(own)));
    }
    return keys;
  }

  std::optional<SidedComparison> as_bound(const ExprPtr& term) const {
    const auto sides = as_sided_comparison(*term, probe_.ids);
    return sides && is_ordering(sides->comparison) ? sides : std::nullopt;
  }

  /// The build expression that has the most bounds, if any has one.
  ExprPtr most_bounded(const ExprList& terms) const {
    ExprList bounded;
    for (const ExprPtr& term : terms) {
      if (const auto sides = as_bound(term)) bounded.push_back(sides->second);
    }
    if (bounded.empty()) return nullptr;
    return std::ranges::max(bounded, {}, [&](const ExprPtr& candidate) {
      return std::ranges::count_if(bounded,
                                   [&](const ExprPtr& other) { return same_expression(*candidate, *other); });
    });
  }

  /// Takes every bound on `sorted`, and one on another expression.
  IndexMaker plan_ranges(std::vector<KeyComparison> keys, const Expr& sorted, ExprList& terms) {
    std::vector<KeyComparison> bounds;
    std::vector<KeyComparison> others;
    for (const ExprPtr& term : std::exchange(terms, {})) {
      const auto sides = as_bound(term);
      const bool is_on_sorted = sides && same_expression(*sides->second, sorted);
      const bool is_taken = is_on_sorted || (sides && others.empty());
      if (is_taken) (is_on_sorted ? bounds : others).push_back(key_for(*sides));
      if (!is_taken || !keys.empty()) terms.push_back(term);
    }
    spec_.index_bytes_per_row += kSortedIndexBytes;
    return std::bind_front(make_range_index, std::move(keys), std::move(bounds), std::move(others));
  }

  /// A test made of comparisons can be NULL only where an operand is, so only those rows are searched.
  PairSearch plan_unknowns() {
    ExprList terms = join_.conditions;
    ExprList other_tests = conjuncts_of(join_.test);
    std::vector<KeyComparison> tested =
        extract_keys(other_tests, [](const SidedComparison& /*sides*/) { return true; });
    terms.push_back(make_is_null(join_.test));
    if (!other_tests.empty()) return plan_search(std::move(terms), false);
    std::vector<KeyComparison> keys = extract_keys(terms, std::mem_fn(&SidedComparison::is_equality));
    if (keys.empty()) return with_residual([tested] { return make_null_key_index(tested); }, terms);
    const IndexMaker candidates = hashed(keys);
    ExprList nulls;
    for (const KeyComparison& key : tested) nulls.push_back(make_is_null(build_.columns[key.build]));
    keys.push_back(key_requiring(build_, make_or(nulls)));
    const IndexMaker null_candidates = hashed(std::move(keys));
    return with_residual([=] { return make_null_key_index(tested, candidates(), null_candidates()); }, terms);
  }

  PairSearch with_residual(IndexMaker index, const ExprList& terms) {
    PairSearch search{.make_index = std::move(index)};
    if (terms.empty()) return search;
    search.residual = make_and(terms);
    const ColumnSet operands = columns_of(*search.residual);
    for (const auto& [input, channels] : {std::pair(&probe_, &search.residual_columns.probe),
                                          std::pair(&build_, &search.residual_columns.build)}) {
      for (const PlanColumn& column : input->node->output()) {
        if (!operands.contains(column.id)) continue;
        channels->push_back(input->channel_for(column.reference()));
        search.residual_layout.push_back(column.id);
      }
    }
    return search;
  }

  void choose_probe() {
    const JoinKind kind = join_.join_kind;
    spec_.keeps_build = kind == JoinKind::Full || (builds_left_ && kind != JoinKind::Inner);
    if (spec_.keeps_build) spec_.setup.build_counts = std::make_shared<MatchCounts>();
    if (join_.gives_right() || !builds_left_) spec_.setup.probe_counts = std::make_shared<MatchCounts>();
    if (kind == JoinKind::Inner) {
      spec_.make_probe = make_inner_probe;
    } else if (join_.gives_right()) {
      const OuterSides sides{.keeps_probe = kind == JoinKind::Full || !builds_left_,
                             .keeps_build = spec_.keeps_build,
                             .is_single = kind == JoinKind::Single};
      spec_.make_probe = [sides](ProbeSetup setup) { return make_outer_probe(std::move(setup), sides); };
    } else {
      const Verdict verdict = kind == JoinKind::Semi   ? Verdict::KeepMatched
                              : kind == JoinKind::Anti ? Verdict::KeepUnmatched
                                                       : Verdict::AddMark;
      spec_.make_probe = [verdict, make = builds_left_ ? make_marking_probe : make_existence_probe](
                             ProbeSetup setup) { return make(std::move(setup), verdict); };
    }
  }

  PipelineBuilder& builder_;
  const JoinNode& join_;
  bool builds_left_;
  JoinInput left_;
  JoinInput right_;
  JoinInput& build_;
  JoinInput& probe_;
  JoinSpec spec_;
};

}  // namespace

Stream translate_join(PipelineBuilder& builder, const JoinNode& join, const Demand& demand) {
  return JoinTranslator(builder, join).translate(demand);
}

}  // namespace thresher
