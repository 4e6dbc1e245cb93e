#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/value.h"

namespace thresher {

/// A view of a value inside a VARIANT, whose bytes docs/format.md specifies. A VARIANT that is null as a
/// whole is a NULL of its vector.
class Variant {
 public:
  enum class Kind : uint8_t { Null, Array, Object, Scalar };

  struct Entry;
  /// The items of an array, or the members of an object in the order of their keys, for a range-based loop.
  class Entries {
   public:
    Entries(const char* next, size_t left, bool has_keys) : next_(next), left_(left), has_keys_(has_keys) {}
    Entries begin() const { return *this; }
    static std::default_sentinel_t end() { return {}; }
    bool operator==(std::default_sentinel_t /*end*/) const { return left_ == 0; }
    Entry operator*() const;
    void operator++();

   private:
    const char* next_;
    size_t left_;
    bool has_keys_;
  };

  /// The value that starts there.
  explicit Variant(const char* start) : start_(start) {}

  Kind kind() const;
  /// All of it, which is a VARIANT itself.
  std::string_view bytes() const;

  /// The number of its entries. A scalar has none.
  size_t size() const;
  Entries entries() const;
  std::optional<Variant> member(std::string_view key) const;

  // These are for scalars.

  LogicalType type() const;
  /// Equal for scalars of one type.
  std::string_view header() const;
  /// The value as a vector holds it, or a string's bytes.
  std::string_view payload() const;
  Value value() const;

  /// DuckDB's name for its kind of value, such as "INT32" or "OBJECT".
  std::string_view kind_name() const;

 private:
  const char* start_;
};

struct Variant::Entry {
  /// Empty for an item.
  std::string_view key;
  Variant value;
};

// These append a value to the bytes of a VARIANT.

void append_variant_null(std::string& out);
/// The start of the scalars of a type that is not nested, JSON or an enum. Raises if a VARIANT cannot hold
/// it.
std::string variant_header(const LogicalType& type);
/// `payload` is as `Variant::payload` gives it.
void append_variant_scalar(std::string_view header, std::string_view payload, std::string& out);
void append_variant_scalar(const Value& value, std::string& out);

/// Appends an array or an object, whose values the caller appends to the same string.
class VariantCollection {
 public:
  VariantCollection(Variant::Kind kind, std::string& out);

  /// Call before each value. An array takes no key.
  void add(std::string_view key = {});
  /// Sorts an object's members. Of those with one key, the last stays.
  void finish();

 private:
  std::string& out_;
  const size_t start_;
  const bool is_object_;
  uint32_t count_ = 0;
  size_t last_key_ = 0;
  bool is_sorted_ = true;
};

/// As the lists and structs with the same values would be written.
void append_variant_text(Variant value, std::string& out, bool is_inside = false);

}  // namespace thresher
