#include "io/arrow/stream_storage.h"

#include <arrow/c/abi.h>

namespace thresher {

ArrowArrayStream* new_arrow_stream() { return new ArrowArrayStream{}; }

void delete_arrow_stream(ArrowArrayStream* stream) {
  if (stream->release != nullptr) stream->release(stream);
  delete stream;
}

}  // namespace thresher
