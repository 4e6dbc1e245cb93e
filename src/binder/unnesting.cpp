#include "binder/unnesting.h"

#include <algorithm>

#include "base/error.h"
#include "binder/relations.h"

namespace thresher {

ExprPtr Unnesting::add(const ExprPtr& written) {
  const ExprPtr list =
      written->type.id() == TypeId::Null ? make_cast(written, LogicalType::list(TypeId::Null)) : written;
  if (list->type.id() != TypeId::List)
    fail(ErrorKind::Binder, "unnest takes a list or a struct, not {}", list->type.to_string());
  for (const Definition& earlier : applied_) {
    if (same_expression(*earlier.expr, *list)) return earlier.column.reference();
  }
  size_t level = 0;
  for (const ColumnId column : columns_of(*list)) {
    if (columns_.contains(column)) level = std::max(level, level_of_.at(column) + 1);
  }
  if (level == levels_.size()) levels_.emplace_back();
  for (const Definition& earlier : levels_[level]) {
    if (same_expression(*earlier.expr, *list)) return earlier.column.reference();
  }
  const PlanColumn item = statement_.ids().column(list->type.children()[0].type, "unnest");
  levels_[level].push_back({item, list});
  level_of_[item.id] = level;
  columns_.insert(item.id);
  return item.reference();
}

void Unnesting::align_innermost() {
  for (size_t from = levels_.size(); from-- > 0;) {
    for (Definition& list : std::exchange(levels_[from], {})) {
      const auto reads_it = [&](const Definition& later) {
        return columns_of(*later.expr).contains(list.column.id);
      };
      size_t to = from;
      while (to + 1 < levels_.size() && std::ranges::none_of(levels_[to + 1], reads_it)) ++to;
      levels_[to].push_back(std::move(list));
    }
  }
}

PlanPtr Unnesting::apply_now(PlanPtr input) {
  align_innermost();
  for (const std::vector<Definition>& lists : std::exchange(levels_, {})) {
    const ColumnSet known = output_ids(*input);
    for (const Definition& list : lists) {
      if (!is_subset(columns_of(*list.expr), known))
        fail(ErrorKind::NotImplemented,
             "Not supported: grouping by unnest of a subquery or of an outer column");
      applied_.push_back(list);
    }
    input = unnest_lists(std::move(input), lists, statement_.ids().column(TypeId::BigInt, "place"),
                         statement_.ids());
  }
  columns_.clear();
  return input;
}

PlanPtr unnest_lists(PlanPtr input, std::vector<Definition> lists, const PlanColumn& place, IdSource& ids) {
  std::vector<Definition> items;
  ExprList lengths;
  for (Definition& list : lists) {
    const PlanColumn item = std::exchange(list.column, ids.column(list.expr->type, "list"));
    items.push_back({item, make_cast(make_call("list_extract", {list.column.reference(), place.reference()}),
                                     item.type)});
    lengths.push_back(make_call("len", {list.column.reference()}));
  }
  const ExprPtr longest = lengths.size() == 1 ? lengths[0] : make_call("greatest", lengths);
  input = make_series(make_project(std::move(input), std::move(lists)), place,
                      {make_big_integer(1), longest, make_big_integer(1)}, true);
  return make_project(std::move(input), std::move(items));
}

}  // namespace thresher
