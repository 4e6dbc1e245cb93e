#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace thresher {

enum class TypeId : uint8_t {
  Null,  ///< The type of a bare NULL; every value is NULL.
  Boolean,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  HugeInt,
  UTinyInt,
  USmallInt,
  UInteger,
  UBigInt,
  Float,
  Double,
  Decimal,
  Date,         ///< Days since 1970-01-01.
  Time,         ///< Microseconds since midnight.
  Timestamp,    ///< Microseconds since 1970-01-01 00:00:00.
  TimestampNs,  ///< Nanoseconds since then.
  TimestampTz,  ///< Microseconds since that instant in UTC.
  Interval,
  Varchar,  ///< Valid UTF-8.
  Blob,
  TimeNs,         ///< Nanoseconds since midnight.
  TimestampTzNs,  ///< Nanoseconds since 1970-01-01 00:00:00 UTC.
  Duration,       ///< A count of 10^-scale seconds.
  IntervalNs,
  Uuid,  ///< Its 16 bytes as a big-endian Int128 with the first bit flipped, which orders as the bytes do.
  /// A decimal of 39 to 76 digits, held as a string: its 32 bytes, big-endian, with the sign bit flipped.
  WideDecimal,
  Json,      ///< The text of a JSON document.
  Enum,      ///< The index of a label, from 0, in the narrowest unsigned integer that holds them all.
  UHugeInt,  ///< See types/unsigned_huge.h.
  TimeTz,    ///< See types/zoned_time.h.
  Bit,       ///< At least one of the characters 0 and 1.
  Variant,   ///< See types/variant.h.
  List,
  Map,  ///< A list of STRUCT(key, value).
  Struct,
  Union,
};

/// How one value lies in memory. Booleans are UInt8 holding 0 or 1; a decimal is its unscaled Int64 up
/// to 18 digits, and Int128 above.
enum class PhysicalType : uint8_t {
  Int8,
  Int16,
  Int32,
  Int64,
  Int128,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float,
  Double,
  Interval,
  NanoInterval,
  String,
  Nested,  ///< A `NestedEntry`, which refers to the vector's children.
};

struct Field;

/// How Arrow spelled a type, where the logical type does not say: "e" for a FLOAT that came as 16 bits,
/// "tsu:Europe/Paris". It lets a column that passes through a query keep its Arrow type.
struct ArrowForm {
  /// The format string of the Arrow C data interface.
  std::string format;
  /// The name and metadata of an extension type; empty for other types.
  std::string extension_name;
  std::string extension_metadata;
  /// Whether Arrow declares this child never NULL.
  bool is_required = false;
  /// Whether Arrow declares the keys of this map sorted.
  bool has_sorted_keys = false;

  auto operator<=>(const ArrowForm&) const = default;
};

/// What a SQL type adds to the one that holds its values: a limit on them, or a rule for comparing them.
/// Columns and casts have it, but functions take and give the type without it.
struct Refinement {
  /// For a list: how many items it has, as in FLOAT[3]. Zero for any number.
  uint32_t array_size = 0;
  /// For a TIMESTAMP: the microseconds of which it is a multiple, as TIMESTAMP_S and TIMESTAMP_MS are.
  uint32_t timestamp_unit = 0;
  // For a VARCHAR: the collations NOCASE, NOACCENT and NFC.
  bool ignores_case = false;
  bool ignores_accents = false;
  bool composes = false;

  bool has_collation() const { return ignores_case || ignores_accents || composes; }
  bool limits_values() const { return array_size > 0 || timestamp_unit > 0; }
  bool operator==(const Refinement&) const = default;
};

/// Cheap to copy and compare. Equal types share one copy of their children, labels and Arrow form, which
/// lives as long as any of them does. A type that has none of these is copied without counting references.
class LogicalType {
 public:
  static constexpr int kMaxDepth = 64;
  static constexpr size_t kMaxUnionMembers = 128;
  static constexpr int kMaxWidePrecision = 76;
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxInt64Precision = 18;

  /// Implicit, so that `TypeId::Integer` reads as a type. A bare decimal is DECIMAL(18, 3).
  LogicalType(TypeId id = TypeId::Null);
  /// Raises a Binder error unless 1 <= precision <= 38 and 0 <= scale <= precision.
  static LogicalType decimal(int precision, int scale);

