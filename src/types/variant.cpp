#include "types/variant.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/unaligned.h"
#include "types/nested_text.h"
#include "types/value_text.h"

namespace thresher {

namespace {

struct VariantTag {
  TypeId type;
  std::string_view name;
  /// The bytes of a value, or 0 if their number comes first.
  uint8_t width;
};

/// A value's first byte is its place here. Database files hold these, so they never change.
constexpr VariantTag kVariantTags[] = {
    {TypeId::Null, "VARIANT_NULL", 0},
    {TypeId::List, "ARRAY", 0},
    {TypeId::Struct, "OBJECT", 0},
    {TypeId::Boolean, "BOOL_TRUE", 1},
    {TypeId::TinyInt, "INT8", 1},
    {TypeId::SmallInt, "INT16", 2},
    {TypeId::Integer, "INT32", 4},
    {TypeId::BigInt, "INT64", 8},
    {TypeId::HugeInt, "INT128", 16},
    {TypeId::UTinyInt, "UINT8", 1},
    {TypeId::USmallInt, "UINT16", 2},
    {TypeId::UInteger, "UINT32", 4},
    {TypeId::UBigInt, "UINT64", 8},
    {TypeId::UHugeInt, "UINT128", 16},
    {TypeId::Float, "FLOAT", 4},
    {TypeId::Double, "DOUBLE", 8},
    {TypeId::Decimal, "DECIMAL", 8},
    {TypeId::Decimal, "DECIMAL", 16},
    {TypeId::Varchar, "VARCHAR", 0},
    {TypeId::Blob, "BLOB", 0},
    {TypeId::Bit, "BITSTRING", 0},
    {TypeId::Uuid, "UUID", 16},
    {TypeId::Date, "DATE", 4},
    {TypeId::Time, "TIME_MICROS", 8},
    {TypeId::TimeNs, "TIME_NANOS", 8},
    {TypeId::TimeTz, "TIME_MICROS_TZ", 8},
    {TypeId::Timestamp, "TIMESTAMP_MICROS", 8},
    {TypeId::TimestampNs, "TIMESTAMP_NANOS", 8},
    {TypeId::TimestampTz, "TIMESTAMP_MICROS_TZ", 8},
    {TypeId::TimestampTzNs, "TIMESTAMP_NANOS_TZ", 8},
    {TypeId::Interval, "INTERVAL", 16},
};

/// A collection has its tag, the size of the rest in 4 bytes, and the number of its entries in 4.
constexpr size_t kCollectionHeader = 9;

const VariantTag& tag_at(const char* start) { return kVariantTags[static_cast<uint8_t>(*start)]; }

std::string_view counted_at(const char* start) { return {start + 4, load_unaligned<uint32_t>(start)}; }

void append_counted(std::string_view bytes, std::string& out) {
  const auto size = static_cast<uint32_t>(bytes.size());
  out.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(bytes);
}

}  // namespace

Variant::Entry Variant::Entries::operator*() const {
  if (!has_keys_) return {{}, Variant(next_)};
  const std::string_view key = counted_at(next_);
  return {key, Variant(key.end())};
}

void Variant::Entries::operator++() {
  next_ = (**this).value.bytes().end();
  --left_;
}

Variant::Kind Variant::kind() const { return static_cast<Kind>(std::min<uint8_t>(*start_, 3)); }

std::string_view Variant::bytes() const {
  return {start_, kind() == Kind::Null ? start_ + 1 : payload().end()};
}

size_t Variant::size() const {
  return kind() == Kind::Array || kind() == Kind::Object ? load_unaligned<uint32_t>(start_ + 5) : 0;
}

Variant::Entries Variant::entries() const {
  return {size() > 0 ? start_ + kCollectionHeader : nullptr, size(), kind() == Kind::Object};
}

std::optional<Variant> Variant::member(std::string_view key) const {
  if (kind() != Kind::Object) return std::nullopt;
  for (const Entry entry : entries()) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

std::string_view Variant::header() const {
  return {start_, tag_at(start_).type == TypeId::Decimal ? 3U : 1U};
}

LogicalType Variant::type() const {
  const TypeId id = tag_at(start_).type;
  return id == TypeId::Decimal ? LogicalType::decimal(start_[1], start_[2]) : id;
}

std::string_view Variant::payload() const {
  const size_t width = tag_at(start_).width;
  return width == 0 ? counted_at(start_ + 1) : std::string_view(header().end(), width);
}

Value Variant::value() const {
  const LogicalType own = type();
  const std::string_view stored = payload();
  if (own.is_string()) return Value::string(std::string(stored), own);
  if (own.id() == TypeId::Interval) return Value::interval(load_unaligned<Interval>(stored.data()));
  if (own.id() == TypeId::Float) return Value::floating(own, load_unaligned<float>(stored.data()));
  if (own.id() == TypeId::Double) return Value::floating(own, load_unaligned<double>(stored.data()));
  const bool is_negative = !own.is_unsigned() && static_cast<int8_t>(stored.back()) < 0;
  Int128 number = is_negative ? -1 : 0;
  std::memcpy(&number, stored.data(), stored.size());
  return Value::integer(own, number);
}

std::string_view Variant::kind_name() const {
  return tag_at(start_).type == TypeId::Boolean && start_[1] == 0 ? "BOOL_FALSE" : tag_at(start_).name;
}

void append_variant_null(std::string& out) { out += '\0'; }

std::string variant_header(const LogicalType& type) {
  const auto* tag = std::ranges::find_if(kVariantTags, [&](const VariantTag& each) {
    return each.type == type.id() && (each.width == 0 || each.width == type.width());
  });
  if (tag == std::end(kVariantTags))
    fail(ErrorKind::Conversion, "A VARIANT cannot hold a {}: cast it first", type.to_string());
  std::string header(1, static_cast<char>(tag - kVariantTags));
  if (type.is_decimal()) header += {static_cast<char>(type.precision()), static_cast<char>(type.scale())};
  return header;
}

void append_variant_scalar(std::string_view header, std::string_view payload, std::string& out) {
  out += header;
  tag_at(header.data()).width == 0 ? append_counted(payload, out) : void(out += payload);
}

void append_variant_scalar(const Value& value, std::string& out) {
  const LogicalType& type = value.type();
  const std::string header = variant_header(type);
  const auto append = [&](const auto& stored) {
    append_variant_scalar(header, {reinterpret_cast<const char*>(&stored), type.width()}, out);
  };
  if (type.is_string()) return append_variant_scalar(header, value.as_string(), out);
  if (type.id() == TypeId::Float) return append(static_cast<float>(value.as_double()));
  if (type.id() == TypeId::Double) return append(value.as_double());
  type.id() == TypeId::Interval ? append(value.as_interval()) : append(value.as_integer());
}

VariantCollection::VariantCollection(Variant::Kind kind, std::string& out)
    : out_(out), start_(out.size()), is_object_(kind == Variant::Kind::Object) {
  out_ += static_cast<char>(kind);
  out_.resize(start_ + kCollectionHeader);
}

void VariantCollection::add(std::string_view key) {
  ++count_;
  if (!is_object_) return;
  if (count_ > 1 && counted_at(&out_[last_key_]) >= key) is_sorted_ = false;
  last_key_ = out_.size();
  append_counted(key, out_);
}

void VariantCollection::finish() {
  if (!is_sorted_) {
    const std::string unsorted = out_.substr(start_ + kCollectionHeader);
    std::map<std::string_view, std::string_view> members;
    for (const auto [key, value] : Variant::Entries(unsorted.data(), count_, true))
      members[key] = value.bytes();
    out_.resize(start_ + kCollectionHeader);
    for (const auto& [key, bytes] : members) {
      append_counted(key, out_);
      out_ += bytes;
    }
    count_ = members.size();
  }
  if (out_.size() > INT32_MAX) fail(ErrorKind::OutOfRange, "A VARIANT cannot be larger than 2 GiB");
  const uint32_t sizes[] = {static_cast<uint32_t>(out_.size() - start_ - 5), count_};
  std::memcpy(&out_[start_ + 1], sizes, sizeof(sizes));
}

void append_variant_text(Variant value, std::string& out, bool is_inside) {
  if (value.kind() == Variant::Kind::Null) return void(out += "NULL");
  if (value.kind() == Variant::Kind::Scalar) {
    const size_t start = out.size();
    out += value_text(value.value());
    if (is_inside && !value.type().is_numeric()) quote_if_ambiguous(start, out);
    return;
  }
  const bool is_object = value.kind() == Variant::Kind::Object;
  out += is_object ? '{' : '[';
  for (const char* separator = ""; const auto [key, part] : value.entries()) {
    out += std::exchange(separator, ", ");
    if (is_object) append_quoted(key, out);
    append_variant_text(part, out += is_object ? ": " : "", true);
  }
  out += is_object ? '}' : ']';
}

}  // namespace thresher
