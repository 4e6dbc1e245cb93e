#include "bindings/python_parameters.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "bindings/python_gil.h"
#include "functions/cast.h"
#include "types/calendar.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

std::string utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) {
    PyErr_Clear();
    fail(ErrorKind::InvalidInput, "A parameter's text has a lone surrogate, and so is not Unicode");
  }
  return {bytes, static_cast<size_t>(size)};
}

Value parse_as(const LogicalType& type, nb::handle object) {
  return cast_value(Value::string(utf8_of(nb::str(object))), type);
}

bool is_instance(nb::handle object, const char* module, const char* type) {
  return nb::isinstance(object, import_python(module, type));
}

int64_t field(nb::handle object, const char* name) { return nb::cast<int64_t>(object.attr(name)); }

Value integer_value(nb::handle integer) {
  int overflows = 0;
  const int64_t small = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflows);
  if (overflows == 0)
    return Value::integer(small == static_cast<int32_t>(small) ? TypeId::Integer : TypeId::BigInt, small);
  const int64_t high = PyLong_AsLongLongAndOverflow((integer >> nb::int_(64)).ptr(), &overflows);
  if (overflows != 0) fail(ErrorKind::OutOfRange, "An integer parameter does not fit 128 bits");
  return Value::integer(high == 0 ? TypeId::UBigInt : TypeId::HugeInt,
                        Int128{high} << 64 | PyLong_AsUnsignedLongLongMask(integer.ptr()));
}

Value decimal_value(nb::handle number) {
  if (!nb::cast<bool>(number.attr("is_finite")())) return parse_as(TypeId::Double, number);
  const nb::object parts = number.attr("as_tuple")();
  const int64_t exponent = field(parts, "exponent");
  const int64_t scale = std::max<int64_t>(-exponent, 0);
  const auto digits = static_cast<int64_t>(nb::len(nb::object(parts.attr("digits"))));
  const int64_t precision = std::max<int64_t>(digits + exponent, 1) + scale;
  if (scale > LogicalType::kMaxPrecision || digits + exponent + scale > LogicalType::kMaxPrecision)
    return parse_as(TypeId::Double, number);
  return parse_as(LogicalType::decimal(std::min(static_cast<int>(precision), LogicalType::kMaxPrecision),
                                       static_cast<int>(scale)),
                  number);
}

int64_t days_of(nb::handle date) {
  constexpr int64_t kOrdinalOf1970 = 719'163;
  return nb::cast<int64_t>(date.attr("toordinal")()) - kOrdinalOf1970;
}

int64_t micros_of_time(nb::handle time) {
  return field(time, "hour") * kMicrosPerHour + field(time, "minute") * kMicrosPerMinute +
         field(time, "second") * kMicrosPerSecond + field(time, "microsecond");
}

Interval interval_of(nb::handle span) {
  return {0, static_cast<int32_t>(field(span, "days")),
          field(span, "seconds") * kMicrosPerSecond + field(span, "microseconds")};
}

/// Those that a Timestamp or a Timedelta of pandas has beyond its microseconds.
int64_t extra_nanos(nb::handle object, const char* name) {
  return nb::hasattr(object, name) ? field(object, name) : 0;
}

Value span_value(nb::handle span) {
  const Interval interval = interval_of(span);
  const int64_t nanos = extra_nanos(span, "nanoseconds");
  return nanos == 0 ? Value::interval(interval)
                    : Value::interval(NanoInterval{0, interval.days, interval.micros * 1000 + nanos});
}

Value timestamp_value(nb::handle moment) {
  const nb::object offset = call_python(nb::getattr(moment, "utcoffset"));
  const bool has_zone = !offset.is_none();
  const Int128 micros = days_of(moment) * kMicrosPerDay + micros_of_time(moment) -
                        (has_zone ? interval_of(offset).comparable_micros() : 0);
  if (const int64_t nanos = extra_nanos(moment, "nanosecond"))
    return Value::integer(has_zone ? TypeId::TimestampTzNs : TypeId::TimestampNs, micros * 1000 + nanos);
  return Value::integer(has_zone ? TypeId::TimestampTz : TypeId::Timestamp, micros);
}

Value to_value(nb::handle object, int depth);

/// The items in their common type, which it returns.
LogicalType convert_items(nb::handle items, int depth, std::vector<Value>& values) {
  LogicalType type;
  for (const nb::handle item : items) {
    const LogicalType next = values.emplace_back(to_value(item, depth + 1)).type();
    const std::optional<LogicalType> common =
        next == type ? type : common_type(Argument{type}, Argument{next});
    if (!common)
      fail(ErrorKind::InvalidInput, "A parameter mixes {} and {}", type.to_string(), next.to_string());
    type = *common;
  }
  for (Value& value : values) {
    if (value.type() != type) value = cast_value(value, type);
  }
  return type;
}

