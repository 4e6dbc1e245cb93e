#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/change_builder.h"
#include "binder/constraint_checker.h"
#include "binder/expression_binder.h"
#include "binder/table_expressions.h"
#include "binder/windowing.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

using UniqueKey = TableSchema::UniqueKey;

/// The rows that an INSERT is given, and the field of each of their columns.
BoundQuery bind_given_rows(const syntax::Insert& insert, const FoundEntry& table,
                           const Environment& environment, std::vector<size_t>& fields) {
  if (!insert.query) return {make_single_row()};
  if (insert.by_name) {
    BoundQuery rows = bind_query(*insert.query, environment);
    std::vector<syntax::Identifier> names;
    for (const PlanColumn& column : rows.columns) names.push_back({column.name, insert.query->offset});
    fields = find_written_fields(names, table);
    return rows;
  }
  const TableSchema& schema = table.table_schema();
  fields = insert.columns.empty() ? schema.stored_columns() : find_written_fields(insert.columns, table);
  ValuesTarget target{.bind_default = [&](size_t column, size_t offset) {
    return bind_default(table, fields[column], offset, environment.statement);
  }};
  for (const size_t field : fields) target.types.push_back(schema.columns[field].type);
  BoundQuery rows = bind_query(*insert.query, environment, target);
  if (rows.columns.size() != fields.size()) {
    fail_at(insert.query->offset, ErrorKind::Binder, "INSERT INTO \"{}\" needs {} columns, but is given {}",
            insert.target.table.text, fields.size(), rows.columns.size());
  }
  return rows;
}

/// The same rows with all the columns of the table.
BoundQuery bind_new_rows(const syntax::Insert& insert, const FoundEntry& table,
                         const Environment& environment, std::vector<size_t>& given_fields) {
  const TableSchema& schema = table.table_schema();
  BoundQuery rows = bind_given_rows(insert, table, environment, given_fields);
  FieldValues given;
  for (size_t i = 0; i < given_fields.size(); ++i) {
    given[given_fields[i]] = locate_errors(insert.query->offset, [&] {
      return convert(rows.columns[i].reference(), schema.columns[given_fields[i]].type);
    });
  }
  std::vector<Definition> definitions;
  for (const auto& [field, value] :
       with_defaults(std::move(given), table, insert.target.table.offset, environment.statement))
    definitions.push_back(
        {environment.statement.ids().column(schema.columns[field].type, schema.columns[field].name), value});
  return {make_project(std::move(rows.plan), definitions), columns_defined_by(definitions)};
}

/// The keys whose conflicts the clause is about.
std::vector<UniqueKey> conflict_keys(const syntax::ConflictClause& clause, const FoundEntry& table) {
  const auto texts = [](const std::vector<syntax::ExpressionPtr>& parts) {
    std::set<std::string> all;
    for (const syntax::ExpressionPtr& part : parts) all.insert(fold_case(syntax::to_sql(*part)));
    return all;
  };
  const std::string& name = table.entry->name;
  for (const syntax::ExpressionPtr& part : clause.key) {
    if (const auto* column = part->as<syntax::ColumnName>(); column != nullptr && column->table.empty())
      table.table_schema().column_named({column->column, part->offset}, name);
  }
  std::vector<UniqueKey> keys = table.table_schema().unique_keys();
  if (!clause.key.empty() || !clause.constraint.text.empty()) {
    const auto named = std::ranges::find_if(keys, [&](const UniqueKey& key) {
      return clause.key.empty() ? same_name(key.name, clause.constraint.text)
                                : texts(key.parts) == texts(clause.key);
    });
    if (named != keys.end()) return {*named};
    fail_at(clause.offset, ErrorKind::Binder,
            "The table \"{}\" has no primary key, UNIQUE constraint or unique index {}", name,
            clause.key.empty() ? "of that name" : "on just these columns");
  }
  if (keys.empty())
    fail_at(clause.offset, ErrorKind::Binder,
            "The table \"{}\" has no key on which rows could conflict. MERGE needs none", name);
  if (keys.size() > 1 && clause.action != syntax::ConflictClause::Action::Nothing) {
    fail_at(clause.offset, ErrorKind::Binder,
            "The table \"{}\" has several keys. Name one, as in ON CONFLICT (columns) DO UPDATE", name);
  }
  return keys;
}

/// Numbers the rows, unless there is only one.
std::optional<PlanColumn> add_position(BoundQuery& rows, IdSource& ids) {
  if (has_one_row(*rows.plan)) return std::nullopt;
  PlanColumn position = ids.column(TypeId::BigInt, "position");
  rows.plan = number_rows(std::move(rows.plan), position);
  return position;
}

/// Keeps the first row of each key, and all those whose key has a NULL.
PlanPtr first_of_each_key(PlanPtr rows, const std::vector<PlanColumn>& key, const PlanColumn& position,
                          IdSource& ids) {
  const PlanColumn rank = ids.column(TypeId::BigInt, "rank");
  ExprList parts;
  ExprList reasons{make_compare(Comparison::Equal, rank.reference(), make_big_integer(1))};
  for (const PlanColumn& part : key) reasons.push_back(make_is_null(parts.emplace_back(part.reference())));
  return make_filter(number_rows(std::move(rows), rank, std::move(parts), {{position.reference()}}),
                     {make_or(reasons)});
}

