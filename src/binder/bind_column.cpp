#include "base/error.h"
#include "base/names.h"
#include "binder/expression_binder.h"

namespace thresher {

std::optional<std::string> last_name(const syntax::Expression& expression) {
  if (const auto* name = expression.as<syntax::ColumnName>()) return name->column;
  const auto* access = expression.as<syntax::FieldAccess>();
  return access != nullptr && last_name(*access->operand) ? std::optional(access->name) : std::nullopt;
}

void ExpressionBinder::define_alias(const std::string& name, size_t item,
                                    const syntax::Expression& expression) {
  aliases_[fold_case(name)].push_back({name, item, &expression});
}

ExprPtr ExpressionBinder::refer_to(const PlanColumn& column, size_t offset) {
  ExprPtr reference = column.reference();
  if (clause_.aggregation != nullptr) clause_.aggregation->note_reference(reference, offset);
  return reference;
}

Operand ExpressionBinder::bind_node(const syntax::ColumnName& name, const syntax::Expression& whole) {
  for (ExpressionBinder* level = this; level != nullptr; level = level->environment_.outer) {
    if (std::optional<Operand> parameter = level->find_lambda_parameter(name)) {
      if (level == this) return std::move(*parameter);
      fail(ErrorKind::NotImplemented, "Not supported: a lambda's parameter in a subquery");
    }
    if (std::optional<Operand> operand = level->resolve_here(name, whole.offset)) return std::move(*operand);
    if (std::optional<Operand> field = level->resolve_field_here(name, whole.offset))
      return std::move(*field);
  }
  for (ExpressionBinder* level = this; level != nullptr && name.table.empty();
       level = level->environment_.outer) {
    if (level->scope_.has_table(name.column)) return level->pack_table(name.column, whole.offset);
  }
  for (ExpressionBinder* level = this; level != nullptr; level = level->environment_.outer) {
    if (const Scope::Entry* entry = level->scope_.find_implicit(name))
      return {environment_.statement.implicit_value(level->refer_to(entry->column, whole.offset))};
  }
  // SQL writes these without parentheses.
  for (const char* function :
       {"current_catalog", "current_role", "current_schema", "current_user", "session_user"}) {
    if (name.table.empty() && same_name(name.column, function))
      return bind({syntax::Call{function}, whole.offset});
  }
  fail_unknown_column(name);
}

Operand ExpressionBinder::bind_node(const syntax::ColumnPosition& column, const syntax::Expression& whole) {
  const std::vector<const Scope::Entry*> entries = scope_.starred("");
  if (column.position > entries.size())
    fail(ErrorKind::Binder, "#{} is out of range: FROM has {} columns", column.position, entries.size());
  return {refer_to(entries[column.position - 1]->column, whole.offset)};
}

Operand ExpressionBinder::bind_node(const syntax::Columns&, const syntax::Expression&) {
  fail(ErrorKind::Binder, "COLUMNS is not allowed here");
}

std::optional<Operand> ExpressionBinder::resolve_field_here(const syntax::ColumnName& name, size_t offset) {
  if (name.table.empty()) return std::nullopt;
  const syntax::ColumnName owner{"", name.table};
  // A table of that name comes first, unless the column is known to have fields.
  if (sees_table(name.table)) {
    const Scope::Entry* entry = scope_.find(owner);
    const auto has_fields = [](const LogicalType& type) {
      return type.is_nested() || type.id() == TypeId::Json || type.id() == TypeId::Variant;
    };
    if (entry == nullptr || !has_fields(entry->column.type)) return std::nullopt;
  }
  const std::optional<Operand> operand = resolve_here(owner, offset);
  return operand ? std::optional(extract_field(*operand, name.column)) : std::nullopt;
}

bool ExpressionBinder::sees_table(const std::string& table) const {
  return scope_.has_table(table) || (environment_.outer != nullptr && environment_.outer->sees_table(table));
}

std::optional<Operand> ExpressionBinder::resolve_here(const syntax::ColumnName& name, size_t offset) {
  const Alias* alias = find_alias(name);
  if (const Scope::Entry* entry = scope_.find(name)) {
    ExprPtr column = refer_to(entry->column, offset);
    if (!alias || !clause_.prefers_aliases || clause_.aggregation->is_key(*column)) return Operand{column};
  }
  if (!alias) return std::nullopt;

  const StatementContext::Expansion expansion(environment_.statement);
  const Clause clause = clause_;
  clause_.prefers_aliases = false;
  clause_.visible_items = alias->item;
  std::vector<Operand> parameters = std::exchange(lambda_parameters_, {});
  Operand operand = bind(*alias->expression);
  lambda_parameters_ = std::move(parameters);
  if (!is_binding_key_ && is_volatile(*operand.expr))
    fail(ErrorKind::Binder,
         "The alias \"{}\" names a volatile expression, which would be computed again: use a subquery",
         alias->name);
  clause_ = clause;

  return operand;
}

const ExpressionBinder::Alias* ExpressionBinder::find_alias(const syntax::ColumnName& name) const {
  const auto candidates = name.table.empty() ? aliases_.find(fold_case(name.column)) : aliases_.end();
  if (candidates == aliases_.end()) return nullptr;
  const Alias* last_visible = nullptr;
  for (const Alias& alias : candidates->second) {
    if (alias.item < clause_.visible_items) last_visible = &alias;
  }
  return last_visible;
}

void ExpressionBinder::fail_unknown_column(const syntax::ColumnName& name) const {
  std::vector<std::string> tables;
  std::vector<std::string> columns;
  for (const ExpressionBinder* level = this; level != nullptr; level = level->environment_.outer) {
    for (std::string& table : level->scope_.table_names()) tables.push_back(std::move(table));
    for (std::string& column : level->scope_.column_names(name.table)) columns.push_back(std::move(column));
    for (const auto& [key, aliases] : level->aliases_) {
      if (level->find_alias({name.table, key})) columns.push_back(aliases.front().name);
    }
  }
  if (name.table.empty()) {
    fail(ErrorKind::Binder, "There is no column named \"{}\"{}", name.column,
         suggestion(name.column, columns));
  }
  if (columns.empty()) {
    fail(ErrorKind::Binder, "There is no table named \"{}\" in FROM{}", name.table,
         suggestion(name.table, tables));
  }
  fail(ErrorKind::Binder, "Table \"{}\" has no column named \"{}\"{}", name.table, name.column,
       suggestion(name.column, columns));
}

}  // namespace thresher
