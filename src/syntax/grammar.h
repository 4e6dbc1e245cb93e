#pragma once

#include <string_view>
#include <vector>

#include "syntax/nesting.h"
#include "syntax/token_stream.h"
#include "syntax/tree.h"

namespace thresher::syntax {

/// The rules of the recursive-descent parser. Each takes the tokens of its construct and returns the tree.
class Grammar {
 public:
  explicit Grammar(std::string_view sql) : tokens_(sql) {}

  std::vector<Statement> script();

 private:
  /// How tightly an operator binds, loosest first.
  enum class Precedence : uint8_t {
    None,
    Or,
    And,
    Not,
    Is,
    Comparison,
    Predicate,
    Other,
    Additive,
    Multiplicative,
    Power,
    Unary,
    Postfix,
  };

  /// One or more of what `rule` parses, separated by commas.
  template <typename Rule>
  auto list_of(Rule rule) {
    std::vector<decltype(rule())> items;
    do {
      items.push_back(rule());
    } while (tokens_.accept(",") && !at_end_of_list());
    return items;
  }
  /// Any number of them, then the closing bracket.
  template <typename Rule>
  auto list_until(std::string_view closer, Rule rule) {
    auto items = tokens_.at(closer) ? decltype(list_of(rule)){} : list_of(rule);
    tokens_.expect(closer);
    return items;
  }
  /// Whether the comma just taken was a trailing one.
  bool at_end_of_list() const;

  // parse_statement.cpp
  Statement statement();
  Statement create();
  ColumnDefinition column_definition();
  Insert insert();
  Drop drop();
  Set set();
  Explain explain();
  Identifier table_name();
  std::vector<Identifier> name_list();

  // parse_query.cpp
  Query query();
  QueryPtr shared_query();
  QueryPtr parenthesized_query();
  CommonTable common_table();
  Query set_operations(bool intersections_only);
  Query query_primary();
  Select select();
  void select_list(Select& select);
  SelectItem select_item();
  void group_by(Select& select);
  Values values();
  OrderTerm order_term();
  void limit_and_offset(Query& query);

  // parse_from.cpp
  TablePtr from_list();
  TablePtr joined_table();
  bool join_operator(Join& join, bool& is_cross);
  TablePtr table_primary();
  Alias table_alias();

  // parse_operators.cpp
  ExpressionPtr expression(Precedence tighter_than = Precedence::None);
  std::vector<ExpressionPtr> expression_list();
  Precedence infix_precedence() const;
  ExpressionPtr prefix();
  ExpressionPtr infix(ExpressionPtr left, Precedence precedence);
  ExpressionPtr connective(ExpressionPtr first, Precedence precedence);
  ExpressionPtr is_test(ExpressionPtr left);
  ExpressionPtr comparison(ExpressionPtr left);
  ExpressionPtr predicate(ExpressionPtr left);
  ExpressionPtr like(ExpressionPtr left, bool negated);
  ExpressionPtr postfix(ExpressionPtr left);
  ExpressionPtr subscript(ExpressionPtr left);

  // parse_primary.cpp
  ExpressionPtr primary();
  ExpressionPtr keyword_primary();
  ExpressionPtr parenthesized();
  ExpressionPtr column_or_star();
  ExpressionPtr star(size_t offset, std::string table);
  ExpressionPtr call();
  bool keyword_arguments(Call& call);
  void trim_arguments(Call& call);
  ExpressionPtr case_expression();
  ExpressionPtr cast();
  ExpressionPtr interval();
  ExpressionPtr list_literal();
  ExpressionPtr struct_literal();
  ExpressionPtr map_literal();

  // parse_type.cpp
  TypeName type_name();
  TypeName nested_type();
  TypeName simple_type();

  TokenStream tokens_;
  Nesting nesting_;
};

}  // namespace thresher::syntax
