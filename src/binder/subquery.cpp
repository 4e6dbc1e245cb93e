#include "binder/subquery.h"

namespace thresher {

ColumnSet Subquery::correlations() const {
  ColumnSet columns = test ? columns_of(*test) : ColumnSet{};
  if (test) {
    for (const ColumnId own : output_ids(*plan)) columns.erase(own);
  }
  columns.merge(column_ids(free_columns(*plan)));
  return columns;
}

PlanPtr join_subquery(PlanPtr input, Subquery subquery, StatementContext& statement) {
  statement.deepen(subquery.offset);
  auto join = make_join(subquery.kind, std::move(input), std::move(subquery.plan));
  if (subquery.kind == JoinKind::Mark) {
    join->mark = std::move(subquery.result);
    join->test = std::move(subquery.test);
  }
  return join;
}

PlanPtr join_subqueries(PlanPtr input, std::vector<Subquery> subqueries, StatementContext& statement) {
  for (Subquery& subquery : subqueries)
    input = join_subquery(std::move(input), std::move(subquery), statement);
  return input;
}

}  // namespace thresher
