#pragma once

#include <vector>

#include "formats/parquet/footer.h"

// What a footer says, as the rows of `parquet_schema` and its like. They have DuckDB's columns and
// spellings, apart from the first column, which is the file's name.

namespace thresher::parquet {

using FooterRows = std::vector<std::vector<Value>>;

const std::vector<Field>& schema_row_fields();
/// Returns a row for each element of the schema.
FooterRows schema_rows(const Footer& footer);

const std::vector<Field>& chunk_row_fields();
/// Returns a row for each column chunk of a row group. Raises `Corruption`.
FooterRows chunk_rows(const Footer& footer, size_t row_group);

const std::vector<Field>& pair_row_fields();
/// Returns a row for each key and value that the writer has noted.
FooterRows pair_rows(const Footer& footer);

const std::vector<Field>& file_row_fields();
/// Returns one row.
FooterRows file_rows(const Footer& footer, uint64_t file_size);

}  // namespace thresher::parquet
