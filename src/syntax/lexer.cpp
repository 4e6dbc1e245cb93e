#include "syntax/lexer.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/names.h"

namespace thresher::syntax {
namespace {

// clang-format off
constexpr std::string_view kReservedWords[] = {
    "all", "analyse", "analyze", "and", "anti", "any", "array", "as", "asc", "asof", "asymmetric", "at",
    "both", "by", "case", "cast", "check", "collate", "column", "constraint", "create", "cross", "default",
    "deferrable", "desc", "describe", "distinct", "do", "else", "end", "except", "false", "fetch", "for",
    "foreign", "from", "full", "glob", "group", "having", "ilike", "in", "initially", "inner", "intersect",
    "into", "is", "isnull", "join", "lambda", "lateral", "leading", "left", "like", "limit", "natural", "not",
    "notnull", "null", "offset", "on", "only", "or", "order", "outer", "overlaps", "pivot", "placing",
    "positional", "primary", "qualify", "references", "returning", "right", "select", "semi", "show",
    "similar", "some", "summarize", "symmetric", "table", "tablesample", "then", "to", "trailing", "true",
    "union", "unique", "unpivot", "using", "variadic", "when", "where", "window", "with"};
// clang-format on
static_assert(std::ranges::is_sorted(kReservedWords));

/// Longest first, so that the first match is the right one.
constexpr std::string_view kLongSymbols[] = {
    "!~~*", "!~~", "~~*", "->>", "~~~", "!~*", "<->", "<=>", "~~", "~*", "!~", "^@", "@>", "<@", "&&",
    "::",   "<=",  ">=",  "<>",  "!=",  "==",  "||",  "//",  "**", "<<", ">>", "->", ":=", "=>"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

/// The offset of the first byte that is not part of well-formed UTF-8, if any.
std::optional<size_t> find_invalid_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                         static_cast<utf8proc_ssize_t>(text.size() - at), &code_point);
    if (length < 0) return at;
    at += static_cast<size_t>(length);
  }
  return std::nullopt;
}

class Lexer {
 public:
  explicit Lexer(std::string_view sql) : sql_(sql) {}

  Token next() {
    skip_blanks();
    start_ = at_;
    if (at_ == sql_.size()) return finish(Token::Kind::End, "");
    const char c = peek();
    if (c == '\'') return finish(Token::Kind::String, quoted(false));
    if (c == '"') return quoted_name();
    if ((c == 'e' || c == 'E') && peek(1) == '\'') {
      ++at_;
      return finish(Token::Kind::String, quoted(true));
    }
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return number();
    if (starts_word(c)) return word();
    if (auto text = dollar_quoted()) return finish(Token::Kind::String, std::move(*text));
    return symbol();
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }
  std::string_view lexeme() const { return sql_.substr(start_, at_ - start_); }
  Token finish(Token::Kind kind, std::string text) const { return {kind, std::move(text), lexeme(), start_}; }
  [[noreturn]] void refuse(const char* message) const { throw Error(ErrorKind::Parser, message, start_); }

  bool accept(std::string_view text) {
    if (!sql_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  void skip_blanks() {
    while (true) {
      start_ = at_;
      if (is_space(peek())) {
        ++at_;
      } else if (accept("--")) {
        at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
      } else if (accept("/*")) {
        skip_block_comment();
      } else if (!accept("\u00a0") && !accept("\ufeff")) {
        return;
      }
    }
  }

  void skip_block_comment() {
    for (size_t open = 1; open > 0;) {
      if (at_ == sql_.size()) refuse("Unterminated comment");
      if (accept("/*")) {
        ++open;
      } else if (accept("*/")) {
        --open;
      } else {
        ++at_;
      }
    }
  }

  /// Reads from an opening quote to its partner. A doubled quote stands for itself.
  std::string quoted(bool has_escapes) {
    const char quote = sql_[at_++];
    std::string text;
    while (true) {
      if (at_ >= sql_.size()) refuse(quote == '"' ? "Unterminated quoted name" : "Unterminated string");
      const char c = sql_[at_++];
      if (c == quote && peek() != quote) break;
      if (c == quote) ++at_;
      text += has_escapes && c == '\\' ? escaped_byte() : c;
    }
    if (has_escapes && find_invalid_utf8(text)) refuse("The string's escapes do not form valid UTF-8");
    return text;
  }

  char escaped_byte() {
    if (peek() == 'u' || peek() == 'U')
      refuse("Unicode escapes are not supported: write the character itself");
    const bool is_hex = peek() == 'x';
    const std::string_view digits = sql_.substr(at_ + is_hex, is_hex ? 2 : 3);
    unsigned value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 8);
    if (error == std::errc{}) {
      at_ = static_cast<size_t>(end - sql_.data());
      return static_cast<char>(value);
    }
    const char c = peek();
    ++at_;
    const size_t named = std::string_view("bfnrt").find(c);
    return named == std::string_view::npos ? c : "\b\f\n\r\t"[named];
  }

  std::optional<std::string> dollar_quoted() {
    if (peek() != '$') return std::nullopt;
    size_t length = 1;
    while (starts_word(peek(length)) || (length > 1 && is_digit(peek(length)))) ++length;
    if (peek(length++) != '$') return std::nullopt;
    const size_t end = sql_.find(sql_.substr(at_, length), at_ + length);
    if (end == std::string_view::npos) refuse("Unterminated dollar-quoted string");
    at_ = end + length;
    return std::string(sql_.substr(start_ + length, end - start_ - length));
  }

  Token quoted_name() {
    std::string name = quoted(false);
    if (name.empty()) refuse("A quoted name cannot be empty");
    return finish(Token::Kind::QuotedName, std::move(name));
  }

  void skip_digits() {
    while (is_digit(peek())) at_ += peek(1) == '_' && is_digit(peek(2)) ? 2 : 1;
  }

  Token number() {
    skip_digits();
    if (accept(".")) skip_digits();
    const size_t exponent_digit = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(exponent_digit))) {
      at_ += exponent_digit;
      skip_digits();
    }
    return finish(Token::Kind::Number, std::string(lexeme()));
  }

  Token word() {
    while ((starts_word(peek()) || is_digit(peek()) || peek() == '$') && sql_.substr(at_, 2) != "\u00a0")
      ++at_;
    return finish(Token::Kind::Word, fold_case(lexeme()));
  }

  Token symbol() {
    if (std::ranges::none_of(kLongSymbols, [&](std::string_view text) { return accept(text); })) ++at_;
    return finish(Token::Kind::Symbol, std::string(lexeme()));
  }

  std::string_view sql_;
  size_t start_ = 0;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view sql) {
  if (const auto invalid = find_invalid_utf8(sql)) {
    fail(ErrorKind::Parser, "The query is not valid UTF-8 at byte {}", *invalid);
  }
  if (const size_t nul = sql.find('\0'); nul != std::string_view::npos) {
    fail(ErrorKind::Parser, "The query has a NUL character at byte {}", nul);
  }
  Lexer lexer(sql);
  std::vector<Token> tokens;
  do {
    poll_interrupt();
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

bool is_reserved(std::string_view word) { return std::ranges::binary_search(kReservedWords, word); }

}  // namespace thresher::syntax
