#pragma once

#include <map>

#include "lake/tree.h"

namespace thresher::lake {

/// The bytes of an object container file, for a schema whose unions are a null and one type. The fields of a
/// record are taken from an object by name, or from an array by position. Raises `Corruption` if a value does
/// not fit.
std::string encode_avro(const Tree& schema, std::map<std::string, std::string> metadata,
                        std::span<const Tree> records);

}  // namespace thresher::lake