Value list_value(nb::handle items, int depth) {
  std::vector<Value> values;
  const LogicalType type = convert_items(items, depth, values);
  return Value::nested(LogicalType::list(type), std::move(values));
}

Value map_value(const nb::dict& dict, int depth) {
  std::vector<Value> keys;
  std::vector<Value> values;
  const LogicalType key_type = convert_items(dict.keys(), depth, keys);
  const LogicalType type = LogicalType::map(key_type, convert_items(dict.values(), depth, values));
  std::vector<Value> entries;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].is_null()) fail(ErrorKind::InvalidInput, "A key of a map parameter cannot be None");
    entries.push_back(Value::nested(type.children()[0].type, {keys[i], values.at(i)}));
  }
  std::ranges::sort(keys, [](const Value& a, const Value& b) { return a.compare(b) < 0; });
  if (std::ranges::adjacent_find(keys, [](const Value& a, const Value& b) { return a.compare(b) == 0; }) !=
      keys.end()) {
    fail(ErrorKind::InvalidInput, "The keys of a map parameter must differ");
  }
  return Value::nested(type, std::move(entries));
}

Value dict_value(const nb::dict& dict, int depth) {
  std::vector<Field> fields;
  std::vector<Value> values;
  for (const nb::handle key : dict.keys()) {
    if (!nb::isinstance<nb::str>(key)) return map_value(dict, depth);
  }
  for (const nb::handle item : dict.items()) {
    values.push_back(to_value(item[1], depth + 1));
    fields.push_back({utf8_of(item[0]), values.back().type()});
  }
  if (fields.empty()) return map_value(dict, depth);
  return Value::nested(LogicalType::structure(std::move(fields)), std::move(values));
}

Value to_value(nb::handle object, int depth) {
  PyObject* const raw = object.ptr();
  if (depth > LogicalType::kMaxDepth)
    fail(ErrorKind::InvalidInput, "A parameter nests more than {} levels deep", LogicalType::kMaxDepth);
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return Value::boolean(raw == Py_True);
  if (PyLong_Check(raw)) return integer_value(object);
  if (PyFloat_Check(raw)) return Value::floating(TypeId::Double, PyFloat_AsDouble(raw));
  if (PyUnicode_Check(raw)) return Value::string(utf8_of(object));
  if (PyBytes_Check(raw) || PyByteArray_Check(raw) || PyMemoryView_Check(raw)) {
    const nb::bytes bytes(object);
    return Value::string({bytes.c_str(), bytes.size()}, TypeId::Blob);
  }
  if (PyList_Check(raw) || PyTuple_Check(raw)) return list_value(object, depth);
  if (PyDict_Check(raw)) return dict_value(nb::borrow<nb::dict>(object), depth);
  if (is_instance(object, "datetime", "datetime")) return timestamp_value(object);
  if (is_instance(object, "datetime", "date")) return Value::integer(TypeId::Date, days_of(object));
  if (is_instance(object, "datetime", "timedelta")) return span_value(object);
  if (is_instance(object, "datetime", "time")) {
    if (!object.attr("utcoffset")().is_none()) return parse_as(TypeId::TimeTz, object);
    return Value::integer(TypeId::Time, micros_of_time(object));
  }
  if (is_instance(object, "decimal", "Decimal")) return decimal_value(object);
  if (is_instance(object, "uuid", "UUID")) return parse_as(TypeId::Uuid, object);
  // NumPy's scalars and arrays, but for times, whose nanoseconds it would give as integers.
  if (nb::hasattr(object, "dtype") && nb::hasattr(object, "tolist")) {
    const std::string kind = utf8_of(nb::str(nb::getattr(object.attr("dtype"), "kind", nb::none())));
    if (kind != "M" && kind != "m") return to_value(object.attr("tolist")(), depth + 1);
  }
  fail(ErrorKind::InvalidInput, "A parameter cannot be of the type {}", nb::inst_name(object).c_str());
}

}  // namespace

Value to_value(nb::handle object) { return to_value(object, 0); }

Parameters to_parameters(nb::handle values) {
  Parameters parameters;
  if (!nb::isinstance<nb::dict>(values)) {
    for (const nb::handle value : values)
      parameters.emplace(std::to_string(parameters.size() + 1), to_value(value, 0));
    return parameters;
  }
  for (const nb::handle item : nb::borrow<nb::dict>(values).items()) {
    const std::string name = utf8_of(nb::str(nb::handle(item[0])));
    if (!parameters.emplace(fold_case(name), to_value(item[1], 0)).second)
      fail(ErrorKind::InvalidInput, "The parameter ${} is given twice", name);
  }
  return parameters;
}

}  // namespace thresher::python
