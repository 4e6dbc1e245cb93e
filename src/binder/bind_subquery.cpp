#include <array>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "syntax/printer.h"

namespace thresher {

ExprPtr ExpressionBinder::bind_key(const syntax::Expression& expression) {
  is_binding_key_ = true;
  ExprPtr key = bind(expression).expr;
  is_binding_key_ = false;
  return key;
}

std::optional<Operand> ExpressionBinder::find_key_subquery(const syntax::Expression& whole) const {
  if (key_subqueries_.empty()) return std::nullopt;
  const auto found = key_subqueries_.find(syntax::to_sql(whole));
  return found == key_subqueries_.end() ? std::nullopt : std::optional(Operand{found->second});
}

Operand ExpressionBinder::add_subquery(Subquery subquery, const syntax::Expression& whole) {
  const ExprPtr result = subquery.result.reference();
  if (is_binding_key_) key_subqueries_.emplace(syntax::to_sql(whole), result);
  subquery.offset = whole.offset;
  subqueries_.push_back(std::move(subquery));
  return {result};
}

BoundQuery ExpressionBinder::bind_subquery(const syntax::Query& query, size_t column_count) {
  BoundQuery bound = bind_query(query, nested());
  if (bound.columns.size() != column_count) {
    fail_at(query.offset, ErrorKind::Binder, "The subquery must give {} column{}, but gives {}", column_count,
            column_count == 1 ? "" : "s", bound.columns.size());
  }
  return bound;
}

Operand ExpressionBinder::bind_node(const syntax::ScalarSubquery& subquery, const syntax::Expression& whole) {
  if (auto key = find_key_subquery(whole)) return *key;
  BoundQuery query = bind_subquery(*subquery.query, 1);
  return add_subquery({std::move(query.plan), JoinKind::Single, query.columns[0]}, whole);
}

Operand ExpressionBinder::bind_node(const syntax::Exists& exists, const syntax::Expression& whole) {
  if (auto key = find_key_subquery(whole)) return *key;
  BoundQuery query = bind_query(*exists.query, nested());
  const PlanColumn mark = environment_.statement.ids().column(TypeId::Boolean, "exists");
  return add_subquery({std::move(query.plan), JoinKind::Mark, mark}, whole);
}

Operand ExpressionBinder::bind_node(const syntax::AnySubquery& any, const syntax::Expression& whole) {
  if (auto key = find_key_subquery(whole)) return *key;
  const Comparison comparison = bind_comparator(any.comparator);
  const auto* row = any.operand->as<syntax::Row>();
  if (row && is_ordering(comparison)) {
    fail(ErrorKind::NotImplemented, "Not supported: ordering comparisons of a row with ANY or ALL");
  }
  const std::vector<Operand> fields = bind_all(row ? row->fields : std::vector{any.operand});
  BoundQuery query = bind_subquery(*any.query, fields.size());

  ExprList terms;
  for (size_t i = 0; i < fields.size(); ++i) {
    const ExprList sides =
        unify(std::array{fields[i], Operand{query.columns[i].reference()}}, "IN, ANY or ALL");
    terms.push_back(make_compare(comparison, sides[0], sides[1]));
  }
  const ExprPtr test = comparison == Comparison::Equal ? make_and(terms) : make_or(terms);
  const PlanColumn mark = environment_.statement.ids().column(TypeId::Boolean, "any");
  return add_subquery({std::move(query.plan), JoinKind::Mark, mark, test}, whole);
}

}  // namespace thresher
