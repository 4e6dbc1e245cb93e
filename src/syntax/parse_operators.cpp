#include "base/error.h"
#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

Comparator comparator_of(std::string_view symbol) {
  if (symbol == "<") return Comparator::Less;
  if (symbol == "<=") return Comparator::LessOrEqual;
  if (symbol == ">") return Comparator::Greater;
  if (symbol == ">=") return Comparator::GreaterOrEqual;
  return symbol == "=" || symbol == "==" ? Comparator::Equal : Comparator::NotEqual;
}

Comparator opposite(Comparator comparator) {
  switch (comparator) {
    case Comparator::Equal: return Comparator::NotEqual;
    case Comparator::NotEqual: return Comparator::Equal;
    case Comparator::Less: return Comparator::GreaterOrEqual;
    case Comparator::LessOrEqual: return Comparator::Greater;
    case Comparator::Greater: return Comparator::LessOrEqual;
    case Comparator::GreaterOrEqual: return Comparator::Less;
    case Comparator::DistinctFrom: return Comparator::NotDistinctFrom;
    case Comparator::NotDistinctFrom: return Comparator::DistinctFrom;
  }
  __builtin_unreachable();
}

ExpressionPtr negate_if(bool negated, ExpressionPtr operand) {
  const size_t offset = operand->offset;
  return negated ? make_expression(offset, Not{std::move(operand)}) : std::move(operand);
}

}  // namespace

ExpressionPtr Grammar::expression(Precedence tighter_than) {
  Nesting::Level level(nesting_, tokens_.offset());
  ExpressionPtr left = prefix();
  for (Precedence next = infix_precedence(); next > tighter_than; next = infix_precedence()) {
    left = infix(std::move(left), next);
    level.wrap(left->offset);
  }
  return left;
}

std::vector<ExpressionPtr> Grammar::expression_list() {
  return list_of([&] { return expression(); });
}

Grammar::Precedence Grammar::infix_precedence() const {
  if (tokens_.peek().kind == Token::Kind::Word) {
    if (tokens_.at("or")) return Precedence::Or;
    if (tokens_.at("and")) return Precedence::And;
    if (tokens_.at_any({"is", "isnull", "notnull"}) || (tokens_.at("not") && tokens_.at("null", 1))) {
      return Precedence::Is;
    }
    if (tokens_.at_any({"between", "in", "like", "ilike", "similar", "glob"}, tokens_.at("not"))) {
      return Precedence::Predicate;
    }
    return tokens_.at_any({"collate", "at"}) ? Precedence::Postfix : Precedence::None;
  }
  if (tokens_.at_any({",", ")"})) return Precedence::None;
  if (tokens_.at_any({"=", "==", "<>", "!=", "<", "<=", ">", ">="})) return Precedence::Comparison;
  if (tokens_.at_any({"+", "-"})) return Precedence::Additive;
  // Without a right operand, it is that of LIMIT 10%.
  if (tokens_.at("%") && (tokens_.peek(1).kind == Token::Kind::End ||
                          tokens_.at_any({")", ";", "offset", "on", "returning", "with"}, 1)))
    return Precedence::None;
  if (tokens_.at_any({"*", "/", "//", "%"})) return Precedence::Multiplicative;
  if (tokens_.at_any({"^", "**"})) return Precedence::Power;
  if (tokens_.at_any({"||", "&",  "|",   "<<", ">>",  "~~", "!~~", "~~*", "!~~*", "~~~", "~",
                      "!~", "~*", "!~*", "->", "->>", "^@", "@>",  "<@",  "&&",   "<->", "<=>"}))
    return Precedence::Other;
  return tokens_.at_any({"::", "[", ".", "!"}) ? Precedence::Postfix : Precedence::None;
}

ExpressionPtr Grammar::prefix() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("not")) return make_expression(offset, Not{expression(Precedence::Not)});
  if (!tokens_.at_any({"-", "+", "~", "@"})) return primary();
  const std::string& symbol = tokens_.take().text;
  ExpressionPtr operand = expression(symbol == "~" || symbol == "@" ? Precedence::Other : Precedence::Unary);
  // The sign is part of a number, or the most negative integer could not be written.
  const Literal* literal = operand->as<Literal>();
  if (symbol == "-" && literal && literal->kind == Literal::Kind::Number) {
    return make_expression(
        offset, Literal{Literal::Kind::Number,
                        literal->text.starts_with('-') ? literal->text.substr(1) : "-" + literal->text});
  }
  return make_expression(offset, Call{symbol, {std::move(operand)}});
}

