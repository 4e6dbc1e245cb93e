#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <optional>
#include "formats/arrow/array_layout.h"
#include "thresher/hasher.h"

namespace thresher {

/// Folds `count` rows, from `first` on, of an array that has passed `has_layout` into as many hashes, as
/// `fold_key` does for its vectors. Common layouts are hashed where they lie, which takes less time than
/// making vectors of them does. With a `seed`, the hashes start as that, and need not be initialized.
void fold_array(const Hasher& hasher, const ArrayLayout& layout, std::string_view column_name,
                const ArrowArray& array, size_t first, size_t count, std::optional<uint64_t> seed,
                uint64_t* hashes);

}  // namespace thresher
