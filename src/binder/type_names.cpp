#include "binder/type_names.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "syntax/names.h"

namespace thresher {
namespace {

using enum TypeId;

constexpr std::pair<std::string_view, TypeId> kTypeNames[] = {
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
    {"TIMESTAMP", Timestamp},
    {"DATETIME", Timestamp},
    {"TIMESTAMP_US", Timestamp},
    {"TIMESTAMP_NS", TimestampNs},
    {"TIMESTAMPTZ", TimestampTz},
    {"INTERVAL", Interval},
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

constexpr std::string_view kMissingTypes[] = {"BIGNUM", "BIT",      "JSON", "TIMESTAMP_MS", "TIMESTAMP_S",
                                              "TIMETZ", "UHUGEINT", "UUID", "VARIANT"};

TypeId find_type(const syntax::Identifier& name) {
  const std::string wanted = upper_case(name.text);
  for (const auto& [spelling, id] : kTypeNames) {
    if (spelling == wanted) return id;
  }
  if (std::ranges::count(kMissingTypes, wanted) > 0) {
    fail_at(name.offset, ErrorKind::NotImplemented, "Not supported: the type {}", wanted);
  }
  std::vector<std::string> known;
  for (const auto& [spelling, id] : kTypeNames) known.emplace_back(spelling);
  fail_at(name.offset, ErrorKind::Catalog, "There is no type named \"{}\"{}", name.text,
          suggestion(name.text, known));
}

}  // namespace

LogicalType bind_type(const syntax::TypeName& type) {
  constexpr int kFloatMantissaBits = 24;
  const TypeId id = find_type(type.name);
  const std::vector<int>& modifiers = type.modifiers;
  if (modifiers.empty()) return id;
  if (id == Decimal && modifiers.size() <= 2) {
    const int scale = modifiers.size() == 2 ? modifiers[1] : 0;
    return locate_errors(type.name.offset, [&] { return LogicalType::decimal(modifiers[0], scale); });
  }
  if (id == Varchar && modifiers.size() == 1) return id;
  if (id == Float && modifiers.size() == 1) return modifiers[0] <= kFloatMantissaBits ? Float : Double;
  fail_at(type.name.offset, ErrorKind::Binder, "The type {} does not take these modifiers",
          upper_case(type.name.text));
}

}  // namespace thresher
