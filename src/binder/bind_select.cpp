#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/names.h"
#include "binder/aggregation.h"
#include "binder/expression_binder.h"
#include "binder/literals.h"
#include "binder/relations.h"
#include "binder/stars.h"
#include "binder/unnesting.h"
#include "binder/windowing.h"
#include "functions/aggregate_function.h"
#include "syntax/printer.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

/// The output that an integer literal stands for.
std::optional<size_t> position_of(const syntax::Expression& expression, size_t count,
                                  std::string_view clause) {
  const auto* literal = expression.as<syntax::Literal>();
  const Value value = literal ? literal_value(*literal) : Value();
  if (!value.type().is_integer()) return std::nullopt;
  if (value.as_integer() < 1 || value.as_integer() > count) {
    fail_at(expression.offset, ErrorKind::Binder, "{} {} is out of range: the select list has {} column{}",
            clause, literal->text, count, count == 1 ? "" : "s");
  }
  return static_cast<size_t>(value.as_integer() - 1);
}

/// Binds the clauses of one SELECT, then stacks their operators on the FROM clause.
class SelectBinder {
 public:
  SelectBinder(const syntax::Select& select, BoundTable from, const Environment& environment)
      : select_(select),
        environment_(environment),
        statement_(environment.statement),
        plan_(std::move(from.plan)),
        scope_(std::move(from.scope)),
        aggregation_(scope_, statement_),
        windowing_(statement_.ids()),
        unnesting_(statement_),
        binder_(environment, scope_, {"WHERE"}) {}

  BoundQuery bind(std::span<const syntax::OrderTerm> order_by) {
    binder_.define_windows(select_.windows);
    list_items();
    bind_where();
    bind_group_by();
    for (size_t item = 0; item < items_.size(); ++item) bind_item(item);
    result_count_ = outputs_.size();
    having_ = bind_filter(select_.having, {"HAVING", &aggregation_, true});
    qualify_ = bind_filter(select_.qualify, {"QUALIFY", &aggregation_, false, SIZE_MAX, &windowing_});
    if (qualify_ && windowing_.columns().empty())
      fail_at(select_.qualify->offset, ErrorKind::Binder,
              "QUALIFY needs a window function, in itself or in the select list");
    for (const syntax::ExpressionPtr& key : select_.distinct_on) {
      for (const size_t output : key_outputs(key, "DISTINCT ON")) distinct_keys_.push_back(output);
    }
    for (const syntax::OrderTerm& term : order_by) {
      for (const size_t output : key_outputs(term.expression, "ORDER BY"))
        sort_keys_.push_back({output, &term});
    }

    if (having_ || !aggregation_.is_empty()) aggregate();
    extend_rows();
    std::vector<PlanColumn> columns = select_.distinct && distinct_keys_.empty() ? distinct() : project();
    sort(columns);
    columns.resize(result_count_);
    return {std::move(plan_), std::move(columns)};
  }

 private:
  /// A column of the result, or after those a key that is not among them.
  struct Output {
    std::string name;
    ExprPtr expr;
    bool has_alias = false;
  };
  struct SortKey {
    size_t output;
    const syntax::OrderTerm* term;
  };

  void list_items() {
    for (const syntax::SelectItem& item : select_.items) {
      for (ListedColumn& column : expand_stars(item, scope_, environment_)) {
        if (column.has_alias) binder_.define_alias(column.name, items_.size(), *column.expression);
        if (column.name.empty() && column.expression) column.name = implicit_name(*column.expression);
        items_.push_back(std::move(column));
      }
    }
    if (items_.empty()) fail(ErrorKind::Binder, "The select list is empty: every column is excluded");
  }

  std::string implicit_name(const syntax::Expression& expression) const {
    if (const auto* place = expression.as<syntax::ColumnPosition>();
        place && place->position <= scope_.starred("").size())
      return scope_.starred("")[place->position - 1]->column.name;
    const auto* name = expression.as<syntax::ColumnName>();
    if (name == nullptr)
      return last_name(expression).value_or(syntax::to_sql(*with_windows_resolved(expression)));
    const Scope::Entry* entry = locate_errors(expression.offset, [&] { return scope_.find(*name); });
    return entry != nullptr ? entry->column.name : name->column;
  }

