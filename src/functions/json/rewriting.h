#pragma once

#include "functions/json/document.h"

namespace thresher {

/// The kernel that parses each row of its one argument, and gives what `write` makes of the document.
inline ScalarKernel rewriting_kernel(void (*write)(Json, TextBuffer&)) {
  return [write](std::span<const Vector> arguments, size_t count, Vector& result) {
    JsonReader reader;
    write_texts(count, result, [&](size_t row, TextBuffer& out) {
      write(reader.read(arguments[0].at<StringView>(row).text()), out);
    });
  };
}

}  // namespace thresher
