#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/converter.h"
#include "types/logical_type.h"

struct ArrowArray;
struct ArrowSchema;

namespace thresher {

/// How an Arrow array holds its values, and what they become.
struct ArrayLayout {
  enum class Kind : uint8_t {
    Null,
    Bits,
    FixedWidth,
    OddDecimal,  ///< Of over 38 digits, or with a scale that is negative or above its precision.
    FixedBinary,
    Offsets,
    Views,
    Dictionary,
    RunEnd,
    List,
    ListView,
    FixedList,
    Struct,
    SparseUnion,
    DenseUnion,
  };

  Kind kind;
  LogicalType type;
  /// Bytes of a value, an offset, an index or a run's end; the items of a fixed list.
  size_t width = 0;
  /// Of fixed-width values, unless they are stored as the engine holds them; and of indices, to 32 bits.
  Converter convert = nullptr;
  /// The way back. A value that would lose precision is out of range.
  Converter revert = nullptr;
  /// Of an odd decimal: how many zeros the engine's value has after the stored digits.
  int added_zeros = 0;
  /// Of a nested type's children, a dictionary's entries or the values of runs.
  std::vector<ArrayLayout> children;
  /// Of each member of a union.
  std::vector<uint8_t> type_ids;
};

inline constexpr std::string_view kExtensionNameKey = "ARROW:extension:name";
inline constexpr std::string_view kExtensionMetadataKey = "ARROW:extension:metadata";
inline constexpr std::string_view kUuidExtension = "arrow.uuid";

/// Raises NotImplemented for an unknown type, and InvalidInput for one that is malformed or nested too deep.
ArrayLayout array_layout(const ArrowSchema& schema);

/// The layout that results of a type have, without its children.
ArrayLayout result_layout(const LogicalType& type);

/// The format string of that layout.
std::string arrow_format(const LogicalType& type);

/// Whether an array has at least `rows` rows, and at any depth the buffers and children that the layout
/// needs. What the buffers hold is checked as it is read.
bool has_layout(const ArrowArray& array, const ArrayLayout& layout, int64_t rows);

}  // namespace thresher
