#include "base/unaligned.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/text_kernel.h"
#include "kernels/message_digest.h"
#include "types/unsigned_huge.h"

namespace thresher {
namespace {

Array<uint8_t> digests_of(DigestAlgorithm algorithm, const Vector& texts, size_t count) {
  const Array<StringView> repeated(texts.is_constant() ? count : 0, texts.at<StringView>(0));
  Array<uint8_t> digests(count * digest_size(algorithm));
  digest_messages(algorithm, {texts.is_constant() ? repeated.data() : texts.values<StringView>(), count},
                  digests.data());
  return digests;
}

ScalarKernel hexadecimal_kernel(DigestAlgorithm algorithm) {
  return [algorithm](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Array<uint8_t> digests = digests_of(algorithm, arguments[0], count);
    auto* out = result.reset<StringView>(result.type(), count);
    char* const digits = result.heap().allocate(2 * digests.size());
    const auto digit = [](uint8_t value) { return static_cast<char>(value + (value < 10 ? '0' : 'a' - 10)); };
    const uint8_t* bytes = digests.data();
    for (size_t i = 0, size = digests.size(); i < size; ++i) {
      const uint8_t byte = bytes[i];
      digits[2 * i] = digit(byte >> 4);
      digits[2 * i + 1] = digit(byte & 15);
    }
    const auto length = static_cast<uint32_t>(2 * digest_size(algorithm));
    for (size_t row = 0; row < count; ++row)
      out[row] = StringView::from_padded(digits + row * length, length);
  };
}

ScalarKernel md5_half_kernel(size_t first_byte) {
  return [first_byte](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Array<uint8_t> digests = digests_of(DigestAlgorithm::Md5, arguments[0], count);
    auto* out = result.reset<uint64_t>(result.type(), count);
    for (size_t row = 0; row < count; ++row)
      out[row] = load_unaligned<uint64_t>(&digests[row * digest_size(DigestAlgorithm::Md5) + first_byte]);
  };
}

void md5_number_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  const Array<uint8_t> digests = digests_of(DigestAlgorithm::Md5, arguments[0], count);
  auto* out = result.reset<Int128>(result.type(), count);
  for (size_t row = 0; row < count; ++row)
    out[row] = stored_of_unsigned(load_unaligned<UInt128>(&digests[row * sizeof(UInt128)]));
}

FunctionTable& add_digest(FunctionTable& table, std::string_view name, TypeId result,
                          const ScalarKernel& kernel) {
  return table.add({name}, {TypeId::Varchar}, result, kernel).add({name}, {TypeId::Blob}, result, kernel);
}

}  // namespace

void add_digest_functions(FunctionTable& table) {
  using enum TypeId;
  add_digest(table, "md5", Varchar, hexadecimal_kernel(DigestAlgorithm::Md5))
      .doc("text", "The MD5 digest of a text or a blob.", "md5('a')", "0cc175b9c0f1b6a831c399e269772661");
  add_digest(table, "md5_number", UHugeInt, md5_number_kernel)
      .doc("text", "That digest as a number.", "md5_number('a')", "129134844867590561315626153795017621772");
  add_digest(table, "md5_number_upper", UBigInt, md5_half_kernel(0))
      .doc("text", "Its first 8 bytes as a number.", "md5_number_upper('a')", "12157170054180749580");
  add_digest(table, "md5_number_lower", UBigInt, md5_half_kernel(8))
      .doc("text", "Its last 8 bytes as a number.", "md5_number_lower('a')", "7000413967451013937");
  add_digest(table, "sha1", Varchar, hexadecimal_kernel(DigestAlgorithm::Sha1))
      .doc("text", "The SHA-1 digest of a text or a blob.", "sha1('a')[:12]", "86f7e437faa5");
  add_digest(table, "sha256", Varchar, hexadecimal_kernel(DigestAlgorithm::Sha256))
      .doc("text", "The SHA-256 digest of a text or a blob.", "sha256('a')[:12]", "ca978112ca1b");
}

}  // namespace thresher
