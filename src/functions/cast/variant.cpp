// A VARIANT converts one level at a time: it is split into the VARIANTs of its parts, and those are cast.

#include <map>

#include "base/error.h"
#include "functions/cast/child_cast.h"
#include "functions/nested_vectors.h"
#include "functions/row_kernel.h"
#include "functions/variant/conversion.h"
#include "functions/variant/parquet_variant.h"
#include "kernels/column_builder.h"
#include "types/exchange_type.h"
#include "types/tuple_type.h"

namespace thresher {

namespace {

Variant variant_at(const Vector& variants, size_t row) {
  return Variant(variants.at<StringView>(row).data());
}

void refuse_variant(Variant value, const LogicalType& to, CastFailure failure) {
  if (failure.gives_null) return;
  std::string text;
  append_variant_text(value, text);
  fail(ErrorKind::Conversion, "Could not convert the VARIANT {} to {}", text, to.to_string());
}

/// Casts the scalars of each type together.
Cast variant_to_scalars(const LogicalType& to, CastFailure failure) {
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            std::map<std::string_view, std::vector<uint32_t>> rows_by_type;
            for (uint32_t row = 0; row < count; ++row) {
              if (const Variant value = variant_at(arguments[0], row);
                  value.kind() == Variant::Kind::Scalar) {
                rows_by_type[value.header()].push_back(row);
              } else {
                refuse_variant(value, to, failure);
              }
            }
            ColumnBuilder converted(to);
            Array<uint32_t> places(count, kNoRow);
            for (const auto& [header, rows] : rows_by_type) {
              std::vector<Variant> scalars;
              for (const uint32_t row : rows) {
                places[row] = converted.size() + scalars.size();
                scalars.push_back(variant_at(arguments[0], row));
              }
              const Vector values = vector_of_scalars(scalars[0].type(), scalars);
              const Rows all = Rows::all(rows.size());
              converted.append(ChildCast(values.type(), to, failure)(values, all.indices, all.count), all);
            }
            pick_child_rows(converted.finish(), places, result);
          },
          true};
}

/// `split` is a list or a struct of VARIANTs, or a map from text to those. `to` is for messages.
void split_variants(const Vector& variants, size_t count, const LogicalType& to, CastFailure failure,
                    Vector& split) {
  const LogicalType type = split.type();
  const bool is_struct = type.id() == TypeId::Struct;
  const bool is_tuple = is_tuple_type(type);
  const Variant::Kind kind =
      type.id() == TypeId::List || is_tuple ? Variant::Kind::Array : Variant::Kind::Object;
  std::vector<VariantColumn> parts(is_struct ? type.children().size() : 1);
  std::vector<Value> keys;
  auto* entries = split.reset<NestedEntry>(type, count);
  for (size_t row = 0; row < count; ++row) {
    const Variant value = variant_at(variants, row);
    entries[row] = {static_cast<uint32_t>(parts.empty() ? 0 : parts[0].size()), {0}};
    if (value.kind() != kind || (is_tuple && value.size() != parts.size())) {
      refuse_variant(value, to, failure);
      split.set_null(row);
    } else if (is_struct && !is_tuple) {
      for (size_t field = 0; field < parts.size(); ++field)
        parts[field].add(value.member(type.children()[field].name));
    } else {
      for (size_t place = 0; const auto [key, part] : value.entries()) {
        parts[is_tuple ? place++ : 0].add(part);
        if (type.id() == TypeId::Map) keys.push_back(Value::string(std::string(key)));
      }
      entries[row].length = is_tuple ? 0 : value.size();
    }
  }
  std::vector<Vector> children;
  for (const VariantColumn& part : parts) children.push_back(part.finish());
  if (type.id() == TypeId::Map) {
    Vector pairs(type.children()[0].type);
    make_structs({Vector::of_values(TypeId::Varchar, keys), children[0]}, keys.size(), pairs);
    children = {pairs};
  }
  split.set_children(std::move(children));
}

}  // namespace

Cast bind_cast_to_variant(const LogicalType& from) {
  if (is_parquet_variant(from)) return bind_cast_from_parquet_variant(from);
  return {[](std::span<const Vector> arguments, size_t count, Vector& result) {
            ResultRows<std::string> out(result, count);
            std::string bytes;
            for (size_t row = 0; row < count; ++row) {
              bytes.clear();
              append_variant(arguments[0], row, bytes);
              Variant(bytes.data()).kind() == Variant::Kind::Null ? out.set_null(row) : out.set(row, bytes);
            }
          },
          from.is_nested() || from.id() == TypeId::Json || from.id() == TypeId::WideDecimal ||
              from.id() == TypeId::Duration};
}

Cast bind_cast_from_variant(const LogicalType& to, CastFailure failure) {
  if (is_parquet_variant(to)) return bind_cast_to_parquet_variant(to);
  if (!to.is_nested() || to.id() == TypeId::Union) return variant_to_scalars(to, failure);
  std::vector<Field> children;
  for (const Field& child : to.children()) children.push_back({child.name, TypeId::Variant});
  const LogicalType split = to.id() == TypeId::Map ? LogicalType::map(TypeId::Varchar, TypeId::Variant)
                                                   : to.with_children(std::move(children));
  const ScalarKernel kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    split_variants(arguments[0], count, to, failure, result);
  };
  return chain_casts({kernel, true}, split, {split, to, failure});
}

}  // namespace thresher
