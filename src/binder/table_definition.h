#pragma once

#include "binder/bind_context.h"
#include "catalog/catalog_view.h"

namespace thresher {

/// A table's schema while CREATE TABLE, ALTER TABLE or CREATE INDEX adds to it. It checks all that it is
/// given, but not against the table's rows.
class TableDefinition {
 public:
  /// `schema` is empty for a new table.
  TableDefinition(const BindContext& context, SchemaRef place, std::string name, TableSchema schema = {})
      : context_(context), place_(std::move(place)), name_(std::move(name)), schema_(std::move(schema)) {}

  const TableSchema& schema() const { return schema_; }

  void add_columns(std::span<const syntax::ColumnDefinition> columns);
  /// A primary key makes its columns NOT NULL.
  void add_constraints(std::span<const syntax::ConstraintDefinition> constraints);
  void add_index(const syntax::CreateIndex& index);

  // These raise for a generated column.

  /// Null removes it.
  void set_default(const syntax::Identifier& column, const syntax::ExpressionPtr& value);
  void set_required(const syntax::Identifier& column, bool is_required);
  /// Returns the column's position.
  size_t set_type(const syntax::Alter::SetType& change);

 private:
  size_t stored_column(const syntax::Identifier& name, std::string_view use) const;
  std::vector<uint32_t> key_ids(const std::vector<syntax::Identifier>& names) const;
  /// The expression without the table's name before those of its columns.
  syntax::ExpressionPtr unqualified(const syntax::ExpressionPtr& expression) const;
  /// Binds over the columns that are not generated.
  ExprPtr bind(const syntax::ExpressionPtr& expression, std::string_view clause) const;
  void check_default(const TableSchema::Column& column) const;
  /// Gives a type to each generated column that has none.
  void check_generated_columns();
  TableSchema::Constraint bind_constraint(const syntax::ConstraintDefinition& written);
  void bind_reference(const syntax::ConstraintDefinition& written, TableSchema::Constraint& key) const;
  /// Whether a constraint or an index has it.
  bool has_name(const std::string& name) const;
  std::string unused_name(const syntax::Identifier& name) const;
  std::string name_for(const TableSchema::Constraint& constraint, const syntax::Identifier& given) const;

  const BindContext& context_;
  const SchemaRef place_;
  const std::string name_;
  TableSchema schema_;
};

}  // namespace thresher
