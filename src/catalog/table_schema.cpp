#include "catalog/table_schema.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/names.h"
#include "syntax/rewrite.h"

namespace thresher {

bool TableSchema::Constraint::refers_to(std::string_view table) const {
  return kind == Kind::ForeignKey && same_name(referenced_table, table);
}

TableSchema TableSchema::of(const std::vector<Field>& fields) {
  TableSchema schema;
  for (const auto& [name, type] : fields)
    schema.columns.push_back({static_cast<uint32_t>(schema.columns.size()), name, type});
  return schema;
}

std::vector<Field> TableSchema::fields() const {
  std::vector<Field> fields;
  for (const Column& column : columns) fields.push_back({column.name, column.type});
  return fields;
}

std::vector<bool> TableSchema::required_flags() const {
  std::vector<bool> flags;
  for (const Column& column : columns) flags.push_back(column.is_required);
  return flags;
}

std::optional<size_t> TableSchema::find_column(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns, [&](const Column& column) { return same_name(column.name, name); });
  return found != columns.end() ? std::optional<size_t>(found - columns.begin()) : std::nullopt;
}

size_t TableSchema::column_named(const syntax::Identifier& name, std::string_view table) const {
  if (const std::optional<size_t> position = find_column(name.text)) return *position;
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  fail_at(name.offset, ErrorKind::Binder, "Table \"{}\" has no column named \"{}\"{}", table, name.text,
          suggestion(name.text, names));
}

std::vector<size_t> TableSchema::stored_columns() const {
  std::vector<size_t> positions;
  for (size_t position = 0; position < columns.size(); ++position) {
    if (!columns[position].generated) positions.push_back(position);
  }
  return positions;
}

size_t TableSchema::position_of(uint32_t id) const {
  const auto found = std::ranges::find(columns, id, &Column::id);
  if (found == columns.end())
    fail(ErrorKind::IO, "A constraint is on the column {}, which its table lacks", id);
  return found - columns.begin();
}

std::vector<size_t> TableSchema::positions_of(const std::vector<uint32_t>& ids) const {
  std::vector<size_t> positions;
  for (const uint32_t id : ids) positions.push_back(position_of(id));
  return positions;
}

std::vector<std::string> TableSchema::names_of(const std::vector<uint32_t>& ids) const {
  std::vector<std::string> names;
  for (const uint32_t id : ids) names.push_back(columns[position_of(id)].name);
  return names;
}

std::vector<size_t> TableSchema::columns_in(const syntax::ExpressionPtr& expression) const {
  std::vector<size_t> positions;
  syntax::rewrite_names(expression, [&](const syntax::ColumnName& name) {
    // With a dot, it is a field of a column.
    const std::optional<size_t> position = find_column(name.table.empty() ? name.column : name.table);
    if (position && std::ranges::count(positions, *position) == 0) positions.push_back(*position);
    return name;
  });
  return positions;
}

std::vector<size_t> TableSchema::stored_columns_in(const syntax::ExpressionPtr& expression) const {
  std::set<size_t> reached;
  for (std::vector<size_t> pending = columns_in(expression); !pending.empty();) {
    const size_t position = pending.back();
    pending.pop_back();
    if (reached.insert(position).second && columns[position].generated)
      std::ranges::copy(columns_in(columns[position].generated), std::back_inserter(pending));
  }
  std::erase_if(reached, [&](size_t position) { return columns[position].generated != nullptr; });
  return {reached.begin(), reached.end()};
}

std::vector<TableSchema::UniqueKey> TableSchema::unique_keys() const {
  std::vector<UniqueKey> keys;
  for (const Constraint& constraint : constraints) {
    if (!constraint.is_unique_key()) continue;
    UniqueKey key{constraint.name,
                  constraint.kind == Constraint::Kind::PrimaryKey,
                  {},
                  positions_of(constraint.columns),
                  true};
    for (const size_t position : key.columns)
      key.parts.push_back(syntax::make_expression(0, syntax::ColumnName{"", columns[position].name}));
    keys.push_back(std::move(key));
  }
  const auto is_column = [](const syntax::ExpressionPtr& part) {
    const auto* name = part->as<syntax::ColumnName>();
    return name != nullptr && name->table.empty();
  };
  for (const Index& index : indexes) {
    if (!index.is_unique) continue;
    keys.push_back({index.name, false, index.keys,
                    columns_in(syntax::make_expression(0, syntax::Row{index.keys})),
                    std::ranges::all_of(index.keys, is_column)});
  }
  return keys;
}

bool TableSchema::has_unique_constraint(const std::vector<uint32_t>& ids) const {
  return std::ranges::any_of(constraints, [&](const Constraint& constraint) {
    return constraint.is_unique_key() && std::ranges::is_permutation(constraint.columns, ids);
  });
}

const TableSchema::Constraint* TableSchema::primary_key() const {
  const auto found = std::ranges::find(constraints, Constraint::Kind::PrimaryKey, &Constraint::kind);
  return found != constraints.end() ? &*found : nullptr;
}

std::vector<size_t> TableSchema::key_columns() const {
  std::set<size_t> positions;
  for (const Constraint& constraint : constraints) {
    if (constraint.kind != Constraint::Kind::Check) positions.insert(position_of(constraint.columns[0]));
  }
  for (const Index& index : indexes) {
    const auto* name = index.keys[0]->as<syntax::ColumnName>();
    if (const auto position =
            name != nullptr && name->table.empty() ? find_column(name->column) : std::nullopt)
      positions.insert(*position);
  }
  return {positions.begin(), positions.end()};
}

}  // namespace thresher
