#include <array>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "syntax/printer.h"

namespace thresher {
namespace {

void expect_columns(const BoundQuery& query, size_t count, size_t offset) {
  if (query.columns.size() == count) return;
  fail_at(offset, ErrorKind::Binder, "The subquery must give {} column{}, but gives {}", count,
          count == 1 ? "" : "s", query.columns.size());
}

}  // namespace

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

Operand ExpressionBinder::bind_node(const syntax::ScalarSubquery& subquery, const syntax::Expression& whole) {
  if (auto key = find_key_subquery(whole)) return *key;
  BoundQuery query = bind_query(*subquery.query, nested());
  expect_columns(query, 1, subquery.query->offset);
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
  std::vector<Operand> fields = bind_all(row ? row->fields : std::vector{any.operand});
  BoundQuery query = bind_query(*any.query, nested());
  // A row meets either as many columns as it has fields, or one column of structs.
  if (row && query.columns.size() == 1 && query.columns[0].type.id() == TypeId::Struct) {
    fields = {{call_scalar("row", fields)}};
  }
  expect_columns(query, fields.size(), any.query->offset);
  if (fields.size() > 1 && is_ordering(comparison)) {
    fail(ErrorKind::NotImplemented, "Not supported: ordering comparisons of a row with ANY or ALL");
  }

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
