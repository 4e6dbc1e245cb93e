#pragma once

#include <concepts>

#include "lake/record.h"

namespace thresher::lake {

/// A value of a table's metadata that owns its parts and can be changed, to be written as JSON, Avro or
/// Parquet. Asking for what it is not raises `Corruption`.
class Tree {
 public:
  using Member = std::pair<std::string, Tree>;

  /// A null.
  Tree() = default;
  Tree(Value scalar) : scalar_(std::move(scalar)) {}
  Tree(std::string text) : Tree(Value::string(std::move(text))) {}
  Tree(std::string_view text) : Tree(std::string(text)) {}
  Tree(const char* text) : Tree(std::string(text)) {}
  template <std::integral Integer>
  Tree(Integer number)
      : Tree(Value::integer(std::same_as<Integer, bool> ? TypeId::Boolean : TypeId::BigInt, number)) {}

  /// Leaves out the members that are null.
  static Tree object(std::vector<Member> members);
  static Tree array(std::vector<Tree> items);
  static Tree of(Record record);
  static Tree parse(std::string_view json);

  /// Whether it is not null.
  explicit operator bool() const { return shape_ != Record::Shape::Scalar || !scalar_.is_null(); }
  bool is_object() const { return shape_ == Record::Shape::Members; }
  /// A null if there is no such member.
  const Tree& operator[](std::string_view key) const;
  /// The items of an array, or the values of an object.
  const std::vector<Tree>& items() const { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }
  const Value& scalar() const { return scalar_; }
  /// Empty for a null.
  std::string_view text() const;
  int64_t integer() const;
  int64_t integer_or(int64_t otherwise) const { return *this ? integer() : otherwise; }
  bool is_true() const;

  // These make an object or an array of a null.

  /// The member, which is added as a null if there is none.
  Tree& member(std::string_view key);
  void append(Tree item);

  std::string json() const;
  /// The value of a type of strings, integers, booleans, lists, maps and structs, whose fields go by name.
  Value as_value(const LogicalType& type) const;

 private:
  void write_json(TextBuffer& out) const;

  Record::Shape shape_ = Record::Shape::Scalar;
  Value scalar_;
  std::vector<std::string> keys_;
  std::vector<Tree> items_;
};

}  // namespace thresher::lake
