#pragma once

#include <functional>

#include "io/table_source.h"
#include "io/text/text_file.h"

namespace thresher {

/// Makes columns of the records of each window that it takes.
class RecordParser : public RecordTaker {
 public:
  /// Of the last window.
  virtual size_t row_count() const = 0;
  /// As `MorselReader::read`, with rows counted from the start of that window. Raises `BadRecord`.
  virtual void read(size_t slot, size_t first_row, size_t count, Rows wanted, Vector& out) = 0;
};

using MakeRecordParser = std::function<std::unique_ptr<RecordParser>(std::span<const size_t> columns)>;

TableSourcePtr make_text_source(std::shared_ptr<const TextFile> file, std::vector<Field> fields,
                                MakeRecordParser make_parser);

}  // namespace thresher
