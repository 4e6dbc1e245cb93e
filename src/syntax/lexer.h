#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thresher::syntax {

struct Token {
  enum class Kind : uint8_t { Word, QuotedName, Number, String, Symbol, End };
  Kind kind;
  /// A word in lower case, a symbol or number as written, a string or quoted name without its quoting.
  std::string text;
  /// The token as it stands in the query.
  std::string_view source;
  size_t offset;
};

/// Splits `sql` into tokens that refer to it. The last one is `End`.
std::vector<Token> tokenize(std::string_view sql);

/// Whether a lower-case word must be quoted to serve as a name.
bool is_reserved(std::string_view word);

}  // namespace thresher::syntax