  syntax::ExpressionPtr with_windows_resolved(const syntax::Expression& expression) const {
    syntax::ExpressionPtr whole = std::make_shared<const syntax::Expression>(expression);
    if (select_.windows.empty()) return whole;
    return syntax::rewrite(whole, [&](const syntax::ExpressionPtr& part) -> syntax::ExpressionPtr {
      if (part->as<syntax::ScalarSubquery>() || part->as<syntax::Exists>() || part->as<syntax::AnySubquery>())
        return part;
      if (!part->as<syntax::Call>() || !part->as<syntax::Call>()->window) return nullptr;
      syntax::Call call = *part->as<syntax::Call>();
      call.window = std::make_shared<const syntax::Window>(resolve_window(*call.window, select_.windows));
      return syntax::make_expression(part->offset, std::move(call));
    });
  }

  void bind_where() {
    if (!select_.where) return;
    ExprList terms;
    for (const syntax::ExpressionPtr& term : expand_to_expressions(select_.where, scope_, environment_))
      terms.push_back(binder_.bind_condition(*term));
    plan_ = join_subqueries(std::move(plan_), binder_.take_subqueries(), statement_);
    plan_ = make_filter(std::move(plan_), conjuncts_of(make_and(terms)));
  }

  void bind_group_by() {
    std::vector<size_t> places;
    for (const syntax::ExpressionPtr& key : select_.group_by) {
      const std::optional<size_t> position = position_of(*key, items_.size(), "GROUP BY");
      binder_.enter({"GROUP BY", nullptr, false, position.value_or(items_.size()), nullptr, &unnesting_});
      const ListedColumn item = position ? items_[*position] : ListedColumn{key, {}, implicit_name(*key)};
      places.push_back(aggregation_.add_key(
          item.expression ? binder_.bind_key(*item.expression) : item.column.reference(), item.name));
      aggregation_.add_subqueries(binder_.take_subqueries());
    }
    aggregation_.add_input(unnesting_.columns());
    plan_ = unnesting_.apply_now(std::move(plan_));
    std::vector<GroupingSet> sets;
    for (const std::vector<size_t>& written : select_.grouping_sets) {
      sets.emplace_back();
      for (const size_t key : written) sets.back().insert(places[key]);
    }
    aggregation_.set_grouping_sets(std::move(sets));
  }

  void bind_item(size_t index) {
    const ListedColumn& item = items_[index];
    binder_.enter({"SELECT", &aggregation_, false, index, &windowing_, &unnesting_});
    const auto* call = item.expression ? item.expression->as<syntax::Call>() : nullptr;
    if (call != nullptr && call->name == "unnest" && !call->window) {
      for (const Operand& value : locate_errors(item.offset, [&] { return binder_.bind_unnest(*call); })) {
        outputs_.push_back(value.name.empty() ? Output{item.name, value.expr, item.has_alias}
                                              : Output{value.name, value.expr});
      }
      return keep(binder_.take_subqueries());
    }
    const ExprPtr expr =
        item.expression ? binder_.bind(*item.expression).expr : binder_.refer_to(item.column, item.offset);
    outputs_.push_back({item.name, expr, item.has_alias});
    std::vector<Subquery> subqueries = binder_.take_subqueries();
    if (select_.group_by_all && !comes_after_grouping(*expr, subqueries) &&
        aggregation_.is_per_row(*expr, subqueries)) {
      aggregation_.add_key(expr, item.name);
      aggregation_.add_subqueries(std::move(subqueries));
    } else {
      keep(std::move(subqueries));
    }
  }

  bool comes_after_grouping(const Expr& expr, const std::vector<Subquery>& subqueries) const {
    ColumnSet columns = columns_of(expr);
    for (const Subquery& subquery : subqueries) columns.merge(subquery.correlations());
    return intersects(columns, windowing_.columns()) || intersects(columns, unnesting_.columns());
  }

  ExprPtr bind_filter(const syntax::ExpressionPtr& written, ExpressionBinder::Clause clause) {
    if (!written) return nullptr;
    binder_.enter(clause);
    ExprPtr condition = binder_.bind_condition(*written);
    keep(binder_.take_subqueries());
    return condition;
  }

