#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "syntax/frame.h"

namespace thresher {
class Value;
struct HostFunction;
struct SuppliedTable;

/// The prefix of a DataFrame operator whose meaning differs from that of SQL's operator of the same name.
inline constexpr std::string_view kPythonOperator = "python ";
}  // namespace thresher

/// The syntax tree: what a statement says, before any name or type is resolved. Nodes are immutable and may
/// be shared. Every `offset` is the byte of the query text that an error about the node points at.
namespace thresher::syntax {

struct Expression;
struct Query;
struct Table;
struct Window;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using TablePtr = std::shared_ptr<const Table>;

struct Identifier {
  std::string text;
  size_t offset = 0;
};

/// What stands before the last dot of a name: nothing, a schema or a catalog, or a catalog and a schema.
using Qualifiers = std::vector<std::string>;

/// The name of something in a catalog.
struct QualifiedName {
  std::string text;
  size_t offset = 0;
  Qualifiers qualifiers;
  /// Whether it was written in single quotes, as the folder of a lake table is.
  bool is_path = false;
};

/// `T[]` is named LIST, with T as its one child.
struct TypeName {
  Identifier name;
  /// The numbers in parentheses, or the size of an array.
  std::vector<int> modifiers;
  std::vector<TypeName> children;
  /// The names of the children of a STRUCT or a UNION.
  std::vector<Identifier> child_names;
  /// The labels of an ENUM.
  std::vector<std::string> labels;
  Qualifiers qualifiers;
  /// The names after COLLATE, with dots between them.
  std::string collation;
};

// Expressions

struct Literal {
  enum class Kind : uint8_t { Null, Boolean, Number, String };
  Kind kind;
  /// "true" or "false", a number as written (perhaps with a minus sign), or a string's value.
  std::string text;
};

struct ColumnName {
  /// Empty when the name is not qualified. It may turn out to be a column, of which `column` is a field.
  std::string table;
  std::string column;
  /// Those of `table`. Only the binder sets them: the parser reads `schema.table.column` as a `FieldAccess`.
  std::shared_ptr<const Qualifiers> qualifiers;
};

/// `#position`: a column of FROM, counted from 1.
struct ColumnPosition {
  size_t position;
};

struct SelectItem {
  ExpressionPtr expression;
  std::string alias;
};

struct Star {
  /// A column that the star treats apart, and what replaces it or its name.
  struct Exception {
    ColumnName name;
    size_t offset = 0;
    ExpressionPtr replacement;
    std::string new_name;
  };

  std::string table;
  std::vector<Exception> excluded, replaced, renamed;
};

/// `COLUMNS(selector)` repeats the expression around it for each column that a star, a regular expression, a
/// list of names or a lambda selects. `*COLUMNS(selector)` puts them all among the arguments of a call.
struct Columns {
  ExpressionPtr selector;
  bool is_unpacked = false;
};

struct OrderTerm {
  /// Absent for ORDER BY ALL.
  ExpressionPtr expression;
  // These are absent unless they are written.
  std::optional<bool> descending, nulls_first;
};

struct Window {
  struct Bound {
    FrameBound kind;
    ExpressionPtr distance;
  };
  struct Frame {
    FrameUnit unit = FrameUnit::Range;
    Bound start{FrameBound::UnboundedPreceding};
    Bound end{FrameBound::CurrentRow};
    FrameExclusion exclusion = FrameExclusion::NoOthers;
  };

