#include "syntax/token_stream.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace thresher::syntax {
namespace {

/// The keyword that a word is one slip away from, if any.
std::optional<std::string> intended_keyword(const Token& token) {
  static const std::vector<std::string> keywords = {
      "SELECT", "FROM",   "WHERE", "GROUP", "ORDER",   "HAVING", "LIMIT",     "OFFSET", "JOIN",    "INNER",
      "OUTER",  "LEFT",   "RIGHT", "CROSS", "USING",   "UNION",  "INTERSECT", "EXCEPT", "WITH",    "DISTINCT",
      "VALUES", "CREATE", "TABLE", "VIEW",  "INSERT",  "INTO",   "DROP",      "RESET",  "EXPLAIN", "ANALYZE",
      "WHEN",   "THEN",   "ELSE",  "LIKE",  "BETWEEN", "EXISTS", "INTERVAL",  "DESC",   "NULLS",   "REPLACE"};
  if (token.kind != Token::Kind::Word || is_reserved(token.text)) return std::nullopt;
  auto keyword = nearest_name(token.text, keywords, 1);
  return keyword && !same_name(*keyword, token.text) ? keyword : std::nullopt;
}

}  // namespace

TokenStream::TokenStream(std::string_view sql)
    : sql_(sql), tokens_(tokenize(sql)), closer_(tokens_.size(), tokens_.size() - 1) {
  std::vector<size_t> open;
  for (size_t index = 0; index < tokens_.size(); ++index) {
    if (at("(", index)) {
      open.push_back(index);
    } else if (at(")", index) && !open.empty()) {
      closer_[open.back()] = index;
      open.pop_back();
    }
  }
}

const Token& TokenStream::peek(size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenStream::take() { return at_end() ? peek() : tokens_[position_++]; }

std::string TokenStream::text_since(size_t offset) const {
  const Token& last = tokens_[position_ - 1];
  return std::string(sql_.substr(offset, last.offset + last.source.size() - offset));
}

bool TokenStream::at(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::Word || token.kind == Token::Kind::Symbol) && token.text == text;
}

bool TokenStream::at_any(std::initializer_list<std::string_view> texts, size_t ahead) const {
  return std::ranges::any_of(texts, [&](std::string_view text) { return at(text, ahead); });
}

bool TokenStream::accept(std::string_view text) {
  if (!at(text)) return false;
  ++position_;
  return true;
}

bool TokenStream::accept(std::string_view first, std::string_view second) {
  if (!at(first) || !at(second, 1)) return false;
  position_ += 2;
  return true;
}

void TokenStream::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("\"{}\"", upper_case(text)));
}

bool TokenStream::at_name(size_t ahead) const {
  const Token& token = peek(ahead);
  return token.kind == Token::Kind::QuotedName ||
         (token.kind == Token::Kind::Word && !is_reserved(token.text));
}

Identifier TokenStream::take_name() {
  if (!at_name()) fail_expecting("a name");
  return take_label();
}

Identifier TokenStream::take_label() {
  const Token& token = peek();
  if (token.kind != Token::Kind::Word && token.kind != Token::Kind::QuotedName) fail_expecting("a name");
  ++position_;
  return {token.kind == Token::Kind::Word ? std::string(token.source) : token.text, token.offset};
}

bool TokenStream::at_query(size_t ahead) const {
  for (; at("(", ahead); ++ahead) {
    const size_t after = closer_[position_ + ahead] + 1 - position_;
    if (peek(after).kind != Token::Kind::End &&
        !at_any({")", ";", "union", "intersect", "except", "order", "limit", "offset", "fetch"}, after)) {
      return false;
    }
  }
  return at_any({"select", "with", "from", "pivot", "unpivot", "describe", "summarize", "show"}, ahead) ||
         (at("values", ahead) && at("(", ahead + 1));
}

void TokenStream::fail_expecting(std::string_view expected) const {
  constexpr size_t kLongestQuotedToken = 60;
  const std::string_view source = peek().source;
  const std::string place = at_end()                              ? "at the end of the query"
                            : source.size() > kLongestQuotedToken ? "here"
                                                                  : fmt::format("at \"{}\"", source);
  std::string message = fmt::format("Syntax error {}: expected {}", place, expected);
  // A misspelt keyword often passes for an alias, and only the token after it is out of place.
  for (size_t back = 0; back <= std::min<size_t>(position_, 1); ++back) {
    const Token& token = tokens_[position_ - back];
    if (const auto keyword = intended_keyword(token)) {
      message += fmt::format(". Did you mean {} for \"{}\"?", *keyword, token.source);
      break;
    }
  }
  throw Error(ErrorKind::Parser, message, offset());
}

void TokenStream::fail_unsupported(std::string_view feature) const {
  throw Error(ErrorKind::NotImplemented, fmt::format("Not supported: {}", feature), offset());
}

void TokenStream::refuse(std::string_view text, std::string_view feature) const {
  if (at(text)) fail_unsupported(feature);
}

}  // namespace thresher::syntax