  /// The outputs that a key of ORDER BY or DISTINCT ON stands for; all of them for none.
  std::vector<size_t> key_outputs(const syntax::ExpressionPtr& key, std::string_view clause) {
    std::vector<size_t> outputs(key ? 0 : result_count_);
    std::iota(outputs.begin(), outputs.end(), size_t{0});
    if (!key) return outputs;
    for (const syntax::ExpressionPtr& each : expand_to_expressions(key, scope_, environment_))
      outputs.push_back(key_output(*each, clause));
    return outputs;
  }

  /// It is added if the select list lacks it.
  size_t key_output(const syntax::Expression& key, std::string_view clause) {
    if (const auto position = position_of(key, result_count_, clause)) return *position;
    if (key.as<syntax::Literal>())
      fail_at(key.offset, ErrorKind::Binder,
              "{} a constant sorts nothing; a column's name takes double quotes", clause);
    if (const auto* name = key.as<syntax::ColumnName>(); name && name->table.empty()) {
      for (const bool wants_alias : {true, false}) {
        for (size_t i = 0; i < result_count_; ++i) {
          if (outputs_[i].has_alias == wants_alias && same_name(outputs_[i].name, name->column)) return i;
        }
      }
    }
    binder_.enter({clause, &aggregation_, false, SIZE_MAX, &windowing_, &unnesting_});
    const ExprPtr expr = binder_.bind(key).expr;
    keep(binder_.take_subqueries());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (same_expression(*outputs_[i].expr, *expr)) return i;
    }
    outputs_.push_back({implicit_name(key), expr});
    return outputs_.size() - 1;
  }

  void keep(std::vector<Subquery> subqueries) {
    for (Subquery& subquery : subqueries) subqueries_.push_back(std::move(subquery));
  }

  void aggregate() {
    for (Output& output : outputs_) output.expr = aggregation_.lift(output.expr);
    if (having_) having_ = aggregation_.lift(having_);
    if (qualify_) qualify_ = aggregation_.lift(qualify_);
    for (Subquery& subquery : subqueries_) aggregation_.lift(subquery);
    for (const auto& window : windowing_.nodes()) aggregation_.lift(*window);
    for (size_t level = 0; level < unnesting_.level_count(); ++level) {
      for (Definition& list : unnesting_.level(level)) list.expr = aggregation_.lift(list.expr);
    }
    plan_ = aggregation_.make_plan(std::move(plan_));
  }

  /// HAVING, the windows, QUALIFY and unnest, with each subquery as soon as the columns that it reads are
  /// there.
  void extend_rows() {
    ColumnSet pending = windowing_.columns();
    pending.insert(unnesting_.columns().begin(), unnesting_.columns().end());
    join_subqueries_without(pending);
    if (having_) plan_ = make_filter(std::move(plan_), conjuncts_of(having_));
    for (auto& window : windowing_.nodes()) {
      statement_.deepen(0);
      window->inputs.push_back(std::move(plan_));
      plan_ = std::move(window);
    }
    pending = unnesting_.columns();
    join_subqueries_without(pending);
    if (qualify_) plan_ = make_filter(std::move(plan_), conjuncts_of(qualify_));
    unnesting_.align_innermost();
    for (size_t level = 0; level < unnesting_.level_count(); ++level) {
      for (const Definition& list : unnesting_.level(level)) pending.erase(list.column.id);
      plan_ = unnest_lists(std::move(plan_), unnesting_.level(level),
                           statement_.ids().column(TypeId::BigInt, "place"), statement_.ids());
      join_subqueries_without(pending);
    }
  }

  void join_subqueries_without(ColumnSet pending) {
    for (Subquery& subquery : std::exchange(subqueries_, {})) {
      if (!pending.empty() && intersects(subquery.correlations(), pending)) {
        pending.insert(subquery.result.id);
        subqueries_.push_back(std::move(subquery));
      } else {
        plan_ = join_subquery(std::move(plan_), std::move(subquery), statement_);
      }
    }
  }

  std::vector<PlanColumn> project() {
    ColumnSet unclaimed = output_ids(*plan_);
    std::vector<PlanColumn> columns;
    std::vector<Definition> definitions;
    for (const Output& output : outputs_) {
      const Expr& expr = *output.expr;
      if (expr.kind == ExprKind::Column && unclaimed.erase(expr.column) > 0) {
        columns.push_back({expr.column, expr.type, output.name});
      } else {
        columns.push_back(statement_.ids().column(expr.type, output.name));
        definitions.push_back({columns.back(), output.expr});
      }
    }
    plan_ = make_project(std::move(plan_), std::move(definitions));
    return columns;
  }

  /// A sort key outside the select list takes its value from any one of the rows that are merged.
  std::vector<PlanColumn> distinct() {
    std::vector<Definition> keys;
    std::vector<AggregateNode::Call> calls;
    for (const Output& output : outputs_) {
      if (keys.size() < result_count_) {
        keys.push_back({statement_.ids().column(output.expr->type, output.name), output.expr});
      } else {
        const auto any = bind_aggregate_function("any_value", {output.expr->type});
        calls.push_back({statement_.ids().column(any->result_type, output.name),
                         any,
                         {convert(output.expr, any->parameter_types[0])}});
      }
    }
    plan_ = make_aggregate(std::move(plan_), std::move(keys), std::move(calls));
    return plan_->output();
  }

  void sort(const std::vector<PlanColumn>& columns) {
    std::vector<SortNode::Key> keys;
    for (const auto& [output, term] : sort_keys_)
      keys.push_back(statement_.sort_key(columns[output].reference(), *term));
    if (!distinct_keys_.empty()) {
      ExprList partition_by;
      for (const size_t output : distinct_keys_) partition_by.push_back(columns[output].reference());
      const PlanColumn place = statement_.ids().column(TypeId::BigInt, "place");
      plan_ = make_filter(number_rows(std::move(plan_), place, std::move(partition_by), keys),
                          {make_compare(Comparison::Equal, place.reference(), make_big_integer(1))});
    }
    plan_ = make_sort(std::move(plan_), std::move(keys));
  }

  const syntax::Select& select_;
  const Environment& environment_;
  StatementContext& statement_;
  PlanPtr plan_;
  Scope scope_;
  Aggregation aggregation_;
  Windowing windowing_;
  Unnesting unnesting_;
  ExpressionBinder binder_;
  std::vector<ListedColumn> items_;
  std::vector<Output> outputs_;
  size_t result_count_ = 0;
  ExprPtr having_, qualify_;
  std::vector<size_t> distinct_keys_;
  std::vector<SortKey> sort_keys_;
  /// Those that are joined above the aggregation.
  std::vector<Subquery> subqueries_;
};

}  // namespace

