// Between vectors and boxed values.

#include <cstring>

#include "types/value.h"
#include "vector/physical_dispatch.h"
#include "vector/string_heap.h"
#include "vector/vector.h"

namespace thresher {

namespace {

void fill_nested(std::span<const Value> values, Vector& vector) {
  const LogicalType& type = vector.type();
  std::vector<std::vector<Value>> child_values(type.children().size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null() || child_values.empty()) continue;
    const std::vector<Value>& parts = values[i].children();
    const size_t member = values[i].union_member();
    const auto row = static_cast<uint32_t>(child_values[member].size());
    vector.mutable_values<NestedEntry>()[i] = {
        row, {static_cast<uint32_t>(type.id() == TypeId::Union ? member : parts.size())}};
    for (size_t part = 0; part < parts.size(); ++part)
      child_values[type.id() == TypeId::Struct ? part : member].push_back(parts[part]);
  }
  std::vector<Vector> children;
  for (size_t child = 0; child < child_values.size(); ++child)
    children.push_back(Vector::of_values(type.children()[child].type, child_values[child]));
  vector.set_children(std::move(children));
}

template <typename T>
T unboxed(const Value& value, Vector& vector) {
  if constexpr (std::is_same_v<T, StringView>) {
    return vector.heap().add(value.as_string());
  } else if constexpr (std::is_same_v<T, Interval>) {
    return value.as_interval();
  } else if constexpr (std::is_same_v<T, NanoInterval>) {
    return value.as_nano_interval();
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.as_double());
  } else {
    return static_cast<T>(value.as_integer());
  }
}

Value nested_value(const Vector& vector, NestedEntry entry) {
  const std::span<const Vector> children = vector.children();
  if (vector.type().id() == TypeId::Union)
    return Value::member(vector.type(), entry.member, children[entry.member].value_at(entry.row));
  std::vector<Value> parts;
  if (vector.type().id() == TypeId::Struct) {
    for (const Vector& field : children) parts.push_back(field.value_at(entry.row));
  } else {
    for (size_t item = 0; item < entry.length; ++item)
      parts.push_back(children[0].value_at(entry.row + item));
  }
  return Value::nested(vector.type(), std::move(parts));
}

}  // namespace

Vector Vector::of_values(LogicalType type, std::span<const Value> values) {
  Vector vector;
  std::memset(vector.reset(type, values.size()), 0, values.size() * type.width());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null()) vector.set_null(i);
  }
  if (type.is_nested()) {
    fill_nested(values, vector);
    return vector;
  }
  dispatch_physical(type.physical(), [&]<typename T>() {
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i].is_null()) vector.mutable_values<T>()[i] = unboxed<T>(values[i], vector);
    }
  });
  return vector;
}

Vector Vector::constant(const Value& value) {
  Vector vector = of_values(value.type(), {&value, 1});
  vector.make_constant();
  return vector;
}

Vector Vector::null_constant(LogicalType type) { return constant(Value(type)); }

Value Vector::value_at(size_t row) const {
  if (is_null(row)) return Value(type_);
  if (type_.is_nested()) return nested_value(*this, at<NestedEntry>(row));
  return dispatch_physical(type_.physical(), [&]<typename T>() {
    if constexpr (std::is_same_v<T, StringView>) {
      return Value::string(std::string(at<T>(row).text()), type_);
    } else if constexpr (std::is_class_v<T>) {
      return Value::interval(at<T>(row)).with_type(type_);
    } else if constexpr (std::is_floating_point_v<T>) {
      return Value::floating(type_, at<T>(row));
    } else {
      return Value::integer(type_, at<T>(row));
    }
  });
}

}  // namespace thresher
