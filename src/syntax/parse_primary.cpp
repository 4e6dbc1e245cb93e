#include <algorithm>

#include "base/error.h"
#include "syntax/grammar.h"
#include "syntax/names.h"

namespace thresher::syntax {
namespace {

struct IntervalUnit {
  std::string_view singular, plural;
  /// The type that the unit's constructor function takes.
  std::string_view count_type;
};

constexpr IntervalUnit kIntervalUnits[] = {
    {"millennium", "millennia", "INTEGER"},
    {"century", "centuries", "INTEGER"},
    {"decade", "decades", "INTEGER"},
    {"year", "years", "INTEGER"},
    {"quarter", "quarters", "INTEGER"},
    {"month", "months", "INTEGER"},
    {"week", "weeks", "INTEGER"},
    {"day", "days", "INTEGER"},
    {"hour", "hours", "BIGINT"},
    {"minute", "minutes", "BIGINT"},
    {"second", "seconds", "DOUBLE"},
    {"millisecond", "milliseconds", "DOUBLE"},
    {"microsecond", "microseconds", "BIGINT"},
};

ExpressionPtr cast_to(std::string_view type, ExpressionPtr operand) {
  const size_t offset = operand->offset;
  return make_expression(offset, Cast{std::move(operand), {{std::string(type), offset}}});
}

}  // namespace

ExpressionPtr Grammar::primary() {
  const Token& token = tokens_.peek();
  switch (token.kind) {
    case Token::Kind::Number:
      return make_expression(token.offset, Literal{Literal::Kind::Number, tokens_.take().text});
    case Token::Kind::String:
      return make_expression(token.offset, Literal{Literal::Kind::String, tokens_.take().text});
    case Token::Kind::Word:
      if (ExpressionPtr special = keyword_primary()) return special;
      break;
    default: break;
  }
  if (tokens_.at("(")) return parenthesized();
  if (tokens_.accept("*")) return star(token.offset, "");
  if (tokens_.at("(", 1) && (tokens_.at_name() || tokens_.at_any({"left", "right"}))) return call();
  if (tokens_.at_name()) return column_or_star();
  if (tokens_.at_any({"[", "array"})) return list_literal();
  if (tokens_.at("{")) return struct_literal();
  if (tokens_.at_any({"?", "$"})) tokens_.fail_unsupported("parameters");
  tokens_.refuse("lambda", "lambdas");
  tokens_.refuse("default", "column defaults");
  tokens_.fail_expecting("an expression");
}

/// Returns null if the next word starts no special form.
ExpressionPtr Grammar::keyword_primary() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("null")) return make_expression(offset, Literal{Literal::Kind::Null});
  if (tokens_.at_any({"true", "false"})) {
    return make_expression(offset, Literal{Literal::Kind::Boolean, tokens_.take().text});
  }
  if (tokens_.at("case")) return case_expression();
  if (tokens_.at("map") && tokens_.at("{", 1)) return map_literal();
  if (tokens_.at("(", 1)) {
    if (tokens_.at_any({"cast", "try_cast"})) return cast();
    if (tokens_.accept("exists")) return make_expression(offset, Exists{parenthesized_query()});
    if (tokens_.accept("row", "(")) {
      return make_expression(offset, Row{list_until(")", [&] { return expression(); })});
    }
  }
  const Token::Kind following = tokens_.peek(1).kind;
  if (tokens_.at("interval") &&
      (following == Token::Kind::String || following == Token::Kind::Number || tokens_.at("(", 1))) {
    return interval();
  }
  const bool has_zone_clause = tokens_.at_any({"with", "without"}, 1) && tokens_.at("zone", 3);
  if (tokens_.at_name() && (following == Token::Kind::String || has_zone_clause)) {
    TypeName type = simple_type();
    return make_expression(offset, Cast{primary(), std::move(type)});
  }
  return nullptr;
}

