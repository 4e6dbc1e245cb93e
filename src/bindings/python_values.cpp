#include "bindings/python_values.h"

#include <datetime.h>

#include <string>

#include "base/error.h"
#include "types/calendar.h"
#include "types/value_text.h"
#include "vector/physical_dispatch.h"

namespace nb = nanobind;

namespace thresher::python {
namespace {

// The days that Python's dates cover: 0001-01-01 to 9999-12-31.
constexpr int32_t kFirstDay = -719'162;
constexpr int32_t kLastDay = 2'932'896;

struct Clock {
  int hour, minute, second, microsecond;
};

Clock clock_of(int64_t micros) {
  return {static_cast<int>(micros / kMicrosPerHour), static_cast<int>(micros / kMicrosPerMinute % 60),
          static_cast<int>(micros / kMicrosPerSecond % 60), static_cast<int>(micros % kMicrosPerSecond)};
}

/// Makes the values of one column. Each method returns a new reference, or null with a Python error set. As
/// in DuckDB, an infinity becomes Python's first or last time, and another time that Python lacks becomes
/// text.
class Converter {
 public:
  explicit Converter(LogicalType type) : type_(type) {
    if (type.is_decimal()) decimal_class_ = nb::module_::import_("decimal").attr("Decimal");
  }

  PyObject* convert(float value) const { return PyFloat_FromDouble(value); }
  PyObject* convert(double value) const { return PyFloat_FromDouble(value); }

  PyObject* convert(const StringView& value) const {
    return type_.id() == TypeId::Blob ? PyBytes_FromStringAndSize(value.data(), value.size())
                                      : PyUnicode_FromStringAndSize(value.data(), value.size());
  }

  PyObject* convert(const Interval& value) const {
    constexpr int kMaxDays = 999'999'999;
    const Int128 days = floor_divide<Int128>(value.comparable_micros(), kMicrosPerDay);
    if (days < -kMaxDays || days > kMaxDays) {
      fail(ErrorKind::Conversion, "The interval '{}' is too long for a timedelta",
           value_text(Value::interval(value)));
    }
    const int64_t micros = floor_modulo(value.micros, kMicrosPerDay);
    return PyDelta_FromDSU(static_cast<int>(days), static_cast<int>(micros / kMicrosPerSecond),
                           static_cast<int>(micros % kMicrosPerSecond));
  }

  PyObject* convert(const NanoInterval& value) const {
    return convert(Interval{value.months, value.days, value.nanos / 1000});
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
      case TypeId::Decimal: return decimal_class_(nb::steal(text(value))).release().ptr();
      case TypeId::Date: return date(static_cast<int32_t>(value));
      case TypeId::Time: return time(narrow);
      case TypeId::Timestamp: return timestamp(narrow, Py_None);
      case TypeId::TimestampTz: return timestamp(narrow, PyDateTime_TimeZone_UTC);
      case TypeId::TimestampNs:
        return timestamp(is_finite_time(narrow) ? floor_divide<int64_t>(narrow, 1000) : narrow, Py_None);
      default:
        return narrow == value ? PyLong_FromLongLong(narrow) : PyNumber_Long(nb::steal(text(value)).ptr());
    }
  }

  PyObject* text(Int128 value) const {
    std::string digits;
    append_integer_text(type_, value, digits);
    return PyUnicode_FromString(digits.c_str());
  }

  PyObject* date(int32_t days) const {
    if (!is_finite_time(days)) days = days > 0 ? kLastDay : kFirstDay;
    if (days < kFirstDay || days > kLastDay) return text(days);
    const auto [year, month, day] = civil_from_days(days);
    return PyDate_FromDate(year, month, day);
  }

  PyObject* time(int64_t micros) const {
    if (micros < 0 || micros >= kMicrosPerDay) return text(micros);
    const auto [hour, minute, second, microsecond] = clock_of(micros);
    return PyTime_FromTime(hour, minute, second, microsecond);
  }

  PyObject* timestamp(int64_t micros, PyObject* zone) const {
    if (!is_finite_time(micros))
      micros = micros > 0 ? (kLastDay + 1) * kMicrosPerDay - 1 : kFirstDay * kMicrosPerDay;
    const int32_t days = day_of_timestamp(micros);
    if (days < kFirstDay || days > kLastDay) return text(micros);
    const auto [year, month, day] = civil_from_days(days);
    const auto [hour, minute, second, microsecond] = clock_of(floor_modulo(micros, kMicrosPerDay));
    return PyDateTimeAPI->DateTime_FromDateAndTime(year, month, day, hour, minute, second, microsecond, zone,
                                                   PyDateTimeAPI->DateTimeType);
  }

  LogicalType type_;
  nb::object decimal_class_;
};

PyObject* checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return object;
}

}  // namespace

nb::list to_tuples(const Batch& batch) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
  const auto row_count = static_cast<Py_ssize_t>(batch.row_count);
  const auto column_count = static_cast<Py_ssize_t>(batch.columns.size());
  auto rows = nb::steal<nb::list>(checked(PyList_New(row_count)));
  for (Py_ssize_t row = 0; row < row_count; ++row)
    PyList_SET_ITEM(rows.ptr(), row, checked(PyTuple_New(column_count)));

  for (Py_ssize_t index = 0; index < column_count; ++index) {
    const Vector& column = batch.columns[index];
    const Converter converter(column.type());
    dispatch_physical(column.type().physical(), [&]<typename T>() {
      for (Py_ssize_t row = 0; row < row_count; ++row) {
        PyObject* value =
            column.is_null(row) ? Py_NewRef(Py_None) : checked(converter.convert(column.at<T>(row)));
        PyTuple_SET_ITEM(PyList_GET_ITEM(rows.ptr(), row), index, value);
      }
    });
  }
  return rows;
}

}  // namespace thresher::python
