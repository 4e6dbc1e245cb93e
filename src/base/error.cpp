#include "base/error.h"

namespace thresher {

void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args arguments,
                 std::optional<size_t> query_offset) {
  throw Error(kind, fmt::vformat(format, arguments), query_offset);
}

}  // namespace thresher