ExpressionPtr Grammar::parenthesized() {
  const size_t offset = tokens_.offset();
  if (tokens_.at_query(1)) return make_expression(offset, ScalarSubquery{parenthesized_query()});
  tokens_.expect("(");
  auto fields = expression_list();
  tokens_.expect(")");
  return fields.size() == 1 ? fields.front() : make_expression(offset, Row{std::move(fields)});
}

ExpressionPtr Grammar::column_or_star() {
  if (tokens_.at(".", 3)) tokens_.accept("main", ".");
  Identifier first = tokens_.take_name();
  if (!tokens_.accept(".")) return make_expression(first.offset, ColumnName{"", std::move(first.text)});
  if (tokens_.accept("*")) return star(first.offset, std::move(first.text));
  if (tokens_.at("(", 1)) tokens_.fail_unsupported("chained and qualified calls");
  return make_expression(first.offset, ColumnName{std::move(first.text), tokens_.take_label().text});
}

ExpressionPtr Grammar::star(size_t offset, std::string table) {
  Star star{std::move(table)};
  if (tokens_.accept("exclude"))
    star.excluded = tokens_.at("(") ? name_list() : std::vector{tokens_.take_name()};
  tokens_.refuse("replace", "* REPLACE");
  tokens_.refuse("rename", "* RENAME");
  return make_expression(offset, std::move(star));
}

ExpressionPtr Grammar::call() {
  const size_t offset = tokens_.offset();
  Call call{fold_case(tokens_.take().text)};
  tokens_.expect("(");
  if (call.name == "count" && (tokens_.at(")") || (tokens_.at(")", 1) && tokens_.accept("*")))) {
    call.name = "count_star";
  } else if (!tokens_.at(")") && !keyword_arguments(call)) {
    call.distinct = !tokens_.accept("all") && tokens_.accept("distinct");
    call.arguments = list_of([&] {
      std::string& name = call.argument_names.emplace_back();
      if (tokens_.at_any({":=", "=>"}, 1)) {
        name = tokens_.take_label().text;
        tokens_.take();
      }
      return expression();
    });
    if (call.name == "substring" && call.arguments.size() == 1) {
      if (tokens_.accept("from")) call.arguments.push_back(expression());
      if (tokens_.accept("for")) {
        call.arguments.resize(2, make_expression(offset, Literal{Literal::Kind::Number, "1"}));
        call.arguments.push_back(expression());
      }
    }
  }
  tokens_.refuse("order", "ORDER BY in an aggregate");
  if (tokens_.at_any({"ignore", "respect"})) tokens_.fail_unsupported("window functions");
  tokens_.expect(")");
  if (tokens_.at("group", 1)) tokens_.refuse("within", "WITHIN GROUP");
  if (tokens_.accept("filter", "(")) {
    tokens_.accept("where");
    call.filter = expression();
    tokens_.expect(")");
  }
  tokens_.refuse("over", "window functions");
  if (call.name == "ifnull" && call.arguments.size() == 2) call.name = "coalesce";
  return make_expression(offset, std::move(call));
}

/// Parses the arguments of the functions whose standard syntax separates them by keywords.
bool Grammar::keyword_arguments(Call& call) {
  if (call.name == "extract") {
    const size_t offset = tokens_.offset();
    const bool is_string = tokens_.peek().kind == Token::Kind::String;
    std::string part = is_string ? tokens_.take().text : upper_case(tokens_.take_name().text);
    tokens_.expect("from");
    call = {"date_part",
            {make_expression(offset, Literal{Literal::Kind::String, std::move(part)}), expression()}};
  } else if (call.name == "position") {
    ExpressionPtr first = expression(Precedence::Predicate);
    if (tokens_.accept(",")) {
      call.arguments = {std::move(first), expression()};
    } else {
      tokens_.expect("in");
      call.arguments = {expression(), std::move(first)};
    }
  } else if (call.name == "trim") {
    trim_arguments(call);
  } else {
    return false;
  }
  return true;
}

