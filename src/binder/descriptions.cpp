#include "binder/descriptions.h"

#include <algorithm>
#include "plan/nodes.h"
#include "scan/table.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

/// The table under operators that neither pad nor merge rows, if any.
const ScanNode* only_table(const PlanNode& plan) {
  using enum NodeKind;
  const bool passes_rows =
      plan.kind == Filter || plan.kind == Project || plan.kind == Sort || plan.kind == Limit;
  return passes_rows ? only_table(*plan.inputs[0]) : plan.as<ScanNode>();
}

Value key_of_column(const TableSchema& schema, const TableSchema::Column& column) {
  Value key;
  for (const TableSchema::Constraint& constraint : schema.constraints) {
    if (!constraint.is_unique_key() || std::ranges::count(constraint.columns, column.id) == 0) continue;
    if (&constraint == schema.primary_key()) return Value::string("PRI");
    key = Value::string("UNI");
  }
  return key;
}

}  // namespace

std::vector<ColumnDescription> describe_columns(const BoundQuery& query, StatementContext& statement) {
  std::unordered_map<ColumnId, const TableSchema::Column*> definitions;
  const ScanNode* scan = only_table(*query.plan);
  const TableSchema* schema = scan != nullptr ? statement.schema_of(*scan->table) : nullptr;
  if (schema != nullptr) {
    for (const ScanNode::Column& read : scan->columns) {
      if (read.field < schema->columns.size())
        definitions.emplace(read.column.id, &schema->columns[read.field]);
    }
  }
  std::vector<ColumnDescription> descriptions;
  for (const PlanColumn& column : query.columns) {
    const TableSchema::Column* definition = definitions[column.id];
    descriptions.push_back(
        {column.name, column.type, Value::string(definition && definition->is_required ? "NO" : "YES"),
         definition ? key_of_column(*schema, *definition) : Value(),
         definition && definition->default_value ? Value::string(syntax::to_sql(*definition->default_value))
                                                 : Value()});
  }
  return descriptions;
}

BoundQuery constant_rows(const std::vector<Field>& fields, const BoxedRows& rows, IdSource& ids) {
  auto node = std::make_unique<ValuesNode>();
  for (const auto& [name, type] : fields) node->columns.push_back(ids.column(type, name));
  for (const std::vector<Value>& row : rows) {
    ExprList& values = node->rows.emplace_back();
    for (size_t i = 0; i < fields.size(); ++i)
      values.push_back(make_constant(i < row.size() && !row[i].is_null() ? row[i] : Value(fields[i].type)));
  }
  std::vector<PlanColumn> columns = node->columns;
  return {std::move(node), std::move(columns)};
}

}  // namespace thresher
