#include "binder/lake_writes.h"

#include <fmt/format.h>

#include "base/names.h"
#include "binder/bind_copy.h"
#include "binder/coercion.h"
#include "binder/relations.h"
#include "binder/table_definition.h"
#include "binder/table_expressions.h"
#include "binder/table_functions/lake_tables.h"
#include "formats/files/field_names.h"
#include "formats/parquet/parquet_encoder.h"
#include "functions/iceberg_transform.h"
#include "lake/data_files.h"
#include "syntax/parser.h"
#include "syntax/printer.h"
#include "types/temporal_types.h"
#include "types/value_text.h"

namespace thresher {

namespace {

lake::PartitionField bind_partition_term(const syntax::PartitionTerm& term,
                                         const std::vector<Field>& fields) {
  const std::optional<size_t> field = find_field(fields, term.column.text);
  if (!field) fail(ErrorKind::Binder, "There is no column named \"{}\" to partition by", term.column.text);
  const auto& [name, type] = fields[*field];
  if (!IcebergTransform::parse(term.transform).key_type(type))
    fail(ErrorKind::Binder, "Cannot partition by {} of \"{}\", which is {}", term.transform, name,
         type.to_string());
  const std::string kind = term.transform.substr(0, term.transform.find('['));
  return {*field, term.transform,
          kind == "identity" ? name : name + '_' + (kind == "truncate" ? "trunc" : kind)};
}

/// As SQL, whether `value` has a NULL where the field, or a part of it, takes none. Empty if all take NULLs.
std::string misplaced_null(const lake::LakeField& field, const std::string& value, size_t depth) {
  std::vector<std::string> reasons;
  if (field.is_required) reasons.push_back(value + " IS NULL");
  const std::string item = fmt::format("item{}", depth);
  for (const lake::LakeField& child : field.children) {
    const bool is_struct = field.type.id() == TypeId::Struct;
    const std::string inner = misplaced_null(
        child,
        is_struct ? fmt::format("struct_extract({}, {})", value, syntax::string_to_sql(child.name)) : item,
        depth + 1);
    if (inner.empty()) continue;
    reasons.push_back(is_struct ? fmt::format("({} IS NOT NULL AND {})", value, inner)
                                : fmt::format("len(list_filter({}, lambda {}: {})) > 0",
                                              child.is_map_entry ? "map_entries(" + value + ")" : value, item,
                                              inner));
  }
  return reasons.empty() ? "" : fmt::format("({})", fmt::join(reasons, " OR "));
}

/// Holds for every row, or raises. Null if the field takes any value.
ExprPtr null_check(const lake::LakeField& field, PlanColumn column, const std::string& table,
                   StatementContext& statement) {
  column.name = "given";
  const std::string has_null = misplaced_null(field, column.name, 0);
  if (has_null.empty()) return nullptr;
  const std::string message =
      fmt::format("NOT NULL is violated: the column \"{}\" of '{}' is given a NULL", field.name, table);
  const syntax::ExpressionPtr check = syntax::parse_expression(
      fmt::format("CASE WHEN {} THEN error({}) ELSE true END", has_null, syntax::string_to_sql(message)));
  return bind_over_columns(*check, {column}, "NOT NULL", statement);
}

ExprPtr partition_key(const lake::PartitionField& partition, const ExprPtr& value,
                      const lake::Snapshot& table) {
  const LogicalType type = lake::partition_key_type(table, partition);
  if (partition.transform == "void") return make_constant(Value(type));
  if (partition.transform == "identity" && !is_zoned(value->type.id())) return value;
  return make_call(kPartitionKey, {make_constant(Value::string(partition.transform)), value});
}

}  // namespace

FoundEntry lake_entry(const LakeName& name, const lake::SnapshotPtr& table) {
  TableSchema schema = TableSchema::of(lake::plain_fields(table->fields));
  for (size_t i = 0; i < table->fields.size(); ++i) {
    if (const Value& given = table->fields[i].default_value; !given.is_null())
      schema.columns[i].default_value = syntax::parse_expression(syntax::string_to_sql(value_text(given)));
  }
  const TableEntry definition{std::make_shared<const TableSchema>(std::move(schema))};
  return {name.schema, std::make_shared<const CatalogEntry>(name.name, definition), table};
}

lake::NewTable bind_new_lake_table(lake::Format format, std::vector<Field> fields,
                                   const syntax::TableOptions& options) {
  for (Field& field : fields) field.type = lake::column_type_for(field, format);
  lake::NewTable table{fields, std::vector<bool>(fields.size()), {}, options.properties};
  for (const syntax::PartitionTerm& term : options.partitions) {
    lake::PartitionField partition =
        locate_errors(term.column.offset, [&] { return bind_partition_term(term, fields); });
    const bool is_taken =
        std::ranges::count(table.partitions, partition.name, &lake::PartitionField::name) > 0 ||
        (partition.transform != "identity" && find_field(fields, partition.name));
    if (is_taken)
      fail_at(term.column.offset, ErrorKind::Binder, "A column or another partition is named \"{}\"",
              partition.name);
    table.partitions.push_back(std::move(partition));
  }
  return table;
}

std::vector<Field> bind_lake_columns(const syntax::TableElements& elements, const BindContext& context) {
  for (const syntax::ColumnDefinition& column : elements.columns) {
    if (column.default_value || column.generated)
      fail_at(column.name.offset, ErrorKind::NotImplemented,
              "Not supported: a default or a generated column in a lake table");
  }
  if (!elements.constraints.empty()) {
    fail_at(elements.constraints[0].name.offset, ErrorKind::NotImplemented,
            "Not supported: constraints in a lake table, other than NOT NULL");
  }
  TableDefinition definition(
      context, {context.catalog.catalog_named(std::string(kTemporaryCatalog)), std::string(kMainSchema)}, "");
  definition.add_columns(elements.columns);
  return definition.schema().fields();
}

Plan plan_lake_rows(const lake::SnapshotPtr& files, std::span<const TablePtr> others,
                    const BindContext& context) {
  StatementContext statement(context);
  std::vector<BoundQuery> parts;
  if (files) parts.push_back(scan_lake_table(files, statement));
  for (const TablePtr& table : others) parts.push_back(scan_table(table, statement.ids()));
  if (parts.size() == 1) return statement.finish(std::move(parts[0]));
  auto all = std::make_unique<UnionNode>();
  for (const PlanColumn& column : parts[0].columns)
    all->columns.push_back(statement.ids().column(column.type, column.name));
  for (BoundQuery& part : parts) {
    ExprList& values = all->branches.emplace_back();
    for (const PlanColumn& column : part.columns) values.push_back(column.reference());
    all->inputs.push_back(std::move(part.plan));
  }
  std::vector<PlanColumn> columns = all->columns;
  return statement.finish({std::move(all), std::move(columns)});
}

Plan plan_data_files(Plan rows, const lake::Snapshot& table, const lake::WriteRules& rules,
                     const BindContext& context) {
  StatementContext statement(context);
  IdSource& ids = statement.ids() = rows.ids;
  PlanPtr plan = std::move(rows.root);
  const bool keeps_order = is_ordered(*plan);
  std::vector<Definition> pending;
  const auto define = [&](const ExprPtr& value, const std::string& name) {
    return pending.emplace_back(ids.column(value->type, name), value).column;
  };
  const auto project = [&] { plan = make_project(std::move(plan), std::exchange(pending, {})); };

  std::vector<PlanColumn> columns;
  ExprList checks;
  for (size_t i = 0; i < table.fields.size(); ++i) {
    const lake::LakeField& field = table.fields[i];
    columns.push_back(define(convert(rows.result[i].reference(), field.type), field.name));
    if (ExprPtr check = null_check(field, columns.back(), table.path, statement))
      checks.push_back(std::move(check));
  }
  project();
  plan = make_filter(std::move(plan), std::move(checks));

  std::vector<PlanColumn> keys;
  for (const lake::PartitionField& partition : rules.partitions)
    keys.push_back(
        define(partition_key(partition, columns[partition.field].reference(), table), partition.name));
  project();
  plan = sort_by_partition(std::move(plan), keys, keeps_order, ids);

  std::vector<PlanColumn> written;
  for (const size_t field : lake::written_fields(table, rules)) {
    const PlanColumn& column = columns[field];
    written.push_back(define(make_cast(column.reference(), parquet_storage_type(column.type)), column.name));
  }
  for (const PlanColumn& key : keys)
    written.push_back(define(make_cast(key.reference(), TypeId::Varchar), key.name));
  project();
  return make_write({std::move(plan), std::move(written), ids}, "Write files of " + table.path);
}

}  // namespace thresher
