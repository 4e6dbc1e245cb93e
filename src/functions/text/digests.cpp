#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include <array>

#include "base/unaligned.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/text_kernel.h"

namespace thresher {
namespace {

using Md5 = std::array<uint8_t, MD5_DIGEST_LENGTH>;

const uint8_t* bytes_of(Text text) { return reinterpret_cast<const uint8_t*>(text.data()); }

/// `digest` is one of libmd's functions that write `size` bytes as hexadecimal digits.
ScalarKernel hexadecimal_kernel(char* (*digest)(const uint8_t*, size_t, char*), size_t size) {
  return text_kernel([=](TextBuffer& out, Text text) {
    std::array<char, SHA256_DIGEST_STRING_LENGTH> digits;
    out += Text(digest(bytes_of(text), text.size(), digits.data()), 2 * size);
  });
}

ScalarKernel md5_half_kernel(size_t first_byte) {
  return row_kernel([first_byte](Text text) {
    MD5_CTX context;
    Md5 digest;
    MD5Init(&context);
    MD5Update(&context, bytes_of(text), text.size());
    MD5Final(digest.data(), &context);
    return load_unaligned<uint64_t>(&digest[first_byte]);
  });
}

FunctionTable& add_digest(FunctionTable& table, std::string_view name, TypeId result,
                          const ScalarKernel& kernel) {
  return table.add({name}, {TypeId::Varchar}, result, kernel).add({name}, {TypeId::Blob}, result, kernel);
}

}  // namespace

void add_digest_functions(FunctionTable& table) {
  using enum TypeId;
  add_digest(table, "md5", Varchar, hexadecimal_kernel(MD5Data, MD5_DIGEST_LENGTH))
      .doc("text", "The MD5 digest of a text or a blob.", "md5('a')", "0cc175b9c0f1b6a831c399e269772661");
  add_digest(table, "md5_number_upper", UBigInt, md5_half_kernel(0))
      .doc("text", "Its first 8 bytes as a number.", "md5_number_upper('a')", "12157170054180749580");
  add_digest(table, "md5_number_lower", UBigInt, md5_half_kernel(8))
      .doc("text", "Its last 8 bytes as a number.", "md5_number_lower('a')", "7000413967451013937");
  add_digest(table, "sha1", Varchar, hexadecimal_kernel(SHA1Data, SHA1_DIGEST_LENGTH))
      .doc("text", "The SHA-1 digest of a text or a blob.", "sha1('a')[:12]", "86f7e437faa5");
  add_digest(table, "sha256", Varchar, hexadecimal_kernel(SHA256Data, SHA256_DIGEST_LENGTH))
      .doc("text", "The SHA-256 digest of a text or a blob.", "sha256('a')[:12]", "ca978112ca1b");
}

}  // namespace thresher
