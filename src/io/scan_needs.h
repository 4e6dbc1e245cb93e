#pragma once

#include <map>
#include <string>
#include <vector>

#include "expr/expression.h"

namespace thresher {

/// The parts of a value that a query looks at. The other fields of a struct may be read as NULL.
struct NeededParts {
  bool is_whole = false;
  std::map<std::string, NeededParts> fields;
};

/// What a plan will ask of a source.
struct ScanNeeds {
  struct Column {
    size_t field;
    /// What the filters call it.
    ColumnId id;
    NeededParts parts;
  };

  std::vector<Column> columns;
  /// The scan applies these, so the source may leave out rows that they reject. They may refer to other
  /// columns.
  ExprList filters;
};

}  // namespace thresher
