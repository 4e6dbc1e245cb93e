#include "base/error.h"
#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

QueryPtr share(Query query) { return std::make_shared<const Query>(std::move(query)); }

bool has_modifiers(const Query& query) {
  return !query.with.empty() || !query.order_by.empty() || query.limit || query.skip;
}

/// `SELECT * FROM (query)`, which can take modifiers of its own.
Query enclose(Query query) {
  const size_t offset = query.offset;
  return {.body = select_all_from(make_table(offset, DerivedTable{share(std::move(query))})),
          .offset = offset};
}

}  // namespace

Query Grammar::query() {
  const Nesting::Level level(nesting_, tokens_.offset(), kQueryNestingCost);
  return query_after(with_clause());
}

std::vector<CommonTable> Grammar::with_clause() {
  if (!tokens_.accept("with")) return {};
  const bool is_recursive = tokens_.at_name(1) && tokens_.accept("recursive");
  return list_of([&] { return common_table(is_recursive); });
}

Describe Grammar::describe() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("show", "all")) {
    tokens_.accept("tables");
    return {Describe::Kind::AllTables};
  }
  if (tokens_.accept("show", "databases")) return {Describe::Kind::Databases};
  if (tokens_.accept("show", "schemas")) return {Describe::Kind::Schemas};
  if (tokens_.accept("show", "tables")) {
    if (!tokens_.accept("from")) return {Describe::Kind::Tables};
    QualifiedName schema = qualified_name();
    schema.qualifiers.push_back(std::move(schema.text));
    return {Describe::Kind::Tables, nullptr, std::move(schema.qualifiers)};
  }
  const auto kind = tokens_.take().text == "summarize" ? Describe::Kind::Summary : Describe::Kind::Columns;
  if (kind == Describe::Kind::Columns && (tokens_.at_end() || tokens_.at_any({";", ")"})))
    return {Describe::Kind::AllTables};
  tokens_.accept("table");
  return {kind, tokens_.at_query() || tokens_.at("(") ? shared_query()
                                                      : make_query(offset, select_all_from(table_primary()))};
}

Query Grammar::query_after(std::vector<CommonTable> with) {
  Query result = set_operations(false);
  const bool has_tail = tokens_.at_any({"order", "limit", "offset", "fetch"});
  const bool is_limited = result.limit || result.skip;
  if ((has_tail && is_limited) || (!with.empty() && !result.with.empty()))
    result = enclose(std::move(result));
  if (!with.empty()) result.with = std::move(with);
  if (tokens_.at("order")) result.order_by = order_by();
  limit_and_offset(result);
  return result;
}

QueryPtr Grammar::shared_query() { return share(query()); }

QueryPtr Grammar::parenthesized_query() {
  tokens_.expect("(");
  QueryPtr result = shared_query();
  tokens_.expect(")");
  return result;
}

CommonTable Grammar::common_table(bool may_recurse) {
  Alias alias{tokens_.take_name().text};
  if (tokens_.at("(")) alias.columns = name_list();
  std::vector<Identifier> key;
  if (tokens_.accept("using", "key")) {
    tokens_.expect("(");
    key = list_of([&] {
      if (tokens_.at("(", 1)) tokens_.fail_unsupported("aggregates in USING KEY");
      return tokens_.take_name();
    });
    tokens_.expect(")");
  }
  tokens_.expect("as");
  // A hint only: the answer is the same either way.
  if (!tokens_.accept("not", "materialized")) tokens_.accept("materialized");
  if (tokens_.at_any({"insert", "update", "delete", "merge", "copy"}, 1))
    tokens_.fail_unsupported("a statement that writes as a table of WITH; WITH may come before it");
  return {std::move(alias), parenthesized_query(), may_recurse, std::move(key)};
}

Query Grammar::set_operations(bool intersections_only) {
  Nesting::Level level(nesting_, tokens_.offset(), 0);
  const auto operand = [&] { return intersections_only ? query_primary() : set_operations(true); };
  Query left = operand();
  while (intersections_only ? tokens_.at("intersect") : tokens_.at_any({"union", "except"})) {
    const auto kind = intersections_only    ? SetOperation::Kind::Intersect
                      : tokens_.at("union") ? SetOperation::Kind::Union
                                            : SetOperation::Kind::Except;
    const size_t offset = tokens_.take().offset;
    const bool keeps_duplicates = !tokens_.accept("distinct") && tokens_.accept("all");
    const bool by_name = kind == SetOperation::Kind::Union && tokens_.accept("by", "name");
    QueryPtr right = share(operand());

    auto* chain = std::get_if<SetOperation>(&left.body);
    if (chain && kind == SetOperation::Kind::Union && chain->kind == kind &&
        chain->keeps_duplicates == keeps_duplicates && chain->by_name == by_name && !has_modifiers(left)) {
      chain->inputs.push_back(std::move(right));
      continue;
    }
    level.wrap(offset, kQueryNestingCost);
    SetOperation operation{kind, keeps_duplicates, {share(std::move(left)), std::move(right)}, by_name};
    left = Query{.body = std::move(operation), .offset = offset};
  }
  return left;
}

