#pragma once

struct ArrowArrayStream;

namespace thresher {

/// Room for a stream, for layers that do not see Arrow's headers.
ArrowArrayStream* new_arrow_stream();
/// Releases the stream, unless a consumer has taken it, and frees the room.
void delete_arrow_stream(ArrowArrayStream* stream);

}  // namespace thresher
