#include "bindings/python_columns.h"

#include <nanobind/stl/string.h>

#include <unordered_map>

#include "base/error.h"
#include "bindings/python_gil.h"
#include "bindings/python_parameters.h"
#include "bindings/python_streams.h"
#include "formats/arrow/arrow_export.h"
#include "functions/cast.h"
#include "functions/nested/list_rows.h"
#include "vector/string_heap.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

using Objects = std::vector<nb::object>;

/// What `column_of` throws when it leaves the values to pyarrow.
class NotPlain : public std::exception {};

Vector column_of(const Objects& objects, int depth);

/// A vector with `convert(object, vector)` for each object but None.
template <typename T>
Vector converted(const LogicalType& type, const Objects& objects, const auto& convert) {
  Vector column;
  T* values = column.reset<T>(type, objects.size());
  for (size_t row = 0; row < objects.size(); ++row) {
    values[row] = objects[row].is_none() ? T{} : convert(objects[row].ptr(), column);
    if (objects[row].is_none()) column.set_null(row);
  }
  return column;
}

int64_t integer_of(PyObject* object) {
  int overflows = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflows);
  if (overflows != 0) throw NotPlain();
  return value;
}

double double_of(PyObject* object) {
  constexpr int64_t kLargestExact = int64_t{1} << 53;
  if (PyFloat_Check(object)) return PyFloat_AsDouble(object);
  const int64_t value = integer_of(object);
  if (value < -kLargestExact || value > kLargestExact) throw NotPlain();
  return static_cast<double>(value);
}

std::string_view text_of(PyObject* object) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(object, &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

Vector lists_of(const Objects& lists, int depth) {
  Objects items;
  const Vector entries =
      converted<NestedEntry>(LogicalType::list(TypeId::Null), lists, [&](PyObject* list, Vector&) {
        const size_t first = items.size();
        for (const nb::handle item : nb::handle(list)) items.push_back(nb::borrow(item));
        check_item_count(items.size());
        return NestedEntry{static_cast<uint32_t>(first), {static_cast<uint32_t>(items.size() - first)}};
      });
  Vector child = column_of(items, depth + 1);
  Vector column = with_type(entries, LogicalType::list(child.type()));
  column.set_children({std::move(child)});
  return column;
}

/// A struct has every key that any of the dicts has.
Vector structs_of(const Objects& dicts, int depth) {
  std::vector<Field> fields;
  std::vector<Objects> members;
  std::unordered_map<std::string, size_t> places;
  for (size_t row = 0; row < dicts.size(); ++row) {
    if (dicts[row].is_none()) continue;
    for (const auto [key, value] : nb::borrow<nb::dict>(dicts[row])) {
      if (!PyUnicode_Check(key.ptr())) throw NotPlain();
      const auto [place, is_new] = places.try_emplace(std::string(text_of(key.ptr())), fields.size());
      if (is_new) {
        fields.push_back({place->first, TypeId::Null});
        members.emplace_back(dicts.size(), nb::none());
      }
      members[place->second][row] = nb::borrow(value);
    }
  }
  if (fields.empty()) throw NotPlain();
  std::vector<Vector> children;
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i].type = children.emplace_back(column_of(members[i], depth + 1)).type();
  Vector column(LogicalType::structure(std::move(fields)));
  make_structs(std::move(children), dicts.size(), column);
  for (size_t row = 0; row < dicts.size(); ++row) {
    if (dicts[row].is_none()) column.set_null(row);
  }
  return column;
}

bool has_zone(const LogicalType& type) {
  return type.id() == TypeId::TimestampTz || type.id() == TypeId::TimestampTzNs;
}