  /// The window of the WINDOW clause that it adds to, if any.
  Identifier base;
  std::vector<ExpressionPtr> partition_by;
  std::vector<OrderTerm> order_by;
  std::optional<Frame> frame;
};

/// A call of a scalar, aggregate or window function, or of a macro. An operator is a function named by its
/// symbol, and a list, struct or map literal is a call of its constructor.
struct Call {
  /// In lower case.
  std::string name;
  std::vector<ExpressionPtr> arguments;
  bool distinct = false;
  ExpressionPtr filter;
  /// The names of the first arguments; empty for one that is not written `name := value`.
  std::vector<std::string> argument_names;
  /// Written among the arguments, or in WITHIN GROUP.
  std::vector<OrderTerm> order_by;
  bool ignores_nulls = false;
  std::shared_ptr<const Window> window;
  /// Whether it is written `first_argument.name(others)`.
  bool is_chained = false;
  /// The function itself, if the host program has put it in place of its name.
  std::shared_ptr<const HostFunction> host;
  /// Those of a macro. In an expression, the parser reads any but `main` as the receiver of a chained call.
  Qualifiers qualifiers;
};

struct Lambda {
  std::vector<std::string> parameters;
  ExpressionPtr body;
};

/// `$name`. `$1` and the first `?` are named "1".
struct Parameter {
  std::string name;
  /// Null unless the host program has put it in place of its name.
  std::shared_ptr<const Value> value;
};

/// The word DEFAULT, in INSERT or UPDATE.
struct Default {};

enum class Comparator : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  DistinctFrom,
  NotDistinctFrom,
};

struct Comparison {
  Comparator comparator;
  ExpressionPtr left, right;
};

struct Connective {
  enum class Kind : uint8_t { And, Or };
  Kind kind;
  std::vector<ExpressionPtr> terms;
};

struct Not {
  ExpressionPtr operand;
};

struct IsNull {
  ExpressionPtr operand;
  bool negated = false;
};

struct Between {
  ExpressionPtr operand, low, high;
};

struct InList {
  ExpressionPtr operand;
  std::vector<ExpressionPtr> items;
};

struct Case {
  struct Branch {
    ExpressionPtr when, then;
  };
  /// If present, each `when` is a value to compare with it, not a condition.
  ExpressionPtr operand;
  std::vector<Branch> branches;
  ExpressionPtr otherwise;
};

struct Cast {
  ExpressionPtr operand;
  TypeName type;
  bool is_try = false;
};

struct Row {
  std::vector<ExpressionPtr> fields;
};

/// `operand.name`.
struct FieldAccess {
  ExpressionPtr operand;
  std::string name;
};

/// `operand[index]`.
struct Subscript {
  ExpressionPtr operand, index;
};

/// `operand[first:last:step]`, where any of the three may be absent.
struct Slice {
  ExpressionPtr operand, first, last, step;
};

struct ScalarSubquery {
  QueryPtr query;
};

struct Exists {
  QueryPtr query;
};

/// `operand comparator ANY (query)`. IN is `= ANY`, and ALL is the negation of the opposite ANY.
struct AnySubquery {
  Comparator comparator;
  ExpressionPtr operand;
  QueryPtr query;
};

struct Expression {
  std::variant<Literal, ColumnName, ColumnPosition, Star, Columns, Call, Lambda, Parameter, Default,
               Comparison, Connective, Not, IsNull, Between, InList, Case, Cast, Row, FieldAccess, Subscript,
               Slice, ScalarSubquery, Exists, AnySubquery>
      node;
  size_t offset = 0;

  template <typename Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

template <typename Node>
ExpressionPtr make_expression(size_t offset, Node node) {
  return std::make_shared<const Expression>(Expression{std::move(node), offset});
}

// The FROM clause

struct Alias {
  /// Empty when there is no alias.
  std::string name;
  std::vector<Identifier> columns;
};

/// A common table expression, a view, a table or a file, looked for in that order.
struct NamedTable {
  std::string name;
  Qualifiers qualifiers;
  /// If the host program has set it, only a common table expression comes before it.
  std::shared_ptr<const SuppliedTable> supplied;
  /// Whether the name is in single quotes, as a path is.
  bool is_string = false;
};

struct TableFunction {
  Call call;
  bool with_ordinality = false;
};

/// A subquery in FROM. It may refer to the tables on its left, with or without LATERAL.
struct DerivedTable {
  QueryPtr query;
};

struct Join {
  enum class Kind : uint8_t { Inner, Left, Right, Full, Semi, Anti };
  Kind kind = Kind::Inner;
  TablePtr left, right;
  bool is_natural = false;
  bool is_asof = false;
  /// Pairs the rows by their positions. Its kind is Full.
  bool is_positional = false;
  /// An inner join with neither a condition nor columns is a cross join.
  ExpressionPtr condition;
  std::vector<Identifier> using_columns;
};

/// Some of a table's rows, chosen at random.
struct Sample {
  TablePtr source;
  ExpressionPtr size;
  bool is_percentage = false;
  ExpressionPtr seed;
};

/// Values that become a column in PIVOT, or columns that become a row in UNPIVOT.
struct PivotEntry {
  std::vector<ExpressionPtr> values;
  std::string alias;
};

struct Pivot {
  struct Dimension {
    std::vector<ExpressionPtr> keys;
    /// If there are none, they are the rows of `query`, or else the keys' distinct values.
    std::vector<PivotEntry> entries;
    QueryPtr query;
  };

