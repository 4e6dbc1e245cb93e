#include "types/logical_type.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "types/keywords.h"
#include "types/tuple_type.h"

namespace thresher {
namespace {

/// A short query can double a struct at each level, and every walk over the type would then take for ever.
constexpr size_t kMaxTypeSize = 100'000;

struct TypeTraits {
  const char* name;
  PhysicalType physical;
  uint8_t width;
};

/// In the order of `TypeId`.
constexpr auto kTraits = std::to_array<TypeTraits>({
    {"NULL", PhysicalType::Int32, 4},
    {"BOOLEAN", PhysicalType::UInt8, 1},
    {"TINYINT", PhysicalType::Int8, 1},
    {"SMALLINT", PhysicalType::Int16, 2},
    {"INTEGER", PhysicalType::Int32, 4},
    {"BIGINT", PhysicalType::Int64, 8},
    {"HUGEINT", PhysicalType::Int128, 16},
    {"UTINYINT", PhysicalType::UInt8, 1},
    {"USMALLINT", PhysicalType::UInt16, 2},
    {"UINTEGER", PhysicalType::UInt32, 4},
    {"UBIGINT", PhysicalType::UInt64, 8},
    {"FLOAT", PhysicalType::Float, 4},
    {"DOUBLE", PhysicalType::Double, 8},
    {"DECIMAL", PhysicalType::Int64, 8},
    {"DATE", PhysicalType::Int32, 4},
    {"TIME", PhysicalType::Int64, 8},
    {"TIMESTAMP", PhysicalType::Int64, 8},
    {"TIMESTAMP_NS", PhysicalType::Int64, 8},
    {"TIMESTAMP WITH TIME ZONE", PhysicalType::Int64, 8},
    {"INTERVAL", PhysicalType::Interval, 16},
    {"VARCHAR", PhysicalType::String, 16},
    {"BLOB", PhysicalType::String, 16},
    {"TIME_NS", PhysicalType::Int64, 8},
    {"TIMESTAMP_NS WITH TIME ZONE", PhysicalType::Int64, 8},
    {"DURATION", PhysicalType::Int64, 8},
    {"INTERVAL_NS", PhysicalType::NanoInterval, 16},
    {"UUID", PhysicalType::Int128, 16},
    {"DECIMAL", PhysicalType::String, 16},
    {"JSON", PhysicalType::String, 16},
    {"ENUM", PhysicalType::UInt8, 1},
    {"UHUGEINT", PhysicalType::Int128, 16},
    {"TIME WITH TIME ZONE", PhysicalType::Int64, 8},
    {"BIT", PhysicalType::String, 16},
    {"VARIANT", PhysicalType::String, 16},
    {"LIST", PhysicalType::Nested, 8},
    {"MAP", PhysicalType::Nested, 8},
    {"STRUCT", PhysicalType::Nested, 8},
    {"UNION", PhysicalType::Nested, 8},
});
static_assert(kTraits.size() == static_cast<size_t>(TypeId::Union) + 1);

std::string in_quotes(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

std::string quoted_if_needed(const std::string& name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
      std::ranges::all_of(name, is_plain) && !is_keyword(name))
    return name;
  return in_quotes(name, '"');
}

const TypeTraits& traits(TypeId id) { return kTraits[static_cast<size_t>(id)]; }

}  // namespace

struct LogicalType::Details {
  std::vector<Field> children;
  ArrowForm form;
  Refinement refinement;
  /// Shared by an enum's Arrow forms, so that changing the form neither copies nor hashes them.
  std::shared_ptr<const std::vector<std::string>> labels;
  size_t labels_hash = 0;

  // These follow from the above.
  size_t hash = 0;
  int depth = 0;
  /// The types inside it, at every depth.
  size_t size = 0;
  /// Whether it has no Arrow form and no refinement at any depth.
  bool is_plain = true;

  /// Accessed atomically.
  mutable size_t references = 1;

  bool has_contents_of(const Details& other) const {
    return children == other.children && form == other.form && refinement == other.refinement &&
           (labels == other.labels || (labels && other.labels && *labels == *other.labels));
  }
};

/// The details that are in use, by their hashes.
struct LogicalType::DetailsRef::Registry {
  /// Never destroyed: other threads may still use types while the process exits.
  static Registry& instance() {
    static auto* registry = new Registry;
    return *registry;
  }

