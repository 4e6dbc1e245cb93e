// The part of Thrift's compact protocol that page headers need.

#include "io/parquet/page_header.h"

namespace thresher::parquet {
namespace {

enum class Wire : uint8_t { Stop, True, False, Byte, I16, I32, I64, Double, Binary, List, Set, Map, Struct };

/// Headers nest three deep.
constexpr int kDeepestNesting = 16;

struct ThriftField {
  int64_t id;
  Wire wire;
};

/// Calls `read` on each field of a structure. It returns false to have the field skipped.
template <typename Reader>
void read_struct(ByteCursor& bytes, int depth, Reader read);

void skip_value(ByteCursor& bytes, Wire wire, int depth);

/// Inside a container a boolean takes a byte, so every element takes at least one.
void skip_element(ByteCursor& bytes, unsigned type, int depth) {
  const auto wire = static_cast<Wire>(type);
  skip_value(bytes, wire == Wire::True || wire == Wire::False ? Wire::Byte : wire, depth + 1);
}

void skip_value(ByteCursor& bytes, Wire wire, int depth) {
  expect(depth < kDeepestNesting, "a page header is nested too deeply");
  switch (wire) {
    case Wire::True:
    case Wire::False: break;
    case Wire::Byte: bytes.byte(); break;
    case Wire::I16:
    case Wire::I32:
    case Wire::I64: bytes.varint(); break;
    case Wire::Double: bytes.take(sizeof(double)); break;
    case Wire::Binary: bytes.take(bytes.varint()); break;
    case Wire::List:
    case Wire::Set: {
      const unsigned head = bytes.byte();
      for (uint64_t left = head >> 4 == 15 ? bytes.varint() : head >> 4; left > 0; --left) {
        skip_element(bytes, head & 15, depth);
      }
      break;
    }
    case Wire::Map: {
      uint64_t left = bytes.varint();
      for (const unsigned types = left > 0 ? bytes.byte() : 0; left > 0; --left) {
        skip_element(bytes, types >> 4, depth);
        skip_element(bytes, types & 15, depth);
      }
      break;
    }
    case Wire::Struct: read_struct(bytes, depth + 1, [](ThriftField) { return false; }); break;
    default: throw Corruption("a page header is malformed");
  }
}

template <typename Reader>
void read_struct(ByteCursor& bytes, int depth, Reader read) {
  int64_t id = 0;
  while (const uint8_t head = bytes.byte()) {
    id = head >> 4 != 0 ? id + (head >> 4) : static_cast<int16_t>(bytes.zigzag());
    const ThriftField field{id, static_cast<Wire>(head & 15)};
    if (!read(field)) skip_value(bytes, field.wire, depth);
  }
}

template <typename T>
bool read_count(ByteCursor& bytes, ThriftField field, T& out) {
  expect(field.wire == Wire::I32, "a page header is malformed");
  const int64_t value = bytes.zigzag();
  expect(value >= 0 && value <= INT32_MAX, "a page header has a negative size");
  out = static_cast<T>(value);
  return true;
}

/// Of the structure in field 5 (data), 7 (dictionary) or 8 (data, version 2) of the header.
bool read_detail(ByteCursor& bytes, int64_t parent, ThriftField field, PageHeader& header) {
  if (field.id == 1) return read_count(bytes, field, header.value_count);
  if (field.id == (parent == 8 ? 4 : 2)) return read_count(bytes, field, header.encoding);
  if (parent == 5 && field.id == 3) return read_count(bytes, field, header.level_encoding);
  if (parent != 8) return false;
  if (field.id == 5) return read_count(bytes, field, header.definition_bytes);
  if (field.id == 6) return read_count(bytes, field, header.repetition_bytes);
  if (field.id == 7) header.is_compressed = field.wire == Wire::True;
  return false;
}

}  // namespace

PageHeader read_page_header(ByteCursor& bytes) {
  PageHeader header;
  int required_fields = 0;
  read_struct(bytes, 0, [&](ThriftField field) {
    required_fields += field.id >= 1 && field.id <= 3 ? 1 : 0;
    if (field.id == 1) return read_count(bytes, field, header.type);
    if (field.id == 2) return read_count(bytes, field, header.uncompressed_size);
    if (field.id == 3) return read_count(bytes, field, header.compressed_size);
    if (field.wire != Wire::Struct || (field.id != 5 && field.id != 7 && field.id != 8)) return false;
    read_struct(bytes, 1, [&](ThriftField detail) { return read_detail(bytes, field.id, detail, header); });
    return true;
  });
  expect(required_fields == 3, "a page header is malformed");
  return header;
}

}  // namespace thresher::parquet
