#include "binder/type_names.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "binder/collations.h"
#include "catalog/catalog_view.h"
#include "syntax/parser.h"

namespace thresher {
namespace {

using enum TypeId;

const std::pair<std::string_view, LogicalType> kTypeNames[] = {
    {"NULL", Null},
    {"BOOLEAN", Boolean},
    {"BOOL", Boolean},
    {"LOGICAL", Boolean},
    {"TINYINT", TinyInt},
    {"INT1", TinyInt},
    {"SMALLINT", SmallInt},
    {"INT2", SmallInt},
    {"INT16", SmallInt},
    {"SHORT", SmallInt},
    {"INTEGER", Integer},
    {"INT", Integer},
    {"INT4", Integer},
    {"INT32", Integer},
    {"SIGNED", Integer},
    {"BIGINT", BigInt},
    {"INT8", BigInt},
    {"INT64", BigInt},
    {"LONG", BigInt},
    {"HUGEINT", HugeInt},
    {"INT128", HugeInt},
    {"UTINYINT", UTinyInt},
    {"UINT8", UTinyInt},
    {"USMALLINT", USmallInt},
    {"UINT16", USmallInt},
    {"UINTEGER", UInteger},
    {"UINT32", UInteger},
    {"UBIGINT", UBigInt},
    {"UINT64", UBigInt},
    {"UHUGEINT", UHugeInt},
    {"UINT128", UHugeInt},
    {"FLOAT", Float},
    {"FLOAT4", Float},
    {"REAL", Float},
    {"DOUBLE", Double},
    {"FLOAT8", Double},
    {"DECIMAL", Decimal},
    {"DEC", Decimal},
    {"NUMERIC", Decimal},
    {"DATE", Date},
    {"TIME", Time},
    {"TIME_NS", TimeNs},
    {"TIMETZ", TimeTz},
    {"TIME WITH TIME ZONE", TimeTz},
    {"TIMESTAMP", Timestamp},
    {"TIMESTAMP_S", LogicalType(Timestamp).with_refinement({.timestamp_unit = 1'000'000})},
    {"TIMESTAMP_MS", LogicalType(Timestamp).with_refinement({.timestamp_unit = 1000})},
    {"DATETIME", Timestamp},
    {"TIMESTAMP_US", Timestamp},
    {"TIMESTAMP_NS", TimestampNs},
    {"TIMESTAMPTZ", TimestampTz},
    {"TIMESTAMP WITH TIME ZONE", TimestampTz},
    {"TIMESTAMP_NS WITH TIME ZONE", TimestampTzNs},
    {"INTERVAL", Interval},
    {"INTERVAL_NS", IntervalNs},
    {"DURATION_S", LogicalType::duration(0)},
    {"DURATION_MS", LogicalType::duration(3)},
    {"DURATION_US", LogicalType::duration(6)},
    {"DURATION_NS", LogicalType::duration(9)},
    {"JSON", Json},
    {"VARIANT", Variant},
    {"BIT", Bit},
    {"BITSTRING", Bit},
    {"UUID", Uuid},
    {"GUID", Uuid},
    {"VARCHAR", Varchar},
    {"TEXT", Varchar},
    {"STRING", Varchar},
    {"CHAR", Varchar},
    {"CHARACTER", Varchar},
    {"BPCHAR", Varchar},
    {"NVARCHAR", Varchar},
    {"BLOB", Blob},
    {"BYTEA", Blob},
    {"BINARY", Blob},
    {"VARBINARY", Blob},
};

constexpr std::string_view kMissingTypes[] = {"BIGNUM", "GEOMETRY", "VARINT"};

LogicalType find_type(const syntax::TypeName& written, const CatalogView& catalog) {
  const syntax::Identifier& name = written.name;
  const std::string wanted = upper_case(name.text);
  for (const auto& [spelling, type] : kTypeNames) {
    if (spelling == wanted && written.qualifiers.empty()) return type;
  }
  if (const auto found = catalog.find(Namespace::Type, written.qualifiers, name.text))
    return *found->entry->as<LogicalType>();
  if (std::ranges::count(kMissingTypes, wanted) > 0) {
    fail_at(name.offset, ErrorKind::NotImplemented, "Not supported: the type {}", wanted);
  }
  std::vector<std::string> known;
  for (const auto& [spelling, type] : kTypeNames) known.emplace_back(spelling);
  fail_at(name.offset, ErrorKind::Catalog, "There is no type named \"{}\"{}", name.text,
          suggestion(name.text, known));
}

LogicalType decimal_type(int precision, int scale) {
  if (precision < 1 || precision > LogicalType::kMaxWidePrecision || scale < 0 || scale > precision) {
    fail(ErrorKind::Binder,
         "DECIMAL({},{}) is not a type: the precision must be 1 to {}, and the scale 0 to the precision",
         precision, scale, LogicalType::kMaxWidePrecision);
  }
  return precision > LogicalType::kMaxPrecision ? LogicalType::wide_decimal(precision, scale)
                                                : LogicalType::decimal(precision, scale);
}

LogicalType nested_type(const syntax::TypeName& type, const CatalogView& catalog) {
  const std::string& kind = type.name.text;
  std::set<std::string> names;
  for (const syntax::Identifier& name : type.child_names) {
    if (!names.insert(fold_case(name.text)).second) {
      fail_at(name.offset, ErrorKind::Binder, "This {} has the name \"{}\" twice", kind, name.text);
    }
  }
  std::vector<Field> children;
  for (size_t i = 0; i < type.children.size(); ++i) {
    children.push_back({names.empty() ? "" : type.child_names[i].text, bind_type(type.children[i], catalog)});
  }
  if (kind == "LIST") {
    if (type.modifiers == std::vector{0}) fail(ErrorKind::Binder, "An array has at least one item");
    return LogicalType::list(children[0].type)
        .with_refinement(
            {.array_size = type.modifiers.empty() ? 0 : static_cast<uint32_t>(type.modifiers[0])});
  }
  if (kind == "UNION") return LogicalType::union_of(std::move(children));
  if (kind != "MAP") return LogicalType::structure(std::move(children));
  if (children.size() != 2)
    fail(ErrorKind::Binder, "MAP takes two types: that of the keys and that of the values");
  return LogicalType::map(children[0].type, children[1].type);
}

LogicalType simple_type(const syntax::TypeName& type, const CatalogView& catalog) {
  constexpr int kFloatMantissaBits = 24;
  if (!type.labels.empty()) return LogicalType::enumeration(type.labels);
  LogicalType named = find_type(type, catalog);
  const TypeId id = named.id();
  const std::vector<int>& modifiers = type.modifiers;
  if (!type.collation.empty() && id != Varchar)
    fail(ErrorKind::Binder, "Only a VARCHAR can have a collation");
  if (!type.collation.empty()) return collated_text(type.collation);
  if (modifiers.empty()) return named;
  if (id == Timestamp && modifiers.size() == 1 && modifiers[0] <= 9) {
    const int digits = modifiers[0];
    return digits > 6 ? TimestampNs
                      : LogicalType(id).with_refinement({.timestamp_unit = digits == 0   ? 1'000'000U
                                                                           : digits <= 3 ? 1000U
                                                                                         : 0U});
  }
  if (id == Decimal && modifiers.size() <= 2) {
    return decimal_type(modifiers[0], modifiers.size() == 2 ? modifiers[1] : 0);
  }
  if ((id == Varchar || id == Bit) && modifiers.size() == 1) return id;
  if (id == Float && modifiers.size() == 1) return modifiers[0] <= kFloatMantissaBits ? Float : Double;
  fail(ErrorKind::Binder, "The type {} does not take these modifiers", upper_case(type.name.text));
}

}  // namespace

LogicalType bind_type(const syntax::TypeName& type, const CatalogView& catalog) {
  return locate_errors(type.name.offset, [&] {
    return type.children.empty() ? simple_type(type, catalog) : nested_type(type, catalog);
  });
}

LogicalType bind_type_named(const std::string& text, const CatalogView& catalog) {
  return bind_type(syntax::parse_type(text), catalog);
}

std::span<const std::pair<std::string_view, LogicalType>> built_in_type_names() { return kTypeNames; }

}  // namespace thresher
