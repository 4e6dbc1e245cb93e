// The table functions that take a query or the names of tables as text.

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "binder/relations.h"
#include "binder/table_functions.h"
#include "catalog/definitions.h"
#include "formats/files/file_format.h"
#include "formats/files/named_options.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

/// A name alone stands for its text, so that a macro can be given a table.
std::vector<std::string> texts_of_argument(const syntax::Call& call, const Environment& environment) {
  const syntax::Expression& argument = *call.arguments[0];
  if (const auto* name = argument.as<syntax::ColumnName>())
    return {(name->table.empty() ? "" : syntax::name_to_sql(name->table) + ".") +
            syntax::name_to_sql(name->column)};
  const std::optional<std::vector<std::string>> texts =
      texts_in(bind_constant(argument, "the argument of " + call.name, environment));
  if (!texts || texts->empty()) fail(ErrorKind::Binder, "{} takes a text", call.name);
  return *texts;
}

syntax::QueryPtr rows_of_table(const std::string& text) {
  const bool is_path = format_of_path(text) != nullptr || text.find('/') != std::string::npos;
  const syntax::QualifiedName name = is_path ? syntax::QualifiedName{text} : parse_object_name(text);
  return syntax::make_query(
      0, syntax::select_all_from(syntax::make_table(0, syntax::NamedTable{name.text, name.qualifiers})));
}

BoundQuery bind_query_text(const syntax::TableFunction& function, const Environment& environment) {
  const syntax::Call& call = function.call;
  const bool names_tables = call.name == "query_table";
  if (call.arguments.empty() || call.arguments.size() > (names_tables ? 2 : 1))
    fail(ErrorKind::Binder, "{} takes {}", call.name,
         names_tables ? "the names of tables, and perhaps whether to unite them by name"
                      : "the text of one query");
  refuse_argument_names(call, 1);
  const std::vector<std::string> texts = texts_of_argument(call, environment);
  syntax::SetOperation all{syntax::SetOperation::Kind::Union, true};
  all.by_name =
      call.arguments.size() == 2 && bind_constant(*call.arguments[1], "an option", environment).is_true();
  BoundQuery rows;
  environment.statement.expanding("call of", call.name, call.arguments[0]->offset, [&] {
    for (const std::string& text : texts)
      all.inputs.push_back(names_tables ? rows_of_table(text) : syntax::parse_query(text));
    rows = bind_query(all.inputs.size() == 1 ? *all.inputs[0] : syntax::Query{.body = all}, environment);
  });
  return rows;
}

}  // namespace

TableFunction query_text_function() { return {{"query", "query_table"}, bind_query_text}; }

}  // namespace thresher
