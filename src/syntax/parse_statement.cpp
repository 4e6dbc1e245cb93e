#include "base/error.h"
#include "syntax/grammar.h"
#include "syntax/names.h"
#include "syntax/parser.h"

namespace thresher::syntax {

std::vector<Statement> parse(std::string_view sql) { return Grammar(sql).script(); }

std::vector<Statement> Grammar::script() {
  std::vector<Statement> statements;
  while (!tokens_.at_end()) {
    if (tokens_.accept(";")) continue;
    statements.push_back(statement());
    if (!tokens_.at_end() && !tokens_.at(";")) tokens_.fail_expecting("the end of the statement");
  }
  return statements;
}

bool Grammar::at_end_of_list() const {
  return tokens_.at_end() || tokens_.at_any({")", "]", "}", ";", "from", "where", "group", "having", "order",
                                             "limit", "union", "intersect", "except"});
}

Statement Grammar::statement() {
  if (tokens_.at_any({"select", "with", "from", "values", "table", "("})) return shared_query();
  if (tokens_.accept("create")) return create();
  if (tokens_.accept("insert")) return insert();
  if (tokens_.accept("drop")) return drop();
  if (tokens_.accept("set")) return set();
  if (tokens_.accept("reset")) return Set{tokens_.take_name(), std::nullopt};
  if (tokens_.accept("explain")) return explain();
  if (tokens_.at_any({"abort",   "alter",     "analyze",  "attach",   "begin",   "call",    "checkpoint",
                      "commit",  "copy",      "delete",   "describe", "execute", "export",  "import",
                      "install", "load",      "merge",    "pivot",    "pragma",  "prepare", "rollback",
                      "show",    "summarize", "truncate", "unpivot",  "update",  "use",     "vacuum"})) {
    tokens_.fail_unsupported(upper_case(tokens_.peek().text) + " statements");
  }
  tokens_.fail_expecting("a statement");
}

Statement Grammar::create() {
  OnConflict on_conflict = tokens_.accept("or", "replace") ? OnConflict::Replace : OnConflict::Fail;
  // Every table is temporary: none outlives the process.
  if (tokens_.at_any({"temp", "temporary"})) tokens_.take();
  if (tokens_.at_any({"index", "unique", "schema", "sequence", "macro", "function", "type", "secret"})) {
    tokens_.fail_unsupported("CREATE " + upper_case(tokens_.peek().text));
  }
  const bool is_view = tokens_.accept("view");
  if (!is_view && !tokens_.accept("table")) tokens_.fail_expecting("TABLE or VIEW");
  if (on_conflict == OnConflict::Fail && tokens_.accept("if", "not")) {
    tokens_.expect("exists");
    on_conflict = OnConflict::Ignore;
  }
  Identifier name = table_name();

  const bool has_only_names = tokens_.at_any({",", ")"}, 2);
  if (!is_view && !has_only_names && tokens_.accept("(")) {
    auto columns = list_of([&] { return column_definition(); });
    tokens_.expect(")");
    return CreateTable{std::move(name), on_conflict, std::move(columns)};
  }
  auto columns = tokens_.at("(") ? name_list() : std::vector<Identifier>{};
  tokens_.expect("as");
  return CreateFromQuery{is_view, std::move(name), on_conflict, std::move(columns), shared_query()};
}

ColumnDefinition Grammar::column_definition() {
  const auto refuse_constraints = [&] {
    if (tokens_.at_any({"primary", "unique", "check", "foreign", "references", "constraint", "not"})) {
      tokens_.fail_unsupported("constraints");
    }
  };
  refuse_constraints();
  ColumnDefinition column{tokens_.take_name(), type_name()};
  tokens_.accept("null");
  refuse_constraints();
  tokens_.refuse("default", "column defaults");
  tokens_.refuse("collate", "collations");
  return column;
}

Insert Grammar::insert() {
  tokens_.refuse("or", "INSERT OR REPLACE and INSERT OR IGNORE");
  tokens_.expect("into");
  Insert insert{table_name()};
  tokens_.refuse("by", "INSERT BY NAME and BY POSITION");
  if (tokens_.at("(") && !tokens_.at_query(1)) insert.columns = name_list();
  insert.query = shared_query();
  tokens_.refuse("on", "ON CONFLICT");
  tokens_.refuse("returning", "RETURNING");
  return insert;
}

Drop Grammar::drop() {
  const bool is_view = tokens_.accept("view");
  if (!is_view && !tokens_.accept("table")) tokens_.fail_expecting("TABLE or VIEW");
  const bool if_exists = tokens_.accept("if", "exists");
  Drop drop{is_view, table_name(), if_exists};
  // Nothing depends on a table: a view looks its tables up when it is used.
  if (tokens_.at_any({"cascade", "restrict"})) tokens_.take();
  return drop;
}

Set Grammar::set() {
  if (tokens_.at_any({"global", "session"}) && tokens_.at_name(1)) tokens_.take();
  Set set{tokens_.take_name()};
  if (!tokens_.accept("=") && !tokens_.accept("to")) tokens_.fail_expecting("\"=\" or TO");
  if (tokens_.accept("default")) return set;
  const std::string sign = tokens_.accept("-") ? "-" : "";
  if (tokens_.at_end() || tokens_.peek().kind == Token::Kind::Symbol) tokens_.fail_expecting("a value");
  set.value = sign + tokens_.take().text;
  return set;
}

Explain Grammar::explain() {
  const bool analyze = tokens_.accept("analyze") || tokens_.accept("analyse") ||
                       (tokens_.at(")", 2) && tokens_.accept("(", "analyze") && tokens_.accept(")"));
  if (tokens_.at_any({"create", "insert", "drop", "set"})) {
    tokens_.fail_unsupported("EXPLAIN of a statement other than a query");
  }
  return {analyze, shared_query()};
}

Identifier Grammar::table_name() {
  // There is one schema, and these are the names that qualify it in DuckDB.
  tokens_.accept("memory", ".");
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
