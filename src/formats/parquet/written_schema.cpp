#include "formats/parquet/written_schema.h"

#include <algorithm>

#include "base/error.h"
#include "formats/parquet/parquet_encoder.h"
#include "formats/parquet/thrift_writer.h"
#include "types/exchange_type.h"
#include "types/temporal_types.h"

// Field numbers and constants are those of parquet.thrift.
namespace thresher {
namespace parquet {
namespace {

/// How a schema says what a value means: in the older way, and as a member of the LogicalType union.
struct WrittenType {
  StoredType stored;
  int converted = -1;
  int logical = 0;
  ThriftWriter details;
  int length = 0;
};

WrittenType integer_meaning(const LogicalType& type) {
  constexpr int kUnsigned8 = 11;
  constexpr int kSigned8 = 15;
  return {type.width() == 8 ? StoredType::Int64 : StoredType::Int32,
          (type.is_unsigned() ? kUnsigned8 : kSigned8) + std::countr_zero(type.width()), 10,
          ThriftWriter().byte(1, static_cast<int>(8 * type.width())).boolean(2, !type.is_unsigned())};
}

WrittenType time_meaning(TypeId type) {
  const int converted = is_in_nanos(type) ? -1 : is_time(type) ? 8 : 10;
  return {StoredType::Int64, converted, is_time(type) ? 7 : 8,
          ThriftWriter()
              .boolean(1, is_zoned(type))
              .structure(2, ThriftWriter().structure(is_in_nanos(type) ? 3 : 2))};
}

WrittenType interval_meaning(IntervalForm form) {
  switch (form) {
    case IntervalForm::Parquet: return {StoredType::FixedBytes, 21, 0, {}, 12};
    case IntervalForm::Duration: return {StoredType::Int64};
    case IntervalForm::Parts: return {StoredType::FixedBytes, -1, 0, {}, 16};
  }
  __builtin_unreachable();
}

WrittenType meaning_of(const LogicalType& type, IntervalForm interval_form) {
  using enum StoredType;
  if (type.is_integer()) return integer_meaning(type);
  if (is_time(type.id()) || is_timestamp(type.id())) return time_meaning(type.id());
  const ThriftWriter digits = ThriftWriter().i32(1, type.scale()).i32(2, type.precision());
  switch (type.id()) {
    case TypeId::Boolean: return {Boolean};
    case TypeId::Float: return {Float};
    case TypeId::Double: return {Double};
    case TypeId::Date: return {Int32, 6, 6};
    case TypeId::Varchar: return {ByteArray, 0, 1};
    case TypeId::Json: return {ByteArray, 19, 12};
    case TypeId::Blob: return {ByteArray};
    case TypeId::Uuid: return {FixedBytes, -1, 14, {}, 16};
    case TypeId::Interval:
    case TypeId::IntervalNs: return interval_meaning(interval_form);
    case TypeId::Duration: return {Int64};
    case TypeId::WideDecimal: return {FixedBytes, 5, 5, digits, 32};
    case TypeId::Decimal:
      return {type.precision() <= 9 ? Int32
              : type.fits_int64()   ? Int64
                                    : FixedBytes,
              5, 5, digits, type.fits_int64() ? 0 : 16};
    default: return {Int32, -1, 11};
  }
}

/// Of the storage types, only the parts of a variant are marked as required.
Repetition repetition_of(const LogicalType& type) {
  return type.arrow_form().is_required ? Repetition::Required : Repetition::Optional;
}

class SchemaWriter {
 public:
  SchemaWriter(WrittenSchema& schema, std::span<const std::optional<int32_t>> field_ids)
      : schema_(schema), field_ids_(field_ids) {}

