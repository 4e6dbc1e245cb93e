#pragma once

#include "adbc/client.h"

// The results whose schemas ADBC fixes. Each is a query of the system views.
namespace thresher::adbc {

/// Without `codes`, all that is known.
void export_info(Client& client, std::optional<std::span<const uint32_t>> codes, ArrowArrayStream* out);
void export_table_types(Client& client, ArrowArrayStream* out);

/// The names are patterns as LIKE takes them. Null matches all.
struct ObjectFilter {
  /// 1 for catalogs, 2 for schemas too, 3 for tables too, and 0 for everything.
  int depth;
  const char* catalog;
  const char* schema;
  const char* table;
  /// Ends with a null.
  const char** table_types;
  const char* column;
};
void export_objects(Client& client, const ObjectFilter& filter, ArrowArrayStream* out);

}  // namespace thresher::adbc
