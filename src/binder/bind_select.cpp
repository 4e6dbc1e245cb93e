#include <algorithm>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/literals.h"
#include "binder/relations.h"
#include "functions/aggregate_function.h"
#include "syntax/names.h"
#include "syntax/printer.h"

namespace thresher {
namespace {

/// Binds the clauses of one SELECT, then stacks their operators on the FROM clause.
class SelectBinder {
 public:
  SelectBinder(const syntax::Select& select, BoundTable from, const Environment& environment)
      : select_(select),
        statement_(environment.statement),
        plan_(std::move(from.plan)),
        scope_(std::move(from.scope)),
        aggregation_(scope_, statement_),
        binder_(environment, scope_, {"WHERE"}) {}

  BoundQuery bind(std::span<const syntax::OrderTerm> order_by) {
    list_outputs();
    bind_where();
    bind_group_by();
    bind_outputs();
    const size_t result_count = outputs_.size();
    bind_having();
    for (const syntax::OrderTerm& term : order_by) bind_order_term(term, result_count);

    if (having_ || select_.group_by_nothing || !aggregation_.is_empty()) aggregate();
    plan_ = join_subqueries(std::move(plan_), std::move(subqueries_), statement_);
    if (having_) plan_ = make_filter(std::move(plan_), conjuncts_of(having_));
    std::vector<PlanColumn> columns = select_.distinct ? distinct(result_count) : project();
    sort(columns);
    columns.resize(result_count);
    return {std::move(plan_), std::move(columns)};
  }

 private:
  /// An item of the select list, or after those a sort key that is not among them.
  struct Output {
    std::string name;
    size_t offset = 0;
    /// Null for a column of a star, which is `column`.
    const syntax::Expression* expression = nullptr;
    PlanColumn column;
    bool has_alias = false;
    ExprPtr expr;
  };
  struct SortKey {
    size_t output;
    const syntax::OrderTerm* term;
  };

  void list_outputs() {
    for (const auto& [expression, alias] : select_.items) {
      const size_t offset = expression->offset;
      const auto* star = expression->as<syntax::Star>();
      if (const PlanColumn* whole =
              star ? locate_errors(offset, [&] { return starred_struct(*star); }) : nullptr) {
        list_fields(*star, whole->type, offset);
      } else if (star != nullptr) {
        const auto columns = locate_errors(offset, [&] { return scope_.expand(*star); });
        statement_.count(columns.size(), offset);
        for (const PlanColumn& column : columns) outputs_.push_back({column.name, offset, nullptr, column});
      } else if (alias.empty()) {
        outputs_.push_back({implicit_name(*expression), offset, expression.get()});
      } else {
        binder_.define_alias(alias, outputs_.size(), *expression);
        outputs_.push_back({alias, offset, expression.get(), {}, true});
      }
    }
    if (outputs_.empty()) fail(ErrorKind::Binder, "The select list is empty: every column is excluded");
  }

  /// The column `s` of `s.*`, if that is no table.
  const PlanColumn* starred_struct(const syntax::Star& star) const {
    if (star.table.empty() || scope_.has_table(star.table)) return nullptr;
    const Scope::Entry* entry = scope_.find({"", star.table});
    return entry != nullptr && entry->column.type.id() == TypeId::Struct ? &entry->column : nullptr;
  }

  void list_fields(const syntax::Star& star, const LogicalType& type, size_t offset) {
    std::vector<PlanColumn> fields;
    for (const auto& [name, field_type] : type.children()) fields.push_back({0, field_type, name});
    const syntax::ExpressionPtr whole = syntax::make_expression(offset, syntax::ColumnName{"", star.table});
    for (const PlanColumn& field : Scope(star.table, fields).expand(star)) {
      starred_fields_.push_back(syntax::make_expression(offset, syntax::FieldAccess{whole, field.name}));
      outputs_.push_back({field.name, offset, starred_fields_.back().get()});
    }
  }

  std::string implicit_name(const syntax::Expression& expression) const {
    const auto* name = expression.as<syntax::ColumnName>();
    if (name == nullptr) return last_name(expression).value_or(syntax::to_sql(expression));
    const Scope::Entry* entry = locate_errors(expression.offset, [&] { return scope_.find(*name); });
    return entry != nullptr ? entry->column.name : name->column;
  }

  void bind_where() {
    if (!select_.where) return;
    const ExprPtr condition = binder_.bind_condition(*select_.where);
    plan_ = join_subqueries(std::move(plan_), binder_.take_subqueries(), statement_);
    plan_ = make_filter(std::move(plan_), conjuncts_of(condition));
  }

