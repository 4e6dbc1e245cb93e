#include "bindings/python_syntax.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/names.h"
#include "binder/aggregate_call.h"
#include "bindings/python_errors.h"
#include "bindings/python_functions.h"
#include "bindings/python_gil.h"
#include "bindings/python_parameters.h"
#include "bindings/python_tables.h"
#include "bindings/python_values.h"
#include "functions/window_function.h"
#include "syntax/nesting.h"
#include "syntax/parser.h"
#include "syntax/printer.h"
#include "syntax/rewrite.h"
#include "types/column_zone.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace thresher::python {
namespace {

// Python holds the shared pointers by value, so that no tree needs the GIL to be destroyed.
template <typename Pointer>
struct Part {
  Pointer tree;
};
using Expression = Part<syntax::ExpressionPtr>;
using From = Part<syntax::TablePtr>;
using Select = Part<syntax::QueryPtr>;

using Expressions = std::vector<Expression>;
using Items = std::vector<std::pair<Expression, std::string>>;
/// Each with whether it descends, and whether NULLs go first.
using Order = std::vector<std::tuple<Expression, bool, std::optional<bool>>>;
using NamedBound = std::pair<std::string, std::optional<Expression>>;
using NamedFrame = std::tuple<std::string, NamedBound, NamedBound>;

template <typename Node>
Expression expression(Node node) {
  return {syntax::make_expression(0, std::move(node))};
}

syntax::ExpressionPtr number(uint64_t value) {
  return expression(syntax::Literal{syntax::Literal::Kind::Number, std::to_string(value)}).tree;
}

template <typename Pointer>
std::vector<Pointer> trees_of(const std::vector<Part<Pointer>>& parts) {
  std::vector<Pointer> trees;
  for (const Part<Pointer>& part : parts) trees.push_back(part.tree);
  return trees;
}

syntax::ExpressionPtr all_of(const Expressions& terms) {
  return expression(syntax::Connective{syntax::Connective::Kind::And, trees_of(terms)}).tree;
}

syntax::ExpressionPtr tree_of(const std::optional<Expression>& part) { return part ? part->tree : nullptr; }

std::vector<syntax::OrderTerm> terms_of(const Order& order) {
  std::vector<syntax::OrderTerm> terms;
  for (const auto& [key, descending, nulls_first] : order)
    terms.push_back({key.tree, descending, nulls_first});
  return terms;
}

/// The enumerator that has the word's place.
template <typename Enum>
Enum choice(std::string_view word, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, word);
  if (found == words.end()) fail(ErrorKind::Internal, "\"{}\" is no part of the syntax", word);
  return static_cast<Enum>(found - words.begin());
}

Expression call(const std::string& name, const Expressions& arguments, std::vector<std::string> names,
                bool distinct, const std::optional<Expression>& filter, const Order& order,
                const Function* function) {
  names.resize(arguments.size());
  return expression(syntax::Call{.name = fold_case(name),
                                 .arguments = trees_of(arguments),
                                 .distinct = distinct,
                                 .filter = tree_of(filter),
                                 .argument_names = std::move(names),
                                 .order_by = terms_of(order),
                                 .host = function != nullptr ? function->host : nullptr});
}

syntax::Window::Bound bound_of(const NamedBound& bound) {
  return {choice<FrameBound>(bound.first, {"unbounded preceding", "preceding", "current row", "following",
                                           "unbounded following"}),
          tree_of(bound.second)};
}

Expression over(const Expression& self, const Expressions& partition, const Order& order,
                const std::optional<NamedFrame>& frame, bool ignores_nulls) {
  syntax::Window window{.partition_by = trees_of(partition), .order_by = terms_of(order)};
  if (frame) {
    const auto& [unit, start, end] = *frame;
    window.frame = {choice<FrameUnit>(unit, {"rows", "range"}), bound_of(start), bound_of(end)};
  }
  syntax::Call windowed = std::get<syntax::Call>(self.tree->node);
  windowed.window = std::make_shared<const syntax::Window>(std::move(window));
  windowed.ignores_nulls = ignores_nulls;
  return expression(std::move(windowed));
}

Expression star(std::string table, const std::vector<std::string>& excluded,
                const std::vector<std::pair<std::string, Expression>>& replaced,
                const std::vector<std::pair<std::string, std::string>>& renamed) {
  syntax::Star node{std::move(table)};
  for (const std::string& name : excluded) node.excluded.push_back({{"", name}});
  for (const auto& [name, value] : replaced)
    node.replaced.push_back({.name = {"", name}, .replacement = value.tree});
  for (const auto& [name, new_name] : renamed)
    node.renamed.push_back({.name = {"", name}, .new_name = new_name});
  return expression(std::move(node));
}

