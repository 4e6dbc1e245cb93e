#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/parquet/thrift.h"

namespace thresher::parquet {

template <typename Text>
void append_varint(uint64_t value, Text& out) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

/// Writes the fields of a structure, whose ids ascend.
class ThriftWriter {
 public:
  ThriftWriter& boolean(int id, bool value) { return head(id, value ? Wire::True : Wire::False); }
  ThriftWriter& byte(int id, int value) {
    head(id, Wire::Byte).bytes_ += static_cast<char>(value);
    return *this;
  }
  template <typename Integer>
  ThriftWriter& i32(int id, Integer value) {
    return head(id, Wire::I32).raw(zigzag(static_cast<int64_t>(value)));
  }
  ThriftWriter& i64(int id, uint64_t value) {
    return head(id, Wire::I64).raw(zigzag(static_cast<int64_t>(value)));
  }
  ThriftWriter& binary(int id, std::string_view value) { return head(id, Wire::Binary).raw(counted(value)); }
  ThriftWriter& structure(int id, const ThriftWriter& fields) {
    return head(id, Wire::Struct).raw(fields.finish());
  }
  /// Writes an empty structure, which is what the members of many unions are.
  ThriftWriter& structure(int id) { return structure(id, ThriftWriter()); }
  /// Writes a list of elements that `zigzag`, `counted` or `finish` has encoded.
  ThriftWriter& list(int id, Wire element, const std::vector<std::string>& elements) {
    return head(id, Wire::List).raw(list_of(element, elements));
  }

  std::string finish() const { return bytes_ + static_cast<char>(Wire::Stop); }

  static std::string zigzag(int64_t value) {
    std::string bytes;
    append_varint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63), bytes);
    return bytes;
  }
  static std::string list_of(Wire element, const std::vector<std::string>& elements) {
    std::string bytes(
        1, static_cast<char>(std::min<size_t>(elements.size(), 15) << 4 | static_cast<size_t>(element)));
    if (elements.size() >= 15) append_varint(elements.size(), bytes);
    for (const std::string& each : elements) bytes += each;
    return bytes;
  }
  static std::string counted(std::string_view value) {
    std::string bytes;
    append_varint(value.size(), bytes);
    return bytes.append(value);
  }

 private:
  ThriftWriter& head(int id, Wire wire) {
    const int step = id - std::exchange(last_id_, id);
    bytes_ += static_cast<char>((step <= 15 ? step << 4 : 0) | static_cast<int>(wire));
    return step <= 15 ? *this : raw(zigzag(id));
  }
  ThriftWriter& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  std::string bytes_;
  int last_id_ = 0;
};

}  // namespace thresher::parquet
