// Functions that give another value each time, or none, and those that read UUIDs.

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <random>

#include <atomic>
#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"

namespace thresher {

namespace {

// Counted from the last bit of a UUID, as RFC 9562 lays it out.
constexpr int kVariantShift = 62;
constexpr int kVersionShift = 76;
constexpr int kTimeShift = 80;

/// The generator xoshiro256++ of Blackman and Vigna, which each thread seeds with 256 bits of its own.
uint64_t random_bits() {
  thread_local std::array<uint64_t, 4> state = [] {
    std::random_device device;
    std::array<uint64_t, 4> seed;
    for (uint64_t& word : seed) word = uint64_t{device()} << 32 | device();
    return seed;
  }();
  auto& [a, b, c, d] = state;
  const uint64_t bits = std::rotl(a + d, 23) + a;
  state = {a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 17, std::rotl(d ^ b, 45)};
  return bits;
}

double random_fraction() { return static_cast<double>(random_bits() >> 11) * 0x1p-53; }

UInt128 random_uuid_bits(unsigned version) {
  const UInt128 bits = UInt128{random_bits()} << 64 | random_bits();
  const UInt128 fixed = UInt128{15} << kVersionShift | UInt128{3} << kVariantShift;
  return (bits & ~fixed) | UInt128{version} << kVersionShift | UInt128{2} << kVariantShift;
}

Int128 random_uuid() { return static_cast<Int128>(random_uuid_bits(4)) ^ kInt128Min; }

void timed_uuids(std::span<const Vector> /*arguments*/, size_t count, Vector& result) {
  const auto millis = std::chrono::duration_cast<std::chrono::milliseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  std::generate_n(result.reset<Int128>(result.type(), count), count, [millis] {
    const UInt128 random_part = random_uuid_bits(7) & ((UInt128{1} << kTimeShift) - 1);
    return static_cast<Int128>(static_cast<UInt128>(millis.count()) << kTimeShift | random_part) ^ kInt128Min;
  });
}

uint32_t version_of(Int128 uuid) { return static_cast<uint32_t>(uuid >> kVersionShift & 15); }

int64_t instant_of_uuid(Int128 uuid) {
  if (version_of(uuid) != 7)
    fail(ErrorKind::InvalidInput, "Only a UUID of version 7 holds a time, and this is of version {}",
         version_of(uuid));
  return static_cast<int64_t>(static_cast<UInt128>(uuid ^ kInt128Min) >> kTimeShift) * 1000;
}

Overload generator(TypeId type, const ScalarKernel& kernel) {
  return [=](ScalarFunction& call) {
    call.result_type = type;
    call.kernel = kernel;
    call.is_volatile = true;
    return call.arguments.empty();
  };
}

/// The values of SplitMix64 from the argument on, as fractions.
bool bind_seeded_random(ScalarFunction& call) {
  call.result_type = TypeId::Double;
  call.is_volatile = true;
  call.kernel = [drawn = std::make_shared<std::atomic<uint64_t>>(0)](std::span<const Vector> arguments,
                                                                     size_t count, Vector& result) {
    const auto mixed = [](uint64_t bits) {
      bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
      bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
      return bits ^ bits >> 31;
    };
    const uint64_t start = mixed(arguments[0].at<uint64_t>(0));
    uint64_t place = drawn->fetch_add(count);
    std::generate_n(result.reset<double>(result.type(), count), count, [&] {
      return static_cast<double>(mixed(start + ++place * 0x9E37'79B9'7F4A'7C15) >> 11) * 0x1p-53;
    });
  };
  return match_parameters(call, {TypeId::UBigInt});
}

bool bind_error(ScalarFunction& call) {
  call.kernel = [](std::span<const Vector> arguments, size_t /*count*/, Vector& /*result*/) {
    fail(ErrorKind::InvalidInput, "{}", arguments[0].at<StringView>(0).text());
  };
  call.can_fail = true;
  return match_parameters(call, {TypeId::Varchar});
}

}  // namespace

void add_volatile_functions(FunctionTable& table) {
  using enum TypeId;
  table.add({"random"}, generator(Double, row_kernel(random_fraction)))
      .doc("", "A random number from 0, and below 1.", "random() < 1", "true");
  table.add({"seeded random"}, bind_seeded_random);
  table.add({"uuid", "uuidv4", "gen_random_uuid"}, generator(Uuid, row_kernel(random_uuid)))
      .doc("", "A random UUID.", "uuid() = uuid()", "false");
  table.add({"uuidv7"}, generator(Uuid, timed_uuids))
      .doc("", "A random UUID that starts with the time.", "uuid_extract_version(uuidv7())", "7");
  table.add({"uuid_extract_version"}, {Uuid}, UInteger, row_kernel(version_of))
      .doc("uuid", "Its version.", "uuid_extract_version(uuid())", "4");
  table.add({"uuid_extract_timestamp"}, {Uuid}, TimestampTz, row_kernel(instant_of_uuid), Failure::Possible)
      .doc("uuid", "The time in a UUID of version 7.",
           "uuid_extract_timestamp('019482e4-1441-7aad-8127-eec99573b0a0')", "2025-01-20 08:46:13.057+00");
  table.add({"error"}, bind_error)
      .doc("message", "Raises an error.", "CASE WHEN 1 > 2 THEN error('too large') ELSE 1 END", "1");
}

}  // namespace thresher
