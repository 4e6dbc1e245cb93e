#include "types/archive.h"

#include <cstring>

#include "base/error.h"

namespace thresher {

void Archive::bytes(void* data, size_t size) {
  if (!is_reading_) {
    written_.append(static_cast<const char*>(data), size);
    return;
  }
  if (size > unread_.size())
    fail(ErrorKind::Internal, "an archive ends {} bytes early", size - unread_.size());
  std::memcpy(data, unread_.data(), size);
  unread_.remove_prefix(size);
}

void Archive::item(std::vector<bool>& flags) {
  const auto wide = pass(std::vector<uint8_t>(flags.begin(), flags.end()));
  if (is_reading_) flags.assign(wide.begin(), wide.end());
}

void Archive::item(std::string& text) {
  const size_t size = pass(text.size());
  if (is_reading_) text.resize(size);
  bytes(text.data(), size);
}

void Archive::item(TimeZone& zone) {
  const std::string name = pass(std::string(zone.name()));
  if (is_reading_) zone = TimeZone::named(name);
}

void Archive::item(LogicalType& type) {
  TypeId id = type.id();
  int precision = type.precision();
  int scale = type.scale();
  std::vector<Field> children(type.children().begin(), type.children().end());
  std::vector<std::string> labels(type.labels().begin(), type.labels().end());
  ArrowForm form = type.arrow_form();
  (*this)(id, precision, scale, children, labels, form.format, form.extension_name, form.extension_metadata,
          form.is_required, form.has_sorted_keys);
  Refinement refinement = type.refinement();
  (*this)(refinement.array_size, refinement.timestamp_unit, refinement.ignores_case,
          refinement.ignores_accents, refinement.composes);
  if (!is_reading_) return;
  type = id == TypeId::Decimal       ? LogicalType::decimal(precision, scale)
         : id == TypeId::WideDecimal ? LogicalType::wide_decimal(precision, scale)
         : id == TypeId::Duration    ? LogicalType::duration(scale)
         : id == TypeId::Enum        ? LogicalType::enumeration(std::move(labels))
                                     : id;
  type = type.with_children(std::move(children)).with_refinement(refinement).with_arrow_form(std::move(form));
}

void Archive::item(Value& value) {
  const LogicalType type = pass(value.type());
  Value passed = pass(value.is_null()) ? Value(type) : pass_known(type, value);
  if (is_reading_) value = std::move(passed);
}

Value Archive::pass_known(const LogicalType& type, const Value& value) {
  const auto own_bytes = [&]<typename T>(T (Value::*get)() const) {
    T payload = is_reading_ ? T{} : (value.*get)();
    plain(payload);
    return payload;
  };
  if (type.is_string()) return Value::string(pass(is_reading_ ? std::string() : value.as_string()), type);
  if (type.is_floating()) return Value::floating(type, own_bytes(&Value::as_double));
  if (type.is_stored_as_integer()) return Value::integer(type, own_bytes(&Value::as_integer));
  if (type.id() == TypeId::IntervalNs)
    return Value::interval(own_bytes(&Value::as_nano_interval)).with_type(type);
  if (!type.is_nested()) return Value::interval(own_bytes(&Value::as_interval)).with_type(type);
  std::vector<Value> children = pass(is_reading_ ? std::vector<Value>() : value.children());
  if (type.id() != TypeId::Union) return Value::nested(type, std::move(children));
  return Value::member(type, pass(is_reading_ ? 0 : value.union_member()), children[0]);
}

}  // namespace thresher
