#pragma once

#include <map>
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

enum class ObjectKind : uint8_t { Table, View, Macro, Type, Schema, Sequence, Index };

struct ColumnDefinition {
  Identifier name;
  /// Only a generated column may lack it.
  std::optional<TypeName> type;
  bool is_required = false;
  ExpressionPtr default_value;
  ExpressionPtr generated;
};

enum class ConstraintKind : uint8_t { PrimaryKey, Unique, Check, ForeignKey };

struct ConstraintDefinition {
  ConstraintKind kind = ConstraintKind::Check;
  /// Its text is empty if it has none, and its offset is that of the constraint.
  Identifier name;
  std::vector<Identifier> columns;
  ExpressionPtr condition;
  QualifiedName referenced_table;
  /// Empty for that table's primary key.
  std::vector<Identifier> referenced_columns;
};

/// Columns and constraints. One that is written beside a column is among the others, and names that column.
struct TableElements {
  std::vector<ColumnDefinition> columns;
  std::vector<ConstraintDefinition> constraints;
};

struct PartitionTerm {
  Identifier column;
  /// As Iceberg names it: `identity`, `day`, `bucket[16]`.
  std::string transform = "identity";
};

/// PARTITIONED BY and WITH, which only a lake table takes.
struct TableOptions {
  std::vector<PartitionTerm> partitions;
  std::map<std::string, std::string> properties;

  bool is_empty() const { return partitions.empty() && properties.empty(); }
};

struct CreateTable {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  TableElements elements;
  TableOptions options;
};

struct CreateTableAs {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  /// New names for the first columns.
  std::vector<Identifier> columns;
  QueryPtr query;
  TableOptions options;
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

struct CreateSequence {
  QualifiedName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_temporary = false;
  std::optional<int64_t> start, increment, min, max;
  bool cycles = false;
};

struct CreateIndex {
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_unique = false;
  QualifiedName table;
  std::vector<ExpressionPtr> keys;
};

/// ALTER TABLE, and the renaming of views and sequences.
struct Alter {
  struct Rename {
    Identifier new_name;
  };
  struct RenameColumn {
    Identifier column, new_name;
  };
  /// At most one column, and any constraints.
  struct Add {
    TableElements elements;
    bool if_not_exists = false;
  };
  struct DropColumn {
    Identifier column;
    bool if_exists = false;
    bool cascades = false;
  };
  struct DropConstraint {
    Identifier name;
    bool if_exists = false;
  };
  struct SetType {
    Identifier column;
    /// If it is absent, that of `value`.
    std::optional<TypeName> type;
    /// The expression after USING, if any.
    ExpressionPtr value;
  };
  struct SetDefault {
    Identifier column;
    /// Absent for DROP DEFAULT.
    ExpressionPtr value;
  };
  struct SetRequired {
    Identifier column;
    bool is_required = false;
  };
  /// OPTIMIZE, of a lake table.
  struct Compact {};
  using Action = std::variant<Rename, RenameColumn, Add, DropColumn, DropConstraint, SetType, SetDefault,
                              SetRequired, Compact>;

  ObjectKind kind;
  QualifiedName name;
  bool if_exists = false;
  Action action;
};

struct Comment {
  ObjectKind kind;
  QualifiedName name;
  /// Set for a column of the table or the view.
  std::optional<Identifier> column;
  /// Absent for NULL.
  std::optional<std::string> text;
};

struct Assignment {
  Identifier column;
  ExpressionPtr value;
};

/// ON CONFLICT, OR IGNORE or OR REPLACE.
struct ConflictClause {
  enum class Action : uint8_t { Nothing, Update, Replace };