ExpressionPtr Grammar::infix(ExpressionPtr left, Precedence precedence) {
  switch (precedence) {
    case Precedence::Or:
    case Precedence::And: return connective(std::move(left), precedence);
    case Precedence::Is: return is_test(std::move(left));
    case Precedence::Comparison: return comparison(std::move(left));
    case Precedence::Predicate: return predicate(std::move(left));
    case Precedence::Postfix: return postfix(std::move(left));
    default: return binary_operator(std::move(left), precedence);
  }
}

ExpressionPtr Grammar::binary_operator(ExpressionPtr left, Precedence precedence) {
  const bool is_regex = tokens_.at_any({"~", "!~", "~*", "!~*"});
  const Token& symbol = tokens_.take();
  Call call{is_regex ? "regexp_matches" : symbol.text, {std::move(left), expression(precedence)}};
  if (is_regex && symbol.text.ends_with('*'))
    call.arguments.push_back(make_expression(symbol.offset, Literal{Literal::Kind::String, "i"}));
  return negate_if(is_regex && symbol.text.starts_with('!'), make_expression(symbol.offset, std::move(call)));
}

ExpressionPtr Grammar::connective(ExpressionPtr first, Precedence precedence) {
  const size_t offset = tokens_.offset();
  const bool is_and = precedence == Precedence::And;
  Connective chain{is_and ? Connective::Kind::And : Connective::Kind::Or, {std::move(first)}};
  while (tokens_.accept(is_and ? "and" : "or")) chain.terms.push_back(expression(precedence));
  return make_expression(offset, std::move(chain));
}

ExpressionPtr Grammar::is_test(ExpressionPtr left) {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("isnull")) return make_expression(offset, IsNull{std::move(left), false});
  if (tokens_.accept("notnull") || tokens_.accept("not", "null")) {
    return make_expression(offset, IsNull{std::move(left), true});
  }
  tokens_.expect("is");
  const bool negated = tokens_.accept("not");
  if (tokens_.accept("null") || tokens_.accept("unknown")) {
    return make_expression(offset, IsNull{std::move(left), negated});
  }
  if (tokens_.at_any({"true", "false"})) {
    return make_expression(
        offset, Comparison{negated ? Comparator::DistinctFrom : Comparator::NotDistinctFrom,
                           make_expression(offset, Cast{std::move(left), {{"BOOLEAN", offset}}}), primary()});
  }
  if (!tokens_.accept("distinct", "from")) tokens_.fail_expecting("NULL, TRUE, FALSE or DISTINCT FROM");
  return make_expression(offset, Comparison{negated ? Comparator::NotDistinctFrom : Comparator::DistinctFrom,
                                            std::move(left), expression(Precedence::Is)});
}

ExpressionPtr Grammar::comparison(ExpressionPtr left) {
  const Token& symbol = tokens_.take();
  const Comparator comparator = comparator_of(symbol.text);
  if (tokens_.at_any({"any", "some", "all"})) {
    const bool is_all = tokens_.take().text == "all";
    AnySubquery any{is_all ? opposite(comparator) : comparator, std::move(left)};
    if (tokens_.at("(") && !tokens_.at_query(1)) {
      const Nesting::Level level(nesting_, symbol.offset, kQueryNestingCost);
      any.query = make_query(
          symbol.offset, {.items = {{make_expression(symbol.offset, Call{"unnest", {parenthesized()}})}}});
    } else {
      any.query = parenthesized_query();
    }
    return negate_if(is_all, make_expression(symbol.offset, std::move(any)));
  }
  ExpressionPtr right = expression(Precedence::Comparison);
  if (infix_precedence() == Precedence::Comparison) {
    throw Error(ErrorKind::Parser, "Comparisons cannot be chained: combine them with AND", tokens_.offset());
  }
  return make_expression(symbol.offset, Comparison{comparator, std::move(left), std::move(right)});
}

