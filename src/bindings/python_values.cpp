#include "bindings/python_values.h"

#include <array>
#include <string>

#include "base/error.h"
#include "bindings/python_gil.h"
#include "functions/variant/conversion.h"
#include "types/calendar.h"
#include "types/tuple_type.h"
#include "types/value_text.h"
#include "types/zoned_time.h"
#include "vector/physical_dispatch.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

// The days that Python's dates cover: 0001-01-01 to 9999-12-31.
constexpr int32_t kFirstDay = -719'162;
constexpr int32_t kLastDay = 2'932'896;

// Python's stable ABI makes dates and times only through their classes. Those take the bytes of a pickle
// several times faster than they take fields.

std::array<uint8_t, 4> pickled_date(int32_t days) {
  const auto [year, month, day] = civil_from_days(days);
  return {static_cast<uint8_t>(year >> 8), static_cast<uint8_t>(year), static_cast<uint8_t>(month),
          static_cast<uint8_t>(day)};
}

std::array<uint8_t, 6> pickled_time(int64_t micros) {
  const int64_t fraction = micros % kMicrosPerSecond;
  return {static_cast<uint8_t>(micros / kMicrosPerHour),
          static_cast<uint8_t>(micros / kMicrosPerMinute % 60),
          static_cast<uint8_t>(micros / kMicrosPerSecond % 60),
          static_cast<uint8_t>(fraction >> 16),
          static_cast<uint8_t>(fraction >> 8),
          static_cast<uint8_t>(fraction)};
}

/// The class of a type's values, unless the C API makes them.
nb::object class_of(const LogicalType& type) {
  switch (type.id()) {
    case TypeId::Decimal:
    case TypeId::WideDecimal: return import_python("decimal", "Decimal");
    case TypeId::Uuid: return import_python("uuid", "UUID");
    case TypeId::Date: return import_python("datetime", "date");
    case TypeId::Time:
    case TypeId::TimeTz:
    case TypeId::TimeNs: return import_python("datetime", "time");
    case TypeId::Timestamp:
    case TypeId::TimestampNs:
    case TypeId::TimestampTz:
    case TypeId::TimestampTzNs: return import_python("datetime", "datetime");
    case TypeId::Duration:
    case TypeId::Interval:
    case TypeId::IntervalNs: return import_python("datetime", "timedelta");
    default: return {};
  }
}

int64_t micros_of_timestamp(int64_t nanos) {
  return is_finite_time(nanos) ? floor_divide<int64_t>(nanos, 1000) : nanos;
}

PyObject* checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return object;
}

/// Makes the values of one type that is not nested. Each method returns a new reference, or null with a
/// Python error set. As in DuckDB, an infinity becomes Python's first or last time, and another time that
/// Python lacks becomes text.
class ScalarConverter {
 public:
  explicit ScalarConverter(LogicalType type) : type_(type), class_(class_of(type)) {
    if (type.id() == TypeId::TimestampTz || type.id() == TypeId::TimestampTzNs)
      zone_ = import_python("datetime", "UTC");
  }

  PyObject* convert(float value) const { return PyFloat_FromDouble(value); }
  PyObject* convert(double value) const { return PyFloat_FromDouble(value); }

  PyObject* convert(const StringView& value) const {
    if (type_.id() == TypeId::WideDecimal)
      return from_text(Value::string({value.data(), value.size()}, type_));
    return type_.id() == TypeId::Blob ? PyBytes_FromStringAndSize(value.data(), value.size())
                                      : PyUnicode_FromStringAndSize(value.data(), value.size());
  }

  PyObject* convert(const Interval& value) const {
    return time_span(value.comparable_micros(), Value::interval(value));
  }
  PyObject* convert(const NanoInterval& value) const {
    return time_span(floor_divide<Int128>(value.comparable_nanos(), 1000), Value::interval(value));
  }

  template <typename Integer>
  PyObject* convert(Integer value) const {
    return from_integer(value);
  }