  /// `place` is the parent's.
  void add(const std::string& name, const LogicalType& type, Repetition repetition, WrittenLeaf place) {
    place.path.push_back(name);
    place.defined += repetition == Repetition::Optional ? 1 : 0;
    if (!type.is_nested()) return add_leaf(type, repetition, std::move(place));
    const bool is_map = type.id() == TypeId::Map;
    if (type.id() == TypeId::Struct) {
      ThriftWriter element = group(name, repetition, type.children().size());
      add_field_id(element);
      if (is_parquet_variant(type))
        element.structure(10, ThriftWriter().structure(16, ThriftWriter().byte(1, 1)));
      schema_.elements.push_back(element.finish());
      for (const Field& field : type.children())
        add(field.name, field.type, repetition_of(field.type), place);
      return;
    }
    ThriftWriter element = group(name, repetition, 1).i32(6, is_map ? 1 : 3);
    schema_.elements.push_back(
        add_field_id(element).structure(10, ThriftWriter().structure(is_map ? 2 : 3)).finish());
    schema_.elements.push_back(
        group(place.path.emplace_back(is_map ? "key_value" : "list"), Repetition::Repeated, is_map ? 2 : 1)
            .finish());
    ++place.defined;
    ++place.repeated;
    const LogicalType& item = type.children()[0].type;
    if (is_map) add("key", item.children()[0].type, Repetition::Required, place);
    const LogicalType& value = is_map ? item.children()[1].type : item;
    add(is_map ? "value" : "element", value, repetition_of(value), place);
  }

 private:
  static ThriftWriter group(const std::string& name, Repetition repetition, size_t children) {
    return ThriftWriter().i32(3, repetition).binary(4, name).i32(5, children);
  }

  /// Takes the next id.
  ThriftWriter& add_field_id(ThriftWriter& element) {
    if (field_ids_.empty()) return element;
    const std::optional<int32_t> id = field_ids_.front();
    field_ids_ = field_ids_.subspan(1);
    return id ? element.i32(9, *id) : element;
  }

  void add_leaf(const LogicalType& type, Repetition repetition, WrittenLeaf leaf) {
    const WrittenType meaning = meaning_of(type, leaf.interval_form);
    ThriftWriter element;
    element.i32(1, meaning.stored);
    if (meaning.length > 0) element.i32(2, meaning.length);
    element.i32(3, repetition).binary(4, leaf.path.back());
    if (meaning.converted >= 0) element.i32(6, meaning.converted);
    if (type.precision() > 0) element.i32(7, type.scale()).i32(8, type.precision());
    add_field_id(element);
    if (meaning.logical > 0)
      element.structure(10, ThriftWriter().structure(meaning.logical, meaning.details));
    schema_.elements.push_back(element.finish());
    leaf.type = type;
    leaf.stored = meaning.stored;
    leaf.length = meaning.length;
    schema_.leaves.push_back(std::move(leaf));
  }

  WrittenSchema& schema_;
  std::span<const std::optional<int32_t>> field_ids_;
};

}  // namespace

WrittenSchema::WrittenSchema(const WriteOptions& options) {
  elements.push_back(ThriftWriter().binary(4, "schema").i32(5, options.fields.size()).finish());
  SchemaWriter writer(*this, options.field_ids);
  for (const Field& field : options.fields)
    writer.add(field.name, field.type, Repetition::Optional, {.interval_form = options.interval_form});
}

}  // namespace parquet

LogicalType parquet_storage_type(const LogicalType& type) {
  if (type.id() == TypeId::Union || (type.id() == TypeId::Struct && type.children().empty()))
    fail(ErrorKind::NotImplemented, "Parquet cannot hold {}. Cast it, or write Arrow", type.to_string());
  if (type.id() == TypeId::Enum) return TypeId::Varchar;
  if (type.id() == TypeId::HugeInt) return LogicalType::decimal(LogicalType::kMaxPrecision, 0);
  if (is_zoned(type.id())) return type.with_arrow_form({type.arrow_form().format});
  if (!type.is_nested()) return exchange_type(type.plain());
  std::vector<Field> children;
  for (const Field& child : type.children()) {
    const bool needs_name = type.id() == TypeId::Struct && child.name.empty();
    children.push_back({needs_name ? fmt::format("v{}", children.size() + 1) : child.name,
                        parquet_storage_type(child.type)});
  }
  return type.with_children(std::move(children));
}

bool has_intervals(const LogicalType& type) {
  return type.id() == TypeId::Interval || type.id() == TypeId::IntervalNs ||
         std::ranges::any_of(type.children(), has_intervals, &Field::type);
}

}  // namespace thresher
