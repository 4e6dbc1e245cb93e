#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "syntax/statements.h"
#include "types/logical_type.h"

namespace thresher {

/// The bound definition of a stored table. Its expressions have no subqueries, and name columns without
/// qualifiers. Each statement binds them anew, since they may read the clock or the time zone.
struct TableSchema {
  struct Column {
    /// Identifies the column for as long as it lives, whatever its name or position.
    uint32_t id = 0;
    std::string name;
    LogicalType type;
    /// NOT NULL.
    bool is_required = false;
    /// Null for none.
    syntax::ExpressionPtr default_value;
    /// Set for a generated column, which is computed when it is read. Its place in storage holds NULLs.
    syntax::ExpressionPtr generated;
    std::optional<std::string> comment;
  };

  struct Constraint {
    using Kind = syntax::ConstraintKind;

    Kind kind = Kind::Check;
    std::string name;
    /// The ids of a key's columns, or of those that a check reads.
    std::vector<uint32_t> columns;
    /// Set for a check.
    syntax::ExpressionPtr condition;
    /// For a foreign key: a table of the same schema, and the id of its column for each of `columns`.
    std::string referenced_table;
    std::vector<uint32_t> referenced_columns;

    bool is_unique_key() const { return kind == Kind::PrimaryKey || kind == Kind::Unique; }
    bool refers_to(std::string_view table) const;
  };

  /// An index holds no data. A unique one is a constraint, and any makes its first key a key column.
  struct Index {
    std::string name;
    bool is_unique = false;
    std::vector<syntax::ExpressionPtr> keys;
    std::optional<std::string> comment;
  };

  /// A primary key, a UNIQUE constraint or a unique index.
  struct UniqueKey {
    std::string name;
    bool is_primary = false;
    std::vector<syntax::ExpressionPtr> parts;
    /// The positions of the columns that the parts read.
    std::vector<size_t> columns;
    /// Whether the parts are just those columns.
    bool is_plain = false;
  };

  /// A schema without defaults or constraints.
  static TableSchema of(const std::vector<Field>& fields);
  std::vector<Field> fields() const;
  std::vector<bool> required_flags() const;

  std::optional<size_t> find_column(std::string_view name) const;
  /// Raises an error that names the table and points at the name, if there is no such column.
  size_t column_named(const syntax::Identifier& name, std::string_view table) const;
  /// The positions of the columns that are not generated.
  std::vector<size_t> stored_columns() const;
  /// Raises if no column has the id.
  size_t position_of(uint32_t id) const;
  std::vector<size_t> positions_of(const std::vector<uint32_t>& ids) const;
  std::vector<std::string> names_of(const std::vector<uint32_t>& ids) const;
  /// The positions of the columns that one of its expressions names, each once, in the order of the text.
  std::vector<size_t> columns_in(const syntax::ExpressionPtr& expression) const;
  /// The same with the columns that a generated one reads in its place, in ascending order.
  std::vector<size_t> stored_columns_in(const syntax::ExpressionPtr& expression) const;
  std::vector<UniqueKey> unique_keys() const;
  /// Whether the primary key or a UNIQUE constraint has just the columns of these ids, in any order.
  bool has_unique_constraint(const std::vector<uint32_t>& ids) const;
  /// Null if there is none.
  const Constraint* primary_key() const;
  /// The position of the first column of each key, foreign key and index, for
  /// `MemoryTable::with_key_columns`.
  std::vector<size_t> key_columns() const;

  std::vector<Column> columns;
  std::vector<Constraint> constraints;
  std::vector<Index> indexes;
};

}  // namespace thresher
