#include "functions/batch_kernel.h"
#include "functions/cast/kernel.h"
#include "functions/coercion.h"
#include "functions/nested_vectors.h"
#include "functions/numeric_dispatch.h"
#include "functions/shortcuts.h"
#include "functions/text/text_kernel.h"
#include "kernels/digits.h"
#include "kernels/take.h"
#include "types/nested_text.h"
#include "types/text_parse.h"
#include "types/value_text.h"
#include "vector/physical_dispatch.h"

namespace thresher {
namespace {

template <typename T>
void append_stored_text(const LogicalType& type, const T& value, TimeZone zone, std::string& out) {
  if constexpr (std::is_same_v<T, Interval> || std::is_same_v<T, NanoInterval>) {
    append_interval_text(value, out);
  } else if constexpr (std::is_same_v<T, StringView>) {
    append_stored_string_text(type, value.text(), out);
  } else if constexpr (std::is_floating_point_v<T>) {
    append_floating_text(type, value, out);
  } else {
    append_integer_text(type, value, out, zone);
  }
}

struct VectorCell {
  const Vector& vector;
  size_t row;
  TimeZone zone;

  const LogicalType& type() const { return vector.type(); }
  bool is_null() const { return vector.is_null(row); }
  size_t size() const {
    return type().id() == TypeId::Struct ? vector.children().size() : vector.at<NestedEntry>(row).length;
  }
  VectorCell part(size_t index) const {
    const NestedEntry entry = vector.at<NestedEntry>(row);
    if (type().id() == TypeId::Struct) return {vector.children()[index], entry.row, zone};
    if (type().id() == TypeId::Union) return {vector.children()[entry.member], entry.row, zone};
    return {vector.children()[0], entry.row + index, zone};
  }
  void append_scalar(std::string& out) const {
    dispatch_physical(type().physical(),
                      [&]<typename T>() { append_stored_text(type(), vector.at<T>(row), zone, out); });
  }
};

void print_rows(TimeZone zone, std::span<const Vector> arguments, size_t count, Vector& result) {
  const Vector& values = arguments[0];
  if (values.type().is_nested())
    return print_texts(count, result, [&](size_t row, std::string& out) {
      append_cell_text(VectorCell{values, row, zone}, out);
    });
  dispatch_physical(values.type().physical(), [&]<typename T>() {
    print_texts(count, result, [&](size_t row, std::string& out) {
      append_stored_text(values.type(), values.at<T>(row), zone, out);
    });
  });
}

/// For integers, and for decimals with a digit before the point, that fit 64 bits.
void print_numbers(std::span<const Vector> arguments, size_t count, Vector& result) {
  Buffer widened;
  const Vector& numbers = arguments[0];
  const int64_t* values = as_int64(numbers, numbers.is_constant() ? 1 : count, widened);
  const auto scale = static_cast<unsigned>(numbers.type().scale());
  // No number has more characters than this, and the writer may pass the end of the last.
  constexpr size_t kLongest = 21;
  const Array<char> texts(count * kLongest + 32);
  const Array<uint32_t> ends(count + 1, 0);
  for (size_t row = 0; row < count; ++row) {
    char* const end = write_decimal(&texts[ends[row]], values[numbers.is_constant() ? 0 : row], scale);
    ends[row + 1] = static_cast<uint32_t>(end - texts.data());
  }
  auto* out = result.reset<StringView>(result.type(), count);
  for (size_t row = 0; row < count; ++row)
    out[row] = StringView::from_padded(&texts[ends[row]], ends[row + 1] - ends[row]);
  if (!std::all_of(out, out + count, std::mem_fn(&StringView::is_inline))) result.heap().keep(texts.buffer());
}

void print_uuids(std::span<const Vector> arguments, size_t count, Vector& result) {
  constexpr size_t kLength = 36;
  const ArgumentRows<Int128> uuids(arguments[0]);
  auto* out = result.reset<StringView>(result.type(), count);
  char* text = result.heap().allocate(count * kLength);
  for (size_t row = 0; row < count; ++row, text += kLength) {
    const Int128 bits = uuids[row] ^ kInt128Min;
    const auto write = [&](int shift, size_t first_half, size_t second_half) {
      const uint64_t digits = eight_hexadecimal_characters(static_cast<uint32_t>(bits >> shift));
      std::memcpy(text + first_half, &digits, 4);
      std::memcpy(text + second_half, reinterpret_cast<const char*>(&digits) + 4, 4);
    };
    write(96, 0, 4), write(64, 9, 14), write(32, 19, 24), write(0, 28, 32);
    text[8] = text[13] = text[18] = text[23] = '-';
    out[row] = StringView(text, kLength);
  }
}

/// A number of up to eight characters after its sign, as its digits and how many of them follow the point.
struct ShortNumber {
  int64_t digits;
  size_t scale;

