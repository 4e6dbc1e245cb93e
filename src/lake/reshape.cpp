#include "lake/reshape.h"

#include <algorithm>

#include "base/names.h"
#include "types/temporal_types.h"

namespace thresher::lake {

namespace {

/// Old files hold instants without saying so, and a cast would take them for local times.
TypeId with_zone_of(TypeId stored, TypeId wanted) {
  if (is_in_nanos(stored)) return is_zoned(wanted) ? TypeId::TimestampTzNs : TypeId::TimestampNs;
  return is_zoned(wanted) ? TypeId::TimestampTz : TypeId::Timestamp;
}

bool can_widen(const LogicalType& stored, const LogicalType& wanted) {
  const TypeId from = stored.id();
  const TypeId to = wanted.id();
  if (from == to || from == TypeId::Null) return true;
  if (stored.is_numeric()) return wanted.is_numeric() && (stored.is_integer() || to == TypeId::Double);
  if (from == TypeId::Date) return is_timestamp(to) && !is_zoned(to);
  if (to == TypeId::Varchar) return from == TypeId::Enum || from == TypeId::Json;
  return (is_time(from) && is_time(to)) || (from == TypeId::Blob && to == TypeId::Uuid);
}

}  // namespace

std::optional<size_t> find_stored(const LakeField& field, std::span<const parquet::SchemaNode> stored) {
  const auto has_id = [](const parquet::SchemaNode& node) { return node.field_id.has_value(); };
  const auto first_with = [&](const auto& matches) {
    const auto found = std::ranges::find_if(stored, matches);
    return found != stored.end() ? std::optional<size_t>(found - stored.begin()) : std::nullopt;
  };
  if (field.id && std::ranges::any_of(stored, has_id))
    return first_with([&](const parquet::SchemaNode& node) { return node.field_id == field.id; });
  for (const std::string& name : field.stored_names) {
    if (const auto index = first_with([&](const parquet::SchemaNode& node) { return node.name == name; }))
      return index;
    if (const auto index =
            first_with([&](const parquet::SchemaNode& node) { return same_name(node.name, name); }))
      return index;
  }
  return std::nullopt;
}

Value absent_value(const LakeField& field) {
  return field.initial_value.is_null() ? Value(field.type) : field.initial_value;
}

Reshape::Reshape(const LakeField& absent) : type_(absent.type), constant_(absent_value(absent)) {}

Reshape::Reshape(const LakeField& field, const parquet::SchemaNode& node, const LogicalType& stored)
    : type_(stored), is_identity_(true) {
  if (is_timestamp(stored.id()) && is_timestamp(field.type.id())) {
    const TypeId relabelled = with_zone_of(stored.id(), field.type.id());
    is_identity_ = relabelled == stored.id();
    if (!is_identity_) type_ = relabelled;
    return;
  }
  if (field.type.id() == TypeId::Variant && stored.id() == TypeId::Struct && node.is_variant) return;
  if (!can_widen(stored, field.type)) {
    throw Corruption(fmt::format("a file has \"{}\" as {}, which cannot be read as {}", field.name,
                                 stored.to_string(), field.type.to_string()));
  }
  if (!stored.is_nested()) return;

  // The key and the value of a map, and the item of a list, are known by their places.
  const bool is_by_place = stored.id() != TypeId::Struct || field.is_map_entry;
  expect(node.children.size() == stored.children().size() &&
             (!is_by_place || node.children.size() == field.children.size()),
         "a file has a nested column of an unknown layout");
  is_identity_ = field.children.size() == node.children.size();
  std::vector<Field> fields;
  for (size_t i = 0; i < field.children.size(); ++i) {
    const LakeField& child = field.children[i];
    const std::optional<size_t> source = is_by_place ? i : find_stored(child, node.children);
    children_.push_back(source ? Reshape(child, node.children[*source], stored.children()[*source].type)
                               : Reshape(child));
    children_.back().source_ = source;
    fields.push_back({field.type.children()[i].name, children_.back().type_});
    is_identity_ = is_identity_ && source == i && children_.back().is_identity_ &&
                   (is_by_place || child.name == stored.children()[i].name);
  }
  if (!is_identity_) type_ = field.type.with_children(std::move(fields));
}

Vector Reshape::apply(const Vector& stored) const {
  if (is_identity_) return stored;
  const Buffer owner = Buffer::keeping(std::make_shared<const Vector>(stored));
  Vector result;
  result.borrow(type_, stored.values(), stored.entry_count(), owner);
  result.borrow_validity(stored.validity(), owner);
  if (stored.is_constant()) result.make_constant();
  if (stored.encoding() == Encoding::Dictionary) result.make_dictionary(stored.indices(), owner);
  std::vector<Vector> children;
  for (const Reshape& child : children_) {
    const bool is_stored = child.source_ && *child.source_ < stored.children().size();
    children.push_back(is_stored       ? child.apply(stored.children()[*child.source_])
                       : child.source_ ? Vector::null_constant(child.type_)
                                       : Vector::constant(child.constant_));
  }
  if (type_.is_nested()) result.set_children(std::move(children));
  return result;
}

}  // namespace thresher::lake