/// `zone` is that of a datetime, or empty.
Expression constant(const nb::tuple& alone, std::string text, const std::string& zone) {
  const Value value = to_parameters(alone).at("1");
  return expression(syntax::Parameter{
      std::move(text), std::make_shared<const Value>(value.with_type(with_column_zone(value.type(), zone)))});
}

std::pair<Expression, std::string> parse_expression(const std::string& sql) {
  const std::vector<Statement> statements = parse_statements("SELECT " + sql);
  const syntax::Query& query = *std::get<syntax::QueryPtr>(statements[0].tree->node);
  const auto* select = std::get_if<syntax::Select>(&query.body);
  const bool is_alone =
      statements.size() == 1 && select != nullptr && !select->items.empty() &&
      syntax::to_sql(query) == syntax::to_sql(*syntax::make_query(0, {.items = {select->items[0]}}));
  if (!is_alone) fail(ErrorKind::Parser, "This is more than one expression: {}", sql);
  const auto& [tree, alias] = select->items[0];
  const auto* column = tree->as<syntax::ColumnName>();
  return {{tree}, !alias.empty() ? alias : column != nullptr ? column->column : syntax::to_sql(*tree)};
}

void define_expression(nb::module_& module) {
  nb::class_<Expression>(module, "Expression")
      .def_static("parse", parse_expression)
      .def_static("star", star, "table"_a = "", "excluded"_a = nb::tuple(), "replaced"_a = nb::tuple(),
                  "renamed"_a = nb::tuple())
      .def_static("column",
                  [](std::string table, std::string name) {
                    return expression(syntax::ColumnName{std::move(table), std::move(name)});
                  })
      .def_static("constant", constant)
      .def_static("call", call, "name"_a, "arguments"_a, "names"_a = std::vector<std::string>(),
                  "distinct"_a = false, "filter"_a = nb::none(), "order"_a = Order(),
                  "function"_a = nb::none())
      .def_static("all", [](const Expressions& terms) { return Expression{all_of(terms)}; })
      .def_static("scalar",
                  [](const Select& query) { return expression(syntax::ScalarSubquery{query.tree}); })
      .def("over", over, "partition"_a, "order"_a, "frame"_a = nb::none(), "ignores_nulls"_a = false)
      .def("compare",
           [](const Expression& self, const std::string& symbol, const Expression& other) {
             const auto comparator =
                 choice<syntax::Comparator>(symbol, {"=", "<>", "<", "<=", ">", ">=", "is not", "is"});
             return expression(syntax::Comparison{comparator, self.tree, other.tree});
           })
      .def("is_null", [](const Expression& self) { return expression(syntax::IsNull{self.tree}); })
      .def("between",
           [](const Expression& self, const Expression& low, const Expression& high) {
             return expression(syntax::Between{self.tree, low.tree, high.tree});
           })
      .def("is_among",
           [](const Expression& self, const Expressions& items) {
             return expression(syntax::InList{self.tree, trees_of(items)});
           })
      .def("is_in",
           [](const Expression& self, const Select& query) {
             return expression(syntax::AnySubquery{syntax::Comparator::Equal, self.tree, query.tree});
           })
      .def("cast",
           [](const Expression& self, const std::string& type, bool is_try) {
             return expression(syntax::Cast{self.tree, syntax::parse_type(type), is_try});
           })
      .def("as_lambda", [](const Expression& self, const std::string& parameter) {
        return expression(syntax::Lambda{{parameter}, self.tree});
      });
}

