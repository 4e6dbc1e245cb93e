// BIT, which is held as the characters 0 and 1.

#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"

namespace thresher {

namespace {

using Bits = std::string_view;

/// An overload that a string alone does not choose.
Overload of_bits(std::vector<LogicalType> parameters, TypeId result, ScalarKernel kernel,
                 bool can_fail = false) {
  return [=](ScalarFunction& call) {
    const auto is_bits = [](const Argument& each) { return each.type.id() == TypeId::Bit; };
    if (std::ranges::none_of(call.arguments, is_bits) || !match_parameters(call, parameters)) return false;
    call.result_type = result;
    call.kernel = kernel;
    call.can_fail = can_fail;
    return true;
  };
}

template <typename Operation>
Overload combining_bits(Operation operation) {
  return of_bits({TypeId::Bit, TypeId::Bit}, TypeId::Bit, row_kernel([operation](Bits left, Bits right) {
                   if (left.size() != right.size()) {
                     fail(ErrorKind::InvalidInput,
                          "Bit strings must have one length to be combined, not {} and {}", left.size(),
                          right.size());
                   }
                   std::string bits(left);
                   for (size_t i = 0; i < bits.size(); ++i)
                     bits[i] = static_cast<char>('0' | operation(left[i], right[i]));
                   return bits;
                 }),
                 true);
}

/// To the right, or for a negative distance to the left.
std::string shifted_bits(Bits bits, int64_t distance) {
  std::string shifted(bits.size(), '0');
  if (const auto lost = static_cast<size_t>(std::abs(distance)); lost < bits.size())
    bits.copy(shifted.data() + (distance > 0 ? lost : 0), bits.size() - lost, distance > 0 ? 0 : lost);
  return shifted;
}

size_t checked_bit(Bits bits, int32_t index) {
  if (index < 0 || std::cmp_greater_equal(index, bits.size()))
    fail(ErrorKind::OutOfRange, "The bit {} is not among those from 0 to {}", index, bits.size() - 1);
  return index;
}

std::string with_bit(Bits bits, int32_t index, int32_t value) {
  if (value != 0 && value != 1) fail(ErrorKind::InvalidInput, "A bit is 0 or 1, not {}", value);
  std::string changed(bits);
  changed[checked_bit(bits, index)] = static_cast<char>('0' + value);
  return changed;
}

bool bind_bitstring(ScalarFunction& call) {
  if (call.arguments.size() != 2) return false;
  if (call.arguments[0].type.id() == TypeId::Varchar) call.arguments[0] = {TypeId::Bit};
  call.result_type = TypeId::Bit;
  call.can_fail = true;
  call.kernel = row_kernel([](Bits bits, int32_t length) {
    if (std::cmp_less(length, bits.size()))
      fail(ErrorKind::InvalidInput, "bitstring cannot make {} bits into {}", bits.size(), length);
    return std::string(length - bits.size(), '0').append(bits);
  });
  return match_parameters(call, {TypeId::Bit, TypeId::Integer});
}

/// Takes a list of integers, and the least and the greatest that it may have.
void bits_at_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  constexpr Int128 kMostBits = 1'000'000'000;
  ResultRows<std::string> out(result, count);
  for (size_t row = 0; row < count; ++row) {
    const Int128 low = arguments[1].value_at(row).as_integer();
    const Int128 high = arguments[2].value_at(row).as_integer();
    if (high < low || high - low >= kMostBits)
      fail(ErrorKind::OutOfRange, "bitstring_agg takes a range of 1 to {} integers", kMostBits);
    std::string bits(high - low + 1, '0');
    const Value list = arguments[0].value_at(row);
    for (const Value& item : list.children()) {
      if (item.is_null()) continue;
      if (item.as_integer() < low || item.as_integer() > high)
        fail(ErrorKind::OutOfRange, "bitstring_agg has {}, which is not from {} to {}", item.as_integer(),
             low, high);
      bits[item.as_integer() - low] = '1';
    }
    out.set(row, bits);
  }
}

}  // namespace

void add_bit_string_functions(FunctionTable& table) {
  using enum TypeId;
  const auto add_count = [&](FunctionTable::Names names, int64_t (*count)(Bits)) {
    table.add(names, of_bits({Bit}, BigInt, row_kernel(count)));
  };
  add_count({"length", "len", "bit_length", "char_length", "character_length"},
            [](Bits bits) { return std::ssize(bits); });
  add_count({"octet_length"}, [](Bits bits) { return (std::ssize(bits) + 7) / 8; });
  add_count({"bit_count"}, [](Bits bits) { return std::ranges::count(bits, '1'); });
  table.add({"&"}, combining_bits(std::bit_and<>()));
  table.add({"|"}, combining_bits(std::bit_or<>()));
  table.add({"xor"}, combining_bits(std::bit_xor<>()));
  table.add({"~"}, of_bits({Bit}, Bit, row_kernel([](Bits bits) {
                             std::string flipped(bits);
                             for (char& bit : flipped) bit ^= 1;
                             return flipped;
                           })));
  table.add({">>"}, of_bits({Bit, Integer}, Bit, row_kernel([](Bits bits, int32_t distance) {
                              return shifted_bits(bits, distance < 0 ? INT32_MAX : distance);
                            })));
  table.add({"<<"}, of_bits({Bit, Integer}, Bit, row_kernel([](Bits bits, int32_t distance) {
                              if (distance < 0)
                                fail(ErrorKind::OutOfRange, "Cannot shift left by {}", distance);
                              return shifted_bits(bits, -int64_t{distance});
                            }),
                            true));
  table.add({"bits at"}, [](ScalarFunction& call) {
    call.result_type = Bit;
    call.can_fail = true;
    call.kernel = bits_at_kernel;
    return match_parameters(call, {LogicalType::list(BigInt), BigInt, BigInt});
  });
  table.add({"bitstring"}, bind_bitstring)
      .doc("bits, length", "The bits after as many zeros as make up the length.", "bitstring('101', 5)",
           "00101");
  table
      .add({"get_bit"}, {Bit, Integer}, Integer,
           row_kernel([](Bits bits, int32_t index) { return bits[checked_bit(bits, index)] - '0'; }),
           Failure::Possible)
      .doc("bits, index", "The bit at an index, from 0 on the left.", "get_bit('100'::BIT, 0)", "1");
  table.add({"set_bit"}, {Bit, Integer, Integer}, Bit, row_kernel(with_bit), Failure::Possible)
      .doc("bits, index, value", "The bits with that one changed.", "set_bit('100'::BIT, 2, 1)", "101");
  table
      .add({"bit_position"}, {Bit, Bit}, Integer,
           row_kernel([](Bits part, Bits bits) { return static_cast<int32_t>(bits.find(part) + 1); }))
      .doc("part, bits", "Where the part first starts, from 1, or else 0.",
           "bit_position('1'::BIT, '001'::BIT)", "3");
}

}  // namespace thresher