  /// Requires 38 < precision <= 76 and 0 <= scale <= precision.
  static LogicalType wide_decimal(int precision, int scale);
  /// `scale` is 0, 3, 6 or 9.
  static LogicalType duration(int scale);
  /// Raises InvalidInput if a label is repeated.
  static LogicalType enumeration(std::vector<std::string> labels);
  // These raise InvalidInput past `kMaxDepth` levels of nesting or `kMaxUnionMembers`.
  static LogicalType list(LogicalType item);
  static LogicalType map(LogicalType key, LogicalType value);
  static LogicalType structure(std::vector<Field> fields);
  static LogicalType union_of(std::vector<Field> members);

  /// A struct's fields, a union's members, or the one item of a list or a map.
  std::span<const Field> children() const [[clang::lifetimebound]];
  /// Returns the labels of an enum, in its order.
  std::span<const std::string> labels() const [[clang::lifetimebound]];
  /// The same kind of nested type, without its Arrow form or its refinement, over other children.
  LogicalType with_children(std::vector<Field> children) const;

  /// The form's strings are empty if the type has none. Types that differ only in their form are unequal, but
  /// convert freely.
  const ArrowForm& arrow_form() const [[clang::lifetimebound]];
  LogicalType with_arrow_form(ArrowForm form) const;
  Refinement refinement() const;
  /// Also sets the Arrow form that the refinement implies, or none. Raises for an array of over 100,000
  /// items.
  LogicalType with_refinement(Refinement refinement) const;
  /// Returns the type without Arrow forms or refinements at any depth, which is the type of values that a
  /// query computes.
  LogicalType plain() const;
  /// The same, but it keeps the refinements and the forms that they imply. It is the type of a table's
  /// column.
  LogicalType without_arrow_forms() const;

  TypeId id() const { return id_; }
  PhysicalType physical() const { return physical_; }
  /// Bytes per value.
  size_t width() const { return width_; }
  /// The number of digits of a decimal; 0 for other types.
  int precision() const { return precision_; }
  int scale() const { return scale_; }

  bool is_integer() const { return id_ >= TypeId::TinyInt && id_ <= TypeId::UBigInt; }
  bool is_unsigned() const { return id_ >= TypeId::UTinyInt && id_ <= TypeId::UBigInt; }
  bool is_floating() const { return id_ == TypeId::Float || id_ == TypeId::Double; }
  bool is_decimal() const { return id_ == TypeId::Decimal; }
  bool is_numeric() const { return id_ >= TypeId::TinyInt && id_ <= TypeId::Decimal; }
  bool is_string() const { return physical_ == PhysicalType::String; }
  bool is_nested() const { return physical_ == PhysicalType::Nested; }
  bool is_fixed_width() const { return !is_string() && !is_nested(); }
  /// Whether values are held as integers, as dates and decimals are too.
  bool is_stored_as_integer() const { return physical_ <= PhysicalType::UInt64; }
  /// Whether values are held as integers that an int64_t can represent.
  bool fits_int64() const {
    return is_stored_as_integer() && physical_ != PhysicalType::Int128 && physical_ != PhysicalType::UInt64;
  }

  /// As SQL spells it: "DECIMAL(15,2)".
  std::string to_string() const;

  bool operator==(const LogicalType&) const = default;

 private:
  struct Details;

  /// A counted reference to the one `Details` with its contents, or null. Half the size of a `shared_ptr`.
  class DetailsRef {
   public:
    DetailsRef() = default;
    /// Finds the details that equal these, or keeps these.
    explicit DetailsRef(Details details);
    DetailsRef(const DetailsRef& other) noexcept : details_(other.details_) {
      if (details_ != nullptr) retain();
    }
    DetailsRef& operator=(const DetailsRef& other) noexcept {
      if (details_ == other.details_) return *this;
      DetailsRef copy(other);
      std::swap(details_, copy.details_);
      return *this;
    }
    ~DetailsRef() {
      if (details_ != nullptr) release();
    }

    explicit operator bool() const { return details_ != nullptr; }
    const Details* operator->() const { return details_; }
    const Details& operator*() const { return *details_; }
    bool operator==(const DetailsRef&) const = default;

   private:
    struct Registry;

    void retain() const noexcept;
    void release() const noexcept;

    const Details* details_ = nullptr;
  };

  LogicalType with_details(Details details) const;

  TypeId id_;
  PhysicalType physical_;
  uint8_t width_;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  /// Assigned last, since that may free the type that is being copied, if it is a child of this one.
  DetailsRef details_;
};

/// A named column of a table or a result.
struct Field {
  std::string name;
  LogicalType type;

  bool operator==(const Field&) const = default;
};

}  // namespace thresher
