#include "api/display_width.h"

#include <utf8proc.h>

namespace thresher {

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code_point);
    width += length > 0 ? utf8proc_charwidth(code_point) : 1;
    text.remove_prefix(length > 0 ? length : 1);
  }
  return width;
}

}  // namespace thresher