  TablePtr source;
  std::vector<Dimension> dimensions;
  std::vector<SelectItem> aggregates;
  /// If there are none, they are the columns that nothing else mentions.
  std::vector<Identifier> group_by;
};

struct Unpivot {
  TablePtr source;
  std::vector<PivotEntry> entries;
  std::string name_column = "name";
  std::vector<Identifier> value_columns{{"value"}};
  bool includes_nulls = false;
};

struct Table {
  std::variant<NamedTable, TableFunction, DerivedTable, Join, Sample, Pivot, Unpivot> node;
  Alias alias;
  size_t offset = 0;
};

template <typename Node>
TablePtr make_table(size_t offset, Node node, Alias alias = {}) {
  return std::make_shared<const Table>(Table{std::move(node), std::move(alias), offset});
}

// Queries

struct Select {
  struct NamedWindow {
    Identifier name;
    Window window;
  };

  bool distinct = false;
  std::vector<ExpressionPtr> distinct_on;
  std::vector<SelectItem> items;
  TablePtr from;
  ExpressionPtr where;
  std::vector<ExpressionPtr> group_by;
  bool group_by_all = false;
  /// Each lists indices into `group_by`. There are none without GROUP BY, and a plain one has one.
  std::vector<std::vector<size_t>> grouping_sets;
  ExpressionPtr having;
  std::vector<NamedWindow> windows;
  ExpressionPtr qualify;
};

struct Values {
  std::vector<std::vector<ExpressionPtr>> rows;
};

struct SetOperation {
  enum class Kind : uint8_t { Union, Intersect, Except };
  Kind kind;
  bool keeps_duplicates = false;
  /// Two or more for a union, two otherwise.
  std::vector<QueryPtr> inputs;
  bool by_name = false;
};

/// DESCRIBE, SUMMARIZE or SHOW.
struct Describe {
  enum class Kind : uint8_t { Columns, Summary, Tables, AllTables, Schemas, Databases };
  Kind kind;
  /// `DESCRIBE t` has `FROM t`. Absent for a list of tables, schemas or databases.
  QueryPtr query;
  /// The schema of SHOW TABLES FROM.
  Qualifiers schema;
};

struct CommonTable {
  Alias alias;
  QueryPtr query;
  /// Whether its WITH is RECURSIVE.
  bool may_recurse = false;
  /// The columns of USING KEY.
  std::vector<Identifier> key;
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetOperation, Describe> body;
  std::vector<OrderTerm> order_by;
  ExpressionPtr limit;
  /// The OFFSET clause.
  ExpressionPtr skip;
  size_t offset = 0;
  /// Whether `limit` is a percentage of the rows.
  bool limits_share = false;
};

inline QueryPtr make_query(size_t offset, Select select) {
  return std::make_shared<const Query>(Query{.body = std::move(select), .offset = offset});
}

inline Select select_all_from(TablePtr table) {
  return {.items = {{make_expression(table->offset, Star{})}}, .from = std::move(table)};
}

/// An expression or a query with parameters, to be written out where it is called.
struct Macro {
  struct Parameter {
    std::string name;
    std::optional<TypeName> type;
    ExpressionPtr default_value;
  };
  struct Overload {
    std::vector<Parameter> parameters;
    std::variant<ExpressionPtr, QueryPtr> body;
  };

  /// At least one. All have a query for their body, or none.
  std::vector<Overload> overloads;
  /// All that follows its name in CREATE MACRO, as it was written.
  std::string text;
};

}  // namespace thresher::syntax