 private:
  PyObject* from_integer(Int128 value) const {
    const auto narrow = static_cast<int64_t>(value);
    switch (type_.id()) {
      case TypeId::Boolean: return PyBool_FromLong(narrow);
      case TypeId::Decimal:
      case TypeId::Uuid: return from_text(Value::integer(type_, value));
      case TypeId::Enum: {
        const std::string& label = type_.labels()[narrow];
        return PyUnicode_FromStringAndSize(label.data(), std::ssize(label));
      }
      case TypeId::Date: return date(static_cast<int32_t>(value));
      case TypeId::Time: return time(narrow);
      case TypeId::TimeNs: return time(narrow / 1000);
      case TypeId::TimeTz:
        if (ZonedTime::of(narrow).micros >= kMicrosPerDay) return text(value);
        return call_python(class_.attr("fromisoformat"), nb::steal(checked(text(value)))).release().ptr();
      case TypeId::UHugeInt: return PyNumber_Long(nb::steal(text(value)).ptr());
      case TypeId::Timestamp:
      case TypeId::TimestampTz: return timestamp(narrow);
      case TypeId::TimestampNs:
      case TypeId::TimestampTzNs: return timestamp(micros_of_timestamp(narrow));
      case TypeId::Duration:
        return time_span(floor_divide<Int128>(value * kMicrosPerSecond, kPowersOfTen[type_.scale()]),
                         Value::integer(type_, value));
      default:
        return narrow == value ? PyLong_FromLongLong(narrow) : PyNumber_Long(nb::steal(text(value)).ptr());
    }
  }

  PyObject* from_text(const Value& value) const {
    return call_python(class_, nb::str(value_text(value).c_str())).release().ptr();
  }

  PyObject* text(Int128 value) const {
    std::string digits;
    append_integer_text(type_, value, digits);
    return PyUnicode_FromString(digits.c_str());
  }

  PyObject* date(int32_t days) const {
    if (!is_finite_time(days)) days = days > 0 ? kLastDay : kFirstDay;
    if (days < kFirstDay || days > kLastDay) return text(days);
    return unpickle(pickled_date(days));
  }

  PyObject* time(int64_t micros) const {
    if (micros < 0 || micros >= kMicrosPerDay) return ScalarConverter(TypeId::Time).text(micros);
    return unpickle(pickled_time(micros));
  }

  PyObject* timestamp(int64_t micros) const {
    if (!is_finite_time(micros))
      micros = micros > 0 ? (kLastDay + 1) * kMicrosPerDay - 1 : kFirstDay * kMicrosPerDay;
    const int32_t days = day_of_timestamp(micros);
    if (days < kFirstDay || days > kLastDay) return text(micros);
    std::array<uint8_t, 10> state{};
    std::ranges::copy(pickled_time(floor_modulo(micros, kMicrosPerDay)),
                      std::ranges::copy(pickled_date(days), state.begin()).out);
    return unpickle(state);
  }

  PyObject* unpickle(std::span<const uint8_t> state) const {
    return PyObject_CallFunctionObjArgs(class_.ptr(), nb::bytes(state.data(), state.size()).ptr(),
                                        zone_.ptr(), nullptr);
  }

  PyObject* time_span(Int128 length_in_micros, const Value& value) const {
    constexpr int kMaxDays = 999'999'999;
    const Int128 days = floor_divide<Int128>(length_in_micros, kMicrosPerDay);
    if (days < -kMaxDays || days > kMaxDays)
      fail(ErrorKind::Conversion, "The interval '{}' is too long for a timedelta", value_text(value));
    const auto micros = static_cast<int64_t>(length_in_micros - days * kMicrosPerDay);
    return PyObject_CallFunction(class_.ptr(), "iii", static_cast<int>(days),
                                 static_cast<int>(micros / kMicrosPerSecond),
                                 static_cast<int>(micros % kMicrosPerSecond));
  }

  LogicalType type_;
  nb::object class_;
  /// Null unless the type has a time zone.
  nb::object zone_;
};

