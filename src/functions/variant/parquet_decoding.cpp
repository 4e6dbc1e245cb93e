#include "base/error.h"
#include "functions/coercion.h"
#include "functions/row_kernel.h"
#include "functions/variant/conversion.h"
#include "functions/variant/parquet_primitives.h"
#include "functions/variant/parquet_variant.h"
#include "kernels/utf8.h"
#include "types/calendar.h"
#include "types/child_names.h"
#include "types/uuid.h"

namespace thresher {

namespace parquet_variant {
namespace {

/// As for JSON.
constexpr size_t kDeepest = 1000;

void require(bool holds, std::string_view problem) {
  if (!holds) fail(ErrorKind::InvalidInput, "A variant is malformed: {}", problem);
}

std::string_view take(std::string_view& bytes, uint64_t count) {
  require(count <= bytes.size(), "its bytes end too early");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

uint64_t number_at(std::string_view numbers, size_t index, size_t width) {
  uint64_t number = 0;
  std::memcpy(&number, numbers.data() + index * width, width);
  return number;
}

uint64_t take_number(std::string_view& bytes, size_t width) {
  return number_at(take(bytes, width), 0, width);
}

/// Reads the values of one row.
class RowDecoder {
 public:
  RowDecoder(std::string_view metadata, std::string& out) : out_(out) {
    const uint64_t header = take_number(metadata, 1);
    require(header % 16 == 1, "its version is not 1");
    offset_width_ = (header >> 6) + 1;
    key_count_ = take_number(metadata, offset_width_);
    offsets_ = take(metadata, (key_count_ + 1) * offset_width_);
    keys_ = metadata;
  }

  /// Appends the value in a struct of `value` and `typed_value`. It appends nothing if both are NULL.
  void append_group(const Vector& groups, size_t row, size_t depth) {
    if (is_missing(groups, row)) return;
    const uint32_t place = groups.at<NestedEntry>(row).row;
    const Vector* untyped = part(groups, "value", place);
    const Vector* typed = part(groups, "typed_value", place);
    std::string_view bytes = untyped != nullptr ? untyped->at<StringView>(place).text() : "";
    if (typed == nullptr) return append_value(bytes, depth);
    if (!typed->type().is_nested()) return append_variant(*typed, place, out_);

    const NestedEntry entry = typed->at<NestedEntry>(place);
    if (typed->type().id() == TypeId::List) {
      VariantCollection items(Variant::Kind::Array, out_);
      for (size_t item = entry.row; item < entry.row + entry.length; ++item) {
        items.add();
        is_missing(typed->children()[0], item) ? append_variant_null(out_)
                                               : append_group(typed->children()[0], item, depth + 1);
      }
      return items.finish();
    }
    VariantCollection members(Variant::Kind::Object, out_);
    if (untyped != nullptr) {
      const uint64_t header = take_number(bytes, 1);
      require(static_cast<BasicType>(header % 4) == BasicType::Object, "shredded fields belong to no object");
      append_entries(header, bytes, members, depth);
    }
    for (size_t field = 0; field < typed->children().size(); ++field) {
      if (is_missing(typed->children()[field], entry.row)) continue;
      members.add(typed->type().children()[field].name);
      append_group(typed->children()[field], entry.row, depth + 1);
    }
    members.finish();
  }

  /// The field of a struct, unless it lacks that or has a NULL there.
  static const Vector* part(const Vector& groups, std::string_view name, size_t place) {
    const std::span<const Field> fields = groups.type().children();
    const size_t field = std::ranges::find(fields, name, &Field::name) - fields.begin();
    return field < fields.size() && !groups.children()[field].is_null(place) ? &groups.children()[field]
                                                                             : nullptr;
  }

 private:
  static bool is_missing(const Vector& groups, size_t row) {
    if (groups.is_null(row)) return true;
    const uint32_t place = groups.at<NestedEntry>(row).row;
    return part(groups, "value", place) == nullptr && part(groups, "typed_value", place) == nullptr;
  }

  std::string_view key(uint64_t id) const {
    require(id < key_count_, "a key is not in its dictionary");
    const uint64_t start = number_at(offsets_, id, offset_width_);
    const uint64_t end = number_at(offsets_, id + 1, offset_width_);
    require(start <= end && end <= keys_.size(), "a key lies outside its dictionary");
    const std::string_view text = keys_.substr(start, end - start);
    require(is_valid_utf8(text), "a key is not UTF-8");
    return text;
  }

  void append_value(std::string_view bytes, size_t depth) {
    require(depth < kDeepest, "it is nested more than 1000 levels deep");
    // Offsets may name one value many times, and so stand for far more than their size.
    require(out_.size() <= INT32_MAX, "it is larger than 2 GiB");
    const uint64_t header = take_number(bytes, 1);
    const auto basic = static_cast<BasicType>(header % 4);
    if (basic == BasicType::Primitive) return append_primitive(header >> 2, bytes);
    if (basic == BasicType::ShortString) return append_text(take(bytes, header >> 2));
    VariantCollection entries(basic == BasicType::Object ? Variant::Kind::Object : Variant::Kind::Array,
                              out_);
    append_entries(header, bytes, entries, depth);
    entries.finish();
  }

  void append_entries(uint64_t header, std::string_view bytes, VariantCollection& entries, size_t depth) {
    const bool is_object = static_cast<BasicType>(header % 4) == BasicType::Object;
    const size_t offset_width = (header >> 2) % 4 + 1;
    const size_t id_width = is_object ? (header >> 4) % 4 + 1 : 0;
    const uint64_t count = take_number(bytes, (header >> (is_object ? 6 : 4)) % 2 == 1 ? 4 : 1);
    const std::string_view ids = take(bytes, count * id_width);
    const std::string_view offsets = take(bytes, (count + 1) * offset_width);
    for (size_t i = 0; i < count; ++i) {
      entries.add(is_object ? key(number_at(ids, i, id_width)) : "");
      std::string_view value = bytes;
      take(value, number_at(offsets, i, offset_width));
      append_value(value, depth + 1);
    }
  }

  void append_text(std::string_view text) {
    require(is_valid_utf8(text), "a string is not UTF-8");
    append_variant_scalar(variant_header(TypeId::Varchar), text, out_);
  }

  void append_primitive(uint64_t id, std::string_view bytes) {
    require(id < std::size(kPrimitives), "a value has an unknown type");
    const auto [type, width] = kPrimitives[id];
    if (id == kNull) return append_variant_null(out_);
    if (type == TypeId::Boolean) return append_variant_scalar(Value::boolean(id == kTrue), out_);
    const auto scale = static_cast<int>(type == TypeId::Decimal ? take_number(bytes, 1) : 0);
    const std::string_view payload = take(bytes, width > 0 ? width : take_number(bytes, 4));
    if (type == TypeId::Varchar) return append_text(payload);
    if (type == TypeId::Decimal) return append_decimal_digits(payload, scale);
    if (type == TypeId::Uuid) {
      UuidBytes uuid;
      std::ranges::copy(payload, uuid.begin());
      return append_variant_scalar(Value::integer(type, uuid_of_bytes(uuid)), out_);
    }
    require(type != TypeId::Time || number_at(payload, 0, width) <= kMicrosPerDay, "a time is out of range");
    append_variant_scalar(variant_header(type), payload, out_);
  }

  void append_decimal_digits(std::string_view payload, int scale) {
    Int128 digits = static_cast<int8_t>(payload.back()) < 0 ? -1 : 0;
    std::memcpy(&digits, payload.data(), payload.size());
    require(scale <= LogicalType::kMaxPrecision, "a decimal's scale is out of range");
    int precision = std::max(scale, 1);
    while (!exact_range(LogicalType::decimal(precision, scale)).contains(digits))
      require(++precision <= LogicalType::kMaxPrecision, "a decimal has too many digits");
    append_variant_scalar(Value::integer(LogicalType::decimal(precision, scale), digits), out_);
  }

  std::string& out_;
  size_t offset_width_;
  uint64_t key_count_;
  std::string_view offsets_;
  std::string_view keys_;
};

void check_group(const LogicalType& group) {
  require(group.id() == TypeId::Struct, "a shredded value is not a group");
  for (const auto& [name, type] : group.children()) {
    if (name == "metadata" || name == "value")
      require(type.id() == TypeId::Blob || type.id() == TypeId::Null,
              "its metadata or its value is not binary");
    if (name != "typed_value") continue;
    require(type.id() != TypeId::Map && type.id() != TypeId::Union, "it is shredded as a map or a union");
    for (const Field& child : type.children()) check_group(child.type);
  }
}

}  // namespace
}  // namespace parquet_variant

Cast bind_cast_from_parquet_variant(const LogicalType& from) {
  using namespace parquet_variant;
  check_group(from);
  return {[](std::span<const Vector> arguments, size_t count, Vector& result) {
            const Vector& groups = arguments[0];
            ResultRows<std::string> out(result, count);
            std::string bytes;
            for (size_t row = 0; row < count; ++row) {
              const uint32_t place = groups.at<NestedEntry>(row).row;
              const Vector* metadata = RowDecoder::part(groups, "metadata", place);
              require(metadata != nullptr, "it has no metadata");
              bytes.clear();
              RowDecoder(metadata->at<StringView>(place).text(), bytes).append_group(groups, row, 0);
              bytes.empty() || Variant(bytes.data()).kind() == Variant::Kind::Null ? out.set_null(row)
                                                                                   : out.set(row, bytes);
            }
          },
          true};
}

}  // namespace thresher