/// Nothing unless the text is a table's name with its schema or its database, as SQL spells it.
std::optional<From> qualified_table(const std::string& text) {
  try {
    const std::vector<syntax::QualifiedName> names = syntax::parse_names(text);
    if (names.size() > 1 || names[0].qualifiers.empty()) return std::nullopt;
    return From{syntax::make_table(0, syntax::NamedTable{names[0].text, names[0].qualifiers})};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void define_from(nb::module_& module) {
  nb::class_<From>(module, "From")
      .def_static("frame",
                  [](const Frame& frame, std::string alias) {
                    return From{syntax::make_table(0, syntax::NamedTable{frame.name, {}, frame.table},
                                                   {std::move(alias)})};
                  })
      .def_static(
          "table",
          [](std::string name) { return From{syntax::make_table(0, syntax::NamedTable{std::move(name)})}; })
      .def_static("qualified_table", qualified_table)
      .def_static("function",
                  [](const Expression& function) {
                    return From{syntax::make_table(
                        0, syntax::TableFunction{std::get<syntax::Call>(function.tree->node)})};
                  })
      .def("join",
           [](const From& self, const From& right, const std::string& how, const Expressions& terms,
              bool is_asof) {
             return From{syntax::make_table(
                 0, syntax::Join{.kind = choice<syntax::Join::Kind>(
                                     how, {"inner", "left", "right", "full", "semi", "anti"}),
                                 .left = self.tree,
                                 .right = right.tree,
                                 .is_asof = is_asof,
                                 .condition = all_of(terms)})};
           })
      .def(
          "sample",
          [](const From& self, const Expression& size, bool is_percentage,
             const std::optional<Expression>& seed) {
            return From{
                syntax::make_table(0, syntax::Sample{self.tree, size.tree, is_percentage, tree_of(seed)})};
          },
          "size"_a, "is_percentage"_a, "seed"_a.none());
}

Select select(const Items& items, const From& from, const std::optional<Expression>& where,
              const std::optional<Expressions>& group_by, const Expressions& distinct_on,
              const Order& order) {
  syntax::Select body{.distinct = !distinct_on.empty(),
                      .distinct_on = trees_of(distinct_on),
                      .from = from.tree,
                      .where = tree_of(where)};
  for (const auto& [item, alias] : items) body.items.push_back({item.tree, alias});
  if (group_by) {
    body.group_by = trees_of(*group_by);
    body.grouping_sets.emplace_back();
    for (size_t key = 0; key < group_by->size(); ++key) body.grouping_sets[0].push_back(key);
  }
  return {std::make_shared<const syntax::Query>(
      syntax::Query{.body = std::move(body), .order_by = terms_of(order)})};
}

Select limit(const Select& self, uint64_t count, uint64_t offset) {
  syntax::Query query = *self.tree;
  query.limit = number(count);
  query.skip = number(offset);
  return {std::make_shared<const syntax::Query>(std::move(query))};
}

Statement statement_of(syntax::Statement::Node node) {
  return {std::make_shared<const std::string>(),
          std::make_shared<const syntax::Statement>(syntax::Statement{std::move(node)})};
}

Statement copy(const Select& self, std::string path,
               const std::vector<std::pair<std::string, Expression>>& options) {
  syntax::Copy node{self.tree, {std::move(path)}};
  for (const auto& [name, value] : options) node.options.push_back({{name}, value.tree});
  return statement_of(std::move(node));
}

void define_select(nb::module_& module) {
  nb::class_<Select>(module, "Select")
      .def_static("make", select, "items"_a, "source"_a, "where"_a = nb::none(), "group_by"_a = nb::none(),
                  "distinct_on"_a = Expressions(), "order"_a = Order())
      .def_static("all_of",
                  [](const From& source) {
                    return Select{syntax::make_query(0, syntax::select_all_from(source.tree))};
                  })
      .def("limit", limit)
      .def("copy", copy)
      .def_static("union_by_name",
                  [](const std::vector<Select>& inputs) {
                    const syntax::SetOperation all{syntax::SetOperation::Kind::Union, true, trees_of(inputs),
                                                   true};
                    return Select{std::make_shared<const syntax::Query>(syntax::Query{.body = all})};
                  })
      .def("statement", [](const Select& self) { return statement_of(self.tree); })
      .def("explain",
           [](const Select& self, bool analyze) {
             return statement_of(syntax::Explain{analyze, statement_of(self.tree).tree});
           })
      .def("create_view", [](const Select& self, std::string name) {
        return statement_of(syntax::CreateView{
            .name = {std::move(name)}, .on_conflict = syntax::OnConflict::Replace, .query = self.tree});
      });
}

Statement rewritten(Statement statement, const std::function<void(syntax::NamedTable&)>& change) {
  const auto keep = [](const syntax::ExpressionPtr& /*part*/) { return syntax::ExpressionPtr(); };
  statement.tree = std::make_shared<const syntax::Statement>(syntax::rewrite(*statement.tree, keep, change));
  return statement;
}

/// Puts what the callable gives for the name of each table, unless that is None, in its place.
Statement with_tables(const Statement& statement, const nb::callable& find_frame) {
  return rewritten(statement, [&](syntax::NamedTable& table) {
    if (table.supplied || !table.qualifiers.empty()) return;
    if (const nb::object frame = call_python(find_frame, nb::cast(table.name)); !frame.is_none())
      table.supplied = nb::cast<const Frame&>(frame).table;
  });
}

/// The statement's query, with the values of its parameters in their places.
syntax::QueryPtr closed_query(const Statement& statement) {
  const auto* query = std::get_if<syntax::QueryPtr>(&statement.tree->node);
  if (query == nullptr || statement.parameters.empty()) return query != nullptr ? *query : nullptr;
  return syntax::rewrite(*query, [&](const syntax::ExpressionPtr& part) -> syntax::ExpressionPtr {
    const auto* parameter = part->as<syntax::Parameter>();
    if (parameter == nullptr) return nullptr;
    const auto value = std::make_shared<const Value>(statement.parameters.at(fold_case(parameter->name)));
    return syntax::make_expression(part->offset, syntax::Parameter{"$" + parameter->name, value});
  });
}

Frame frame_of(Session::CheckedQuery checked) {
  return Frame({.fields = std::move(checked.fields),
                .query = closed_query(checked.statement),
                .is_guess = checked.is_guess});
}

/// Calls a method of Python's with a name, and gives `take` its result unless that is None.
template <typename Take>
auto ask_python(nb::handle variables, const char* method, const std::string& name, const Take& take) {
  const HeldGil gil;
  try {
    const nb::object found = call_python(variables.attr(method), nb::cast(name));
    return found.is_none() ? nullptr : take(found);
  } catch (const nb::python_error& error) {
    std::rethrow_exception(carrying(error.value(), error.what()));
  }
}

std::string function_kind(const std::string& name) {
  return find_window_function(fold_case(name)) ? "window"
         : is_aggregate(fold_case(name))       ? "aggregate"
                                               : "scalar";
}

}  // namespace

Frame::Frame(SuppliedTable rows) : table(std::make_shared<const SuppliedTable>(std::move(rows))) {
  static std::atomic<uint64_t> count{0};
  name = fmt::format("dataframe_{}", ++count);
}

std::shared_ptr<const SuppliedTable> PythonNames::find_table(const std::string& name) {
  return ask_python(variables_, "find_table", name,
                    [](nb::handle frame) { return nb::cast<const Frame&>(frame).table; });
}

std::shared_ptr<const HostFunction> PythonNames::find_function(const std::string& name) {
  return ask_python(variables_, "find_function", name,
                    [](nb::handle function) { return nb::cast<const Function&>(function).host; });
}

std::pair<Frame, Statement> check_frame(Session& session, const Statement& statement, bool trusts_frames,
                                        HostNames* host) {
  if (trusts_frames) {
    bool is_guess = false;
    const auto stand_in = [&](syntax::NamedTable& table) {
      if (!table.supplied) return;
      is_guess |= table.supplied->is_guess;
      table.supplied = std::make_shared<const SuppliedTable>(SuppliedTable{table.supplied->fields});
    };
    try {
      Session::CheckedQuery checked = session.check(rewritten(statement, stand_in), true);
      return {frame_of({statement, std::move(checked.fields), checked.is_guess || is_guess}), statement};
    } catch (const Error& error) {
      // The files below may turn out to have other types, or explain the ones that they have.
      if (error.kind() != ErrorKind::Binder) throw;
    }
  }
  const Session::CheckedQuery checked = session.check(statement, true, host);
  return {frame_of(checked), checked.statement};
}

Frame exact_frame(Session& session, const Statement& statement) {
  return frame_of(session.check(statement, false));
}

void define_syntax(nb::module_& module) {
  nb::class_<Statement>(module, "Statement")
      .def("changes_nothing", [](const Statement& self) { return self.query() != nullptr; })
      .def("writes_and_gives_rows", &Statement::writes_and_gives_rows)
      .def("is_query",
           [](const Statement& self) { return std::holds_alternative<syntax::QueryPtr>(self.tree->node); })
      .def("with_tables", with_tables)
      .def("with_parameters", [](const Statement& self, nb::handle values) {
        return Statement{self.sql, self.tree, to_parameters(values)};
      });
  module.def("parse", [](const nb::bytes& sql) {
    std::string text(sql.c_str(), sql.size());
    const ReleasedGil release;
    return parse_statements(std::move(text));
  });
  nb::class_<Frame>(module, "Frame")
      .def_static("of_source",
                  [](nb::handle source) {
                    const TablePtr table = import_table("Arrow data", source);
                    return Frame({.fields = table->fields(), .table = table});
                  })
      .def("shared",
           [](const Frame& self) {
             SuppliedTable table = *self.table;
             table.is_shared = true;
             return Frame(std::move(table));
           })
      .def("is_guess", [](const Frame& self) { return self.table->is_guess; })
      .def("schema", [](const Frame& self) { return schema_of(self.table->fields); });
  define_expression(module);
  define_from(module);
  define_select(module);
  module.def("function_kind", function_kind);
  module.def("suggestion", [](const std::string& name, const std::vector<std::string>& known) {
    return suggestion(name, known);
  });
  module.attr("most_levels") = kMaxNestingDepth;
  module.attr("levels_per_query") = kQueryNestingCost;
}

}  // namespace thresher::python