/// Makes the values of one column, of any type.
class Converter {
 public:
  explicit Converter(const LogicalType& type) : type_(type), scalar_(type) {
    for (const auto& [name, child] : type.children()) {
      children_.emplace_back(child);
      names_.push_back(nb::steal(checked(PyUnicode_DecodeUTF8(name.data(), std::ssize(name), "replace"))));
    }
  }

  nb::object at(const Vector& column, size_t row) const {
    if (column.is_null(row)) return nb::none();
    if (type_.id() == TypeId::Variant) return of_variant(Variant(column.at<StringView>(row).data()));
    if (!type_.is_nested()) {
      return nb::steal(checked(dispatch_physical(
          type_.physical(), [&]<typename T>() { return scalar_.convert(column.at<T>(row)); })));
    }
    const NestedEntry entry = column.at<NestedEntry>(row);
    switch (type_.id()) {
      case TypeId::List: return children_[0].list_of(column.children()[0], entry);
      case TypeId::Map: return children_[0].map_of(column.children()[0], entry);
      case TypeId::Union: return children_[entry.member].at(column.children()[entry.member], entry.row);
      default: return record(column.children(), entry.row);
    }
  }

 private:
  static nb::object of_variant(Variant value) {
    if (value.kind() == Variant::Kind::Null) return nb::none();
    if (value.kind() == Variant::Kind::Scalar)
      return Converter(value.type()).at(vector_of_scalars(value.type(), {&value, 1}), 0);
    if (value.kind() == Variant::Kind::Array) {
      nb::list items;
      for (const Variant::Entry item : value.entries()) items.append(of_variant(item.value));
      return items;
    }
    nb::dict members;
    for (const auto [key, member] : value.entries())
      members[nb::str(key.data(), key.size())] = of_variant(member);
    return members;
  }

  nb::list list_of(const Vector& items, NestedEntry range) const {
    nb::list list;
    for (size_t i = 0; i < range.length; ++i) list.append(at(items, range.row + i));
    return list;
  }

  /// A list or a dict cannot be a key, so a map with nested keys becomes {"key": [...], "value": [...]}.
  nb::dict map_of(const Vector& entries, NestedEntry range) const {
    nb::list keys;
    nb::list values;
    for (size_t i = 0; i < range.length; ++i) {
      const size_t row = entries.at<NestedEntry>(range.row + i).row;
      keys.append(children_[0].at(entries.children()[0], row));
      values.append(children_[1].at(entries.children()[1], row));
    }
    nb::dict map;
    if (children_[0].type_.is_nested()) {
      map["key"] = keys;
      map["value"] = values;
    } else {
      for (size_t i = 0; i < range.length; ++i) map[nb::object(keys[i])] = values[i];
    }
    return map;
  }

  nb::object record(std::span<const Vector> fields, size_t row) const {
    if (is_tuple_type(type_)) {
      nb::list values;
      for (size_t i = 0; i < fields.size(); ++i) values.append(children_[i].at(fields[i], row));
      return nb::tuple(values);
    }
    nb::dict values;
    for (size_t i = 0; i < fields.size(); ++i) values[names_[i]] = children_[i].at(fields[i], row);
    return values;
  }

  LogicalType type_;
  ScalarConverter scalar_;
  std::vector<Converter> children_;
  std::vector<nb::object> names_;
};

}  // namespace

nb::list to_tuples(const Batch& batch) {
  const std::vector<Vector>& columns = batch.columns;
  auto rows = nb::steal<nb::list>(checked(PyList_New(static_cast<Py_ssize_t>(batch.row_count))));
  std::vector<PyObject*> tuples(batch.row_count);
  for (size_t row = 0; row < batch.row_count; ++row) {
    tuples[row] = checked(PyTuple_New(std::ssize(columns)));
    PyList_SetItem(rows.ptr(), static_cast<Py_ssize_t>(row), tuples[row]);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const Converter converter(columns[i].type());
    for (size_t row = 0; row < batch.row_count; ++row)
      PyTuple_SetItem(tuples[row], static_cast<Py_ssize_t>(i), converter.at(columns[i], row).release().ptr());
  }
  return rows;
}

}  // namespace thresher::python
