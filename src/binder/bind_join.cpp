#include <algorithm>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/using_columns.h"
#include "binder/windowing.h"

namespace thresher {
namespace {

using Kind = syntax::Join::Kind;

/// A join whose names are resolved, but whose inputs are not yet put together.
struct JoinParts {
  PlanPtr left;
  PlanPtr right;
  ExprList conditions;
  /// Those of the conditions.
  std::vector<Subquery> subqueries;
  /// The USING columns of a full join.
  std::vector<Definition> coalesced;
  Scope scope;
};

BoundTable bind_right_side(const syntax::Join& join, const Scope& left, const Environment& environment) {
  ExpressionBinder lateral(environment, left, {"a subquery in FROM that reads the tables before it"});
  BoundTable right = bind_table(*join.right, lateral.nested());
  const bool keeps_right = join.kind == Kind::Right || join.kind == Kind::Full;
  if ((keeps_right || join.is_asof) && intersects(column_ids(free_columns(*right.plan)), left.ids())) {
    fail_at(join.right->offset, ErrorKind::Binder,
            "The right side of a RIGHT, FULL or ASOF join cannot refer to its left side");
  }
  return right;
}

JoinParts bind_parts(const syntax::Join& join, const Environment& environment) {
  BoundTable left = bind_table(*join.left, environment);
  BoundTable right = bind_right_side(join, left.scope, environment);
  JoinParts parts{std::move(left.plan), std::move(right.plan)};
  const bool gives_right = join.kind != Kind::Semi && join.kind != Kind::Anti;

  if (join.is_natural || !join.using_columns.empty()) {
    const UsingColumns columns(join, left.scope, right.scope);
    parts.conditions = columns.conditions();
    parts.scope = gives_right ? columns.merge(environment.statement.ids(), parts.coalesced) : left.scope;
    return parts;
  }
  if (!gives_right) parts.scope = left.scope;
  Scope both = std::move(left.scope);
  both.append(right.scope);
  if (join.condition) {
    ExpressionBinder binder(environment, both, {"a join condition"});
    parts.conditions = conjuncts_of(binder.bind_condition(*join.condition));
    parts.subqueries = binder.take_subqueries();
  }
  if (gives_right) parts.scope = std::move(both);
  return parts;
}

/// Joins each subquery of the conditions to the left input, unless it needs the right one. Returns whether
/// one needs both, so that the right input now refers to the left.
bool place_subqueries(JoinParts& parts, StatementContext& statement) {
  bool is_lateral = false;
  for (Subquery& subquery : std::exchange(parts.subqueries, {})) {
    const ColumnSet needed = subquery.correlations();
    const bool needs_right = intersects(needed, output_ids(*parts.right));
    is_lateral |= needs_right && intersects(needed, output_ids(*parts.left));
    PlanPtr& input = needs_right ? parts.right : parts.left;
    input = join_subquery(std::move(input), std::move(subquery), statement);
  }
  return is_lateral;
}

std::unique_ptr<JoinNode> assemble(JoinKind kind, JoinParts& parts, StatementContext& statement) {
  place_subqueries(parts, statement);
  return make_join(kind, std::move(parts.left), std::move(parts.right), std::move(parts.conditions));
}

PlanPtr inner_join(JoinParts& parts, StatementContext& statement) {
  if (parts.subqueries.empty()) return assemble(JoinKind::Inner, parts, statement);
  PlanPtr pairs = make_join(JoinKind::Inner, std::move(parts.left), std::move(parts.right));
  pairs = join_subqueries(std::move(pairs), std::move(parts.subqueries), statement);
  return make_filter(std::move(pairs), std::move(parts.conditions));
}

/// The inputs of a Full join cannot refer to each other. Where a subquery needs both, it is the left join and
/// then the right rows that match nothing, from a second binding of the same join.
PlanPtr full_join(const syntax::Join& join, JoinParts& parts, const Environment& environment) {
  StatementContext& statement = environment.statement;
  if (!place_subqueries(parts, statement)) {
    return make_project(assemble(JoinKind::Full, parts, statement), std::move(parts.coalesced));
  }
  const StatementContext::Expansion expansion(statement);
  JoinParts mirror = bind_parts(join, environment);
  const ColumnSet right_columns = output_ids(*mirror.right);
  std::swap(mirror.left, mirror.right);

  auto all_rows = std::make_unique<UnionNode>();
  all_rows->inputs.push_back(assemble(JoinKind::Left, parts, statement));
  all_rows->inputs.push_back(assemble(JoinKind::Anti, mirror, statement));
  all_rows->branches.resize(2);
  Scope scope;
  for (size_t i = 0; i < parts.scope.entries().size(); ++i) {
    Scope::Entry entry = parts.scope.entries()[i];
    if (entry.visibility == Scope::Visibility::Implicit) continue;
    const PlanColumn& twin = mirror.scope.entries()[i].column;
    all_rows->branches[0].push_back(entry.column.reference());
    all_rows->branches[1].push_back(right_columns.contains(twin.id) ? twin.reference()
                                                                    : make_constant(Value(twin.type)));
    entry.column.id = statement.ids().next();
    all_rows->columns.push_back(entry.column);
    scope.add(std::move(entry));
  }
  parts.scope = std::move(scope);
  statement.deepen(join.condition->offset);
  return all_rows;
}

/// The comparison with the left input's expression first; null unless it compares the two inputs.
ExprPtr across_inputs(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right) {
  if (condition->kind != ExprKind::Compare) return nullptr;
  const ExprList& sides = condition->children;
  const auto reads_only = [](const ExprPtr& expr, const ColumnSet& input, const ColumnSet& other) {
    const ColumnSet columns = columns_of(*expr);
    return intersects(columns, input) && !intersects(columns, other);
  };
  if (reads_only(sides[0], left, right) && reads_only(sides[1], right, left)) return condition;
  if (reads_only(sides[1], left, right) && reads_only(sides[0], right, left)) {
    return make_compare(mirrored(condition->comparison), sides[1], sides[0]);
  }
  return nullptr;
}

PlanPtr asof_join(Kind kind, JoinParts& parts, StatementContext& statement) {
  if ((kind != Kind::Inner && kind != Kind::Left) || place_subqueries(parts, statement)) {
    fail(ErrorKind::NotImplemented,
         "Not supported: an ASOF join that is not inner or left, or has a subquery on both sides");
  }
  auto join = assemble(kind == Kind::Left ? JoinKind::Left : JoinKind::Inner, parts, statement);
  const ColumnSet left = output_ids(*join->inputs[0]);
  const ColumnSet right = output_ids(*join->inputs[1]);
  for (const ExprPtr& written : std::exchange(join->conditions, {})) {
    const ExprPtr condition = across_inputs(written, left, right);
    if (!condition || condition->comparison == Comparison::NotEqual ||
        condition->comparison == Comparison::Distinct) {
      fail(
          ErrorKind::NotImplemented,
          "Not supported: an ASOF join condition other than equalities and one inequality between its sides");
    }
    if (!is_ordering(condition->comparison)) {
      join->conditions.push_back(condition);
    } else if (std::exchange(join->nearest, condition)) {
      fail(ErrorKind::Binder, "An ASOF join takes only one inequality");
    }
  }
  if (!join->nearest) fail(ErrorKind::Binder, "An ASOF join needs an inequality between its sides");
  return join;
}

PlanPtr positional_join(JoinParts& parts, IdSource& ids) {
  const PlanColumn left = ids.column(TypeId::BigInt, "position");
  const PlanColumn right = ids.column(TypeId::BigInt, "position");
  PlanPtr pairs = make_join(JoinKind::Full, number_rows(std::move(parts.left), left),
                            number_rows(std::move(parts.right), right),
                            {make_compare(Comparison::Equal, left.reference(), right.reference())});
  return make_sort(std::move(pairs), {{make_coalesce({left.reference(), right.reference()})}});
}

PlanPtr plan_join(const syntax::Join& join, JoinParts& parts, const Environment& environment) {
  StatementContext& statement = environment.statement;
  if (join.is_positional) return positional_join(parts, statement.ids());
  if (join.is_asof) return asof_join(join.kind, parts, statement);
  switch (join.kind) {
    case Kind::Inner: return inner_join(parts, statement);
    case Kind::Right: std::swap(parts.left, parts.right); [[fallthrough]];
    case Kind::Left: return assemble(JoinKind::Left, parts, statement);
    case Kind::Full: return full_join(join, parts, environment);
    case Kind::Semi: return assemble(JoinKind::Semi, parts, statement);
    case Kind::Anti: return assemble(JoinKind::Anti, parts, statement);
  }
  __builtin_unreachable();
}

}  // namespace

PlanPtr join_on(JoinKind kind, PlanPtr left, PlanPtr right, ExprList conditions,
                std::vector<Subquery> subqueries, StatementContext& statement) {
  JoinParts parts{std::move(left), std::move(right), std::move(conditions), std::move(subqueries)};
  if (kind == JoinKind::Inner) return inner_join(parts, statement);
  if (place_subqueries(parts, statement) && kind == JoinKind::Full)
    fail(ErrorKind::NotImplemented, "Not supported: here, a subquery in ON that reads both sides");
  return assemble(kind, parts, statement);
}

BoundTable bind_join(const syntax::Join& join, size_t offset, const Environment& environment) {
  const Nesting::Level level(environment.statement.nesting(), offset);
  return locate_errors(offset, [&] {
    JoinParts parts = bind_parts(join, environment);
    PlanPtr plan = plan_join(join, parts, environment);
    return BoundTable{std::move(plan), std::move(parts.scope)};
  });
}

}  // namespace thresher