  /// The output that an integer literal stands for.
  static std::optional<size_t> position_of(const syntax::Expression& expression, size_t count,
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

  void bind_group_by() {
    for (const syntax::ExpressionPtr& key : select_.group_by) {
      const std::optional<size_t> position = position_of(*key, outputs_.size(), "GROUP BY");
      binder_.enter({"GROUP BY", nullptr, false, position.value_or(outputs_.size())});
      const Output item =
          position ? outputs_[*position] : Output{implicit_name(*key), key->offset, key.get()};
      aggregation_.add_key(item.expression ? binder_.bind_key(*item.expression) : item.column.reference(),
                           item.name);
      aggregation_.add_subqueries(binder_.take_subqueries());
    }
  }

  void bind_outputs() {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      Output& output = outputs_[i];
      binder_.enter({"SELECT", &aggregation_, false, i});
      output.expr = output.expression ? binder_.bind(*output.expression).expr
                                      : binder_.refer_to(output.column, output.offset);
      std::vector<Subquery> subqueries = binder_.take_subqueries();
      if (select_.group_by_all && aggregation_.is_per_row(*output.expr, subqueries)) {
        aggregation_.add_key(output.expr, output.name);
        aggregation_.add_subqueries(std::move(subqueries));
      } else {
        keep(std::move(subqueries));
      }
    }
  }

  void bind_having() {
    if (!select_.having) return;
    binder_.enter({"HAVING", &aggregation_, true});
    having_ = binder_.bind_condition(*select_.having);
    keep(binder_.take_subqueries());
  }

  void bind_order_term(const syntax::OrderTerm& term, size_t result_count) {
    if (term.expression) {
      sort_keys_.push_back({sort_output(*term.expression, result_count), &term});
    } else {
      for (size_t output = 0; output < result_count; ++output) sort_keys_.push_back({output, &term});
    }
  }

  /// The output to sort by, which is added if the select list lacks it.
  size_t sort_output(const syntax::Expression& key, size_t result_count) {
    if (const auto position = position_of(key, result_count, "ORDER BY")) return *position;
    if (key.as<syntax::Literal>()) {
      fail_at(key.offset, ErrorKind::Binder,
              "ORDER BY a constant sorts nothing; a column's name takes double quotes");
    }
    if (const auto* name = key.as<syntax::ColumnName>(); name && name->table.empty()) {
      for (const bool wants_alias : {true, false}) {
        for (size_t i = 0; i < result_count; ++i) {
          if (outputs_[i].has_alias == wants_alias && same_name(outputs_[i].name, name->column)) return i;
        }
      }
    }
    binder_.enter({"ORDER BY", &aggregation_});
    const ExprPtr expr = binder_.bind(key).expr;
    keep(binder_.take_subqueries());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (same_expression(*outputs_[i].expr, *expr)) return i;
    }
    outputs_.push_back({.name = implicit_name(key), .expr = expr});
    return outputs_.size() - 1;
  }

  void keep(std::vector<Subquery> subqueries) {
    for (Subquery& subquery : subqueries) subqueries_.push_back(std::move(subquery));
  }

  void aggregate() {
    for (Output& output : outputs_) output.expr = aggregation_.lift(output.expr);
    if (having_) having_ = aggregation_.lift(having_);
    for (Subquery& subquery : subqueries_) aggregation_.lift(subquery);
    plan_ = aggregation_.make_plan(std::move(plan_));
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
  std::vector<PlanColumn> distinct(size_t result_count) {
    std::vector<Definition> keys;
    std::vector<AggregateNode::Call> calls;
    for (const Output& output : outputs_) {
      if (keys.size() < result_count) {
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
    if (sort_keys_.empty()) return;
    auto sort = std::make_unique<SortNode>();
    for (const auto& [output, term] : sort_keys_) {
      sort->keys.push_back({columns[output].reference(), term->descending, term->nulls_first});
    }
    sort->inputs.push_back(std::move(plan_));
    plan_ = std::move(sort);
  }

  const syntax::Select& select_;
  StatementContext& statement_;
  PlanPtr plan_;
  Scope scope_;
  Aggregation aggregation_;
  ExpressionBinder binder_;
  std::vector<Output> outputs_;
  /// The syntax that the stars of structs stand for.
  std::vector<syntax::ExpressionPtr> starred_fields_;
  ExprPtr having_;
  std::vector<SortKey> sort_keys_;
  /// Those of the outputs and of HAVING, which are joined above the aggregation.
  std::vector<Subquery> subqueries_;
};

}  // namespace

BoundQuery bind_select(const syntax::Select& select, std::span<const syntax::OrderTerm> order_by,
                       const Environment& environment) {
  BoundTable from = select.from ? bind_table(*select.from, environment) : BoundTable{make_single_row()};
  return std::make_unique<SelectBinder>(select, std::move(from), environment)->bind(order_by);
}

BoundQuery bind_order(BoundQuery query, std::span<const syntax::OrderTerm> order_by,
                      const Environment& environment) {
  const syntax::Select all_columns{.items = {{syntax::make_expression(0, syntax::Star{})}}};
  BoundTable from{std::move(query.plan), Scope("", query.columns)};
  return std::make_unique<SelectBinder>(all_columns, std::move(from), environment)->bind(order_by);
}

}  // namespace thresher
