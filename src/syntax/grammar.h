#pragma once

#include <string_view>
#include <vector>

#include "syntax/nesting.h"
#include "syntax/statements.h"
#include "syntax/token_stream.h"
#include "thresher/error.h"

namespace thresher::syntax {

/// The rules of the recursive-descent parser. Each takes the tokens of its construct and returns the tree.
class Grammar {
 public:
  explicit Grammar(std::string_view sql) : tokens_(sql) {}

  std::vector<Statement> script();
  /// A type, and nothing after it.
  TypeName lone_type();
  /// Names separated by commas, and nothing after them.
  std::vector<QualifiedName> lone_names();
  PartitionTerm lone_partition_term();
  // Each of these is followed by nothing, and has no parameters.
  ExpressionPtr lone_expression();
  QueryPtr lone_query();
  Macro lone_macro();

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
  Statement::Node statement_node();
  Explain explain();
  void explain_option(Explain& explain);
  QualifiedName qualified_name();
  std::vector<Identifier> name_list();
  Identifier quoted_path();

  // parse_write.cpp
  Insert insert(std::vector<CommonTable> with);
  ConflictClause conflict_clause();
  Update update_or_delete(std::vector<CommonTable> with);
  Merge merge(std::vector<CommonTable> with);
  Merge::Clause merge_clause();
  void merge_values(Merge::Clause& clause);
  QualifiedName name_or_path();
  WriteTarget write_target(std::vector<CommonTable> with);
  std::vector<Assignment> assignments();
  void returning(WriteTarget& target);

  // parse_session.cpp
  /// Nothing unless a statement about the session or its databases is next.
  std::optional<Statement::Node> session_statement();
  Statement::Node set(bool resets);
  void setting_value(Set& set);
  Prepare prepare();
  Execute execute();
  TransactionControl transaction_control();
  Attach attach();

  // parse_pragma.cpp
  /// Nothing unless PRAGMA, CALL, INSTALL, LOAD, VACUUM or ANALYZE is next.
  std::optional<Statement::Node> utility_statement();
  Statement::Node pragma();
  Statement::Node call_statement();
  NoEffect extension();

  // parse_secret.cpp
  /// Takes the words that name a secret after CREATE or DROP, if they are next.
  bool accept_secret();
  CreateSecret create_secret(OnConflict on_conflict);
  std::vector<ExpressionPtr> secret_values();
  ExpressionPtr secret_value();
  DropSecret drop_secret();

  // parse_copy.cpp
  Statement::Node copy();
  std::vector<Option> copy_options();
  CopyDatabase copy_database();
  ExportDatabase export_database();

  // parse_definition.cpp
  Statement::Node create();
  ObjectKind object_kind();
  /// Raises if the statement has had any.
  void refuse_parameters(size_t offset) const;
  /// Takes IF NOT EXISTS, unless OR REPLACE has come before.
  OnConflict if_not_exists(OnConflict on_conflict);
  CreateSequence sequence_options(CreateSequence sequence);
  int64_t signed_integer();
  CreateIndex create_index(OnConflict on_conflict, bool is_unique);
  Comment comment();
  Macro macro();
  Macro::Overload macro_overload();
  Drop drop();
  void expect_end_of_definition() const;

  // parse_table.cpp
  bool at_table_constraint() const;
  void table_element(TableElements& elements);
  TableOptions table_options();
  PartitionTerm partition_term();
  void column_definition(TableElements& elements);
  /// `column` is null for a constraint that stands by itself.
  ConstraintDefinition constraint(Identifier name, const Identifier* column);
  void referential_actions();
  Alter alter();
  Alter::Action alter_action();
  Alter::Action alter_column();
  /// A column, and then perhaps fields of structs within it.
  std::vector<Identifier> altered_column();

  // parse_query.cpp
  Query query();
  /// Empty unless WITH is next.
  std::vector<CommonTable> with_clause();
  Query query_after(std::vector<CommonTable> with);
  Describe describe();
  QueryPtr shared_query();
  QueryPtr parenthesized_query();
  CommonTable common_table(bool may_recurse);
  Query set_operations(bool intersections_only);
  Query query_primary();
  Select select();
  void select_list(Select& select);
  SelectItem select_item();
  Values values();
  /// Empty unless ORDER BY is next.
  std::vector<OrderTerm> order_by();
  void limit_and_offset(Query& query);

  // parse_grouping.cpp
  using GroupingSets = std::vector<std::vector<size_t>>;
  void group_by(Select& select);
  GroupingSets grouping_element(Select& select);
  std::vector<size_t> grouping_keys(Select& select);

  // parse_window.cpp
  Window window();
  Window::Frame frame();
  Window::Bound frame_bound();

  // parse_pivot.cpp
  TablePtr pivot_statement();
  TablePtr unpivot_statement();
  TablePtr pivot_clause(TablePtr source);
  TablePtr unpivot_clause(TablePtr source);
  Pivot::Dimension pivot_dimension();
  PivotEntry pivot_entry();

  // parse_from.cpp
  TablePtr from_list();
  TablePtr joined_table();
  bool join_operator(Join& join, bool& is_cross);
  TablePtr table_primary();
  Table unmodified_table();
  bool at_version_of_table() const;
  decltype(Table::node) named_table_or_function();
  /// Empty unless one is next.
  Alias table_alias();
  TablePtr sample(TablePtr source);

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
  ExpressionPtr binary_operator(ExpressionPtr left, Precedence precedence);

  // parse_primary.cpp
  ExpressionPtr primary();
  ExpressionPtr keyword_primary();
  ExpressionPtr parenthesized();
  ExpressionPtr column_or_star();
  ExpressionPtr star(size_t offset, std::string table);
  Star::Exception starred_column();
  ExpressionPtr parameter();
  ExpressionPtr case_expression();
  ExpressionPtr cast();
  ExpressionPtr interval();
  ExpressionPtr list_literal();
  ExpressionPtr struct_literal();
  ExpressionPtr map_literal();
  ExpressionPtr comprehension(ExpressionPtr item);

  // parse_call.cpp
  /// `receiver` is what stands before the dot of a chained call.
  ExpressionPtr call(ExpressionPtr receiver = nullptr, Qualifiers qualifiers = {});
  void arguments(Call& call);
  ExpressionPtr argument(const Call& call);
  bool keyword_arguments(Call& call);
  void trim_arguments(Call& call);
  void within_group(Call& call);

  // parse_type.cpp
  TypeName type_name();
  TypeName nested_type();
  TypeName simple_type();
  int type_modifier();
  std::string collation_name();

  TokenStream tokens_;
  Nesting nesting_;
  /// The `?`s of this statement so far.
  size_t question_marks_ = 0;
  std::set<std::string> parameters_;
};

}  // namespace thresher::syntax