ExpressionPtr Grammar::predicate(ExpressionPtr left) {
  const size_t offset = tokens_.offset();
  const bool negated = tokens_.accept("not");
  if (const bool is_glob = tokens_.accept("glob"); is_glob || tokens_.accept("similar", "to")) {
    Call match{is_glob ? "~~~" : "regexp_full_match", {std::move(left), expression(Precedence::Predicate)}};
    return negate_if(negated, make_expression(offset, std::move(match)));
  }
  if (tokens_.at("similar")) tokens_.fail_expecting("SIMILAR TO");
  if (tokens_.accept("between")) {
    tokens_.refuse("symmetric", "BETWEEN SYMMETRIC");
    Between between{std::move(left), expression(Precedence::Predicate)};
    tokens_.expect("and");
    between.high = expression(Precedence::Predicate);
    return negate_if(negated, make_expression(offset, std::move(between)));
  }
  if (!tokens_.accept("in")) return like(std::move(left), negated);
  if (!tokens_.at("(")) {
    Call contains{"contains", {expression(Precedence::Predicate), std::move(left)}};
    return negate_if(negated, make_expression(offset, std::move(contains)));
  }
  if (tokens_.at_query(1)) {
    AnySubquery any{Comparator::Equal, std::move(left), parenthesized_query()};
    return negate_if(negated, make_expression(offset, std::move(any)));
  }
  tokens_.expect("(");
  InList in{std::move(left), expression_list()};
  tokens_.expect(")");
  return negate_if(negated, make_expression(offset, std::move(in)));
}

ExpressionPtr Grammar::like(ExpressionPtr left, bool negated) {
  const Token& word = tokens_.take();
  Call call{.arguments = {std::move(left), expression(Precedence::Predicate)}};
  if (tokens_.accept("escape")) {
    call.name = fmt::format("{}{}_escape", negated ? "not_" : "", word.text);
    call.arguments.push_back(expression(Precedence::Predicate));
  } else {
    call.name = fmt::format("{}~~{}", negated ? "!" : "", word.text == "ilike" ? "*" : "");
  }
  return make_expression(word.offset, std::move(call));
}

ExpressionPtr Grammar::postfix(ExpressionPtr left) {
  if (tokens_.at("[")) return subscript(std::move(left));
  if (tokens_.accept(".")) {
    if (tokens_.at("(", 1)) return call(std::move(left));
    tokens_.refuse("*", ".* after anything but the name of a table or a column");
    Identifier field = tokens_.take_label();
    return make_expression(field.offset, FieldAccess{std::move(left), std::move(field.text)});
  }
  const Token& token = tokens_.take();
  const size_t offset = token.offset;
  if (token.text == "!") return make_expression(offset, Call{"factorial", {std::move(left)}});
  if (token.text == "collate")
    return make_expression(
        offset, Cast{std::move(left), {.name = {"VARCHAR", offset}, .collation = collation_name()}});
  if (token.text == "at") {
    tokens_.expect("time");
    tokens_.expect("zone");
    return make_expression(offset, Call{"timezone", {expression(Precedence::Postfix), std::move(left)}});
  }
  return make_expression(offset, Cast{std::move(left), type_name()});
}

ExpressionPtr Grammar::subscript(ExpressionPtr left) {
  const size_t offset = tokens_.take().offset;
  Slice slice{std::move(left), tokens_.at_any({":", "::"}) ? nullptr : expression()};
  if (tokens_.accept("]"))
    return make_expression(offset, Subscript{std::move(slice.operand), std::move(slice.first)});
  if (!tokens_.accept("::")) {
    if (!tokens_.accept(":")) tokens_.fail_expecting("\"]\"");
    // A bare minus sign leaves the end open, where two colons would read as a cast.
    if (tokens_.at(":", 1)) tokens_.accept("-");
    if (!tokens_.at_any({"]", ":"})) slice.last = expression();
    if (!tokens_.at("]")) tokens_.expect(":");
  }
  if (!tokens_.at("]")) slice.step = expression();
  tokens_.expect("]");
  return make_expression(offset, std::move(slice));
}

}  // namespace thresher::syntax
