#include "expr/evaluator.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/error.h"
#include "expr/analysis.h"
#include "expr/prepared_node.h"
#include "functions/cast.h"
#include "functions/shortcuts.h"

namespace thresher {

namespace {

/// The values of its first child for which a comparison with a constant is true, if they are one range.
std::optional<IntegerRange> range_of(const Expr& expr) {
  if (expr.kind != ExprKind::Compare || expr.children[1]->kind != ExprKind::Constant) return std::nullopt;
  const Value& constant = expr.children[1]->value;
  const PhysicalType physical = constant.type().physical();
  if (constant.is_null() || (physical != PhysicalType::Int32 && physical != PhysicalType::Int64))
    return std::nullopt;
  const int64_t highest = physical == PhysicalType::Int32 ? INT32_MAX : INT64_MAX;
  const int64_t lowest = -highest - 1;
  const auto bound = static_cast<int64_t>(constant.as_integer());
  switch (expr.comparison) {
    case Comparison::Equal: return IntegerRange{bound, bound};
    case Comparison::LessEqual: return IntegerRange{lowest, bound};
    case Comparison::GreaterEqual: return IntegerRange{bound, highest};
    case Comparison::Less:
      return bound > lowest ? std::optional(IntegerRange{lowest, bound - 1}) : std::nullopt;
    case Comparison::Greater:
      return bound < highest ? std::optional(IntegerRange{bound + 1, highest}) : std::nullopt;
    default: return std::nullopt;
  }
}

/// The same for an AND of such comparisons of one value.
std::optional<IntegerRange> common_range_of(const ExprList& terms) {
  IntegerRange common{INT64_MIN, INT64_MAX};
  for (const ExprPtr& term : terms) {
    const auto range = range_of(*term);
    if (!range || !same_expression(*term->children[0], *terms[0]->children[0]) || is_volatile(*term))
      return std::nullopt;
    common = {std::max(common.min, range->min), std::min(common.max, range->max)};
  }
  return common.is_empty() ? std::nullopt : std::optional(common);
}

/// Whether it calls a costly function on a column of strings.
bool is_costly_on_strings(const Expr& expr, bool is_in_costly_call = false) {
  if (expr.kind == ExprKind::Column) return is_in_costly_call && expr.type.is_string();
  const bool is_costly = is_in_costly_call || (expr.kind == ExprKind::Call && expr.function->is_costly);
  return std::ranges::any_of(expr.children,
                             [&](const ExprPtr& child) { return is_costly_on_strings(*child, is_costly); });
}

/// Whether a call takes a field of a struct or a member of a union. Its kernel passes NULLs on itself, which
/// spares copying the other rows.
bool takes_child(const Expr& call) {
  const std::string& name = call.function->name;
  if (name != "struct_extract" && name != "array_extract" && name != "union_extract") return false;
  return call.children[0]->type.id() == TypeId::Struct || call.children[0]->type.id() == TypeId::Union;
}

/// Whether the condition is true just where its first child is among the others, which are constants.
bool is_test_for_constants(const Expr& condition) {
  const bool is_equality =
      condition.kind == ExprKind::Compare &&
      (condition.comparison == Comparison::Equal || condition.comparison == Comparison::NotDistinct);
  return (is_equality || condition.kind == ExprKind::In) && !is_volatile(*condition.children[0]) &&
         std::all_of(condition.children.begin() + 1, condition.children.end(),
                     [](const ExprPtr& other) { return !other->value.is_null(); });
}

/// Whether its values are as quick to compute as its true rows are to select.
bool is_one_test(const Expr& condition) {
  if (condition.kind == ExprKind::Not) return is_one_test(*condition.children[0]);
  return condition.kind != ExprKind::And && condition.kind != ExprKind::Or;
}

/// Whether it only compares columns and constants of a fixed width, and so may see any row.
bool is_cheap_test(const Expr& condition) {
  return (condition.kind == ExprKind::Compare || condition.kind == ExprKind::IsNull) &&
         std::ranges::all_of(condition.children, [](const ExprPtr& operand) {
           return (operand->kind == ExprKind::Column || operand->kind == ExprKind::Constant) &&
                  operand->type.is_fixed_width();
         });
}

/// Prepares expressions that are all evaluated on the same rows, sharing the nodes that they have in common.
class Preparer {
 public:
  explicit Preparer(const Layout& layout, bool use_dictionaries = true)
      : layout_(layout), use_dictionaries_(use_dictionaries) {}

  NodePtr prepare(const ExprPtr& expr) {
    const size_t hash = hash_expression(*expr);
    for (auto [known, end] = prepared_.equal_range(hash); known != end; ++known) {
      if (!same_expression(*known->second.first, *expr)) continue;
      if (is_volatile(*expr)) return prepare_anew(expr);
      known->second.second->share();
      return known->second.second;
    }
    NodePtr node = prepare_anew(expr);
    prepared_.emplace(hash, std::pair(expr, node));
    return node;
  }

