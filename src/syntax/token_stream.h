#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "syntax/lexer.h"
#include "syntax/tree.h"

namespace thresher::syntax {

/// A cursor over a query's tokens. A `text` below is a lower-case keyword or a symbol.
class TokenStream {
 public:
  explicit TokenStream(std::string_view sql);

  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  size_t offset() const { return peek().offset; }
  /// The text from `offset` to the end of the last token that was taken.
  std::string text_since(size_t offset) const;
  bool at_end() const { return peek().kind == Token::Kind::End; }

  bool at(std::string_view text, size_t ahead = 0) const;
  bool at_any(std::initializer_list<std::string_view> texts, size_t ahead = 0) const;
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  /// Takes the next two tokens if both match.
  bool accept(std::string_view first, std::string_view second);
  void expect(std::string_view text);

  /// Whether the token is a quoted name or a word that is not reserved.
  bool at_name(size_t ahead = 0) const;
  Identifier take_name();
  /// As `take_name`, where the grammar leaves no doubt and so allows reserved words.
  Identifier take_label();

  /// Whether a query starts here. `((SELECT 1) UNION ...` does; `((SELECT 1) + 2` does not.
  bool at_query(size_t ahead = 0) const;

  /// Throws a syntax error at the next token.
  [[noreturn]] void fail_expecting(std::string_view expected) const;
  /// Throws a `NotImplemented` error at the next token.
  [[noreturn]] void fail_unsupported(std::string_view feature) const;
  /// Calls `fail_unsupported` if the next token is `text`.
  void refuse(std::string_view text, std::string_view feature) const;

 private:
  std::string_view sql_;
  std::vector<Token> tokens_;
  /// For each opening parenthesis, the index of the one that closes it, or of the end.
  std::vector<size_t> closer_;
  size_t position_ = 0;
};

}  // namespace thresher::syntax
