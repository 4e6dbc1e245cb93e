#include "base/error.h"
#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

QueryPtr share(Query query) { return std::make_shared<const Query>(std::move(query)); }

bool has_modifiers(const Query& query) {
  return !query.with.empty() || !query.order_by.empty() || query.limit || query.skip;
}

Select select_all_from(TablePtr table, size_t offset) {
  return {.items = {{make_expression(offset, Star{})}}, .from = std::move(table)};
}

/// `SELECT * FROM (query)`, which can take modifiers of its own.
Query enclose(Query query) {
  const size_t offset = query.offset;
  auto table = std::make_shared<const Table>(Table{DerivedTable{share(std::move(query))}, {}, offset});
  return {.body = select_all_from(std::move(table), offset), .offset = offset};
}

}  // namespace

Query Grammar::query() {
  const Nesting::Level level(nesting_, tokens_.offset(), kQueryNestingCost);
  std::vector<CommonTable> with;
  if (tokens_.accept("with")) {
    tokens_.refuse("recursive", "recursive common table expressions");
    with = list_of([&] { return common_table(); });
  }
  Query result = set_operations(false);
  const bool has_tail = tokens_.at_any({"order", "limit", "offset", "fetch"});
  const bool is_limited = result.limit || result.skip;
  if ((has_tail && is_limited) || (!with.empty() && !result.with.empty()))
    result = enclose(std::move(result));
  if (!with.empty()) result.with = std::move(with);
  if (tokens_.accept("order")) {
    tokens_.expect("by");
    result.order_by = list_of([&] { return order_term(); });
  }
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

CommonTable Grammar::common_table() {
  Alias alias{tokens_.take_name().text};
  if (tokens_.at("(")) alias.columns = name_list();
  tokens_.expect("as");
  // A hint only: the answer is the same either way.
  if (!tokens_.accept("not", "materialized")) tokens_.accept("materialized");
  return {std::move(alias), parenthesized_query()};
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
    tokens_.refuse("by", "UNION BY NAME");
    QueryPtr right = share(operand());

    auto* chain = std::get_if<SetOperation>(&left.body);
    if (chain && kind == SetOperation::Kind::Union && chain->kind == kind &&
        chain->keeps_duplicates == keeps_duplicates && !has_modifiers(left)) {
      chain->inputs.push_back(std::move(right));
      continue;
    }
    level.wrap(offset, kQueryNestingCost);
    SetOperation operation{kind, keeps_duplicates, {share(std::move(left)), std::move(right)}};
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
  if (tokens_.accept("table")) return {.body = select_all_from(table_primary(), offset), .offset = offset};
  if (!tokens_.at_any({"select", "from"})) tokens_.fail_expecting("a query");
  return {.body = select(), .offset = offset};
}

Select Grammar::select() {
  Select select;
  if (const size_t offset = tokens_.offset(); tokens_.accept("from")) {
    select = select_all_from(from_list(), offset);
    if (tokens_.at("select")) select_list(select);
  } else {
    select_list(select);
    if (tokens_.accept("from")) select.from = from_list();
  }
  if (tokens_.accept("where")) select.where = expression();
  if (tokens_.accept("group")) group_by(select);
  if (tokens_.accept("having")) select.having = expression();
  tokens_.refuse("window", "window functions");
  tokens_.refuse("qualify", "QUALIFY");
  if (tokens_.at("sample", 1)) tokens_.refuse("using", "sampling");
  return select;
}

void Grammar::select_list(Select& select) {
  tokens_.expect("select");
  select.distinct = !tokens_.accept("all") && tokens_.accept("distinct");
  if (select.distinct) tokens_.refuse("on", "DISTINCT ON");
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

void Grammar::group_by(Select& select) {
  tokens_.expect("by");
  select.group_by_all = tokens_.accept("all");
  select.group_by_nothing = !select.group_by_all && tokens_.accept("(", ")");
  if (select.group_by_all || select.group_by_nothing) return;
  const auto keys = list_of([&] {
    if ((tokens_.at_any({"rollup", "cube"}) && tokens_.at("(", 1)) ||
        (tokens_.at("grouping") && tokens_.at("sets", 1))) {
      tokens_.fail_unsupported("GROUPING SETS, ROLLUP and CUBE");
    }
    return expression();
  });
  for (const ExpressionPtr& key : keys) {
    if (const Row* row = key->as<Row>()) {
      select.group_by.insert(select.group_by.end(), row->fields.begin(), row->fields.end());
    } else {
      select.group_by.push_back(key);
    }
  }
}

Values Grammar::values() {
  return {list_of([&] {
    tokens_.expect("(");
    auto row = expression_list();
    tokens_.expect(")");
    return row;
  })};
}

OrderTerm Grammar::order_term() {
  OrderTerm term{tokens_.accept("all") ? nullptr : expression()};
  term.descending = !tokens_.accept("asc") && tokens_.accept("desc");
  if (tokens_.accept("nulls")) {
    term.nulls_first = tokens_.accept("first");
    if (!term.nulls_first && !tokens_.accept("last")) tokens_.fail_expecting("FIRST or LAST");
  }
  return term;
}

void Grammar::limit_and_offset(Query& query) {
  while (true) {
    const size_t offset = tokens_.offset();
    if (!query.limit && tokens_.accept("limit")) {
      if (tokens_.at("percent", 1) || (tokens_.at("%", 1) && tokens_.peek(2).kind != Token::Kind::Number)) {
        tokens_.fail_unsupported("LIMIT as a percentage");
      }
      query.limit =
          tokens_.accept("all") ? make_expression(offset, Literal{Literal::Kind::Null}) : expression();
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