  /// The last reference is dropped only under this lock, so whatever a search finds is alive.
  std::mutex mutex;
  std::unordered_multimap<size_t, std::unique_ptr<const Details>> entries;
};

LogicalType::DetailsRef::DetailsRef(Details details) {
  Registry& registry = Registry::instance();
  // Outlives the lock: releasing its children may take it.
  auto candidate = std::make_unique<const Details>(std::move(details));
  const std::lock_guard lock(registry.mutex);
  for (auto [entry, end] = registry.entries.equal_range(candidate->hash); entry != end; ++entry) {
    if (!entry->second->has_contents_of(*candidate)) continue;
    details_ = entry->second.get();
    retain();
    return;
  }
  details_ = candidate.get();
  registry.entries.emplace(candidate->hash, nullptr)->second = std::move(candidate);
}

void LogicalType::DetailsRef::retain() const noexcept {
  std::atomic_ref(details_->references).fetch_add(1, std::memory_order_relaxed);
}

void LogicalType::DetailsRef::release() const noexcept {
  const std::atomic_ref references(details_->references);
  for (size_t count = references.load(std::memory_order_relaxed); count > 1;) {
    if (references.compare_exchange_weak(count, count - 1, std::memory_order_release)) return;
  }
  Registry& registry = Registry::instance();
  // Outlives the lock: releasing its children may take it.
  std::unique_ptr<const Details> unused;
  const std::lock_guard lock(registry.mutex);
  if (references.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
  auto entry = registry.entries.equal_range(details_->hash).first;
  while (entry->second.get() != details_) ++entry;
  unused = std::move(entry->second);
  registry.entries.erase(entry);
}

LogicalType::LogicalType(TypeId id) : id_(id), physical_(traits(id).physical), width_(traits(id).width) {
  if (id == TypeId::Decimal) {
    precision_ = kMaxInt64Precision;
    scale_ = 3;
  }
}

LogicalType LogicalType::decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision || scale < 0 || scale > precision) {
    fail(ErrorKind::Binder,
         "DECIMAL({},{}) is not a type: the precision must be 1 to {}, and the scale 0 to the precision",
         precision, scale, kMaxPrecision);
  }
  LogicalType type(precision > kMaxInt64Precision ? TypeId::HugeInt : TypeId::BigInt);
  type.id_ = TypeId::Decimal;
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

LogicalType LogicalType::wide_decimal(int precision, int scale) {
  LogicalType type(TypeId::WideDecimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

LogicalType LogicalType::duration(int scale) {
  LogicalType type(TypeId::Duration);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

LogicalType LogicalType::enumeration(std::vector<std::string> labels) {
  std::unordered_set<std::string_view> seen;
  size_t hash = 0;
  for (const std::string& label : labels) {
    hash = hash * 31 + std::hash<std::string>()(label);
    if (!seen.insert(label).second) fail(ErrorKind::InvalidInput, "An ENUM has the label '{}' twice", label);
  }
  LogicalType type(labels.size() <= UINT8_MAX    ? TypeId::UTinyInt
                   : labels.size() <= UINT16_MAX ? TypeId::USmallInt
                                                 : TypeId::UInteger);
  type.id_ = TypeId::Enum;
  return type.with_details(
      {.labels = std::make_shared<const std::vector<std::string>>(std::move(labels)), .labels_hash = hash});
}

LogicalType LogicalType::list(LogicalType item) {
  return LogicalType(TypeId::List).with_children({{"item", item}});
}

LogicalType LogicalType::map(LogicalType key, LogicalType value) {
  return LogicalType(TypeId::Map).with_children({{"entries", structure({{"key", key}, {"value", value}})}});
}

LogicalType LogicalType::structure(std::vector<Field> fields) {
  return LogicalType(TypeId::Struct).with_children(std::move(fields));
}

LogicalType LogicalType::union_of(std::vector<Field> members) {
  if (members.size() > kMaxUnionMembers)
    fail(ErrorKind::InvalidInput, "a UNION has at most {} members", kMaxUnionMembers);
  return LogicalType(TypeId::Union).with_children(std::move(members));
}

std::span<const Field> LogicalType::children() const {
  return details_ ? details_->children : std::span<const Field>();
}

std::span<const std::string> LogicalType::labels() const {
  return id_ == TypeId::Enum && details_ ? *details_->labels : std::span<const std::string>();
}

LogicalType LogicalType::with_children(std::vector<Field> children) const {
  return with_details({std::move(children)});
}

const ArrowForm& LogicalType::arrow_form() const {
  static const ArrowForm none;
  return details_ ? details_->form : none;
}

LogicalType LogicalType::with_arrow_form(ArrowForm form) const {
  return with_details({{children().begin(), children().end()}, std::move(form), refinement()});
}

Refinement LogicalType::refinement() const { return details_ ? details_->refinement : Refinement(); }

LogicalType LogicalType::with_refinement(Refinement refinement) const {
  constexpr uint32_t kLargestArray = 100'000;
  if (refinement.array_size > kLargestArray)
    fail(ErrorKind::Binder, "An array has at most {} items, not {}", kLargestArray, refinement.array_size);
  ArrowForm form;
  if (refinement.array_size > 0) form.format = fmt::format("+w:{}", refinement.array_size);
  if (refinement.timestamp_unit > 0) form.format = refinement.timestamp_unit == 1000 ? "tsm:" : "tss:";
  return with_details({{children().begin(), children().end()}, std::move(form), refinement});
}

LogicalType LogicalType::without_arrow_forms() const {
  if (!details_ || details_->is_plain) return *this;
  std::vector<Field> fields;
  for (const Field& child : children()) fields.push_back({child.name, child.type.without_arrow_forms()});
  return with_children(std::move(fields)).with_refinement(refinement());
}

LogicalType LogicalType::plain() const {
  if (!details_ || details_->is_plain) return *this;
  std::vector<Field> fields;
  for (const Field& child : children()) fields.push_back({child.name, child.type.plain()});
  return with_children(std::move(fields));
}

LogicalType LogicalType::with_details(Details details) const {
  if (details_) {
    details.labels = details_->labels;
    details.labels_hash = details_->labels_hash;
  }
  details.is_plain = details.form == ArrowForm() && details.refinement == Refinement();
  LogicalType type = *this;
  type.details_ = {};
  if (details.is_plain && details.children.empty() && !details.labels) return type;

  const std::hash<std::string> hash_text;
  details.hash =
      hash_text(details.form.format) + hash_text(details.form.extension_metadata) + details.labels_hash;
  const Details none;
  for (const auto& [name, child] : details.children) {
    const Details& inner = child.details_ ? *child.details_ : none;
    details.hash = details.hash * 31 + hash_text(name) + inner.hash + static_cast<size_t>(child.id_);
    details.depth = std::max(details.depth, 1 + inner.depth);
    details.size += 1 + inner.size;
    details.is_plain = details.is_plain && inner.is_plain;
  }
  if (details.size > kMaxTypeSize) {
    fail(ErrorKind::InvalidInput, "a type has more than {} fields in all", kMaxTypeSize);
  }
  if (details.depth > kMaxDepth)
    fail(ErrorKind::InvalidInput, "a type is nested more than {} levels deep", kMaxDepth);
  type.details_ = DetailsRef(std::move(details));
  return type;
}

bool is_tuple_type(const LogicalType& type) {
  return type.id() == TypeId::Struct && !type.children().empty() &&
         std::ranges::all_of(type.children(), &std::string::empty, &Field::name);
}

std::string LogicalType::to_string() const {
  switch (id_) {
    case TypeId::Decimal:
    case TypeId::WideDecimal: return fmt::format("DECIMAL({},{})", precision(), scale());
    case TypeId::Duration: return fmt::format("DURATION_{}", std::array{"S", "MS", "US", "NS"}[scale_ / 3]);
    case TypeId::Enum: {
      std::string list;
      for (const std::string& label : labels()) list += (list.empty() ? "" : ", ") + in_quotes(label, '\'');
      return fmt::format("ENUM({})", list);
    }
    case TypeId::Timestamp: {
      const uint32_t unit = refinement().timestamp_unit;
      return unit == 0 ? "TIMESTAMP" : unit == 1000 ? "TIMESTAMP_MS" : "TIMESTAMP_S";
    }
    case TypeId::Varchar: {
      const Refinement rules = refinement();
      std::string names = fmt::format("{}{}{}", rules.ignores_case ? ".NOCASE" : "",
                                      rules.ignores_accents ? ".NOACCENT" : "", rules.composes ? ".NFC" : "");
      return names.empty() ? "VARCHAR" : "VARCHAR COLLATE " + names.substr(1);
    }
    case TypeId::List: {
      const uint32_t size = refinement().array_size;
      return fmt::format("{}[{}]", children()[0].type.to_string(), size > 0 ? std::to_string(size) : "");
    }
    case TypeId::Map: {
      const std::span<const Field> entry = children()[0].type.children();
      return fmt::format("MAP({}, {})", entry[0].type.to_string(), entry[1].type.to_string());
    }
    case TypeId::Struct:
    case TypeId::Union: {
      const bool is_tuple = is_tuple_type(*this);
      std::string members;
      for (const auto& [name, type] : children()) {
        members += members.empty() ? "" : ", ";
        members += (is_tuple ? "" : quoted_if_needed(name) + " ") + type.to_string();
      }
      return fmt::format("{}({})", is_tuple ? "TUPLE" : traits(id_).name, members);
    }
    default: return traits(id_).name;
  }
}

}  // namespace thresher
