#include "functions/comparison_key.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>
#include "functions/cast/child_cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "functions/row_kernel.h"
#include "kernels/column_builder.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/text_parse.h"
#include "types/value_text.h"
#include "types/variant.h"
#include "types/wide_decimal.h"

namespace thresher {

namespace {

/// Values of different kinds are in this order. 0 ends a string or a collection.
enum class Rank : uint8_t {
  Boolean = 1,
  Number,
  Text,
  Blob,
  Uuid,
  Moment,
  Instant,
  Time,
  ZonedTime,
  Interval,
  Bits,
  Array,
  Object,
  Null,
};

void append_ordered(Int128 number, std::string& key) {
  const std::array words = {__builtin_bswap64(static_cast<uint64_t>((number ^ kInt128Min) >> 64)),
                            __builtin_bswap64(static_cast<uint64_t>(number))};
  key.append(reinterpret_cast<const char*>(words.data()), sizeof(words));
}

void append_ordered(std::string_view text, std::string& key) {
  for (const char byte : text) {
    if (byte == 0 || byte == 1) key += '\1';
    key += byte == 0 || byte == 1 ? static_cast<char>(byte + 1) : byte;
  }
  key += '\0';
}

/// The nearest double, and then, unless the number is what that double stands for, its digits. A double with
/// a fraction stands for the decimal that it is printed as.
void append_number_key(const Value& number, std::string& key) {
  constexpr Int128 kLargestExact = Int128{1} << 53;
  constexpr int kScale = LogicalType::kMaxPrecision;
  const LogicalType& type = number.type();
  const bool is_small =
      type.is_integer() && number.as_integer() < kLargestExact && number.as_integer() > -kLargestExact;
  const std::string text = is_small || type.id() == TypeId::Double ? "" : value_text(number);
  const double nearest = is_small       ? static_cast<double>(number.as_integer())
                         : text.empty() ? number.as_double()
                                        : parse_double(text).value_or(0);
  const auto bits = std::bit_cast<int64_t>(nearest + 0.0);
  append_ordered(std::isnan(nearest) ? INT64_MAX : bits ^ (bits >> 63 & INT64_MAX), key);
  if (text.empty() || type.is_floating()) return void(key += '=');
  // A number of 39 digits has none after the point, and needs no room for those.
  const int scale = std::abs(nearest) < 1e37 ? kScale : 1;
  const Int256 exact = parse_wide_exact(text, scale).value_or(0);
  const std::string meant = std::abs(nearest) < 0x1p53 ? value_text(Value::floating(TypeId::Double, nearest))
                                                       : fmt::format("{:.0f}", nearest);
  const Int256 printed = parse_wide_exact(meant, scale).value_or(0);
  key += exact < printed ? '<' : exact > printed ? '>' : '=';
  if (exact != printed) key += WideDecimalBytes(exact).text();
}

Rank rank_of(const LogicalType& type) {
  switch (type.id()) {
    case TypeId::Boolean: return Rank::Boolean;
    case TypeId::Varchar: return Rank::Text;
    case TypeId::Blob: return Rank::Blob;
    case TypeId::Bit: return Rank::Bits;
    case TypeId::Uuid: return Rank::Uuid;
    case TypeId::TimeTz: return Rank::ZonedTime;
    case TypeId::Interval: return Rank::Interval;
    case TypeId::Date: return Rank::Moment;
    default:
      return is_zoned(type.id())       ? Rank::Instant
             : is_timestamp(type.id()) ? Rank::Moment
             : is_time(type.id())      ? Rank::Time
                                       : Rank::Number;
  }
}

void append_variant_key(Variant value, std::string& key) {
  if (value.kind() == Variant::Kind::Null) return void(key += static_cast<char>(Rank::Null));
  if (value.kind() != Variant::Kind::Scalar) {
    const bool is_object = value.kind() == Variant::Kind::Object;
    key += static_cast<char>(is_object ? Rank::Object : Rank::Array);
    for (const auto [name, part] : value.entries()) {
      if (is_object) append_ordered(name, key += '\1');
      append_variant_key(part, key);
    }
    return void(key += '\0');
  }
  const LogicalType type = value.type();
  const Rank rank = rank_of(type);
  key += static_cast<char>(rank);
  if (type.is_string()) return append_ordered(value.payload(), key);
  if (rank == Rank::Number) return append_number_key(value.value(), key);
  if (rank == Rank::Interval) return append_ordered(value.value().as_interval().comparable_micros(), key);
  const bool is_in_micros = (is_time(type.id()) || is_timestamp(type.id())) && !is_in_nanos(type.id());
  const int64_t nanos = type.id() == TypeId::Date ? kMicrosPerDay * 1000 : is_in_micros ? 1000 : 1;
  append_ordered(value.value().as_integer() * nanos, key);
}

void variant_key_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ResultRows<std::string> out(result, count);
  std::string key;
  for (size_t row = 0; row < count; ++row) {
    key.clear();
    append_variant_key(Variant(arguments[0].at<StringView>(row).data()), key);
    out.set(row, key);
  }
}

LogicalType key_type_of(const LogicalType& type) {
  if (type.id() == TypeId::Variant) return TypeId::Blob;
  if (!type.is_nested()) return type.plain();
  std::vector<Field> children;
  for (const auto& [name, child] : type.children()) children.push_back({name, key_type_of(child)});
  return type.with_children(std::move(children));
}

/// For a type that is not nested.
Cast key_cast(const LogicalType& type) {
  if (type.id() == TypeId::Variant) return {variant_key_kernel};
  const Refinement rules = type.refinement();
  std::optional<Cast> key;
  for (const auto& [applies, name] : {std::pair(rules.ignores_case, "lower"),
                                      {rules.ignores_accents, "strip_accents"},
                                      {rules.composes, "nfc_normalize"}}) {
    if (!applies) continue;
    const Cast step{bind_scalar_function(name, {{TypeId::Varchar}})->kernel};
    key = key ? chain_casts(*key, TypeId::Varchar, {step, TypeId::Varchar}) : step;
  }
  return key.value_or(Cast{identity_kernel});
}

/// The vector is flat, and so are its children, which hold nothing else.
Vector keys_of_compact(const Vector& values) {
  const LogicalType type = key_type_of(values.type());
  if (!needs_comparison_key(values.type())) return with_type(values, type);
  if (type.is_nested()) {
    std::vector<Vector> children;
    for (const Vector& child : values.children()) children.push_back(keys_of_compact(child));
    Vector keys = with_type(values, type);
    keys.set_children(std::move(children));
    return keys;
  }
  const ChildCast cast(key_cast(values.type()), type);
  ColumnBuilder keys(type);
  for (size_t first = 0; first < values.entry_count(); first += kBatchCapacity) {
    const Rows rows = Rows::all(std::min(kBatchCapacity, values.entry_count() - first));
    keys.append(cast(values.entries(first, rows.count), rows.indices, rows.count), rows);
  }
  return keys.finish();
}

bool bind_comparison_key(ScalarFunction& call) {
  take_arguments_as_they_are(call);
  const LogicalType& type = call.parameter_types[0];
  call.result_type = key_type_of(type);
  call.kernel = !type.is_nested() ? key_cast(type).kernel
                                  : [](std::span<const Vector> arguments, size_t count, Vector& result) {
                                      ColumnBuilder compact(arguments[0].type());
                                      compact.append(arguments[0], Rows::all(count));
                                      result = keys_of_compact(compact.finish());
                                    };
  return true;
}

}  // namespace

bool needs_comparison_key(const LogicalType& type) {
  return type.id() == TypeId::Variant || type.refinement().has_collation() ||
         std::ranges::any_of(type.children(), needs_comparison_key, &Field::type);
}

void add_comparison_key(FunctionTable& table) {
  table.add({kComparisonKey}, bind_comparison_key, Sees::Forms);
}

}  // namespace thresher
