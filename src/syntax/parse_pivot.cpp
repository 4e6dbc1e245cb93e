#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

std::vector<ExpressionPtr> fields_of(const ExpressionPtr& expression) {
  return expression->as<Row>() ? expression->as<Row>()->fields : std::vector{expression};
}

}  // namespace

TablePtr Grammar::pivot_statement() {
  const size_t offset = tokens_.take().offset;
  const Nesting::Level level(nesting_, offset, kQueryNestingCost);
  Pivot pivot{joined_table()};
  if (tokens_.accept("on")) pivot.dimensions = list_of([&] { return pivot_dimension(); });
  if (tokens_.accept("using")) pivot.aggregates = list_of([&] { return select_item(); });
  if (tokens_.accept("group", "by")) pivot.group_by = list_of([&] { return tokens_.take_name(); });
  return make_table(offset, std::move(pivot));
}

TablePtr Grammar::pivot_clause(TablePtr source) {
  const size_t offset = tokens_.offset();
  tokens_.expect("(");
  Pivot pivot{.source = std::move(source), .aggregates = list_of([&] { return select_item(); })};
  tokens_.expect("for");
  do {
    pivot.dimensions.push_back(pivot_dimension());
  } while (!tokens_.at_any({")", "group"}));
  if (tokens_.accept("group", "by")) pivot.group_by = list_of([&] { return tokens_.take_name(); });
  tokens_.expect(")");
  return make_table(offset, std::move(pivot), table_alias());
}

Pivot::Dimension Grammar::pivot_dimension() {
  Pivot::Dimension dimension{fields_of(expression(Precedence::Predicate))};
  if (!tokens_.accept("in")) return dimension;
  if (tokens_.at_query(1)) {
    dimension.query = parenthesized_query();
  } else {
    tokens_.expect("(");
    dimension.entries = list_of([&] { return pivot_entry(); });
    tokens_.expect(")");
  }
  return dimension;
}

PivotEntry Grammar::pivot_entry() {
  SelectItem item = select_item();
  return {fields_of(item.expression), std::move(item.alias)};
}

TablePtr Grammar::unpivot_statement() {
  const size_t offset = tokens_.take().offset;
  const Nesting::Level level(nesting_, offset, kQueryNestingCost);
  Unpivot unpivot{joined_table()};
  tokens_.expect("on");
  unpivot.entries = list_of([&] { return pivot_entry(); });
  if (tokens_.accept("into", "name")) {
    unpivot.name_column = tokens_.take_name().text;
    if (!tokens_.accept("values")) tokens_.expect("value");
    unpivot.value_columns = tokens_.at("(") ? name_list() : list_of([&] { return tokens_.take_name(); });
  }
  return make_table(offset, std::move(unpivot));
}

TablePtr Grammar::unpivot_clause(TablePtr source) {
  const size_t offset = tokens_.offset();
  Unpivot unpivot{std::move(source)};
  unpivot.includes_nulls = !tokens_.accept("exclude", "nulls") && tokens_.accept("include", "nulls");
  tokens_.expect("(");
  unpivot.value_columns = tokens_.at("(") ? name_list() : std::vector{tokens_.take_name()};
  tokens_.expect("for");
  unpivot.name_column = tokens_.take_name().text;
  tokens_.expect("in");
  tokens_.expect("(");
  unpivot.entries = list_of([&] { return pivot_entry(); });
  tokens_.expect(")");
  tokens_.expect(")");
  return make_table(offset, std::move(unpivot), table_alias());
}

}  // namespace thresher::syntax
