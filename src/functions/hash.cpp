#include "kernels/hash.h"

#include <numeric>

#include "functions/families.h"
#include "functions/function_table.h"

namespace thresher {
namespace {

bool bind_hash(ScalarFunction& call) {
  if (call.arguments.empty()) return false;
  std::vector<size_t> channels(call.arguments.size());
  std::iota(channels.begin(), channels.end(), 0);
  take_arguments_as_they_are(call);
  call.result_type = TypeId::UBigInt;
  call.propagates_nulls = false;
  call.kernel = [channels](std::span<const Vector> arguments, size_t count, Vector& result) {
    hash_keys(stable_hasher(), 0, arguments, channels, Rows::all(count),
              result.reset<uint64_t>(result.type(), count));
  };
  return true;
}

}  // namespace

void add_hash_function(FunctionTable& table) {
  table.add({"hash"}, bind_hash, Sees::Forms);
  table.doc("value, ...", "A hash of the values that stays the same from run to run.", "hash(1) = hash(1)",
            "true");
}

}  // namespace thresher
