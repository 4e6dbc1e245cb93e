#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/value.h"

namespace thresher {

/// The constant options of a table function or a COPY. Each is taken once, by any of its names, and an error
/// about it points at it.
class NamedOptions {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Parses the name of a type, as SQL spells it.
  using TypeParser = std::function<LogicalType(const std::string& name)>;

  /// `owner` is for messages.
  NamedOptions(std::string owner, TypeParser parse_type)
      : owner_(std::move(owner)), parse_type_(std::move(parse_type)) {}
  /// `offset` is where the option stands in the query text.
  void add(const std::string& name, size_t offset, Value value);
  /// A text that is equal for equal options.
  std::string fingerprint() const;

  std::optional<Value> take(Names names);
  /// Takes options that tune only what DuckDB does, and change no value here.
  void ignore(Names options) {
    for (const std::string_view name : options) take({name});
  }
  std::optional<bool> take_flag(Names names);
  std::optional<int64_t> take_integer(Names names, int64_t least);
  std::optional<std::string> take_text(Names names);
  /// One ASCII character; 0 for an empty string.
  std::optional<char> take_character(Names names);
  /// One of the choices, in lower case.
  std::optional<std::string> take_choice(Names names, std::span<const std::string_view> choices);
  std::optional<std::string> take_choice(Names names, Names choices) {
    return take_choice(names, std::span(choices));
  }
  /// A list of strings, or one.
  std::vector<std::string> take_texts(Names names);

  // These read the value of the option that was taken last.

  /// The type that a string names.
  LogicalType as_type(const Value& name) const;
  /// The fields that a struct such as {'id': 'BIGINT'} lists. Empty without a value.
  std::vector<Field> as_fields(const std::optional<Value>& value) const;
  /// The index of the query's column that a string names.
  size_t as_column(std::span<const Field> fields, const std::string& name) const;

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
  TypeParser parse_type_;
  std::map<std::string, Option, std::less<>> options_;
  std::vector<std::string> known_;
  std::string last_name_;
  size_t last_offset_ = 0;
};

/// A string, or a list of them. Nothing if the value is neither.
std::optional<std::vector<std::string>> texts_in(const Value& value);

}  // namespace thresher