/// Drops the rows that have a key of the table, or of an earlier row.
void drop_conflicts(BoundQuery& rows, const FoundEntry& table, const std::vector<UniqueKey>& keys,
                    StatementContext& statement) {
  const std::optional<PlanColumn> position = add_position(rows, statement.ids());
  std::vector<std::vector<PlanColumn>> key_columns;
  for (const UniqueKey& key : keys) {
    BoundQuery stored = scan_table(table.rows(), statement.ids());
    ExprList conditions = pairwise_equal(key_columns.emplace_back(add_key_parts(table, key, rows, statement)),
                                         add_key_parts(table, key, stored, statement));
    rows.plan =
        make_join(JoinKind::Anti, std::move(rows.plan), std::move(stored.plan), std::move(conditions));
    statement.deepen(0);
  }
  if (!position) return;
  for (const std::vector<PlanColumn>& key : key_columns)
    rows.plan = first_of_each_key(std::move(rows.plan), key, *position, statement.ids());
  rows.plan = make_sort(std::move(rows.plan), {{position->reference()}});
}

/// OR REPLACE sets the columns that the statement gives, apart from the key unless there are no others.
FieldValues replacing_values(const BoundQuery& rows, const std::vector<size_t>& given_fields,
                             const UniqueKey& key) {
  FieldValues values;
  for (const size_t field : given_fields) {
    if (!key.is_plain || std::ranges::count(key.columns, field) == 0)
      values[field] = rows.columns[field].reference();
  }
  if (values.empty()) values[key.columns[0]] = rows.columns[key.columns[0]].reference();
  return values;
}

}  // namespace

InsertPlan plan_insert(const syntax::Insert& insert, const FoundEntry& table, const BindContext& context) {
  StatementContext statement(context);
  CommonTables common_tables(insert.target.with, {statement});
  std::vector<size_t> given_fields;
  BoundQuery rows = bind_new_rows(insert, table, {statement, nullptr, &common_tables}, given_fields);
  std::vector<std::string> settled_keys;
  if (insert.conflict) {
    const std::vector<UniqueKey> keys = conflict_keys(*insert.conflict, table);
    drop_conflicts(rows, table, keys, statement);
    for (const UniqueKey& key : keys) settled_keys.push_back(key.name);
  }
  return {make_write(statement.finish(std::move(rows)), "Insert into " + table.entry->name),
          std::move(settled_keys)};
}

ChangePlan plan_changes(const syntax::Insert& upsert, const FoundEntry& table, const BindContext& context) {
  const syntax::ConflictClause& conflict = upsert.conflict.value();
  const UniqueKey key = conflict_keys(conflict, table)[0];
  ChangeBuilder builder(upsert.target, table, context);
  StatementContext& statement = builder.statement();
  std::vector<size_t> given_fields;
  BoundQuery rows = bind_new_rows(upsert, table, builder.environment(), given_fields);
  ChangeBuilder::Clause insertion{make_not(builder.is_in_table()), RowChange::Insert};
  for (size_t field = 0; field < rows.columns.size(); ++field)
    insertion.values[field] = rows.columns[field].reference();
  builder.add(std::move(insertion));

  add_generated_columns(table, rows, upsert.target.table.offset, statement);
  const std::optional<PlanColumn> position = add_position(rows, statement.ids());
  const std::vector<PlanColumn> new_key = add_key_parts(table, key, rows, statement);
  if (position) rows.plan = first_of_each_key(std::move(rows.plan), new_key, *position, statement.ids());
  ExprList conditions = pairwise_equal(new_key, add_key_parts(table, key, builder.scan(), statement));
  PlanPtr plan =
      make_join(JoinKind::Left, std::move(rows.plan), std::move(builder.scan().plan), std::move(conditions));

  Scope scope = builder.scope();
  for (const PlanColumn& column : rows.columns) scope.add({"excluded", column, Scope::Visibility::Qualified});
  ExpressionBinder binder(builder.environment(), scope, {"DO UPDATE"});
  builder.add({conflict.where ? binder.bind_condition(*conflict.where) : nullptr, RowChange::Update,
               conflict.action == syntax::ConflictClause::Action::Replace
                   ? replacing_values(rows, given_fields, key)
                   : builder.bind_assignments(conflict.assignments, binder)});
  plan = join_subqueries(std::move(plan), binder.take_subqueries(), statement);

  ChangePlan changes =
      builder.finish(std::move(plan), !position, position, "Upsert into " + table.entry->name);
  if (std::ranges::find_first_of(key.columns, changes.layout.set_fields) == key.columns.end())
    changes.settled_keys.push_back(key.name);
  return changes;
}

}  // namespace thresher