void Grammar::trim_arguments(Call& call) {
  if (tokens_.at_any({"leading", "trailing", "both"})) {
    const std::string& side = tokens_.take().text;
    call.name = side == "leading" ? "ltrim" : side == "trailing" ? "rtrim" : "trim";
  }
  if (!tokens_.at("from")) call.arguments = expression_list();
  if (tokens_.accept("from")) call.arguments.insert(call.arguments.begin(), expression());
}

ExpressionPtr Grammar::case_expression() {
  const size_t offset = tokens_.take().offset;
  Case node;
  if (!tokens_.at("when")) node.operand = expression();
  do {
    tokens_.expect("when");
    ExpressionPtr when = expression();
    tokens_.expect("then");
    node.branches.push_back({std::move(when), expression()});
  } while (tokens_.at("when"));
  if (tokens_.accept("else")) node.otherwise = expression();
  tokens_.expect("end");
  return make_expression(offset, std::move(node));
}

ExpressionPtr Grammar::cast() {
  const Token& word = tokens_.take();
  tokens_.expect("(");
  ExpressionPtr operand = expression();
  tokens_.expect("as");
  Cast node{std::move(operand), type_name(), word.text == "try_cast"};
  tokens_.expect(")");
  return make_expression(word.offset, std::move(node));
}

ExpressionPtr Grammar::interval() {
  const size_t offset = tokens_.take().offset;
  ExpressionPtr count = primary();
  const auto* unit = std::ranges::find_if(
      kIntervalUnits, [&](const IntervalUnit& each) { return tokens_.at_any({each.singular, each.plural}); });
  if (unit == std::end(kIntervalUnits)) return cast_to("INTERVAL", std::move(count));
  tokens_.take();
  // The standard's leading field precision, as in `DAY (3)`, changes no value.
  if (tokens_.peek(1).kind == Token::Kind::Number && tokens_.accept("(")) {
    tokens_.take();
    tokens_.expect(")");
  }
  tokens_.refuse("to", "intervals with a range of fields");
  count = cast_to("DOUBLE", std::move(count));
  if (unit->count_type != "DOUBLE") {
    count = cast_to(unit->count_type, make_expression(offset, Call{"trunc", {std::move(count)}}));
  }
  return make_expression(offset, Call{fmt::format("to_{}", unit->plural), {std::move(count)}});
}

ExpressionPtr Grammar::list_literal() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("array")) tokens_.refuse("(", "ARRAY of a subquery");
  tokens_.expect("[");
  Call list{"list_value"};
  list.arguments = list_until("]", [&] {
    ExpressionPtr item = expression();
    tokens_.refuse("for", "list comprehensions");
    return item;
  });
  return make_expression(offset, std::move(list));
}

ExpressionPtr Grammar::struct_literal() {
  const size_t offset = tokens_.take().offset;
  Call pack{"struct_pack"};
  pack.arguments = list_until("}", [&] {
    const bool is_string = tokens_.peek().kind == Token::Kind::String && !tokens_.peek().text.empty();
    pack.argument_names.push_back(is_string ? tokens_.take().text : tokens_.take_label().text);
    tokens_.expect(":");
    return expression();
  });
  return make_expression(offset, std::move(pack));
}

ExpressionPtr Grammar::map_literal() {
  const size_t offset = tokens_.take().offset;
  const Nesting::Level level(nesting_, offset);
  tokens_.expect("{");
  Call keys{"list_value"};
  Call values{"list_value"};
  values.arguments = list_until("}", [&] {
    keys.arguments.push_back(expression());
    tokens_.expect(":");
    return expression();
  });
  return make_expression(
      offset,
      Call{"map", {make_expression(offset, std::move(keys)), make_expression(offset, std::move(values))}});
}

}  // namespace thresher::syntax
