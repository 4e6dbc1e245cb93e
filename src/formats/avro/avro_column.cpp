#include "formats/avro/avro_column.h"

#include <cstring>

#include "base/interrupt.h"
#include "kernels/utf8.h"
#include "types/calendar.h"
#include "types/int128.h"
#include "types/uuid.h"
#include "vector/string_heap.h"

namespace thresher::avro {

namespace {

using Kind = AvroType::Encoding;

/// Returns the number of items in the next block of a list, which is 0 at its end.
uint64_t take_item_count(ByteCursor& input) {
  // Only an item without any bytes, such as a null, can be more numerous than the bytes that are left.
  constexpr uint64_t kMostEmptyItems = 1 << 16;
  const int64_t count = input.zigzag();
  if (count < 0) input.zigzag();
  const uint64_t items = count < 0 ? -static_cast<uint64_t>(count) : count;
  expect(items <= input.rest().size() + kMostEmptyItems, "a list has more items than bytes");
  poll_interrupt();
  return items;
}

/// Returns the child that holds a union's next value, or nothing for a null.
std::optional<size_t> take_branch(const AvroType& type, ByteCursor& input) {
  auto branch = static_cast<size_t>(input.zigzag());
  if (branch == type.null_branch) return std::nullopt;
  branch -= type.null_branch && branch > *type.null_branch ? 1 : 0;
  expect(branch < type.children.size(), "a union has no such branch");
  return branch;
}

}  // namespace

AvroColumn::AvroColumn(const AvroType& type)
    : type_(type), children_(type.children.begin(), type.children.end()) {}

template <typename T>
void AvroColumn::add(T value) {
  expect(count_ < UINT32_MAX, "a block has too many values");
  values_.resize(values_.size() + sizeof(T));
  std::memcpy(values_.end() - sizeof(T), &value, sizeof(T));
  ++count_;
}

void AvroColumn::add_null() {
  if (type_.encoding == Kind::Union && children_.size() == 1) return children_[0].add_null();
  nulls_.push_back(count_++);
  values_.resize(values_.size() + type_.type.width(), std::byte{0});
}

void AvroColumn::add_integer(int64_t value) {
  expect(!__builtin_mul_overflow(value, type_.factor, &value), kOutOfRange);
  const TypeId id = type_.type.id();
  if (id == TypeId::Time) expect(value >= 0 && value <= kMicrosPerDay, kOutOfRange);
  if (id == TypeId::Enum) expect(static_cast<size_t>(value) < type_.type.labels().size(), kOutOfRange);
  if (id != TypeId::Integer && id != TypeId::BigInt)
    expect(id == TypeId::Date ? finite_days(value).has_value() : finite_ticks(value).has_value(),
           kOutOfRange);
  switch (type_.type.width()) {
    case 1: return add(static_cast<uint8_t>(value));
    case 2: return add(static_cast<uint16_t>(value));
    case 4: expect(std::in_range<int32_t>(value), kOutOfRange); return add(static_cast<int32_t>(value));
    default: return add(value);
  }
}

void AvroColumn::add_bytes(Bytes bytes) {
  const LogicalType& type = type_.type;
  if (type.is_string()) {
    expect(type.id() == TypeId::Blob || is_valid_utf8(text_of(bytes)), kNotUtf8);
    add(StringView(text_of(bytes)));
  } else if (type.id() == TypeId::Uuid) {
    add(uuid_of_bytes(load_unaligned<UuidBytes>(bytes.data())));
  } else if (type.id() == TypeId::Interval) {
    const auto [months, days, millis] = load_unaligned<std::array<uint32_t, 3>>(bytes.data());
    expect((months | days) <= INT32_MAX, kOutOfRange);
    add(Interval{static_cast<int32_t>(months), static_cast<int32_t>(days), int64_t{millis} * 1000});
  } else {
    const Int128 limit = kPowersOfTen[type.precision()];
    Int128 digits = !bytes.empty() && bytes[0] >= 0x80 ? -1 : 0;
    for (const uint8_t byte : bytes) {
      expect(!__builtin_mul_overflow(digits, 256, &digits), kOutOfRange);
      digits += byte;
    }
    expect(-limit < digits && digits < limit, kOutOfRange);
    type.width() == sizeof(Int128) ? add(digits) : add(static_cast<int64_t>(digits));
  }
}

void AvroColumn::decode_union(ByteCursor& input) {
  const std::optional<size_t> branch = take_branch(type_, input);
  if (!branch) return add_null();
  AvroColumn& member = children_[*branch];
  const size_t nulls_before = member.nulls_.size();
  member.decode(input);
  if (children_.size() == 1) return;
  if (member.nulls_.size() > nulls_before) return add_null();
  add(NestedEntry{member.count_ - 1, {static_cast<uint32_t>(*branch)}});
}

void AvroColumn::decode(ByteCursor& input) {
  switch (type_.encoding) {
    case Kind::Nothing: return add_null();
    case Kind::Boolean: return add<uint8_t>(input.byte() != 0 ? 1 : 0);
    case Kind::Varint: return add_integer(input.zigzag());
    case Kind::Float: return add(load_unaligned<float>(input.take(sizeof(float)).data()));
    case Kind::Double: return add(load_unaligned<double>(input.take(sizeof(double)).data()));
    case Kind::Bytes: return add_bytes(input.take(input.zigzag()));
    case Kind::Fixed: return add_bytes(input.take(type_.factor));
    case Kind::Union: return decode_union(input);
    case Kind::Record:
      for (AvroColumn& field : children_) field.decode(input);
      return add(NestedEntry{static_cast<uint32_t>(count_ - nulls_.size()), {0}});
    case Kind::List: {
      NestedEntry entry{item_count_, {0}};
      while (const uint64_t items = take_item_count(input)) {
        for (uint64_t i = 0; i < items; ++i) children_[0].decode(input);
        entry.length += items;
      }
      item_count_ += entry.length;
      return add(entry);
    }
  }
}

Vector AvroColumn::finish(std::span<const Buffer> blocks) {
  if (type_.encoding == Kind::Union && children_.size() == 1) return children_[0].finish(blocks);
  Vector column;
  column.borrow(type_.type, values_.data(), count_, values_.buffer());
  for (const uint32_t row : nulls_) column.set_null(row);
  for (const Buffer& block : blocks.first(type_.type.is_string() ? blocks.size() : 0))
    column.heap().keep(block);
  std::vector<Vector> children;
  for (AvroColumn& child : children_) children.push_back(child.finish(blocks));
  if (type_.type.is_nested()) column.set_children(std::move(children));
  return column;
}

void skip_value(const AvroType& type, ByteCursor& input) {
  switch (type.encoding) {
    case Kind::Nothing: break;
    case Kind::Boolean: input.byte(); break;
    case Kind::Varint: input.varint(); break;
    case Kind::Float: input.take(sizeof(float)); break;
    case Kind::Double: input.take(sizeof(double)); break;
    case Kind::Bytes: input.take(input.zigzag()); break;
    case Kind::Fixed: input.take(type.factor); break;
    case Kind::Union:
      if (const std::optional<size_t> branch = take_branch(type, input))
        skip_value(type.children[*branch], input);
      break;
    case Kind::Record:
      for (const AvroType& field : type.children) skip_value(field, input);
      break;
    case Kind::List:
      while (const uint64_t items = take_item_count(input)) {
        for (uint64_t i = 0; i < items; ++i) skip_value(type.children[0], input);
      }
  }
}

}  // namespace thresher::avro
