#include "syntax/grammar.h"

namespace thresher::syntax {

Statement::Node Grammar::copy() {
  if (tokens_.accept("from", "database")) return copy_database();
  QueryPtr query;
  const size_t offset = tokens_.offset();
  if (tokens_.at("(")) {
    query = parenthesized_query();
  } else {
    const bool is_string = tokens_.peek().kind == Token::Kind::String;
    QualifiedName table = is_string ? QualifiedName{tokens_.take().text, offset} : qualified_name();
    std::vector<Identifier> columns = tokens_.at("(") ? name_list() : std::vector<Identifier>();
    if (tokens_.accept("from"))
      return CopyFrom{std::move(table), std::move(columns), quoted_path(), copy_options()};
    Select select = select_all_from(make_table(
        offset, NamedTable{std::move(table.text), std::move(table.qualifiers), nullptr, is_string}));
    if (!columns.empty()) select.items.clear();
    for (const Identifier& name : columns)
      select.items.push_back({make_expression(name.offset, ColumnName{"", name.text})});
    query = make_query(offset, std::move(select));
  }
  tokens_.expect("to");
  return Copy{std::move(query), quoted_path(), copy_options()};
}

/// In parentheses, or in PostgreSQL's older form, as in `CSV HEADER DELIMITER AS '|'`.
std::vector<Option> Grammar::copy_options() {
  tokens_.accept("with");
  if (tokens_.accept("(")) {
    return list_until(")", [&] {
      Option option{tokens_.take_label()};
      tokens_.accept("=");
      if (!tokens_.at_any({",", ")"})) option.value = expression();
      return option;
    });
  }
  std::vector<Option> options;
  while (tokens_.at_any({"csv", "header", "delimiter", "null", "quote", "escape", "encoding"})) {
    const Token& word = tokens_.take();
    if (word.text == "csv") {
      options.push_back(
          {{"format", word.offset}, make_expression(word.offset, Literal{Literal::Kind::String, "csv"})});
      continue;
    }
    tokens_.accept("as");
    options.push_back({{word.text, word.offset}, word.text == "header" ? nullptr : primary()});
  }
  return options;
}

CopyDatabase Grammar::copy_database() {
  CopyDatabase copy{tokens_.take_name()};
  tokens_.expect("to");
  copy.target = tokens_.take_name();
  if (!tokens_.accept("(")) return copy;
  if (!tokens_.at_any({"schema", "data"})) tokens_.fail_expecting("SCHEMA or DATA");
  (tokens_.take().text == "schema" ? copy.copies_data : copy.copies_schema) = false;
  tokens_.expect(")");
  return copy;
}

ExportDatabase Grammar::export_database() {
  Identifier database;
  if (tokens_.at("to", 1)) {
    database = tokens_.take_name();
    tokens_.take();
  }
  return {std::move(database), quoted_path(), copy_options()};
}

}  // namespace thresher::syntax
