#pragma once

// The structures of Arrow's C data and stream interfaces, in which data enters and leaves the engine:
// https://arrow.apache.org/docs/format/CDataInterface.html
// The guards are the ones that the specification names, so any other library's copy may be included as well.

#include <cstdint>

extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif
}

namespace thresher {

/// An `ArrowSchema`, `ArrowArray` or `ArrowArrayStream` that is released when it is destroyed, unless a
/// consumer has taken it over.
template <typename Structure>
struct Owned : Structure {
  Owned() : Structure{} {}
  Owned(Owned&& other) noexcept : Structure(other) { other.release = nullptr; }
  Owned& operator=(Owned other) noexcept {
    const Structure previous = *this;
    static_cast<Structure&>(*this) = other;
    static_cast<Structure&>(other) = previous;
    return *this;
  }
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace thresher
