#pragma once

#include <map>

#include "binder/statement_context.h"

namespace thresher {

/// The constant options of a table function or a COPY. Each is taken once, by any of its names, and an error
/// about it points at it.
class NamedOptions {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// `owner` is for messages.
  explicit NamedOptions(std::string owner) : owner_(std::move(owner)) {}
  void add(const syntax::Identifier& name, Value value);
  /// The same for options that are the same.
  std::string fingerprint() const;

  std::optional<Value> take(Names names);
  std::optional<bool> take_flag(Names names);
  std::optional<int64_t> take_integer(Names names, int64_t least);
  std::optional<std::string> take_text(Names names);
  /// One ASCII character; 0 for an empty string.
  std::optional<char> take_character(Names names);
  /// In lower case.
  std::optional<std::string> take_choice(Names names, Names choices);
  /// A list of strings, or one.
  std::vector<std::string> take_texts(Names names);

  /// Raises for the option that was taken last.
  [[noreturn]] void refuse(std::string_view expectation) const;
  /// Raises if any has not been taken.
  void finish() const;

 private:
  struct Option {
    size_t offset;
    Value value;
  };

  std::string owner_;
  std::map<std::string, Option, std::less<>> options_;
  std::vector<std::string> known_;
  syntax::Identifier last_;
};

/// A string, or a list of them. Nothing if the value is neither.
std::optional<std::vector<std::string>> texts_in(const Value& value);
/// With `\t` for a tab.
std::optional<std::string> take_separator(NamedOptions& options);

}  // namespace thresher