Query Grammar::query_primary() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("(")) {
    Query inner = query();
    tokens_.expect(")");
    return inner;
  }
  if (tokens_.accept("values")) return {.body = values(), .offset = offset};
  if (tokens_.accept("table")) return {.body = select_all_from(table_primary()), .offset = offset};
  if (tokens_.at("pivot")) return {.body = select_all_from(pivot_statement()), .offset = offset};
  if (tokens_.at("unpivot")) return {.body = select_all_from(unpivot_statement()), .offset = offset};
  if (tokens_.at_any({"describe", "desc", "summarize", "show"}))
    return {.body = describe(), .offset = offset};
  if (!tokens_.at_any({"select", "from"})) tokens_.fail_expecting("a query");
  return {.body = select(), .offset = offset};
}

Select Grammar::select() {
  Select select;
  if (tokens_.accept("from")) {
    select = select_all_from(from_list());
    if (tokens_.at("select")) select_list(select);
  } else {
    select_list(select);
    if (tokens_.accept("from")) select.from = from_list();
  }
  if (tokens_.accept("where")) select.where = expression();
  if (tokens_.accept("group")) group_by(select);
  if (tokens_.accept("having")) select.having = expression();
  if (tokens_.accept("window")) {
    select.windows = list_of([&] {
      Identifier name = tokens_.take_name();
      tokens_.expect("as");
      return Select::NamedWindow{std::move(name), window()};
    });
  }
  if (tokens_.accept("qualify")) select.qualify = expression();
  if (select.from && tokens_.accept("using", "sample")) select.from = sample(select.from);
  return select;
}

void Grammar::select_list(Select& select) {
  tokens_.expect("select");
  select.distinct = !tokens_.accept("all") && tokens_.accept("distinct");
  if (select.distinct && tokens_.accept("on", "(")) {
    select.distinct_on = expression_list();
    tokens_.expect(")");
  }
  select.items = list_of([&] { return select_item(); });
}

SelectItem Grammar::select_item() {
  if (tokens_.at_name() && tokens_.at(":", 1)) {
    std::string alias = tokens_.take_name().text;
    tokens_.take();
    return {expression(), std::move(alias)};
  }
  SelectItem item{expression()};
  if (item.expression->as<Star>()) return item;
  if (tokens_.accept("as")) {
    item.alias = tokens_.peek().kind == Token::Kind::String ? tokens_.take().text : tokens_.take_label().text;
  } else if (tokens_.at_name()) {
    item.alias = tokens_.take_name().text;
  }
  return item;
}

Values Grammar::values() {
  return {list_of([&] {
    tokens_.expect("(");
    auto row = expression_list();
    tokens_.expect(")");
    return row;
  })};
}

std::vector<OrderTerm> Grammar::order_by() {
  if (!tokens_.accept("order")) return {};
  tokens_.expect("by");
  return list_of([&] {
    OrderTerm term{tokens_.accept("all") ? nullptr : expression()};
    if (tokens_.at_any({"asc", "desc"})) term.descending = tokens_.take().text == "desc";
    if (tokens_.accept("nulls")) {
      if (!tokens_.at_any({"first", "last"})) tokens_.fail_expecting("FIRST or LAST");
      term.nulls_first = tokens_.take().text == "first";
    }
    return term;
  });
}

void Grammar::limit_and_offset(Query& query) {
  while (true) {
    const size_t offset = tokens_.offset();
    if (!query.limit && tokens_.accept("limit")) {
      query.limit =
          tokens_.accept("all") ? make_expression(offset, Literal{Literal::Kind::Null}) : expression();
      query.limits_share = tokens_.accept("%") || tokens_.accept("percent");
    } else if (!query.limit && (tokens_.accept("fetch", "first") || tokens_.accept("fetch", "next"))) {
      query.limit = tokens_.at_any({"row", "rows"})
                        ? make_expression(offset, Literal{Literal::Kind::Number, "1"})
                        : expression();
      if (!tokens_.accept("row")) tokens_.expect("rows");
      tokens_.expect("only");
    } else if (!query.skip && tokens_.accept("offset")) {
      query.skip = expression();
      if (tokens_.at_any({"row", "rows"})) tokens_.take();
    } else {
      return;
    }
  }
}

}  // namespace thresher::syntax