  /// The text is that of a `StringView`, so 12 bytes can be read. Zero with a sign is left to others.
  static std::optional<ShortNumber> of(std::string_view text) {
    const size_t sign = text.data()[0] == '-' ? 1 : 0;
    uint32_t digits = 0;
    size_t scale = 0;
    if (!read_eight_characters(text.data() + sign, text.size() - sign, '.', digits, scale) || digits < sign)
      return std::nullopt;
    return ShortNumber{sign != 0 ? -int64_t{digits} : digits, scale};
  }
};

std::optional<double> parse_stored_double(std::string_view text) {
  // Both numbers are exact, so their quotient is the nearest double.
  if (const auto number = ShortNumber::of(text))
    return static_cast<double>(number->digits) /
           static_cast<double>(static_cast<int64_t>(kPowersOfTen[number->scale]));
  return parse_double(text);
}

std::optional<Int128> parse_stored_integer(std::string_view text, const LogicalType& type, TimeZone zone) {
  if (type.id() == TypeId::Uuid) return parse_uuid(text);
  if (!type.is_numeric()) return parse_temporal(text, type.id(), zone);
  const auto value = type.is_decimal() ? parse_exact(text, type.scale()) : parse_integer(text);
  return value && exact_range(type).contains(*value) ? value : std::nullopt;
}

/// The type with strings for its items, fields, keys and values.
LogicalType with_text_parts(const LogicalType& type) {
  if (type.id() == TypeId::Map) return LogicalType::map(TypeId::Varchar, TypeId::Varchar);
  std::vector<Field> parts;
  for (const Field& child : type.children()) parts.push_back({child.name, TypeId::Varchar});
  return type.with_children(std::move(parts));
}

/// Splits each text into the texts of its parts, and casts those.
Cast text_to_nested(const LogicalType& to, CastFailure failure) {
  const LogicalType split_type = with_text_parts(to);
  const Cast cast_parts = bind_cast(split_type, to, failure.gives_null, failure.zone);
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const ArgumentRows<std::string_view> source(arguments[0]);
    std::vector<Value> values;
    Array<uint32_t> rows(count, kNoRow);
    result.reset(to, count);
    for (size_t row = 0; row < count; ++row) {
      if (auto value = parse_nested(source[row], split_type)) {
        rows[row] = static_cast<uint32_t>(values.size());
        values.push_back(*std::move(value));
      } else {
        failure(arguments[0], row, result);
      }
    }
    Vector converted(to);
    if (!values.empty()) {
      Vector split = Vector::of_values(split_type, values);
      if (to.id() == TypeId::Map) check_map_keys(split, values.size(), failure.gives_null);
      for (uint32_t& row : rows) row = row == kNoRow || split.is_null(row) ? kNoRow : row;
      split.borrow_validity(nullptr, {});
      cast_parts.kernel({&split, 1}, values.size(), converted);
    }
    pick_child_rows(converted, rows, result);
  };
  return {kernel, true};
}

}  // namespace

Cast bind_cast_to_text(const LogicalType& from, TimeZone zone) {
  if (!takes_shortcuts()) return {std::bind_front(print_rows, zone)};
  if (from.fits_int64() && (from.is_integer() || (from.is_decimal() && from.precision() > from.scale())))
    return {print_numbers};
  if (from.id() == TypeId::Uuid) return {print_uuids};
  if (from.id() == TypeId::Boolean)
    return {batch_kernel([words = std::array{StringView("false"), StringView("true")}](uint8_t flag) {
      return words[flag != 0 ? 1 : 0];
    })};
  return {std::bind_front(print_rows, zone)};
}

Cast bind_cast_from_text(const LogicalType& to, CastFailure failure) {
  switch (to.id()) {
    case TypeId::Boolean: return fallible_cast<std::string_view>(failure, parse_boolean);
    case TypeId::Float: return fallible_cast<std::string_view>(failure, parse_float);
    case TypeId::Double:
      return takes_shortcuts() ? fallible_cast<std::string_view>(failure, parse_stored_double)
                               : fallible_cast<std::string_view>(failure, parse_double);
    case TypeId::Interval: return fallible_cast<std::string_view>(failure, parse_interval);
    case TypeId::Blob: return fallible_cast<std::string_view>(failure, parse_blob);
    case TypeId::IntervalNs: return fallible_cast<std::string_view>(failure, parse_nano_interval);
    case TypeId::Duration:
      return fallible_cast<std::string_view>(
          failure, [to](std::string_view text) { return parse_duration(text, to.scale()); });
    case TypeId::WideDecimal: return bind_wide_decimal_cast(TypeId::Varchar, to, failure);
    case TypeId::List:
    case TypeId::Map:
    case TypeId::Struct: return text_to_nested(to, failure);
    default:
      return dispatch_integer(to, [&]<typename T>() {
        return fallible_cast<std::string_view>(
            failure,
            [to, zone = failure.zone,
             range = to.is_numeric() && to.fits_int64() && takes_shortcuts() ? std::optional(exact_range(to))
                                                                             : std::nullopt,
             scale = static_cast<size_t>(to.scale())](std::string_view text) {
              if (const auto number = range ? ShortNumber::of(text) : std::nullopt;
                  number && number->scale <= scale) {
                const Int128 value =
                    Int128{number->digits} * static_cast<int64_t>(kPowersOfTen[scale - number->scale]);
                if (range->contains(value)) return std::optional(static_cast<T>(value));
              }
              return std::optional<T>(parse_stored_integer(text, to, zone));
            });
      });
  }
}

}  // namespace thresher