 private:
  NodePtr prepare_anew(const ExprPtr& expr) {
    if (use_dictionaries_ && !expr->children.empty()) {
      if (const ColumnSet columns = columns_of(*expr); columns.size() == 1 && !is_volatile(*expr)) {
        const size_t channel = channel_of(layout_, *columns.begin());
        if (!bodies_) bodies_ = std::make_unique<Preparer>(layout_, false);
        // A memo passes on only some of the rows, so its body shares nothing.
        NodePtr body = is_costly_on_strings(*expr) && takes_shortcuts()
                           ? memo_node(Preparer(layout_, false).prepare(expr), expr->type, channel)
                           : bodies_->prepare(expr);
        return dictionary_node(std::move(body), expr->type, channel);
      }
    }
    const ExprList& children = expr->children;
    switch (expr->kind) {
      case ExprKind::Column: return column_node(channel_of(layout_, expr->column));
      case ExprKind::Constant: return constant_node(expr->value);
      case ExprKind::Call:
        return call_node(expr->function->kernel, expr->type,
                         expr->function->propagates_nulls && !takes_child(*expr), expr->function->is_volatile,
                         prepare_all(children));
      case ExprKind::Cast:
      case ExprKind::TryCast: {
        Cast cast = bind_cast(children[0]->type, expr->type, expr->kind == ExprKind::TryCast, expr->zone);
        return call_node(std::move(cast.kernel), expr->type, !cast.takes_nulls, false, prepare_all(children));
      }
      case ExprKind::Compare:
        if (const auto range = range_of(*expr)) return range_node(prepare(children[0]), *range);
        return compare_node(expr->comparison, prepare(children[0]), prepare(children[1]));
      case ExprKind::And: return prepare_and(children);
      case ExprKind::Or: return prepare_junction(true, children);
      case ExprKind::Not: return not_node(prepare(children[0]));
      case ExprKind::IsNull: return is_null_node(prepare(children[0]));
      case ExprKind::In: return prepare_in(children);
      case ExprKind::Case: return prepare_case(*expr);
      case ExprKind::Coalesce:
        if (children.size() == 2 && !children[1]->value.is_null() && expr->type.is_fixed_width() &&
            takes_shortcuts())
          return default_node(prepare(children[0]), children[1]->value);
        return coalesce_node(expr->type, prepare_apart(children));
      case ExprKind::Try: return try_node(prepare_apart(children)[0], expr->type);
      case ExprKind::ListTransform:
      case ExprKind::ListFilter:
      case ExprKind::ListReduce:
      case ExprKind::ListFold:
        return call_node(list_lambda_kernel(*expr), expr->type, false, is_volatile(*expr->body),
                         prepare_all(children));
    }
    __builtin_unreachable();
  }

  NodeList prepare_all(const ExprList& expressions) {
    NodeList nodes;
    for (const ExprPtr& expr : expressions) nodes.push_back(prepare(expr));
    return nodes;
  }

  /// For children that each see rows of their own.
  NodeList prepare_apart(const ExprList& expressions) {
    NodeList nodes;
    for (const ExprPtr& expr : expressions)
      nodes.push_back(Preparer(layout_, use_dictionaries_).prepare(expr));
    return nodes;
  }

  NodePtr prepare_and(const ExprList& terms) {
    if (const auto range = common_range_of(terms)) return range_node(prepare(terms[0]->children[0]), *range);
    const ExprList groups = group_terms_by_column(terms);
    return prepare_junction(false, groups.size() == 1 ? terms : groups);
  }

  NodePtr prepare_junction(bool decisive, const ExprList& terms) {
    std::vector<bool> fallible;
    for (const ExprPtr& term : terms) fallible.push_back(can_fail(*term));
    return junction_node(decisive, prepare_apart(terms), fallible);
  }

