#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "io/converter.h"
#include "types/logical_type.h"

struct ArrowSchema;

namespace thresher {

/// How an Arrow array holds its values, and what they become.
struct ArrayLayout {
  enum class Kind : uint8_t { Null, Bits, FixedWidth, Offsets, Views, Dictionary, RunEnd, Unsupported };

  Kind kind;
  LogicalType type;
  /// Bytes of a value, an offset, an index or a run's end.
  size_t width = 0;
  /// Of fixed-width values, unless they are stored as the engine holds them; and of indices, to 32 bits.
  Converter convert = nullptr;
  /// Of a dictionary's entries, or the values of runs.
  std::shared_ptr<const ArrayLayout> values;
};

/// With the type that DuckDB gives it.
ArrayLayout array_layout(const ArrowSchema& schema);

/// The format string of the Arrow type that a result column has.
std::string arrow_format(const LogicalType& type);

}  // namespace thresher
