#include "binder/grouping_sets.h"

#include "binder/relations.h"

namespace thresher {

PlanPtr group_by_sets(std::unique_ptr<AggregateNode> aggregate, const std::vector<GroupingSet>& sets,
                      const PlanColumn& set_number, IdSource& ids) {
  auto copies = std::make_unique<ExpandNode>();
  auto totals = std::make_unique<ValuesNode>();
  std::vector<Definition> computed;
  copies->rows.resize(sets.size());
  for (size_t place = 0; place < aggregate->keys.size(); ++place) {
    auto& [column, expr] = aggregate->keys[place];
    computed.push_back({ids.column(column.type, column.name), expr});
    for (size_t set = 0; set < sets.size(); ++set)
      copies->rows[set].push_back(sets[set].contains(place) ? computed.back().column.reference()
                                                            : make_constant(Value(column.type)));
    expr = copies->columns.emplace_back(ids.column(column.type, column.name)).reference();
  }
  for (size_t set = 0; set < sets.size(); ++set) {
    const ExprPtr number = copies->rows[set].emplace_back(make_big_integer(static_cast<int64_t>(set + 1)));
    if (sets[set].empty()) totals->rows.push_back({number});
  }
  const PlanColumn grouped_number =
      totals->rows.empty() ? set_number : ids.column(TypeId::BigInt, set_number.name);
  aggregate->keys.push_back(
      {grouped_number,
       copies->columns.emplace_back(ids.column(TypeId::BigInt, set_number.name)).reference()});
  copies->inputs.push_back(make_project(std::move(aggregate->inputs[0]), std::move(computed)));
  aggregate->inputs[0] = std::move(copies);
  if (totals->rows.empty()) return aggregate;

  // A set without keys has its row even if there is no input.
  const ExprPtr total_number =
      totals->columns.emplace_back(ids.column(TypeId::BigInt, set_number.name)).reference();
  std::vector<Definition> restored = guard_counts(*aggregate, ids);
  restored.push_back({set_number, make_coalesce({grouped_number.reference(), total_number})});
  return make_project(make_join(JoinKind::Full, std::move(aggregate), std::move(totals),
                                {make_compare(Comparison::Equal, grouped_number.reference(), total_number)}),
                      std::move(restored));
}

}  // namespace thresher
