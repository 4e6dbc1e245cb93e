#pragma once

#include "formats/files/format_reader.h"

namespace thresher {

/// Opens one file, which is then a table of one split.
using OpenFile = TablePtr (*)(const FileEntry& file, const ReadOptions& options, FileAccess& access);

/// The columns of such a table that are text but would pass for numbers or dates.
using FindNumericTexts = std::span<const NumericText> (*)(const Table& file);

/// The reader of a format whose files state their own columns, so that nothing has to be guessed.
std::unique_ptr<FormatReader> make_stated_schema_reader(OpenFile open_file,
                                                        FindNumericTexts find_texts = nullptr);

}  // namespace thresher
