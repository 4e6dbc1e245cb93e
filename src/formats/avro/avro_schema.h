#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "types/logical_type.h"

namespace thresher::avro {

/// How the values of one type are encoded, and the type that they are read as.
struct AvroType {
  enum class Encoding : uint8_t {
    Nothing,
    Boolean,
    Varint,
    Float,
    Double,
    Bytes,
    Fixed,
    Record,
    List,
    Union
  };

  Encoding encoding = Encoding::Nothing;
  LogicalType type;
  /// The size of a Fixed, or what a Varint is multiplied by.
  int64_t factor = 1;
  /// A record's fields, a union's branches, or the item of a list. A map is a list of records.
  std::vector<AvroType> children;
  /// For a union: its branch that is null, which is not among the children.
  std::optional<size_t> null_branch;
};

/// Raises `Corruption`.
AvroType parse_schema(std::string_view json);

}  // namespace thresher::avro
