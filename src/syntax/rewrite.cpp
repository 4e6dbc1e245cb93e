#include "syntax/rewrite.h"
#include <algorithm>
#include "base/names.h"

namespace thresher::syntax {
namespace {

/// Knows where each node keeps expressions, and hands the outermost ones to a function that may replace them.
class Parts {
 public:
  Parts(std::function<void(ExpressionPtr&)> visit, bool enters_queries,
        std::function<void(Table&)> visit_table = {})
      : visit_(std::move(visit)), visit_table_(std::move(visit_table)), enters_queries_(enters_queries) {}

  template <typename... Fields>
  void of(Fields&... fields) {
    (enter(fields), ...);
  }

 private:
  void enter(ExpressionPtr& expression) {
    if (expression) visit_(expression);
  }
  void enter(QueryPtr& query) {
    if (enters_queries_) enter_copy(query);
  }
  void enter(TablePtr& table) { enter_copy(table); }
  void enter(std::shared_ptr<const Window>& window) { enter_copy(window); }
  template <typename Node>
  void enter_copy(std::shared_ptr<const Node>& shared) {
    if (!shared) return;
    auto copy = std::make_shared<Node>(*shared);
    enter(*copy);
    shared = std::move(copy);
  }
  template <typename Item>
  void enter(std::vector<Item>& items) {
    for (Item& item : items) enter(item);
  }
  template <typename... Nodes>
  void enter(std::variant<Nodes...>& choice) {
    std::visit([this](auto& node) { this->enter(node); }, choice);
  }

  void enter(Literal&) {}
  void enter(ColumnName&) {}
  void enter(ColumnPosition&) {}
  void enter(Parameter&) {}
  void enter(Default&) {}
  void enter(Star::Exception& column) { of(column.replacement); }
  void enter(Star& star) { of(star.replaced); }
  void enter(Columns& columns) { of(columns.selector); }
  void enter(Call& call) { of(call.arguments, call.filter, call.order_by, call.window); }
  void enter(Lambda& lambda) { of(lambda.body); }
  void enter(Comparison& node) { of(node.left, node.right); }
  void enter(Connective& node) { of(node.terms); }
  void enter(Not& node) { of(node.operand); }
  void enter(IsNull& node) { of(node.operand); }
  void enter(Between& node) { of(node.operand, node.low, node.high); }
  void enter(InList& node) { of(node.operand, node.items); }
  void enter(Case::Branch& branch) { of(branch.when, branch.then); }
  void enter(Case& node) { of(node.operand, node.branches, node.otherwise); }
  void enter(Cast& node) { of(node.operand); }
  void enter(Row& node) { of(node.fields); }
  void enter(FieldAccess& node) { of(node.operand); }
  void enter(Subscript& node) { of(node.operand, node.index); }
  void enter(Slice& node) { of(node.operand, node.first, node.last, node.step); }
  void enter(ScalarSubquery& node) { of(node.query); }
  void enter(Exists& node) { of(node.query); }
  void enter(AnySubquery& node) { of(node.operand, node.query); }
  void enter(OrderTerm& term) { of(term.expression); }
  void enter(Window& window) {
    of(window.partition_by, window.order_by);
    if (window.frame) of(window.frame->start.distance, window.frame->end.distance);
  }

  void enter(Table& table) {
    if (visit_table_) visit_table_(table);
    of(table.node);
  }
  void enter(NamedTable&) {}
  void enter(TableFunction& function) { of(function.call); }
  void enter(DerivedTable& table) { of(table.query); }
  void enter(Join& join) { of(join.left, join.right, join.condition); }
  void enter(Sample& sample) { of(sample.source, sample.size, sample.seed); }
  void enter(PivotEntry& entry) { of(entry.values); }
  void enter(Pivot::Dimension& dimension) { of(dimension.keys, dimension.entries, dimension.query); }
  void enter(Pivot& pivot) { of(pivot.source, pivot.dimensions, pivot.aggregates); }
  void enter(Unpivot& unpivot) { of(unpivot.source, unpivot.entries); }