  /// Leading branches that all compare one value with constants are found by a lookup.
  NodePtr prepare_case(const Expr& choice) {
    constexpr size_t kFewConstants = 4;
    const ExprList& children = choice.children;
    if (!takes_shortcuts()) return case_node(choice.type, prepare_apart(children), false);
    std::vector<Value> constants;
    std::vector<uint32_t> branch_of_constant;
    ExprList results;
    size_t next = 0;
    for (; next + 1 < children.size() && is_test_for_constants(*children[next]); next += 2) {
      const ExprList& operands = children[next]->children;
      if (!same_expression(*operands[0], *children[0]->children[0])) break;
      for (const ExprPtr& constant : std::span(operands).subspan(1)) constants.push_back(constant->value);
      branch_of_constant.resize(constants.size(), static_cast<uint32_t>(results.size()));
      results.push_back(children[next + 1]);
    }
    if (results.size() <= kFewConstants) return prepare_branches(choice);
    const ExprList rest(children.begin() + static_cast<ptrdiff_t>(next), children.end());
    branch_of_constant.push_back(static_cast<uint32_t>(results.size()));
    results.push_back(rest.size() == 1 ? rest[0] : make_case(rest));
    const ExprPtr& tested = children[0]->children[0];
    const Vector keys = Vector::of_values(tested->type, constants);
    if (!std::ranges::all_of(results,
                             [](const ExprPtr& result) { return result->kind == ExprKind::Constant; }))
      return switch_node(choice.type, prepare(tested), keys, std::move(branch_of_constant),
                         prepare_apart(results));
    std::vector<Value> values;
    for (const uint32_t branch : branch_of_constant) values.push_back(results[branch]->value);
    return lookup_node(prepare(tested), keys, Vector::of_values(choice.type, values));
  }

  NodePtr prepare_branches(const Expr& choice) {
    constexpr size_t kMostBlendedBranches = 8;
    const ExprList& children = choice.children;
    const Expr& otherwise = *children.back();
    ExprList conditions;
    std::vector<Value> constants;
    for (size_t i = 0; i < children.size(); ++i) {
      const bool is_condition = i % 2 == 0 && i + 1 < children.size();
      if (is_condition && (i == 0 ? is_one_test(*children[i]) : is_cheap_test(*children[i])))
        conditions.push_back(children[i]);
      if (!is_condition && children[i]->kind == ExprKind::Constant) constants.push_back(children[i]->value);
    }
    if (conditions.size() + constants.size() == children.size() && conditions.size() <= kMostBlendedBranches)
      return constant_case_node(prepare_all(conditions), Vector::of_values(choice.type, constants));
    if (children.size() == 3 && conditions.size() == 1 && children[1]->kind == ExprKind::Column &&
        otherwise.kind == ExprKind::Constant && otherwise.value.is_null())
      return mask_node(prepare(children[0]), prepare(children[1]));
    return case_node(choice.type, prepare_apart(children), otherwise.kind == ExprKind::Constant);
  }

  NodePtr prepare_in(const ExprList& children) {
    const ExprPtr& tested = children[0];
    std::vector<Value> constants;
    for (const ExprPtr& candidate : std::span(children).subspan(1)) {
      if (candidate->kind == ExprKind::Constant) constants.push_back(candidate->value);
    }
    if (constants.size() + 1 < children.size()) {
      ExprList equalities;
      for (const ExprPtr& candidate : std::span(children).subspan(1))
        equalities.push_back(make_compare(Comparison::Equal, tested, candidate));
      return prepare_junction(true, equalities);
    }
    return in_constants_node(prepare(tested), tested->type, std::move(constants));
  }

  const Layout& layout_;
  bool use_dictionaries_;
  /// Prepares what dictionary nodes compute, so that they share their common parts too.
  std::unique_ptr<Preparer> bodies_;
  std::unordered_multimap<size_t, std::pair<ExprPtr, NodePtr>> prepared_;
};

}  // namespace

size_t channel_of(const Layout& layout, ColumnId column) {
  const auto found = std::ranges::find(layout, column);
  if (found == layout.end())
    fail(ErrorKind::Internal, "column #{} is not among its operator's inputs", column);
  return static_cast<size_t>(found - layout.begin());
}

Projection::Projection(const ExprList& expressions, const Layout& layout) {
  Preparer preparer(layout);
  for (const ExprPtr& expr : expressions) roots_.push_back(preparer.prepare(expr));
}

void Projection::evaluate(std::span<const Vector> columns, size_t count, std::vector<Vector>& results) {
  const Frame frame{columns, ++epoch_};
  for (const NodePtr& root : roots_) results.push_back(root->value(frame, Rows::all(count)));
}

Predicate::Predicate(const ExprPtr& condition, const Layout& layout, bool reorder_terms)
    : root_(Preparer(layout).prepare(condition)), reorder_terms_(reorder_terms) {}

size_t Predicate::select(std::span<const Vector> columns, Rows rows, uint32_t* out) {
  return rows.count == 0 ? 0 : root_->select({columns, ++epoch_, reorder_terms_}, rows, true, out);
}

ExprList group_terms_by_column(const ExprList& terms) {
  std::vector<ExprList> groups;
  std::map<ColumnId, size_t> group_of_column;
  for (const ExprPtr& term : terms) {
    const ColumnSet columns = columns_of(*term);
    size_t group = groups.size();
    if (columns.size() == 1 && !can_fail(*term))
      group = group_of_column.emplace(*columns.begin(), group).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(term);
  }
  ExprList joined;
  for (const ExprList& group : groups) joined.push_back(make_and(group));
  return joined;
}

}  // namespace thresher
