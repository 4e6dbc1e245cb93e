#include <algorithm>

#include "base/error.h"
#include "binder/change_builder.h"
#include "binder/expression_binder.h"
#include "binder/using_columns.h"
#include "binder/windowing.h"

namespace thresher {

namespace {

/// Joins the source with the table, and makes a clause of the plan from each WHEN.
class MergeBinder {
 public:
  MergeBinder(const syntax::Merge& merge, const FoundEntry& table, const BindContext& context)
      : merge_(merge),
        table_(table),
        builder_(merge.target, table, context),
        statement_(builder_.statement()),
        source_(bind_table(*merge.source, builder_.environment())) {}

  ChangePlan bind() {
    if (acts_on(Rows::OnlyInTarget) || !has_one_row(*source_.plan)) {
      position_ = statement_.ids().column(TypeId::BigInt, "position");
      source_.plan = number_rows(std::move(source_.plan), *position_);
    }
    PlanPtr plan = join();
    for (const When& when : merge_.clauses) {
      const Scope& scope = when.rows == Rows::Matched        ? both_
                           : when.rows == Rows::OnlyInSource ? source_.scope
                                                             : builder_.scope();
      ExpressionBinder binder(builder_.environment(), scope, {"MERGE"});
      ChangeBuilder::Clause clause = locate_errors(when.offset, [&] { return bind_clause(when, binder); });
      if (!acts_on(when.rows)) continue;
      builder_.add(std::move(clause));
      plan = join_subqueries(std::move(plan), binder.take_subqueries(), statement_);
    }
    return builder_.finish(std::move(plan), false, position_, "Merge into " + table_.entry->name);
  }

 private:
  using When = syntax::Merge::Clause;
  using Rows = When::Rows;
  using Action = When::Action;

  bool acts_on(Rows rows) const {
    return std::ranges::any_of(merge_.clauses, [&](const When& when) {
      return when.rows == rows && when.action != Action::Nothing;
    });
  }

  /// Only the unmatched rows that a clause acts on are kept.
  PlanPtr join() {
    ExprList conditions;
    std::vector<Subquery> subqueries;
    if (merge_.condition) {
      both_ = builder_.scope();
      both_.append(source_.scope);
      ExpressionBinder binder(builder_.environment(), both_, {"a join condition"});
      conditions = conjuncts_of(binder.bind_condition(*merge_.condition));
      subqueries = binder.take_subqueries();
    } else {
      const syntax::Join inner{.using_columns = merge_.using_columns};
      const UsingColumns columns(inner, builder_.scope(), source_.scope);
      std::vector<Definition> none;
      conditions = columns.conditions();
      both_ = columns.merge(statement_.ids(), none);
    }
    const bool keeps_source = acts_on(Rows::OnlyInSource);
    const bool keeps_target = acts_on(Rows::OnlyInTarget);
    const JoinKind kind = keeps_source && keeps_target   ? JoinKind::Full
                          : keeps_source || keeps_target ? JoinKind::Left
                                                         : JoinKind::Inner;
    PlanPtr left = std::move(builder_.scan().plan);
    PlanPtr right = std::move(source_.plan);
    if (keeps_source) std::swap(left, right);
    return join_on(kind, std::move(left), std::move(right), std::move(conditions), std::move(subqueries),
                   statement_);
  }

  ExprList tests_of(Rows rows) const {
    const ExprPtr in_source = position_ && acts_on(Rows::OnlyInTarget)
                                  ? make_not(make_is_null(position_->reference()))
                                  : make_boolean(true);
    const ExprPtr in_table = acts_on(Rows::OnlyInSource) ? builder_.is_in_table() : make_boolean(true);
    if (rows == Rows::Matched) return {in_source, in_table};
    return {make_not(rows == Rows::OnlyInSource ? in_table : in_source)};
  }

  ChangeBuilder::Clause bind_clause(const When& when, ExpressionBinder& binder) {
    ChangeBuilder::Clause clause{make_and(tests_of(when.rows))};
    // The condition must not see the padding of other rows, on which it could fail.
    if (when.condition)
      clause.condition =
          make_case({clause.condition, binder.bind_condition(*when.condition), make_boolean(false)});
    switch (when.action) {
      case Action::Nothing: break;
      case Action::Delete: clause.change = RowChange::Delete; break;
      case Action::Update:
        clause.change = RowChange::Update;
        clause.values = bind_values(when, binder);
        break;
      case Action::Insert:
        clause.change = RowChange::Insert;
        clause.values = with_defaults(bind_values(when, binder), table_, when.offset, statement_);
        break;
      case Action::Error:
        clause.change = RowChange::Error;
        clause.message = bind_message(when, binder);
        break;
    }
    return clause;
  }

  FieldValues bind_values(const When& when, ExpressionBinder& binder) {
    const TableSchema& schema = table_.table_schema();
    const bool is_listed = when.source == When::Values::Listed;
    if (is_listed && when.values.empty()) return {};
    if (!is_listed && when.rows == Rows::OnlyInTarget)
      fail(ErrorKind::Binder, "These rows have no source, so UPDATE needs SET and values");
    const std::vector<PlanColumn> source = is_listed ? std::vector<PlanColumn>() : source_.scope.expand("");
    std::vector<syntax::Identifier> names = when.columns;
    if (when.source == When::Values::ByName) {
      for (const PlanColumn& column : source) names.push_back({column.name, when.offset});
    }
    const std::vector<size_t> fields =
        names.empty() ? schema.stored_columns() : find_written_fields(names, table_);
    if (const size_t count = is_listed ? when.values.size() : source.size(); count != fields.size())
      fail(ErrorKind::Binder, "This WHEN needs {} values, but is given {}", fields.size(), count);
    FieldValues values;
    for (size_t i = 0; i < fields.size(); ++i) {
      values[fields[i]] = is_listed ? builder_.bind_value(fields[i], *when.values[i], binder)
                                    : convert(source[i].reference(), schema.columns[fields[i]].type);
    }
    return values;
  }

  static ExprPtr bind_message(const When& when, ExpressionBinder& binder) {
    constexpr std::array kRows{"MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE"};
    const std::string text =
        fmt::format("A row of the MERGE has met WHEN {} THEN ERROR", kRows[static_cast<size_t>(when.rows)]);
    if (when.values.empty()) return make_constant(Value::string(text));
    return make_call("concat", {make_constant(Value::string(text + ": ")),
                                convert(binder.bind(*when.values[0]).expr, TypeId::Varchar)});
  }

  const syntax::Merge& merge_;
  const FoundEntry& table_;
  ChangeBuilder builder_;
  StatementContext& statement_;
  BoundTable source_;
  /// Numbers the source's rows. It keeps their order, and tells them from padding.
  std::optional<PlanColumn> position_;
  /// The columns of the table and of the source.
  Scope both_;
};

}  // namespace

ChangePlan plan_changes(const syntax::Merge& merge, const FoundEntry& table, const BindContext& context) {
  return MergeBinder(merge, table, context).bind();
}

}  // namespace thresher
