#pragma once

#include "formats/files/file_writer.h"
#include "lake/table_edit.h"

// The Parquet files that hold a table's new rows.
namespace thresher::lake {

/// The type in which a table of the format holds the values of a new column. Raises if it has none.
LogicalType column_type_for(const Field& column, Format format);

/// The indices of the fields that the files have.
std::vector<size_t> written_fields(const Snapshot& table, const WriteRules& rules);
/// For rows of those fields in their `parquet_storage_type`, followed by the texts of their partition keys.
WriteOptions data_file_options(const Snapshot& table, const WriteRules& rules);

/// The type of the values whose texts are a partition's key. Raises if we cannot compute them.
LogicalType partition_key_type(const Snapshot& table, const PartitionField& partition);

/// Reads what the table's metadata will say of the files from their footers.
std::vector<WrittenFile> describe_files(std::span<const FileWriter::SharedFile> files, const Snapshot& table,
                                        const WriteRules& rules, FileAccess& access);

}  // namespace thresher::lake
