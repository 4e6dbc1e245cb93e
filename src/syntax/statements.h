#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "syntax/tree.h"

namespace thresher::syntax {

struct Statement;

/// What CREATE does when the name is taken.
enum class OnConflict : uint8_t { Fail, Replace, Ignore };

struct ColumnDefinition {
  Identifier name;
  TypeName type;
  bool is_required = false;
  ExpressionPtr default_value;
};

struct CreateTable {
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  std::vector<ColumnDefinition> columns;
};

/// CREATE VIEW, or CREATE TABLE AS.
struct CreateFromQuery {
  bool is_view = false;
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  std::vector<Identifier> columns;
  QueryPtr query;
};

struct CreateMacro {
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  Macro macro;
};

struct CreateType {
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  /// A query gives the labels of an ENUM.
  std::variant<TypeName, QueryPtr> definition;
};

struct Insert {
  std::vector<CommonTable> with;
  Identifier table;
  /// Empty for all of the table's columns.
  std::vector<Identifier> columns;
  /// Whether the query's names are the `columns`.
  bool by_name = false;
  /// Absent for DEFAULT VALUES.
  QueryPtr query;
};

/// UPDATE, or without assignments DELETE.
struct Edit {
  struct Assignment {
    Identifier column;
    ExpressionPtr value;
  };

  std::vector<CommonTable> with;
  Identifier table;
  std::string alias;
  std::vector<Assignment> assignments;
  /// The FROM of an UPDATE, or the USING of a DELETE.
  TablePtr others;
  ExpressionPtr where;
};

struct Option {
  Identifier name;
  /// Absent for true.
  ExpressionPtr value;
};

/// COPY ... TO.
struct Copy {
  QueryPtr query;
  Identifier path;
  std::vector<Option> options;
};

struct Drop {
  enum class Kind : uint8_t { Table, View, Macro, Type };

  Kind kind;
  Identifier name;
  bool if_exists = false;
};

struct Set {
  Identifier name;
  /// Absent for RESET.
  std::optional<std::string> value;
};

struct Explain {
  bool analyze = false;
  QueryPtr query;
};

struct Prepare {
  Identifier name;
  /// Absent for DEALLOCATE.
  std::shared_ptr<const Statement> statement;
};

struct Execute {
  Identifier name;
  /// Each has its parameter's name for an alias.
  std::vector<SelectItem> arguments;
};

struct Statement {
  using Node = std::variant<QueryPtr, CreateTable, CreateFromQuery, CreateMacro, CreateType, Insert, Edit,
                            Drop, Set, Explain, Prepare, Execute, Copy>;

  Node node;
  /// The case-folded names of those that it needs values for.
  std::set<std::string> parameters;
};

}  // namespace thresher::syntax
