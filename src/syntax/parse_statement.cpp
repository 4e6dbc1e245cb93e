#include <utility>

#include "syntax/grammar.h"
#include "syntax/names.h"
#include "syntax/parser.h"

namespace thresher::syntax {

std::vector<Statement> parse(std::string_view sql) { return Grammar(sql).script(); }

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
  if (tokens_.at_any({"with", "insert", "update", "delete", "truncate"})) {
    const Nesting::Level level(nesting_, tokens_.offset(), kQueryNestingCost);
    std::vector<CommonTable> with = with_clause();
    if (tokens_.accept("insert")) return insert(std::move(with));
    if (tokens_.at_any({"update", "delete", "truncate"})) return edit(std::move(with));
    return std::make_shared<const Query>(query_after(std::move(with)));
  }
  if (tokens_.at_query() || tokens_.at_any({"values", "table", "desc", "("})) return shared_query();
  if (tokens_.accept("create")) return create();
  if (tokens_.accept("drop")) return drop();
  if (tokens_.accept("copy")) return copy();
  if (tokens_.accept("set")) return set();
  if (tokens_.accept("reset")) return Set{tokens_.take_name(), std::nullopt};
  if (tokens_.accept("explain")) return explain();
  if (tokens_.accept("prepare")) return prepare();
  if (tokens_.accept("execute")) return execute();
  if (tokens_.accept("deallocate", "prepare") || tokens_.accept("deallocate"))
    return Prepare{tokens_.take_name()};
  const std::string word = upper_case(tokens_.peek().text);
  if (tokens_.at_any({"abort", "begin", "commit", "end", "rollback", "start"}))
    tokens_.fail_unsupported("transactions (" + word + ")");
  if (tokens_.at_any({"alter", "analyze", "attach", "call", "checkpoint", "comment", "detach", "export",
                      "import", "install", "load", "merge", "pragma", "use", "vacuum"})) {
    tokens_.fail_unsupported(word + " statements");
  }
  tokens_.fail_expecting("a statement");
}

Insert Grammar::insert(std::vector<CommonTable> with) {
  tokens_.refuse("or", "INSERT OR REPLACE and INSERT OR IGNORE");
  tokens_.expect("into");
  Insert insert{std::move(with), table_name()};
  if (tokens_.accept("default", "values")) return insert;
  insert.by_name = !tokens_.accept("by", "position") && tokens_.accept("by", "name");
  if (!insert.by_name && tokens_.at("(") && !tokens_.at_query(1)) insert.columns = name_list();
  insert.query = shared_query();
  tokens_.refuse("on", "ON CONFLICT");
  tokens_.refuse("returning", "RETURNING");
  return insert;
}

Edit Grammar::edit(std::vector<CommonTable> with) {
  const std::string verb = tokens_.take().text;
  if (verb == "delete") tokens_.expect("from");
  if (verb == "truncate") tokens_.accept("table");
  Edit edit{std::move(with), table_name()};
  if (verb == "truncate") return edit;
  if (tokens_.accept("as") || (tokens_.at_name() && !tokens_.at_any({"set", "returning"})))
    edit.alias = tokens_.take_name().text;
  if (verb == "update") {
    tokens_.expect("set");
    do {
      assignments(edit);
    } while (tokens_.accept(",") && !at_end_of_list());
  }
  if (tokens_.accept(verb == "update" ? "from" : "using")) edit.others = from_list();
  if (tokens_.accept("where")) edit.where = expression();
  tokens_.refuse("returning", "RETURNING");
  return edit;
}

/// `a = x`, or `(a, b) = (x, y)`.
void Grammar::assignments(Edit& edit) {
  std::vector<Identifier> columns = tokens_.at("(") ? name_list() : std::vector{tokens_.take_name()};
  tokens_.expect("=");
  const ExpressionPtr value = expression();
  const auto* row = columns.size() > 1 ? value->as<Row>() : nullptr;
  if (columns.size() > 1 && (row == nullptr || row->fields.size() != columns.size())) {
    throw Error(ErrorKind::Parser, "This must be a row with a value for each of the columns", value->offset);
  }
  for (size_t i = 0; i < columns.size(); ++i)
    edit.assignments.push_back({std::move(columns[i]), row ? row->fields[i] : value});
}

Set Grammar::set() {
  if (tokens_.at_any({"global", "session"}) && tokens_.at_name(1)) tokens_.take();
  const size_t offset = tokens_.offset();
  if (tokens_.at_name(1)) tokens_.refuse("variable", "variables");
  const bool is_zone = tokens_.accept("time", "zone");
  Set set{is_zone ? Identifier{"TimeZone", offset} : tokens_.take_name()};
  if (!is_zone && !tokens_.accept("=") && !tokens_.accept("to")) tokens_.fail_expecting("\"=\" or TO");
  if (tokens_.accept("default")) return set;
  const std::string sign = tokens_.accept("-") ? "-" : "";
  if (tokens_.at_end() || tokens_.peek().kind == Token::Kind::Symbol) tokens_.fail_expecting("a value");
  set.value = sign + tokens_.take().text;
  return set;
}

Explain Grammar::explain() {
  const bool analyze = tokens_.accept("analyze") || tokens_.accept("analyse") ||
                       (tokens_.at(")", 2) && tokens_.accept("(", "analyze") && tokens_.accept(")"));
  if (tokens_.at_any({"create", "insert", "update", "delete", "drop", "set", "execute", "copy"})) {
    tokens_.fail_unsupported("EXPLAIN of a statement other than a query");
  }
  return {analyze, shared_query()};
}

Prepare Grammar::prepare() {
  Identifier name = tokens_.take_name();
  tokens_.expect("as");
  if (tokens_.at_any({"prepare", "execute", "deallocate"}))
    tokens_.fail_expecting("a statement that can be prepared");
  return {std::move(name), std::make_shared<const Statement>(statement())};
}

Execute Grammar::execute() {
  Execute execute{tokens_.take_name()};
  if (!tokens_.accept("(")) return execute;
  size_t position = 0;
  execute.arguments = list_until(")", [&] {
    const bool is_named = tokens_.at_any({":=", "=>"}, 1);
    std::string name = is_named ? fold_case(tokens_.take_label().text) : std::to_string(++position);
    if (is_named) tokens_.take();
    return SelectItem{expression(), std::move(name)};
  });
  return execute;
}

Identifier Grammar::table_name() {
  // There is one schema, and these are the names that qualify it in DuckDB.
  if (!tokens_.accept("memory", ".")) tokens_.accept("temp", ".");
  tokens_.accept("main", ".");
  if (tokens_.at(".", 1)) tokens_.fail_unsupported("schemas other than main (a file's name needs quotes)");
  return tokens_.take_name();
}

std::vector<Identifier> Grammar::name_list() {
  tokens_.expect("(");
  auto names = list_of([&] { return tokens_.take_name(); });
  tokens_.expect(")");
  return names;
}

}  // namespace thresher::syntax