  void enter(SelectItem& item) { of(item.expression); }
  void enter(Select::NamedWindow& named) { of(named.window); }
  void enter(Select& select) {
    of(select.distinct_on, select.items, select.from, select.where, select.group_by, select.having,
       select.windows, select.qualify);
  }
  void enter(Values& values) { of(values.rows); }
  void enter(SetOperation& operation) { of(operation.inputs); }
  void enter(Describe& describe) { of(describe.query); }
  void enter(CommonTable& table) { of(table.query); }
  void enter(Query& query) { of(query.with, query.body, query.order_by, query.limit, query.skip); }

  void enter(WriteTarget& target) { of(target.with, target.returning); }
  void enter(Assignment& assignment) { of(assignment.value); }
  void enter(Insert& insert) {
    of(insert.target, insert.query);
    if (insert.conflict) of(insert.conflict->assignments, insert.conflict->where);
  }
  void enter(Update& update) { of(update.target, update.assignments, update.others, update.where); }
  void enter(Merge::Clause& clause) { of(clause.condition, clause.values); }
  void enter(Merge& merge) { of(merge.target, merge.source, merge.condition, merge.clauses); }
  void enter(Statement& statement) {
    std::visit(
        [this]<typename Node>(Node& node) {
          if constexpr (std::is_same_v<Node, QueryPtr> || requires { node.target.with; }) {
            this->of(node);
          } else if constexpr (std::is_same_v<Node, Explain>) {
            this->enter_copy(node.statement);
          } else if constexpr (requires { node.query; }) {
            this->of(node.query);
          }
        },
        statement.node);
  }

  std::function<void(ExpressionPtr&)> visit_;
  std::function<void(Table&)> visit_table_;
  bool enters_queries_;
};

Parts rewriter(const Rewrite& replace) {
  return {[&](ExpressionPtr& part) { part = rewrite(part, replace); }, true};
}

void rewrite_in_place(Statement& statement, const Rewrite& replace,
                      const std::function<void(Table&)>& change) {
  Parts parts(
      [&](ExpressionPtr& part) {
        const ExpressionPtr replacement = replace(part);
        const auto copy = std::make_shared<Expression>(replacement ? *replacement : *part);
        parts.of(copy->node);
        part = copy;
      },
      true, change);
  parts.of(statement);
}

}  // namespace

ExpressionPtr rewrite(const ExpressionPtr& expression, const Rewrite& replace) {
  ExpressionPtr replacement = replace(expression);
  return replacement ? replacement : rewrite_parts(*expression, replace);
}

QueryPtr rewrite(const QueryPtr& query, const Rewrite& replace) {
  QueryPtr copy = query;
  rewriter(replace).of(copy);
  return copy;
}

Statement rewrite(Statement statement, const Rewrite& replace,
                  const std::function<void(NamedTable&)>& change) {
  rewrite_in_place(statement, replace, [&](Table& table) {
    if (auto* named = std::get_if<NamedTable>(&table.node); named != nullptr && change) change(*named);
  });
  return statement;
}

void for_each_table(Statement statement, const std::function<void(const Table&)>& visit) {
  rewrite_in_place(statement, [](const ExpressionPtr& /*part*/) { return nullptr; }, visit);
}

ExpressionPtr rewrite_parts(const Expression& expression, const Rewrite& replace) {
  auto copy = std::make_shared<Expression>(expression);
  rewriter(replace).of(copy->node);
  return copy;
}

ExpressionPtr rewrite_names(const ExpressionPtr& expression,
                            const std::function<ColumnName(const ColumnName&)>& replace) {
  return rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (const auto* name = part->as<ColumnName>()) return make_expression(part->offset, replace(*name));
    const auto* lambda = part->as<Lambda>();
    if (lambda == nullptr) return nullptr;
    ExpressionPtr body = rewrite_names(lambda->body, [&](const ColumnName& name) {
      const auto is_named = [&](const std::string& parameter) {
        return same_name(parameter, name.table.empty() ? name.column : name.table);
      };
      return std::ranges::any_of(lambda->parameters, is_named) ? name : replace(name);
    });
    return make_expression(part->offset, Lambda{lambda->parameters, std::move(body)});
  });
}

void walk(const ExpressionPtr& expression, const std::function<bool(const ExpressionPtr&)>& visit) {
  if (!visit(expression)) return;
  const auto copy = std::make_unique<Expression>(*expression);
  Parts([&](ExpressionPtr& part) { walk(part, visit); }, false).of(copy->node);
}

}  // namespace thresher::syntax
