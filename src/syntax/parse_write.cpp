#include "base/error.h"
#include "syntax/grammar.h"

namespace thresher::syntax {

Insert Grammar::insert(std::vector<CommonTable> with) {
  Insert insert;
  if (const size_t offset = tokens_.offset(); tokens_.accept("or")) {
    if (!tokens_.at_any({"replace", "ignore"})) tokens_.fail_expecting("REPLACE or IGNORE");
    using enum ConflictClause::Action;
    insert.conflict = {tokens_.take().text == "replace" ? Replace : Nothing, offset};
  }
  insert.overwrites = tokens_.accept("overwrite");
  if (!insert.overwrites) tokens_.expect("into");
  if (insert.overwrites && !tokens_.accept("table")) tokens_.accept("into");
  insert.target = {std::move(with), name_or_path()};
  if (tokens_.accept("as")) insert.target.alias = tokens_.take_name().text;
  if (!tokens_.accept("default", "values")) {
    insert.by_name = !tokens_.accept("by", "position") && tokens_.accept("by", "name");
    if (!insert.by_name && tokens_.at("(") && !tokens_.at_query(1)) insert.columns = name_list();
    insert.query = shared_query();
  }
  if (tokens_.at("on")) {
    if (insert.conflict)
      fail_at(tokens_.offset(), ErrorKind::Parser,
              "ON CONFLICT cannot be combined with OR REPLACE or OR IGNORE");
    insert.conflict = conflict_clause();
  }
  returning(insert.target);
  return insert;
}

ConflictClause Grammar::conflict_clause() {
  ConflictClause clause{.offset = tokens_.take().offset};
  tokens_.expect("conflict");
  if (tokens_.accept("on", "constraint")) {
    clause.constraint = tokens_.take_name();
  } else if (tokens_.accept("(")) {
    clause.key = expression_list();
    tokens_.expect(")");
    tokens_.refuse("where", "WHERE after the key of ON CONFLICT; it belongs after DO UPDATE SET");
  }
  tokens_.expect("do");
  if (tokens_.accept("nothing")) return clause;
  if (!tokens_.accept("update", "set")) tokens_.fail_expecting("NOTHING or UPDATE SET");
  clause.action = ConflictClause::Action::Update;
  clause.assignments = assignments();
  if (tokens_.accept("where")) clause.where = expression();
  return clause;
}

Update Grammar::update_or_delete(std::vector<CommonTable> with) {
  const std::string verb = tokens_.take().text;
  if (verb == "truncate") {
    tokens_.accept("table");
    return {{std::move(with), name_or_path()}};
  }
  if (verb == "delete") tokens_.expect("from");
  Update update{write_target(std::move(with))};
  if (verb == "update") {
    tokens_.expect("set");
    update.assignments = assignments();
  }
  if (tokens_.accept(verb == "update" ? "from" : "using")) update.others = from_list();
  if (tokens_.accept("where")) update.where = expression();
  returning(update.target);
  return update;
}

Merge Grammar::merge(std::vector<CommonTable> with) {
  tokens_.expect("into");
  Merge merge{write_target(std::move(with))};
  tokens_.expect("using");
  merge.source = joined_table();
  if (tokens_.accept("using")) {
    merge.using_columns = name_list();
  } else if (tokens_.accept("on")) {
    merge.condition = expression();
  } else {
    tokens_.fail_expecting("ON or USING");
  }
  do {
    Merge::Clause clause = merge_clause();
    for (const Merge::Clause& earlier : merge.clauses) {
      if (earlier.rows == clause.rows && !earlier.condition)
        fail_at(clause.offset, ErrorKind::Parser, "No row reaches this WHEN: an earlier one takes them all");
    }
    merge.clauses.push_back(std::move(clause));
  } while (tokens_.at("when"));
  returning(merge.target);
  return merge;
}

Merge::Clause Grammar::merge_clause() {
  using enum Merge::Clause::Rows;
  using enum Merge::Clause::Action;
  Merge::Clause clause{.offset = tokens_.offset()};
  tokens_.expect("when");
  const bool is_negated = tokens_.accept("not");
  tokens_.expect("matched");
  if (is_negated)
    clause.rows =
        !tokens_.accept("by", "target") && tokens_.accept("by", "source") ? OnlyInTarget : OnlyInSource;
  if (tokens_.accept("and")) clause.condition = expression();
  tokens_.expect("then");
  if (tokens_.accept("do", "nothing")) return clause;
  const bool has_target = clause.rows != OnlyInSource;
  if (tokens_.accept("error")) {
    clause.action = Error;
    if (!tokens_.at_end() && !tokens_.at_any({";", "when", "returning"})) clause.values = {expression()};
  } else if (has_target && tokens_.accept("delete")) {
    clause.action = Delete;
  } else if (tokens_.accept(has_target ? "update" : "insert")) {
    clause.action = has_target ? Update : Insert;
    merge_values(clause);
  } else {
    tokens_.fail_expecting(has_target ? "UPDATE, DELETE, DO NOTHING or ERROR"
                                      : "INSERT, DO NOTHING or ERROR");
  }
  return clause;
}

void Grammar::merge_values(Merge::Clause& clause) {
  using enum Merge::Clause::Values;
  const bool inserts = clause.action == Merge::Clause::Action::Insert;
  if (inserts && tokens_.accept("default", "values")) return;
  if (inserts && tokens_.at_any({"(", "values"})) {
    if (tokens_.at("(")) clause.columns = name_list();
    tokens_.expect("values");
    tokens_.expect("(");
    clause.values = expression_list();
    tokens_.expect(")");
  } else if (!inserts && tokens_.accept("set") && !tokens_.at("*")) {
    for (Assignment& assignment : assignments()) {
      clause.columns.push_back(std::move(assignment.column));
      clause.values.push_back(std::move(assignment.value));
    }
  } else {
    clause.source = !tokens_.accept("by", "position") && tokens_.accept("by", "name") ? ByName : ByPosition;
    tokens_.accept("*");
  }
}

WriteTarget Grammar::write_target(std::vector<CommonTable> with) {
  WriteTarget target{std::move(with), name_or_path()};
  if (tokens_.accept("as") || (tokens_.at_name() && !tokens_.at("set")))
    target.alias = tokens_.take_name().text;
  return target;
}

/// Each is `a = x`, or `(a, b) = (x, y)`.
std::vector<Assignment> Grammar::assignments() {
  std::vector<Assignment> all;
  do {
    std::vector<Identifier> columns = tokens_.at("(") ? name_list() : std::vector{tokens_.take_name()};
    if (tokens_.at("."))
      fail_at(columns[0].offset, ErrorKind::Parser,
              "SET takes the name of a column alone, without that of its table");
    tokens_.expect("=");
    const ExpressionPtr value = expression();
    const auto* row = columns.size() > 1 ? value->as<Row>() : nullptr;
    if (columns.size() > 1 && (row == nullptr || row->fields.size() != columns.size()))
      fail_at(value->offset, ErrorKind::Parser, "This must be a row with a value for each of the columns");
    for (size_t i = 0; i < columns.size(); ++i)
      all.push_back({std::move(columns[i]), row ? row->fields[i] : value});
  } while (tokens_.accept(",") && !at_end_of_list());
  return all;
}

void Grammar::returning(WriteTarget& target) {
  if (tokens_.accept("returning")) target.returning = list_of([&] { return select_item(); });
}

}  // namespace thresher::syntax
