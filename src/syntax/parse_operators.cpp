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
  if (tokens_.at_any({"*", "/", "//", "%"})) return Precedence::Multiplicative;
  if (tokens_.at_any({"^", "**"})) return Precedence::Power;
  if (tokens_.at_any({"||", "&", "|", "<<", ">>", "~~", "!~~", "~~*", "!~~*"})) return Precedence::Other;
  return tokens_.at_any({"::", "[", ".", "->", "->>", "~"}) ? Precedence::Postfix : Precedence::None;
}

ExpressionPtr Grammar::prefix() {
  const size_t offset = tokens_.offset();
  if (tokens_.accept("not")) return make_expression(offset, Not{expression(Precedence::Not)});
  if (!tokens_.at_any({"-", "+", "~"})) return primary();
  const std::string& symbol = tokens_.take().text;
  ExpressionPtr operand = expression(symbol == "~" ? Precedence::Other : Precedence::Unary);
  // The sign is part of a number, or the most negative integer could not be written.
  const Literal* literal = operand->as<Literal>();
  if (symbol == "-" && literal && literal->kind == Literal::Kind::Number && !literal->text.starts_with('-')) {
    return make_expression(offset, Literal{Literal::Kind::Number, "-" + literal->text});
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
    default: {
      const Token& symbol = tokens_.take();
      return make_expression(symbol.offset, Call{symbol.text, {std::move(left), expression(precedence)}});
    }
  }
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
    if (tokens_.at("(") && !tokens_.at_query(1))
      tokens_.fail_unsupported("ANY and ALL over lists (IN takes one)");
    AnySubquery any{is_all ? opposite(comparator) : comparator, std::move(left), parenthesized_query()};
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
  tokens_.refuse("similar", "SIMILAR TO");
  tokens_.refuse("glob", "GLOB");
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
    if (tokens_.at("(", 1)) tokens_.fail_unsupported("chained and qualified calls");
    tokens_.refuse("*", ".* after anything but the name of a table or a column");
    Identifier field = tokens_.take_label();
    return make_expression(field.offset, FieldAccess{std::move(left), std::move(field.text)});
  }
  tokens_.refuse("collate", "collations");
  tokens_.refuse("at", "time zones");
  tokens_.refuse("~", "regular expressions");
  if (!tokens_.at("::")) tokens_.fail_unsupported("lambdas and JSON operators");
  const size_t offset = tokens_.take().offset;
  return make_expression(offset, Cast{std::move(left), type_name()});
}

ExpressionPtr Grammar::subscript(ExpressionPtr left) {
  const size_t offset = tokens_.take().offset;
  tokens_.refuse("::", "slices with a step");
  ExpressionPtr first = tokens_.at(":") ? nullptr : expression();
  if (!tokens_.accept(":")) {
    tokens_.expect("]");
    return make_expression(offset, Subscript{std::move(left), std::move(first)});
  }
  ExpressionPtr last = tokens_.at_any({"]", ":"}) ? nullptr : expression();
  tokens_.refuse(":", "slices with a step");
  tokens_.expect("]");
  return make_expression(offset, Slice{std::move(left), std::move(first), std::move(last)});
}

}  // namespace thresher::syntax
