#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// The syntax tree: what a statement says, before any name or type is resolved. Nodes are immutable and may
/// be shared. Every `offset` is the byte of the query text that an error about the node points at.
namespace thresher::syntax {

struct Expression;
struct Query;
struct Table;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using TablePtr = std::shared_ptr<const Table>;

struct Identifier {
  std::string text;
  size_t offset = 0;
};

/// `T[]` is named LIST, with T as its one child.
struct TypeName {
  Identifier name;
  std::vector<int> modifiers;
  std::vector<TypeName> children;
  /// Of the children of a STRUCT or a UNION.
  std::vector<Identifier> child_names;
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
};

struct Star {
  std::string table;
  std::vector<Identifier> excluded;
};

/// A call of a scalar or aggregate function. An operator is a function named by its symbol, and a list,
/// struct or map literal is a call of its constructor.
struct Call {
  /// In lower case.
  std::string name;
  std::vector<ExpressionPtr> arguments;
  bool distinct = false;
  ExpressionPtr filter;
  /// Of the first arguments; empty for one that is not written `name := value`.
  std::vector<std::string> argument_names;
};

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

/// `operand[first:last]`, where either bound may be absent.
struct Slice {
  ExpressionPtr operand, first, last;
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
  std::variant<Literal, ColumnName, Star, Call, Comparison, Connective, Not, IsNull, Between, InList, Case,
               Cast, Row, FieldAccess, Subscript, Slice, ScalarSubquery, Exists, AnySubquery>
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
};

struct TableFunction {
  std::string name;
  std::vector<ExpressionPtr> arguments;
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
  /// An inner join with neither a condition nor columns is a cross join.
  ExpressionPtr condition;
  std::vector<Identifier> using_columns;
};

struct Table {
  std::variant<NamedTable, TableFunction, DerivedTable, Join> node;
  Alias alias;
  size_t offset = 0;
};

// Queries

struct SelectItem {
  ExpressionPtr expression;
  std::string alias;
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items;
  TablePtr from;
  ExpressionPtr where;
  std::vector<ExpressionPtr> group_by;
  bool group_by_all = false;
  /// GROUP BY (): all rows are one group.
  bool group_by_nothing = false;
  ExpressionPtr having;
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
};

struct OrderTerm {
  /// Absent for ORDER BY ALL.
  ExpressionPtr expression;
  bool descending = false;
  bool nulls_first = false;
};

struct CommonTable {
  Alias alias;
  QueryPtr query;
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetOperation> body;
  std::vector<OrderTerm> order_by;
  ExpressionPtr limit;
  /// The OFFSET clause.
  ExpressionPtr skip;
  size_t offset = 0;
};

// Statements

/// What CREATE does when the name is taken.
enum class OnConflict : uint8_t { Fail, Replace, Ignore };

struct ColumnDefinition {
  Identifier name;
  TypeName type;
};

struct CreateTable {
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  std::vector<ColumnDefinition> columns;
};

/// CREATE VIEW, or CREATE TABLE AS.
struct CreateFromQuery {
  bool is_view = false;
  Identifier name;
  OnConflict on_conflict = OnConflict::Fail;
  std::vector<Identifier> columns;
  QueryPtr query;
};

struct Insert {
  Identifier table;
  /// Empty for all of the table's columns.
  std::vector<Identifier> columns;
  QueryPtr query;
};

struct Drop {
  bool is_view = false;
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

using Statement = std::variant<QueryPtr, CreateTable, CreateFromQuery, Insert, Drop, Set, Explain>;

}  // namespace thresher::syntax
