#pragma once

#include "storage/column_chunk.h"
#include "storage/file/node.h"

// Columns as the leaves of a database file. An encoded page is the same bytes there as in memory.

namespace thresher::file {

using DictionaryPtr = std::shared_ptr<const TableDictionary>;

/// Returns the leaf of a chunk with its zone map and children, and appends the dictionaries that they use.
Contents write_chunk(const ColumnChunk& chunk, std::vector<DictionaryPtr>& dictionaries);
/// `dictionary` gives each dictionary in the same order, with this type. The result lacks its statistics, and
/// its pages never spill.
ColumnChunk read_chunk(const Contents& leaf, const LogicalType& type,
                       const std::function<DictionaryPtr(const LogicalType&)>& dictionary);

Contents write_dictionary(const TableDictionary& dictionary);
DictionaryPtr read_dictionary(const Contents& leaf, const LogicalType& type);

void write_statistics(const ColumnStatistics& statistics, Node& node);
ColumnStatistics read_statistics(NodeReader& node, const LogicalType& type);

}  // namespace thresher::file
