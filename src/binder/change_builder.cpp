#include "binder/change_builder.h"

#include <algorithm>

#include "base/error.h"
#include "binder/constraint_checker.h"
#include "binder/expression_binder.h"
#include "binder/table_expressions.h"

namespace thresher {

FoundEntry find_table_to_write(const syntax::QualifiedName& name, const CatalogView& catalog) {
  return locate_errors(name.offset, [&] {
    std::optional<FoundEntry> found = catalog.find(Namespace::Relation, name.qualifiers, name.text);
    if (!found) catalog.fail_unknown_table(name);
    if (found->entry->as<TableEntry>() == nullptr)
      fail(ErrorKind::Catalog, "\"{}\" is a view, and only a table takes INSERT, UPDATE or DELETE",
           name.text);
    catalog.transaction().check_writable(found->schema.catalog);
    return std::move(*found);
  });
}

std::vector<size_t> find_written_fields(const std::vector<syntax::Identifier>& columns,
                                        const FoundEntry& table) {
  const TableSchema& schema = table.table_schema();
  std::vector<size_t> fields;
  std::vector<bool> is_listed(schema.columns.size());
  for (const syntax::Identifier& name : columns) {
    // Most lists follow the table's order, which spares a wide table a search for each name.
    const size_t next = fields.empty() ? 0 : fields.back() + 1;
    const size_t field = next < is_listed.size() && schema.columns[next].name == name.text
                             ? next
                             : schema.column_named(name, table.entry->name);
    if (is_listed[field]) fail_at(name.offset, ErrorKind::Binder, "Column \"{}\" is listed twice", name.text);
    if (schema.columns[field].generated)
      fail_at(name.offset, ErrorKind::Binder, "Column \"{}\" is generated, and cannot be written", name.text);
    is_listed[fields.emplace_back(field)] = true;
  }
  return fields;
}

FieldValues with_defaults(FieldValues values, const FoundEntry& table, size_t offset,
                          StatementContext& statement) {
  for (size_t field = 0; field < table.table_schema().columns.size(); ++field) {
    if (!values.contains(field)) values.emplace(field, bind_default(table, field, offset, statement));
  }
  return values;
}

Scope target_scope(const syntax::WriteTarget& target, const FoundEntry& table, const BoundQuery& rows) {
  return target.alias.empty() ? scope_of(rows, table.entry->name, qualifiers_of(table.schema))
                              : scope_of(rows, target.alias);
}

bool has_one_row(const PlanNode& plan) {
  if (const auto* values = plan.as<ValuesNode>()) return values->rows.size() == 1;
  return plan.kind == NodeKind::Project && has_one_row(*plan.inputs[0]);
}

ChangeBuilder::ChangeBuilder(const syntax::WriteTarget& target, const FoundEntry& table,
                             const BindContext& context)
    : target_(target),
      table_(table),
      statement_(context),
      common_tables_(target.with, {statement_}),
      scan_(bind_entry(table, target.table.offset, statement_)),
      row_id_(scan_.implicit.value()),
      scope_(target_scope(target, table, scan_)) {
  if (!table.lake_rows) statement_.read_row_id(row_id_.id);
}

ExprPtr ChangeBuilder::bind_value(size_t field, const syntax::Expression& value, ExpressionBinder& binder) {
  if (value.as<syntax::Default>()) return bind_default(table_, field, value.offset, statement_);
  return locate_errors(value.offset,
                       [&] { return convert(binder.bind(value).expr, scan_.columns[field].type); });
}

FieldValues ChangeBuilder::bind_assignments(std::span<const syntax::Assignment> assignments,
                                            ExpressionBinder& binder) {
  std::vector<syntax::Identifier> names;
  for (const syntax::Assignment& assignment : assignments) names.push_back(assignment.column);
  const std::vector<size_t> fields = find_written_fields(names, table_);
  FieldValues values;
  for (size_t i = 0; i < fields.size(); ++i)
    values[fields[i]] = bind_value(fields[i], *assignments[i].value, binder);
  return values;
}

ChangeLayout ChangeBuilder::choose_fields() const {
  ChangeLayout layout;
  std::set<size_t> set_fields;
  for (const Clause& clause : clauses_) {
    if (clause.change) layout.changes.insert(*clause.change);
    if (clause.change != RowChange::Update) continue;
    for (const auto& [field, value] : clause.values) set_fields.insert(field);
  }
  layout.set_fields.assign(set_fields.begin(), set_fields.end());
  const TableSchema& schema = table_.table_schema();
  const bool returns = !target_.returning.empty();
  if (table_.lake_rows) {
    // An updated row is deleted, and added again whole.
    if (layout.changes.contains(RowChange::Update)) layout.updated_fields = schema.stored_columns();
    if (layout.changes.contains(RowChange::Delete) && returns)
      layout.deleted_fields = schema.stored_columns();
    return layout;
  }
  const ConstraintChecker checker(statement_.context(), table_,
                                  statement_.catalog().transaction().snapshot(table_.schema.catalog));
  if (layout.changes.contains(RowChange::Update)) {
    layout.updated_fields =
        returns ? schema.stored_columns() : ConstraintChecker::fields_to_check(schema, layout.set_fields);
    layout.replaced_fields = checker.referenced_fields(&layout.set_fields);
  }
  if (layout.changes.contains(RowChange::Delete))
    layout.deleted_fields = returns ? schema.stored_columns() : checker.referenced_fields(nullptr);
  return layout;
}

PlanPtr ChangeBuilder::choose_clause(PlanPtr rows) {
  if (clauses_.size() == 1 && clauses_[0].change)
    return make_filter(std::move(rows),
                       clauses_[0].condition ? conjuncts_of(clauses_[0].condition) : ExprList());
  const ExprPtr none = make_constant(Value(TypeId::BigInt));
  ExprList choice;
  for (size_t i = 0; i < clauses_.size(); ++i) {
    choice.push_back(clauses_[i].condition ? clauses_[i].condition : make_boolean(true));
    choice.push_back(clauses_[i].change ? make_big_integer(static_cast<int64_t>(i)) : none);
  }
  choice.push_back(none);
  const PlanColumn number = statement_.ids().column(TypeId::BigInt, "clause");
  clause_number_ = number.reference();
  return make_filter(
      make_project(std::move(rows), {{number, choice.size() > 1 ? make_case(std::move(choice)) : none}}),
      {make_not(make_is_null(clause_number_))});
}

ExprPtr ChangeBuilder::by_clause(const LogicalType& type,
                                 const std::function<ExprPtr(const Clause&)>& value_of) const {
  if (!clause_number_) return value_of(clauses_[0]);
  ExprList choice;
  // A column or a constant can stand for the rows of other clauses too, since it neither fails nor has
  // effects.
  ExprPtr otherwise;
  for (size_t i = 0; i < clauses_.size(); ++i) {
    const ExprPtr value = value_of(clauses_[i]);
    if (!value || (otherwise && same_expression(*value, *otherwise))) continue;
    if (!otherwise && (value->kind == ExprKind::Column || value->kind == ExprKind::Constant)) {
      otherwise = value;
      continue;
    }
    choice.push_back(
        make_compare(Comparison::Equal, clause_number_, make_big_integer(static_cast<int64_t>(i))));
    choice.push_back(value);
  }
  choice.push_back(otherwise ? otherwise : make_constant(Value(type)));
  return choice.size() > 1 ? make_case(std::move(choice)) : choice[0];
}

ChangePlan ChangeBuilder::finish(PlanPtr rows, bool is_ordered, const std::optional<PlanColumn>& position,
                                 std::string action) {
  ChangeLayout layout = choose_fields();
  rows = choose_clause(std::move(rows));
  if (!is_ordered) {
    std::vector<SortNode::Key> order{{row_id_.reference()}};
    if (position) order.push_back({position->reference()});
    rows = make_sort(std::move(rows), std::move(order));
  }

  std::vector<Definition> written;
  const auto add = [&](const std::string& name, const ExprPtr& value) {
    written.push_back({statement_.ids().column(value->type, name), value});
    return written.size() - 1;
  };
  const auto has = [](const std::vector<size_t>& fields, size_t field) {
    return std::ranges::binary_search(fields, field);
  };
  for (size_t field = 0; field < scan_.columns.size(); ++field) {
    const PlanColumn& old = scan_.columns[field];
    const bool is_updated = has(layout.set_fields, field) || has(layout.updated_fields, field);
    if (!is_updated && !layout.changes.contains(RowChange::Insert)) continue;
    layout.new_values[field] =
        add(old.name, by_clause(old.type, [&](const Clause& clause) -> ExprPtr {
              if (const auto given = clause.values.find(field); given != clause.values.end())
                return given->second;
              return is_updated && clause.change == RowChange::Update ? old.reference() : nullptr;
            }));
  }
  for (size_t field = 0; field < scan_.columns.size(); ++field) {
    if (has(layout.replaced_fields, field) || has(layout.deleted_fields, field))
      layout.old_values[field] = add(scan_.columns[field].name, scan_.columns[field].reference());
  }
  if (layout.changes.contains(RowChange::Error))
    layout.message =
        add("message", by_clause(TypeId::Varchar, [](const Clause& clause) { return clause.message; }));
  if (layout.changes.size() > 1) {
    layout.change =
        add("change", by_clause(TypeId::UTinyInt, [](const Clause& clause) {
              return clause.change
                         ? make_constant(Value::integer(TypeId::UTinyInt, static_cast<int>(*clause.change)))
                         : nullptr;
            }));
  }
  std::vector<PlanColumn> columns = columns_defined_by(written);
  layout.row_id = columns.size();
  columns.push_back(row_id_);
  Plan plan = statement_.finish({make_project(std::move(rows), std::move(written)), std::move(columns)});
  return {make_write(std::move(plan), std::move(action)), std::move(layout)};
}

}  // namespace thresher
