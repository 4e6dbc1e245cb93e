// Format strings are those of the Arrow C data interface.

#include "io/arrow/array_layout.h"

#include <arrow/c/abi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

namespace thresher {
namespace {

using Kind = ArrayLayout::Kind;

bool days_of_millis(int64_t millis, int32_t& out) {
  return resize_integer(floor_divide(millis, kMicrosPerDay / 1000), out);
}

template <int64_t kMultiplier, int64_t kDivisor>
bool interval_of_duration(int64_t ticks, Interval& out) {
  out = {};
  return !__builtin_mul_overflow(ticks / kDivisor, kMultiplier, &out.micros);
}

bool interval_of_months(int32_t months, Interval& out) {
  out = {months, 0, 0};
  return true;
}

bool interval_of_days_and_millis(std::array<int32_t, 2> stored, Interval& out) {
  out = {0, stored[0], int64_t{stored[1]} * 1000};
  return true;
}

bool interval_of_nanos(Interval stored, Interval& out) {
  out = {stored.months, stored.days, stored.micros / 1000};
  return true;
}

/// A decimal of 128 or 256 bits whose precision fits `Out`, so that the low bytes are all of it.
template <typename Out>
bool keep_low_bytes(const uint8_t* stored, size_t width, size_t count, void* out) {
  for (size_t i = 0; i < count; ++i) static_cast<Out*>(out)[i] = load_unaligned<Out>(stored + i * width);
  return true;
}

struct Format {
  std::string_view text;
  Kind kind;
  TypeId type;
  size_t width;
  Converter convert;
};

/// The first format of each type is the one that results have. A timestamp's is followed by its zone.
constexpr auto kFormats = std::to_array<Format>({
    {"n", Kind::Null, TypeId::Null},
    {"b", Kind::Bits, TypeId::Boolean},
    {"c", Kind::FixedWidth, TypeId::TinyInt, 1},
    {"s", Kind::FixedWidth, TypeId::SmallInt, 2},
    {"i", Kind::FixedWidth, TypeId::Integer, 4},
    {"l", Kind::FixedWidth, TypeId::BigInt, 8},
    {"C", Kind::FixedWidth, TypeId::UTinyInt, 1},
    {"S", Kind::FixedWidth, TypeId::USmallInt, 2},
    {"I", Kind::FixedWidth, TypeId::UInteger, 4},
    {"L", Kind::FixedWidth, TypeId::UBigInt, 8},
    {"f", Kind::FixedWidth, TypeId::Float, 4},
    {"e", Kind::FixedWidth, TypeId::Float, 2, convert_each<widen_half_float>},
    {"g", Kind::FixedWidth, TypeId::Double, 8},
    {"u", Kind::Offsets, TypeId::Varchar, 4},
    {"U", Kind::Offsets, TypeId::Varchar, 8},
    {"vu", Kind::Views, TypeId::Varchar},
    {"z", Kind::Offsets, TypeId::Blob, 4},
    {"Z", Kind::Offsets, TypeId::Blob, 8},
    {"vz", Kind::Views, TypeId::Blob},
    {"tdD", Kind::FixedWidth, TypeId::Date, 4},
    {"tdm", Kind::FixedWidth, TypeId::Date, 8, convert_each<days_of_millis>},
    {"ttu", Kind::FixedWidth, TypeId::Time, 8},
    {"tts", Kind::FixedWidth, TypeId::Time, 4, convert_each<multiply_ticks<int32_t, kMicrosPerSecond>>},
    {"ttm", Kind::FixedWidth, TypeId::Time, 4, convert_each<multiply_ticks<int32_t, 1000>>},
    {"ttn", Kind::FixedWidth, TypeId::Time, 8, convert_each<divide_ticks<1000>>},
    {"tsu:", Kind::FixedWidth, TypeId::Timestamp, 8},
    {"tss:", Kind::FixedWidth, TypeId::Timestamp, 8, convert_each<multiply_ticks<int64_t, kMicrosPerSecond>>},
    {"tsm:", Kind::FixedWidth, TypeId::Timestamp, 8, convert_each<multiply_ticks<int64_t, 1000>>},
    {"tsn:", Kind::FixedWidth, TypeId::TimestampNs, 8},
    {"tin", Kind::FixedWidth, TypeId::Interval, 16, convert_each<interval_of_nanos>},
    {"tiM", Kind::FixedWidth, TypeId::Interval, 4, convert_each<interval_of_months>},
    {"tiD", Kind::FixedWidth, TypeId::Interval, 8, convert_each<interval_of_days_and_millis>},
    {"tDs", Kind::FixedWidth, TypeId::Interval, 8, convert_each<interval_of_duration<kMicrosPerSecond, 1>>},
    {"tDm", Kind::FixedWidth, TypeId::Interval, 8, convert_each<interval_of_duration<1000, 1>>},
    {"tDu", Kind::FixedWidth, TypeId::Interval, 8, convert_each<interval_of_duration<1, 1>>},
    {"tDn", Kind::FixedWidth, TypeId::Interval, 8, convert_each<interval_of_duration<1, 1000>>},
});

ArrayLayout unsupported() { return {Kind::Unsupported, TypeId::Blob}; }

ArrayLayout decimal_layout(int precision, int scale, int bits) {
  if (precision < 1 || precision > LogicalType::kMaxPrecision || scale < 0 || scale > precision) {
    return unsupported();
  }
  ArrayLayout layout{Kind::FixedWidth, LogicalType::decimal(precision, scale), static_cast<size_t>(bits / 8)};
  if (layout.width > layout.type.width()) {
    layout.convert = layout.type.fits_int64() ? keep_low_bytes<int64_t> : keep_low_bytes<Int128>;
  } else if (layout.width < layout.type.width()) {
    if (bits != 32 || !layout.type.fits_int64()) return unsupported();
    layout.convert = convert_each<resize_integer<int32_t, int64_t>>;
  }
  return layout;
}

ArrayLayout flat_layout(const char* text) {
  int first = 0;
  int second = 0;
  int bits = 128;
  if (std::sscanf(text, "d:%d,%d,%d", &first, &second, &bits) >= 2)
    return decimal_layout(first, second, bits);
  if (std::sscanf(text, "w:%d", &first) == 1)
    return {Kind::FixedWidth, TypeId::Blob, static_cast<size_t>(first)};

  const std::string_view whole = text;
  const std::string_view name = whole.starts_with("ts") ? whole.substr(0, 4) : whole;
  const auto* format = std::ranges::find(kFormats, name, &Format::text);
  if (format == kFormats.end()) return unsupported();
  ArrayLayout layout{format->kind, format->type, format->width, format->convert};
  if (name != whole) {
    if (format->type == TypeId::TimestampNs) layout.convert = convert_each<divide_ticks<1000>>;
    layout.type = TypeId::TimestampTz;
  }
  return layout;
}

/// An index that does not fit becomes one that no dictionary has.
template <typename Stored>
bool narrow_index(Stored index, uint32_t& out) {
  out = static_cast<uint32_t>(std::min<uint64_t>(index, UINT32_MAX));
  return true;
}

/// A negative index, which is malformed, is read as a large one.
Converter index_converter(size_t width) {
  return width == 1   ? convert_each<narrow_index<uint8_t>>
         : width == 2 ? convert_each<narrow_index<uint16_t>>
         : width == 4 ? convert_each<narrow_index<uint32_t>>
                      : convert_each<narrow_index<uint64_t>>;
}

ArrayLayout encoded_layout(Kind kind, const ArrowSchema& indices, const ArrowSchema& values) {
  const ArrayLayout index = flat_layout(indices.format);
  auto entries = std::make_shared<const ArrayLayout>(array_layout(values));
  if (!index.type.is_integer() || entries->kind >= Kind::Dictionary) return unsupported();
  return {kind, entries->type, index.width, index_converter(index.width), entries};
}

}  // namespace

ArrayLayout array_layout(const ArrowSchema& schema) {
  if (schema.dictionary != nullptr) return encoded_layout(Kind::Dictionary, schema, *schema.dictionary);
  if (std::string_view(schema.format) == "+r") {
    return encoded_layout(Kind::RunEnd, *schema.children[0], *schema.children[1]);
  }
  return flat_layout(schema.format);
}

std::string arrow_format(const LogicalType& type) {
  if (type.is_decimal()) return fmt::format("d:{},{}", type.precision(), type.scale());
  if (type.id() == TypeId::HugeInt) return "d:38,0";
  if (type.id() == TypeId::TimestampTz) return "tsu:UTC";
  return std::string(std::ranges::find(kFormats, type.id(), &Format::type)->text);
}

}  // namespace thresher
