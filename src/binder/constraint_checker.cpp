#include "binder/constraint_checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/coercion.h"
#include "binder/relations.h"
#include "binder/table_expressions.h"
#include "functions/aggregate_function.h"
#include "functions/comparison_key.h"
#include "syntax/printer.h"
#include "types/value_text.h"

namespace thresher {

namespace {

using syntax::ConstraintKind;

bool has_any_of(const std::vector<size_t>& fields, const std::vector<size_t>& wanted) {
  return std::ranges::find_first_of(fields, wanted) != fields.end();
}

/// As in `a: 1, b: x`.
std::string labelled(const std::vector<std::string>& labels, std::span<const Value> values) {
  constexpr size_t kLongestValue = 200;
  std::string text;
  for (size_t i = 0; i < labels.size(); ++i) {
    text += fmt::format("{}{}: {:.{}}", i > 0 ? ", " : "", labels[i],
                        value_text(values[i], StatementClock::current().zone), kLongestValue);
  }
  return text;
}

std::vector<PlanColumn> columns_named(const BoundQuery& rows, const std::vector<std::string>& names) {
  std::vector<PlanColumn> columns;
  for (const std::string& name : names)
    columns.push_back(*std::ranges::find(rows.columns, name, &PlanColumn::name));
  return columns;
}

/// A key with a NULL in it equals no other, and refers to nothing.
BoundQuery without_null_keys(BoundQuery keys) {
  ExprList terms;
  for (const PlanColumn& column : keys.columns) terms.push_back(make_not(make_is_null(column.reference())));
  return {make_filter(std::move(keys.plan), std::move(terms)), std::move(keys.columns)};
}

BoundQuery scan_columns(const MemoryTablePtr& table, const std::vector<std::string>& names, IdSource& ids) {
  BoundQuery rows = scan_table(table, ids);
  rows.columns = columns_named(rows, names);
  return rows;
}

/// The keys that `others` has too, or for an anti join lacks.
BoundQuery join_keys(JoinKind kind, BoundQuery keys, BoundQuery others) {
  ExprList conditions = pairwise_equal(keys.columns, others.columns);
  return {make_join(kind, std::move(keys.plan), std::move(others.plan), std::move(conditions)),
          std::move(keys.columns)};
}

AggregateNode::Call count_call(ExprList arguments, IdSource& ids) {
  std::vector<LogicalType> types;
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  const auto count = bind_aggregate_function("count", std::move(types));
  return {ids.column(count->result_type, "count"), count, std::move(arguments)};
}

/// Whether the statistics of whole rows of its table show that their keys all differ.
bool are_known_distinct(const TableSchema::UniqueKey& key, const MemoryTable& rows) {
  const auto ascends = [&](size_t field) {
    return !needs_comparison_key(rows.fields()[field].type) &&
           rows.summary(field).order == ValueOrder::StrictlyAscending;
  };
  return rows.row_count() <= 1 || (key.is_plain && std::ranges::any_of(key.columns, ascends));
}

/// Whether they show that the two tables have no key in common.
bool are_known_disjoint(const TableSchema::UniqueKey& key, const MemoryTable& rows,
                        const MemoryTable& others) {
  const auto is_below = [](const Value& max, const Value& min) {
    return !max.is_null() && !min.is_null() && std::is_lt(max.compare(min));
  };
  const auto separates = [&](size_t field) {
    if (needs_comparison_key(rows.fields()[field].type)) return false;
    const ColumnSummary ours = rows.summary(field);
    const ColumnSummary theirs = others.summary(field);
    return is_below(theirs.max, ours.min) || is_below(ours.max, theirs.min);
  };
  return others.row_count() == 0 || (key.is_plain && std::ranges::any_of(key.columns, separates));
}

}  // namespace

ExprList pairwise_equal(const std::vector<PlanColumn>& left, const std::vector<PlanColumn>& right) {
  ExprList conditions;
  for (size_t i = 0; i < left.size(); ++i)
    conditions.push_back(make_compare(Comparison::Equal, left[i].reference(), right[i].reference()));
  return conditions;
}

std::vector<PlanColumn> add_key_parts(const FoundEntry& table, const TableSchema::UniqueKey& key,
                                      BoundQuery& rows, StatementContext& statement) {
  if (key.is_plain && key.columns.size() == key.parts.size()) {
    std::vector<std::string> names;
    for (const size_t field : key.columns) names.push_back(table.table_schema().columns[field].name);
    return columns_named(rows, names);
  }
  std::vector<Definition> parts;
  for (const syntax::ExpressionPtr& part : key.parts) {
    const ExprPtr value = bind_stored(table, *part, rows.columns, 0, statement);
    parts.push_back({statement.ids().column(value->type, "key"), value});
  }
  rows.plan = make_project(std::move(rows.plan), parts);
  return columns_defined_by(parts);
}

std::vector<size_t> ConstraintChecker::fields_to_check(const TableSchema& schema,
                                                       const std::vector<size_t>& set_fields) {
  std::set<size_t> fields;
  const auto add_if_set = [&](const std::vector<size_t>& read) {
    if (has_any_of(read, set_fields)) fields.insert(read.begin(), read.end());
  };
  for (const TableSchema::Constraint& constraint : schema.constraints)
    add_if_set(schema.positions_of(constraint.columns));
  for (const TableSchema::UniqueKey& key : schema.unique_keys()) add_if_set(key.columns);
  for (const TableSchema::Column& column : schema.columns) {
    if (column.generated) add_if_set(schema.stored_columns_in(column.generated));
  }
  return {fields.begin(), fields.end()};
}

std::vector<std::pair<EntryPtr, const TableSchema::Constraint*>> ConstraintChecker::references(
    const std::vector<size_t>* set_fields) const {
  std::vector<std::pair<EntryPtr, const TableSchema::Constraint*>> found;
  if (std::ranges::none_of(schema_.constraints, &TableSchema::Constraint::is_unique_key)) return found;
  const std::string& name = table_.entry->name;
  for (const EntryPtr& listed : tables_referring_to(snapshot_, fold_case(table_.schema.name), name)) {
    const EntryPtr& child = same_name(listed->name, name) ? table_.entry : listed;
    for (const TableSchema::Constraint& key : child->as<TableEntry>()->schema->constraints) {
      if (key.refers_to(name) &&
          (set_fields == nullptr || has_any_of(schema_.positions_of(key.referenced_columns), *set_fields)))
        found.emplace_back(child, &key);
    }
  }
  return found;
}

std::vector<size_t> ConstraintChecker::referenced_fields(const std::vector<size_t>* set_fields) const {
  std::set<size_t> fields;
  for (const auto& [child, key] : references(set_fields))
    std::ranges::copy(schema_.positions_of(key->referenced_columns), std::inserter(fields, fields.end()));
  return {fields.begin(), fields.end()};
}

void ConstraintChecker::check_inserted(const MemoryTablePtr& rows, const MemoryTablePtr& others,
                                       std::span<const std::string> settled_keys) const {
  if (rows->row_count() == 0) return;
  std::vector<const TableSchema::Constraint*> checks;
  for (const TableSchema::Constraint& constraint : schema_.constraints) {
    if (constraint.kind == ConstraintKind::Check) checks.push_back(&constraint);
  }
  check_conditions(checks, rows);
  check_generated(rows);
  for (const TableSchema::UniqueKey& key : schema_.unique_keys()) {
    if (std::ranges::count(settled_keys, key.name) > 0) continue;
    if (!are_known_distinct(key, *rows)) {
      StatementContext statement(context_);
      refuse_repeats(key, scan_key(key, rows, statement), statement);
    }
    check_absent(key, rows, others);
  }
  for (const TableSchema::Constraint& constraint : schema_.constraints) {
    if (constraint.kind == ConstraintKind::ForeignKey) check_references(constraint, rows);
  }
}

void ConstraintChecker::check_updated(const MemoryTablePtr& rows,
                                      const std::vector<size_t>& set_fields) const {
  if (rows->row_count() == 0) return;
  const auto touched = [&](ConstraintKind kind) {
    std::vector<const TableSchema::Constraint*> constraints;
    for (const TableSchema::Constraint& constraint : schema_.constraints) {
      if (constraint.kind == kind && has_any_of(schema_.positions_of(constraint.columns), set_fields))
        constraints.push_back(&constraint);
    }
    return constraints;
  };
  check_conditions(touched(ConstraintKind::Check), rows);
  check_generated(rows);
  for (const TableSchema::UniqueKey& key : schema_.unique_keys()) {
    if (has_any_of(key.columns, set_fields)) check_unique(key, rows);
  }
  for (const TableSchema::Constraint* key : touched(ConstraintKind::ForeignKey)) check_references(*key, rows);
}

void ConstraintChecker::check_removed(const MemoryTablePtr& rows,
                                      const std::vector<size_t>* set_fields) const {
  if (rows->row_count() == 0) return;
  for (const auto& [child, key] : references(set_fields)) {
    const TableEntry& referring = *child->as<TableEntry>();
    const std::vector<std::string> names = schema_.names_of(key->referenced_columns);
    StatementContext statement(context_);
    IdSource& ids = statement.ids();
    BoundQuery gone =
        join_keys(JoinKind::Anti, scan_columns(rows, names, ids), scan_columns(table_.rows(), names, ids));
    BoundQuery used = scan_columns(referring.rows, referring.schema->names_of(key->columns), ids);
    if (const auto values =
            first_row(join_keys(JoinKind::Semi, std::move(gone), std::move(used)), statement)) {
      fail(ErrorKind::Constraint,
           "The key \"{}\" of \"{}\" is still referenced by \"{}\", through the foreign key \"{}\"",
           labelled(names, *values), table_.entry->name, child->name, key->name);
    }
  }
}

void ConstraintChecker::check_altered(const TableSchema& before, std::optional<size_t> retyped) const {
  const MemoryTablePtr& rows = table_.rows();
  if (rows->row_count() == 0) return;
  const auto is_retyped = [&](const std::vector<size_t>& fields) {
    return retyped && has_any_of(fields, {*retyped});
  };
  const auto lacks = [](const auto& named, const std::string& name) {
    return std::ranges::none_of(named, [&](const auto& each) { return each.name == name; });
  };
  bool has_new_generated = false;
  for (size_t field = 0; field < schema_.columns.size(); ++field) {
    const TableSchema::Column& column = schema_.columns[field];
    const bool is_new = field >= before.columns.size();
    if (column.is_required && (is_new || field == retyped || !before.columns[field].is_required))
      check_not_null(field);
    has_new_generated |=
        column.generated && (is_new || is_retyped(schema_.stored_columns_in(column.generated)));
  }
  if (has_new_generated) check_generated(rows);
  for (const TableSchema::Constraint& constraint : schema_.constraints) {
    if (!lacks(before.constraints, constraint.name) && !is_retyped(schema_.positions_of(constraint.columns)))
      continue;
    if (constraint.kind == ConstraintKind::Check) check_conditions({&constraint}, rows);
    if (constraint.kind == ConstraintKind::ForeignKey) check_references(constraint, rows);
  }
  const std::vector<TableSchema::UniqueKey> old_keys = before.unique_keys();
  for (const TableSchema::UniqueKey& key : schema_.unique_keys()) {
    if (lacks(old_keys, key.name) || is_retyped(key.columns)) check_unique(key, rows);
  }
}

std::optional<std::vector<Value>> ConstraintChecker::first_row(BoundQuery rows,
                                                               StatementContext& statement) const {
  rows.plan = make_limit(std::move(rows.plan), 1);
  BoxedRows found = context_.run(statement.finish(std::move(rows)));
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

void ConstraintChecker::check_not_null(size_t field) const {
  const std::string& name = schema_.columns[field].name;
  StatementContext statement(context_);
  BoundQuery rows = scan_columns(table_.rows(), {name}, statement.ids());
  rows.plan = make_filter(std::move(rows.plan), {make_is_null(rows.columns[0].reference())});
  if (first_row(std::move(rows), statement))
    fail(ErrorKind::Constraint, "NOT NULL constraint failed: {}.{}", table_.entry->name, name);
}

void ConstraintChecker::check_conditions(const std::vector<const TableSchema::Constraint*>& checks,
                                         const MemoryTablePtr& rows) const {
  if (checks.empty()) return;
  StatementContext statement(context_);
  BoundQuery scanned = scan_table(rows, statement.ids());
  // The result is the index of the first check that a row fails, and then the columns of each check.
  std::vector<PlanColumn> result{statement.ids().column(TypeId::BigInt, "check")};
  std::vector<size_t> starts;
  ExprList choice;
  for (const TableSchema::Constraint* check : checks) {
    choice.push_back(make_not(
        convert(bind_stored(table_, *check->condition, scanned.columns, 0, statement), TypeId::Boolean)));
    choice.push_back(make_big_integer(std::ssize(starts)));
    starts.push_back(result.size());
    std::ranges::copy(columns_named(scanned, schema_.names_of(check->columns)), std::back_inserter(result));
  }
  choice.push_back(make_constant(Value(TypeId::BigInt)));
  PlanPtr failing =
      make_filter(make_project(std::move(scanned.plan), {{result[0], make_case(std::move(choice))}}),
                  {make_not(make_is_null(result[0].reference()))});
  const auto row = first_row({std::move(failing), std::move(result)}, statement);
  if (!row) return;
  const auto index = static_cast<size_t>(row->front().as_integer());
  const TableSchema::Constraint& check = *checks[index];
  fail(ErrorKind::Constraint, "A row with \"{}\" violates the CHECK constraint \"{}\" of \"{}\": {}",
       labelled(schema_.names_of(check.columns), std::span(*row).subspan(starts[index])), check.name,
       table_.entry->name, syntax::to_sql(*check.condition));
}

/// A row on which a generated column fails would make every later query of that column fail.
void ConstraintChecker::check_generated(const MemoryTablePtr& rows) const {
  StatementContext statement(context_);
  BoundQuery scanned = scan_table(rows, statement.ids());
  const ColumnSet stored = column_ids(scanned.columns);
  if (!add_generated_columns(table_, scanned, 0, statement)) return;
  std::vector<AggregateNode::Call> counts;
  for (const PlanColumn& column : scanned.columns) {
    if (!stored.contains(column.id)) counts.push_back(count_call({column.reference()}, statement.ids()));
  }
  PlanPtr totals = make_aggregate(std::move(scanned.plan), {}, std::move(counts));
  std::vector<PlanColumn> columns = totals->output();
  try {
    context_.run(statement.finish({std::move(totals), std::move(columns)}));
  } catch (const Error& error) {
    using enum ErrorKind;
    if (error.kind() != Conversion && error.kind() != OutOfRange && error.kind() != InvalidInput) throw;
    fail(Constraint, "A generated column of \"{}\" cannot be computed for one of the rows: {}",
         table_.entry->name, error.what());
  }
}

BoundQuery ConstraintChecker::scan_key(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows,
                                       StatementContext& statement) const {
  BoundQuery scanned = scan_table(rows, statement.ids());
  scanned.columns = add_key_parts(table_, key, scanned, statement);
  return scanned;
}

void ConstraintChecker::refuse_repeats(const TableSchema::UniqueKey& key, BoundQuery keys,
                                       StatementContext& statement) const {
  keys = without_null_keys(std::move(keys));
  std::vector<Definition> groups;
  for (const PlanColumn& part : keys.columns)
    groups.push_back({statement.ids().column(part.type, part.name), part.reference()});
  const AggregateNode::Call count = count_call({}, statement.ids());
  PlanPtr repeated =
      make_filter(make_aggregate(std::move(keys.plan), groups, {count}),
                  {make_compare(Comparison::Greater, count.column.reference(), make_big_integer(1))});
  if (const auto values = first_row({std::move(repeated), columns_defined_by(groups)}, statement))
    fail_duplicate(key, *values);
}

void ConstraintChecker::check_absent(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows,
                                     const MemoryTablePtr& others) const {
  if (are_known_disjoint(key, *rows, *others)) return;
  StatementContext statement(context_);
  BoundQuery shared =
      join_keys(JoinKind::Semi, scan_key(key, others, statement), scan_key(key, rows, statement));
  if (const auto values = first_row(std::move(shared), statement)) fail_duplicate(key, *values);
}

void ConstraintChecker::check_unique(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows) const {
  if (are_known_distinct(key, *table_.rows())) return;
  StatementContext statement(context_);
  BoundQuery keys = scan_key(key, table_.rows(), statement);
  // Grouping the whole table costs less than a join with most of it.
  if (rows->row_count() < table_.rows()->row_count() / 2)
    keys = join_keys(JoinKind::Semi, std::move(keys), scan_key(key, rows, statement));
  refuse_repeats(key, std::move(keys), statement);
}

void ConstraintChecker::fail_duplicate(const TableSchema::UniqueKey& key,
                                       const std::vector<Value>& values) const {
  std::vector<std::string> labels;
  for (const syntax::ExpressionPtr& part : key.parts) {
    const auto* name = part->as<syntax::ColumnName>();
    labels.push_back(name != nullptr && name->table.empty() ? name->column : syntax::to_sql(*part));
  }
  fail(ErrorKind::Constraint, "Duplicate key \"{}\" violates the {} \"{}\" of \"{}\"",
       labelled(labels, values), key.is_primary ? "primary key" : "unique constraint", key.name,
       table_.entry->name);
}

EntryPtr ConstraintChecker::parent_of(const TableSchema::Constraint& key) const {
  return key.refers_to(table_.entry->name) ? table_.entry
                                           : referenced_table(snapshot_, fold_case(table_.schema.name), key);
}

void ConstraintChecker::check_references(const TableSchema::Constraint& key,
                                         const MemoryTablePtr& rows) const {
  const EntryPtr parent = parent_of(key);
  const TableEntry& referenced = *parent->as<TableEntry>();
  const std::vector<std::string> names = referenced.schema->names_of(key.referenced_columns);
  StatementContext statement(context_);
  BoundQuery unknown = join_keys(
      JoinKind::Anti, without_null_keys(scan_columns(rows, schema_.names_of(key.columns), statement.ids())),
      scan_columns(referenced.rows, names, statement.ids()));
  if (const auto values = first_row(std::move(unknown), statement)) {
    fail(ErrorKind::Constraint,
         "The key \"{}\" does not exist in \"{}\", which violates the foreign key \"{}\" of \"{}\"",
         labelled(names, *values), parent->name, key.name, table_.entry->name);
  }
}

}  // namespace thresher