/// Arrow's name for the zone of a datetime.
std::string zone_name_of(nb::handle moment) {
  const nb::object zone = moment.attr("tzinfo");
  if (const nb::object key = nb::getattr(zone, "key", nb::none()); !key.is_none())
    return nb::cast<std::string>(key);
  if (!nb::isinstance(zone, import_python("datetime", "timezone"))) throw NotPlain();
  const auto minutes =
      static_cast<int>(nb::cast<double>(moment.attr("utcoffset")().attr("total_seconds")()) / 60);
  if (minutes == 0) return "UTC";
  return fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

/// Times, decimals, UUIDs and bytes, which convert as parameters do.
Vector boxed_column_of(const Objects& objects) {
  std::vector<Value> values;
  LogicalType type;
  nb::handle first;
  for (const nb::object& object : objects) {
    if (nb::hasattr(object, "dtype")) throw NotPlain();
    const LogicalType next = values.emplace_back(to_value(object)).type();
    if (next.id() == TypeId::TimeTz) throw NotPlain();  // Through Arrow it would become text.
    if (object.is_none() || next == type) continue;
    if (!first) first = object;
    const auto common = common_type(Argument{type}, Argument{next});
    const bool is_first = type.id() == TypeId::Null;
    if (!common || common->is_nested() || common->is_floating() || common->is_integer() ||
        (!is_first && (has_zone(type) != has_zone(next) || type.is_string() || next.is_string())))
      throw NotPlain();
    type = *common;
  }
  for (Value& value : values) {
    if (value.type() != type) value = cast_value(value, type);
  }
  const bool has_nanos = type.id() == TypeId::TimestampTzNs || type.id() == TypeId::IntervalNs;
  if (has_zone(type))
    type = type.with_arrow_form({.format = (has_nanos ? "tsn:" : "tsu:") + zone_name_of(first)});
  if (type.id() == TypeId::Interval || type.id() == TypeId::IntervalNs)
    type = type.with_arrow_form({.format = has_nanos ? "tDn" : "tDu"});
  return Vector::of_values(type, values);
}

Vector column_of(const Objects& objects, int depth) {
  enum Kind : uint8_t {
    HasBool = 1,
    HasInt = 2,
    HasFloat = 4,
    HasText = 8,
    HasList = 16,
    HasDict = 32,
    HasOther = 64
  };
  if (depth > LogicalType::kMaxDepth) throw NotPlain();
  unsigned kinds = 0;
  for (const nb::object& each : objects) {
    PyObject* const object = each.ptr();
    if (each.is_none()) continue;
    kinds |= PyBool_Check(object)                            ? HasBool
             : PyLong_Check(object)                          ? HasInt
             : PyUnicode_Check(object)                       ? HasText
             : PyFloat_Check(object)                         ? HasFloat
             : PyList_Check(object) || PyTuple_Check(object) ? HasList
             : PyDict_Check(object)                          ? HasDict
                                                             : HasOther;
  }
  switch (kinds) {
    case HasBool:
      return converted<uint8_t>(TypeId::Boolean, objects,
                                [](PyObject* object, Vector&) { return object == Py_True; });
    case HasInt:
      return converted<int64_t>(TypeId::BigInt, objects,
                                [](PyObject* object, Vector&) { return integer_of(object); });
    case HasFloat:
    case HasFloat | HasInt:
      return converted<double>(TypeId::Double, objects,
                               [](PyObject* object, Vector&) { return double_of(object); });
    case HasText:
      return converted<StringView>(TypeId::Varchar, objects, [](PyObject* object, Vector& column) {
        return column.heap().add(text_of(object));
      });
    case HasList: return lists_of(objects, depth);
    case HasDict: return structs_of(objects, depth);
    case 0:
    case HasOther: return boxed_column_of(objects);
    default: throw NotPlain();
  }
}

}  // namespace

nb::object stream_of_lists(const nb::dict& columns) {
  std::vector<Field> fields;
  std::vector<Vector> vectors;
  size_t count = 0;
  for (const auto [name, list] : columns) {
    Objects objects;
    for (const nb::handle object : list) objects.push_back(nb::borrow(object));
    try {
      vectors.push_back(column_of(objects, 0));
    } catch (const NotPlain&) {
      return nb::none();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::OutOfMemory) throw;
      return nb::none();
    }
    fields.push_back({nb::cast<std::string>(name), vectors.back().type()});
    if (fields.size() > 1 && objects.size() != count)
      fail(ErrorKind::InvalidInput, R"(The column "{}" has {} values, but "{}" has {})", fields.back().name,
           objects.size(), fields[0].name, count);
    count = objects.size();
  }
  nb::capsule capsule = make_stream_capsule();
  export_arrow_stream(
      std::move(fields),
      [vectors = std::move(vectors), count, next = size_t{0}]() mutable -> std::optional<ResultPart> {
        if (next == count) return std::nullopt;
        const size_t size = std::min(count - next, kBatchCapacity);
        return window_of(vectors, std::exchange(next, next + size), size);
      },
      stream_in(capsule));
  return capsule;
}

}  // namespace thresher::python
