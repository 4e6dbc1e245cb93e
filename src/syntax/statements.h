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
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  std::vector<ColumnDefinition> columns;
};

struct CreateTableAs {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  /// New names for the first columns.
  std::vector<Identifier> columns;
  QueryPtr query;
};

struct CreateView {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  /// New names for the first columns.
  std::vector<Identifier> columns;
  QueryPtr query;
  /// The query as it was written. Empty if it was not parsed.
  std::string text;
};

struct CreateSchema {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
};

struct CreateMacro {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  Macro macro;
};

struct CreateType {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  /// A query gives the labels of an ENUM.
  std::variant<TypeName, QueryPtr> definition;
};

struct Insert {
  std::vector<CommonTable> with;
  QualifiedName table;
  /// Empty for all of the table's columns.
  std::vector<Identifier> columns;
  /// Whether the query's names are the `columns`.
  bool by_name = false;
  /// Absent for DEFAULT VALUES.
  QueryPtr query;
};

/// The rows that an UPDATE or a DELETE applies to.
struct TargetRows {
  std::vector<CommonTable> with;
  QualifiedName table;
  std::string alias;
  /// The FROM of an UPDATE, or the USING of a DELETE.
  TablePtr others;
  ExpressionPtr where;
};

struct Update {
  struct Assignment {
    Identifier column;
    ExpressionPtr value;
  };

  TargetRows target;
  std::vector<Assignment> assignments;
};

struct Delete {
  TargetRows target;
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

enum class ObjectKind : uint8_t { Table, View, Macro, Type, Schema };

struct Drop {
  ObjectKind kind;
  QualifiedName name;
  bool if_exists = false;
  bool cascades = false;
};

struct Set {
  Identifier name;
  /// Absent for RESET.
  std::optional<std::string> value;
  bool is_global = false;
};

struct Use {
  QualifiedName schema;
};

struct Attach {
  Identifier path;
  /// Empty if there is no AS.
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_read_only = false;
};

struct Checkpoint {
  /// Empty for the current one.
  Identifier database;
};

struct Detach {
  Identifier name;
  bool if_exists = false;
};

struct CreateSecret {
  struct Option {
    /// In lower case.
    Identifier name;
    /// Strings or parameters: one, a list's items, or a map's keys and values in turn.
    std::vector<ExpressionPtr> values;
  };

  /// Its text is empty if there is none.
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  std::vector<Option> options;
};

struct DropSecret {
  Identifier name;
  bool if_exists = false;
};

struct TransactionControl {
  enum class Kind : uint8_t { Begin, BeginReadOnly, Commit, Rollback };
  Kind kind;
};

struct Explain {
  bool analyze = false;
  /// A query, or a statement that writes rows.
  std::shared_ptr<const Statement> statement;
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
  using Node = std::variant<QueryPtr, Explain, Insert, Update, Delete, CreateTableAs, Copy, CreateTable,
                            CreateView, CreateMacro, CreateType, CreateSchema, Drop, Set, Use, Attach, Detach,
                            CreateSecret, DropSecret, TransactionControl, Prepare, Execute, Checkpoint>;

  Node node;
  /// The case-folded names of the parameters that it needs values for.
  std::set<std::string> parameters;
};

}  // namespace thresher::syntax
