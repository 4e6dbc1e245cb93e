#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "syntax/grammar.h"
#include "syntax/parser.h"

namespace thresher::syntax {

std::vector<Statement> parse(std::string_view sql) { return Grammar(sql).script(); }

std::vector<QualifiedName> parse_names(std::string_view text) { return Grammar(text).lone_names(); }

PartitionTerm parse_partition_term(std::string_view text) { return Grammar(text).lone_partition_term(); }

std::vector<Statement> Grammar::script() {
  std::vector<Statement> statements;
  while (!tokens_.at_end()) {
    if (tokens_.accept(";")) continue;
    question_marks_ = 0;
    statements.push_back(statement());
    if (!tokens_.at_end() && !tokens_.at(";")) tokens_.fail_expecting("the end of the statement");
  }
  return statements;
}

bool Grammar::at_end_of_list() const {
  return tokens_.at_end() || tokens_.at_any({")", "]", "}", ";", "from", "where", "group", "having", "order",
                                             "qualify", "window", "limit", "union", "intersect", "except"});
}

Statement Grammar::statement() {
  Statement::Node node = statement_node();
  return {std::move(node), std::exchange(parameters_, {})};
}

Statement::Node Grammar::statement_node() {
  if (tokens_.at("update") && tokens_.at("extensions", 1) && !tokens_.at("set", 2))
    tokens_.fail_unsupported("extensions");
  if (tokens_.at_any({"with", "insert", "update", "delete", "truncate", "merge"})) {
    const Nesting::Level level(nesting_, tokens_.offset(), kQueryNestingCost);
    std::vector<CommonTable> with = with_clause();
    if (tokens_.accept("insert")) return insert(std::move(with));
    if (tokens_.accept("merge")) return merge(std::move(with));
    if (tokens_.at_any({"update", "delete", "truncate"})) return update_or_delete(std::move(with));
    return std::make_shared<const Query>(query_after(std::move(with)));
  }
  if (tokens_.at_query() || tokens_.at_any({"values", "table", "desc", "("})) return shared_query();
  if (tokens_.accept("create")) return create();
  if (tokens_.accept("drop")) return accept_secret() ? Statement::Node(drop_secret()) : drop();
  if (tokens_.accept("copy")) return copy();
  if (tokens_.accept("alter")) return alter();
  if (tokens_.accept("optimize")) return Alter{ObjectKind::Table, name_or_path(), false, Alter::Compact{}};
  if (tokens_.accept("comment", "on")) return comment();
  if (tokens_.accept("export", "database")) return export_database();
  if (tokens_.accept("import", "database")) return ImportDatabase{quoted_path()};
  if (tokens_.accept("explain")) return explain();
  if (std::optional<Statement::Node> node = session_statement()) return std::move(*node);
  if (std::optional<Statement::Node> node = utility_statement()) return std::move(*node);
  tokens_.fail_expecting("a statement");
}

void Grammar::explain_option(Explain& explain) {
  if (tokens_.accept("format")) {
    const std::string format = fold_case(tokens_.peek().text);
    if (format != "json" && format != "text")
      tokens_.fail_unsupported("this format of EXPLAIN, which has text and json");
    explain.is_json = format == "json";
    tokens_.take();
  } else if (tokens_.accept("analyze") || tokens_.accept("analyse")) {
    explain.analyze = !tokens_.at_any({"true", "false"}) || tokens_.take().text == "true";
  } else {
    tokens_.fail_expecting("ANALYZE or FORMAT");
  }
}

Explain Grammar::explain() {
  Explain explain{tokens_.accept("analyze") || tokens_.accept("analyse")};
  if (tokens_.at_any({"analyze", "analyse", "format"}, 1) && tokens_.accept("(")) {
    do {
      explain_option(explain);
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }
  constexpr std::string_view kFeature = "EXPLAIN of a statement that neither reads nor writes rows";
  if (tokens_.at_any({"explain", "prepare"})) tokens_.fail_unsupported(kFeature);
  const size_t offset = tokens_.offset();
  Statement::Node node = statement_node();
  const bool has_plan = std::visit(
      []<typename Node>(const Node&) {
        return std::is_same_v<Node, QueryPtr> || std::is_same_v<Node, Insert> ||
               std::is_same_v<Node, Update> || std::is_same_v<Node, Merge> ||
               std::is_same_v<Node, CopyFrom> || std::is_same_v<Node, CreateTableAs> ||
               std::is_same_v<Node, Copy>;
      },
      node);
  if (!has_plan) fail_at(offset, ErrorKind::NotImplemented, "Not supported: {}", kFeature);
  explain.statement = std::make_shared<const Statement>(Statement{std::move(node)});
  return explain;
}

QualifiedName Grammar::qualified_name() {
  const Identifier first = tokens_.take_name();
  QualifiedName name{first.text, first.offset};
  while (name.qualifiers.size() < 2 && tokens_.accept("."))
    name.qualifiers.push_back(std::exchange(name.text, tokens_.take_label().text));
  if (tokens_.at("."))
    fail_at(name.offset, ErrorKind::Parser, "A name has at most three parts. A file's name needs quotes");
  return name;
}

QualifiedName Grammar::name_or_path() {
  if (tokens_.peek().kind != Token::Kind::String) return qualified_name();
  const Identifier path = quoted_path();
  return {path.text, path.offset, {}, true};
}

std::vector<QualifiedName> Grammar::lone_names() {
  auto names = list_of([&] { return qualified_name(); });
  if (!tokens_.at_end()) tokens_.fail_expecting("the end of the name");
  return names;
}

Identifier Grammar::quoted_path() {
  if (tokens_.peek().kind != Token::Kind::String) tokens_.fail_expecting("a path in single quotes");
  const Token& token = tokens_.take();
  return {token.text, token.offset};
}

std::vector<Identifier> Grammar::name_list() {
  tokens_.expect("(");
  auto names = list_of([&] { return tokens_.take_name(); });
  tokens_.expect(")");
  return names;
}

}  // namespace thresher::syntax
