#include "functions/cast_kernel.h"
#include "functions/coercion.h"
#include "functions/numeric_dispatch.h"
#include "types/text_parse.h"
#include "types/value_text.h"

namespace thresher {
namespace {

template <typename T>
void print_rows(std::span<const Vector> arguments, size_t count, Vector& result) {
  const LogicalType& type = arguments[0].type();
  const ArgumentRows<T> source(arguments[0]);
  ResultRows<std::string> out(result, count);
  std::string text;
  for (size_t row = 0; row < count; ++row) {
    text.clear();
    if constexpr (std::is_same_v<T, Interval>) {
      append_interval_text(source[row], text);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      append_blob_text(source[row], text);
    } else if constexpr (std::is_floating_point_v<T>) {
      append_floating_text(type, source[row], text);
    } else {
      append_integer_text(type, source[row], text);
    }
    out.set(row, text);
  }
}

std::optional<Int128> parse_stored_integer(std::string_view text, const LogicalType& type) {
  if (!type.is_numeric()) return parse_temporal(text, type.id());
  const auto value = type.is_decimal() ? parse_exact(text, type.scale()) : parse_integer(text);
  return value && exact_range(type).contains(*value) ? value : std::nullopt;
}

}  // namespace

Cast bind_cast_to_text(const LogicalType& from) {
  const auto printer = []<typename T>() { return Cast{print_rows<T>}; };
  if (from.is_stored_as_integer()) return dispatch_integer(from, printer);
  if (from.is_floating()) return dispatch_floating(from, printer);
  return {from.is_string() ? print_rows<std::string_view> : print_rows<Interval>};
}

Cast bind_cast_from_text(const LogicalType& to, CastFailure failure) {
  switch (to.id()) {
    case TypeId::Boolean: return fallible_cast<std::string_view>(failure, parse_boolean);
    case TypeId::Float: return fallible_cast<std::string_view>(failure, parse_float);
    case TypeId::Double: return fallible_cast<std::string_view>(failure, parse_double);
    case TypeId::Interval: return fallible_cast<std::string_view>(failure, parse_interval);
    case TypeId::Blob: return fallible_cast<std::string_view>(failure, parse_blob);
    default:
      return dispatch_integer(to, [&]<typename T>() {
        return fallible_cast<std::string_view>(failure, [to](std::string_view text) {
          return std::optional<T>(parse_stored_integer(text, to));
        });
      });
  }
}

}  // namespace thresher
