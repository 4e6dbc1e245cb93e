#include "catalog/definition_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

using syntax::name_to_sql;
using syntax::to_exact_sql;

std::string names_sql(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name_to_sql(name);
  return text;
}

std::string type_sql(const LogicalType& type) {
  return type.id() == TypeId::Null ? "\"NULL\"" : type.to_string();
}

std::string table_elements_sql(const CatalogView& view, const FoundEntry& table) {
  const TableSchema& schema = table.table_schema();
  const TableSchema::Constraint* primary = schema.primary_key();
  std::vector<std::string> elements;
  for (const TableSchema::Column& column : schema.columns) {
    std::string& text = elements.emplace_back(name_to_sql(column.name) + " " + type_sql(column.type));
    if (column.default_value) text += fmt::format(" DEFAULT({})", to_exact_sql(*column.default_value));
    if (column.generated) text += fmt::format(" GENERATED ALWAYS AS({})", to_exact_sql(*column.generated));
    if (column.is_required && (primary == nullptr || std::ranges::count(primary->columns, column.id) == 0))
      text += " NOT NULL";
  }
  for (const TableSchema::Constraint& constraint : schema.constraints) {
    const bool is_named = constraint.name != usual_name(view, table, constraint);
    if (!is_named && constraint.is_unique_key() && constraint.columns.size() == 1) {
      elements[schema.position_of(constraint.columns[0])] +=
          &constraint == primary ? " PRIMARY KEY" : " UNIQUE";
    } else {
      elements.push_back((is_named ? "CONSTRAINT " + name_to_sql(constraint.name) + " " : "") +
                         constraint_sql(view, table, constraint));
    }
  }
  return fmt::format("({})", fmt::join(elements, ", "));
}

/// What follows the object's name.
std::string body_sql(const CatalogView& view, const FoundEntry& found) {
  const CatalogEntry& entry = *found.entry;
  if (const auto* stored = entry.as<ViewEntry>()) {
    std::vector<std::string> names;
    for (const syntax::Identifier& name : stored->column_names) names.push_back(name.text);
    return (names.empty() ? "" : " (" + names_sql(names) + ")") + " AS " + stored->text;
  }
  if (const auto* sequence = entry.as<SequenceEntry>()) {
    const SequenceRules& rules = sequence->rules;
    return fmt::format(" INCREMENT BY {} MINVALUE {} MAXVALUE {} START {} {}CYCLE", rules.increment,
                       rules.min, rules.max, rules.start, rules.cycles ? "" : "NO ");
  }
  if (const auto* macro = entry.as<syntax::Macro>()) return macro->text;
  if (const auto* type = entry.as<LogicalType>()) return " AS " + type_sql(*type);
  return entry.as<TableEntry>() != nullptr ? table_elements_sql(view, found) : "";
}

std::string own_name_sql(const FoundEntry& found) {
  const std::string& name = found.entry->name;
  return found.entry->as<SchemaEntry>() != nullptr ? name_to_sql(name) : qualified_sql(found.schema, name);
}

}  // namespace

std::string qualified_sql(const SchemaRef& schema, std::string_view name) {
  return (schema.name == kMainSchema ? "" : name_to_sql(schema.name) + ".") + name_to_sql(name);
}

std::string definition_sql(const CatalogView& view, const FoundEntry& found) {
  const auto* stored = found.entry->as<ViewEntry>();
  if (found.entry->as<RegisteredEntry>() != nullptr || (stored != nullptr && stored->text.empty())) return "";
  return fmt::format("CREATE {}{} {}{};", found.schema.catalog->is_temporary() ? "TEMP " : "",
                     upper_case(found.entry->noun()), own_name_sql(found), body_sql(view, found));
}

std::vector<std::string> index_keys_sql(const TableSchema::Index& index) {
  std::vector<std::string> keys;
  for (const syntax::ExpressionPtr& key : index.keys)
    keys.push_back(key->as<syntax::ColumnName>() ? to_exact_sql(*key) : "(" + to_exact_sql(*key) + ")");
  return keys;
}

std::string index_sql(const FoundEntry& table, const TableSchema::Index& index) {
  return fmt::format("CREATE {}INDEX {} ON {}({});", index.is_unique ? "UNIQUE " : "",
                     name_to_sql(index.name), own_name_sql(table), fmt::join(index_keys_sql(index), ", "));
}

std::vector<std::string> comments_sql(const FoundEntry& found) {
  std::vector<std::string> statements;
  const auto add = [&](std::string_view kind, const std::string& name,
                       const std::optional<std::string>& text) {
    if (text)
      statements.push_back(fmt::format("COMMENT ON {} {} IS {};", kind, name, syntax::string_to_sql(*text)));
  };
  const std::string name = own_name_sql(found);
  add(upper_case(found.entry->noun()), name, found.entry->comment);
  if (const auto* view = found.entry->as<ViewEntry>()) {
    for (const auto& [column, text] : view->column_comments)
      add("COLUMN", name + "." + name_to_sql(column), text);
  }
  if (const auto* table = found.entry->as<TableEntry>()) {
    for (const TableSchema::Column& column : table->schema->columns)
      add("COLUMN", name + "." + name_to_sql(column.name), column.comment);
    for (const TableSchema::Index& index : table->schema->indexes)
      add("INDEX", qualified_sql(found.schema, index.name), index.comment);
  }
  return statements;
}

std::string constraint_sql(const CatalogView& view, const FoundEntry& table,
                           const TableSchema::Constraint& constraint) {
  using enum syntax::ConstraintKind;
  if (constraint.kind == Check) return fmt::format("CHECK({})", to_exact_sql(*constraint.condition));
  const std::string columns = names_sql(table.table_schema().names_of(constraint.columns));
  if (constraint.kind != ForeignKey)
    return fmt::format("{}({})", constraint.kind == Unique ? "UNIQUE" : "PRIMARY KEY", columns);
  return fmt::format("FOREIGN KEY ({}) REFERENCES {}({})", columns,
                     qualified_sql(table.schema, constraint.referenced_table),
                     names_sql(referenced_names(view, table, constraint)));
}

std::vector<std::string> referenced_names(const CatalogView& view, const FoundEntry& table,
                                          const TableSchema::Constraint& constraint) {
  if (constraint.kind != syntax::ConstraintKind::ForeignKey) return {};
  const EntryPtr parent = constraint.refers_to(table.entry->name)
                              ? table.entry
                              : referenced_table(view.transaction().snapshot(table.schema.catalog),
                                                 fold_case(table.schema.name), constraint);
  return parent->as<TableEntry>()->schema->names_of(constraint.referenced_columns);
}

std::string usual_name(const CatalogView& view, const FoundEntry& table,
                       const TableSchema::Constraint& constraint) {
  static constexpr std::array kSuffixes{"pkey", "key", "check", "fkey"};
  std::string name = table.entry->name + "_";
  for (const std::string& column : table.table_schema().names_of(constraint.columns))
    name += fold_case(column) + "_";
  for (const std::string& column : referenced_names(view, table, constraint)) name += fold_case(column) + "_";
  return name + kSuffixes[static_cast<size_t>(constraint.kind)];
}

}  // namespace thresher
