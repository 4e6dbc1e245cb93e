#include "scan/key_lookup.h"

#include <algorithm>

#include "kernels/hash.h"
#include "scan/table_scan.h"

namespace thresher {

namespace {

/// Looking up more keys in a row group costs about what scanning its column does.
constexpr size_t kMostLookedUpKeys = 256;

/// The constants of which a column must equal one. Empty if the predicate is of another form.
std::vector<Value> required_values(const Expr& predicate) {
  const bool is_equality = predicate.kind == ExprKind::Compare && predicate.comparison == Comparison::Equal;
  if ((!is_equality && predicate.kind != ExprKind::In) || predicate.children[0]->kind != ExprKind::Column ||
      predicate.children.size() > kMostLookedUpKeys + 1)
    return {};
  std::vector<Value> values;
  for (const ExprPtr& operand : std::span(predicate.children).subspan(1)) {
    if (operand->kind != ExprKind::Constant) return {};
    values.push_back(operand->value);
  }
  return values;
}

void list_members(const KeyBitmap& bitmap, IntegerRange part, const LogicalType& type,
                  std::vector<Value>& members) {
  if (!bitmap.has_member_in(part)) return;
  if (part.min == part.max) return members.push_back(Value::integer(type, part.min));
  const int64_t middle = part.min + static_cast<int64_t>(part.span() / 2);
  list_members(bitmap, {part.min, middle}, type, members);
  list_members(bitmap, {middle + 1, part.max}, type, members);
}

/// Empty unless they are few.
std::vector<Value> keys_of(const RuntimeFilter& filter, const LogicalType& type) {
  if (filter.few_keys) return *filter.few_keys;
  std::vector<Value> keys;
  if (filter.bitmap && filter.bitmap->size() <= kMostLookedUpKeys)
    list_members(*filter.bitmap, filter.bitmap->range(), type, keys);
  return keys;
}

}  // namespace

KeyLookup::KeyLookup(const ScanRequest& request) : source_(*request.source) {
  const auto is_indexed = [&](size_t field) { return source_.has_key_index(field); };
  if (!request.prunes || std::ranges::none_of(request.fields, is_indexed)) return;
  for (const ExprPtr& filter : request.filters) {
    const std::vector<Value> values = required_values(*filter);
    if (values.empty()) continue;
    const size_t field = request.fields[channel_of(request.layout, filter->children[0]->column)];
    if (is_indexed(field)) add(field, values);
  }
  for (const ScanRequest::KeyFilter& keys : request.key_filters) {
    if (const size_t field = request.fields[keys.slot]; !keys.computed && is_indexed(field))
      add(field, keys_of(*keys.filter, source_.fields()[field].type));
  }
}

void KeyLookup::add(size_t field, std::span<const Value> values) {
  const LogicalType& type = source_.fields()[field].type;
  const auto has_type = [&](const Value& value) { return value.type().plain() == type.plain(); };
  if (values.empty() || values.size() > kMostLookedUpKeys || !std::ranges::all_of(values, has_type)) return;
  const Vector column = Vector::of_values(type, values);
  const Array<uint64_t> hashes(values.size());
  hash_keys(stable_hasher(), 0, {&column, 1}, std::array<size_t, 1>{}, Rows::all(values.size()),
            hashes.data());
  keys_.push_back({field, {hashes.begin(), hashes.end()}});
}

bool KeyLookup::open(size_t morsel) {
  zones_ = MorselSource::kAllZones;
  for (const Keys& keys : keys_) {
    if (zones_ != 0) zones_ &= source_.zones_with_keys(morsel, keys.field, keys.hashes);
  }
  return zones_ != 0;
}

bool KeyLookup::may_pass(uint64_t first_row, size_t count) const {
  if (zones_ == MorselSource::kAllZones) return true;
  return get_bit(&zones_, first_row / kBatchCapacity) ||
         get_bit(&zones_, (first_row + count - 1) / kBatchCapacity);
}

}  // namespace thresher