  Action action = Action::Nothing;
  size_t offset = 0;
  /// The key, by its columns or by its constraint's name. Both are empty for any key.
  std::vector<ExpressionPtr> key;
  Identifier constraint;
  std::vector<Assignment> assignments;
  ExpressionPtr where;
};

/// What INSERT, UPDATE, DELETE and MERGE have in common.
struct WriteTarget {
  std::vector<CommonTable> with;
  QualifiedName table;
  std::string alias;
  std::vector<SelectItem> returning;
};

struct Insert {
  WriteTarget target;
  /// Empty for all of the table's columns that are not generated.
  std::vector<Identifier> columns;
  /// Whether the query's names are the `columns`.
  bool by_name = false;
  /// Absent for DEFAULT VALUES.
  QueryPtr query;
  std::optional<ConflictClause> conflict;
  /// INSERT OVERWRITE, of a lake table.
  bool overwrites = false;
};

/// UPDATE, or without assignments DELETE.
struct Update {
  WriteTarget target;
  std::vector<Assignment> assignments;
  /// The FROM of an UPDATE, or the USING of a DELETE.
  TablePtr others;
  ExpressionPtr where;
};

struct Merge {
  struct Clause {
    enum class Rows : uint8_t { Matched, OnlyInSource, OnlyInTarget };
    enum class Action : uint8_t { Nothing, Insert, Update, Delete, Error };
    /// How an INSERT or an UPDATE gets its values: as they are listed, or from all of the source's columns.
    enum class Values : uint8_t { Listed, ByPosition, ByName };

    Rows rows = Rows::Matched;
    size_t offset = 0;
    ExpressionPtr condition;
    Action action = Action::Nothing;
    Values source = Values::Listed;
    /// An INSERT that lists values but no columns has them for all.
    std::vector<Identifier> columns;
    /// For ERROR, its message if it has one.
    std::vector<ExpressionPtr> values;
  };

  WriteTarget target;
  TablePtr source;
  /// Absent if there are `using_columns`.
  ExpressionPtr condition;
  std::vector<Identifier> using_columns;
  std::vector<Clause> clauses;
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

struct CopyFrom {
  QualifiedName table;
  /// Empty for all.
  std::vector<Identifier> columns;
  Identifier path;
  std::vector<Option> options;
};

struct CopyDatabase {
  Identifier source, target;
  bool copies_schema = true;
  bool copies_data = true;
};

struct ExportDatabase {
  /// Its text is empty for the current one.
  Identifier database;
  Identifier path;
  std::vector<Option> options;
};

struct ImportDatabase {
  Identifier path;
};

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
  /// In place of `value`, if that has to be computed.
  QueryPtr query;
};

struct SetVariable {
  Identifier name;
  /// Gives the value. Absent for RESET.
  QueryPtr query;
};

/// Asks for what is so already, as LOAD json and VACUUM do.
struct NoEffect {};

struct Use {
  QualifiedName schema;
};

/// An option whose value may be a credential.
struct SecretOption {
  /// In lower case.
  Identifier name;
  /// Strings or parameters: one, a list's items, or a map's keys and values in turn.
  std::vector<ExpressionPtr> values;
};

struct Attach {
  Identifier path;
  /// Empty if there is no AS.
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_read_only = false;
  /// "thresher", "delta" or "iceberg".
  std::string type = "thresher";
  /// The others, which only an Iceberg catalog takes.
  std::vector<SecretOption> options;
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
  /// Its text is empty if there is none.
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  std::vector<SecretOption> options;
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
  bool is_json = false;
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
  using Node = std::variant<QueryPtr, Explain, Insert, Update, Merge, CreateTableAs, Copy, CopyFrom,
                            CopyDatabase, ExportDatabase, ImportDatabase, CreateSequence, CreateIndex, Alter,
                            Comment, CreateTable, CreateView, CreateMacro, CreateType, CreateSchema, Drop,
                            Set, Use, Attach, Detach, CreateSecret, DropSecret, TransactionControl, Prepare,
                            Execute, Checkpoint, SetVariable, NoEffect>;

  Node node;
  /// The case-folded names of the parameters that it needs values for.
  std::set<std::string> parameters;
};

}  // namespace thresher::syntax