BoundQuery bind_select(const syntax::Select& select, BoundTable from,
                       std::span<const syntax::OrderTerm> order_by, const Environment& environment) {
  return std::make_unique<SelectBinder>(select, std::move(from), environment)->bind(order_by);
}

BoundQuery bind_order(BoundQuery query, std::span<const syntax::OrderTerm> order_by,
                      const Environment& environment) {
  const syntax::Select all_columns{.items = {{syntax::make_expression(0, syntax::Star{})}}};
  // A term may spell a column as the first input's select list does.
  std::vector<syntax::OrderTerm> terms(order_by.begin(), order_by.end());
  for (syntax::OrderTerm& term : terms) {
    if (!term.expression || term.expression->as<syntax::Literal>()) continue;
    const auto* column = term.expression->as<syntax::ColumnName>();
    const std::string name = column ? column->column : syntax::to_sql(*term.expression);
    const auto is_named = [](const std::string& wanted) {
      return [&](const PlanColumn& each) { return same_name(each.name, wanted); };
    };
    if (std::ranges::any_of(query.columns, is_named(name)) &&
        (!column || std::ranges::none_of(query.columns, is_named(column->table)))) {
      term.expression = syntax::make_expression(term.expression->offset, syntax::ColumnName{"", name});
    }
  }
  return bind_select(all_columns, {std::move(query.plan), Scope("", query.columns)}, terms, environment);
}

}  // namespace thresher
