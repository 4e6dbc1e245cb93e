#pragma once

#include <cstdio>

#include "api/cursor.h"

namespace thresher::shell {

// Each prints a result as it is read, and nothing if the query fails before its first rows.

/// Aligned columns, then the row count.
void print_table(Cursor& result, std::FILE* out);
/// RFC 4180 with a header and "\n" line ends. NULL is an empty field, and the empty string `""`.
void print_csv(Cursor& result, std::FILE* out);
/// An array with one object per row.
void print_json(Cursor& result, std::FILE* out);

/// Raises an IO error if the text cannot be written.
void write_text(std::string_view text, std::FILE* out);

}  // namespace thresher::shell
