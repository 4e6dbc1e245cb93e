#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/text/cell_evidence.h"

namespace thresher {

/// A column of a file that is text although a user would take it for numbers, or for dates.
struct NumericText {
  /// The column's name, and then those of the struct fields that lead to the values.
  std::vector<std::string> path;
  /// Says which cell makes it text, and how to read it otherwise. May read the file up to that cell.
  std::function<std::string()> explain;

  /// `evidence` is of a column of a text file whose format `seems_numeric`.
  static NumericText of_numbers(std::vector<std::string> path, const CellEvidence& evidence, bool is_json);
  /// For a column of a CSV file that has mostly dates such as `example`.
  static NumericText of_dates(const std::string& name, const std::string& file, const std::string& example);
};

/// Whether a date or a timestamp is spelled so that the order of such texts is that of their values.
inline bool orders_as_text(std::string_view date) {
  constexpr size_t kIsoDateSize = 10;
  int32_t days = 0;
  return read_iso_date(date.substr(0, kIsoDateSize), days);
}

}  // namespace thresher
