#pragma once

#include "formats/xlsx/cell.h"
#include "formats/xlsx/zip_archive.h"
#include "vector/vector.h"

namespace thresher::xlsx {

/// What the sheets of a file have in common. Raises `Corruption`.
struct Workbook {
  struct Sheet {
    std::string name;
    std::string part;
    bool is_hidden = false;
  };

  explicit Workbook(ZipArchive& archive);

  /// The sheet of that name, in any case, or without a name the first that is not hidden.
  const Sheet& sheet(const std::optional<std::string>& name) const;

  std::vector<Sheet> sheets;
  bool counts_from_1904 = false;
  /// Whether COPY wrote it, so that each of its rows is meant as one.
  bool is_ours = false;
  /// For each style, what it shows a number as. `Fraction` stands for any plain number.
  std::vector<CellType> styles;
  /// Flat.
  Vector shared_strings;
};

}  // namespace thresher::xlsx
