#pragma once

#include "catalog/entry.h"
#include "catalog/stored_type.h"

namespace thresher {

// Catalog entries as the JSON that docs/format-definitions.md describes. It has all but a table's rows.

/// Raises for an entry that holds data or functions of the host program.
std::string write_definition(const CatalogEntry& entry);

/// Leaves `TableEntry::rows` null. Raises an IO error for anything that `write_definition` does not write.
CatalogEntry read_definition(std::string_view text);

}  // namespace thresher
