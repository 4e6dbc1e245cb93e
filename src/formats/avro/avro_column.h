#pragma once

#include "base/array.h"
#include "formats/avro/avro_schema.h"
#include "formats/byte_cursor.h"
#include "vector/vector.h"

namespace thresher::avro {

/// Decodes values of one type, one after another, into a vector. Raises `Corruption`.
class AvroColumn {
 public:
  /// The type outlives it.
  explicit AvroColumn(const AvroType& type);

  void decode(ByteCursor& input);
  /// Call once, last. The strings point into the bytes that were decoded, which `blocks` hold.
  Vector finish(std::span<const Buffer> blocks);

 private:
  template <typename T>
  void add(T value);
  void add_null();
  void add_integer(int64_t value);
  void add_bytes(Bytes bytes);
  void decode_union(ByteCursor& input);

  const AvroType& type_;
  std::vector<AvroColumn> children_;
  uint32_t count_ = 0;
  /// In all the lists so far.
  uint32_t item_count_ = 0;
  Array<std::byte> values_;
  Array<uint32_t> nulls_;
};

void skip_value(const AvroType& type, ByteCursor& input);

}  // namespace thresher::avro
