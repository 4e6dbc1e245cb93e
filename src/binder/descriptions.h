#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binder/statement_context.h"

namespace thresher {

/// What DESCRIBE says of a column.
struct ColumnDescription {
  std::string name;
  LogicalType type;
  /// "YES" or "NO".
  Value is_nullable;
  /// "PRI", "UNI" or NULL.
  Value key;
  /// As SQL, or NULL.
  Value default_value;
};

/// A column that comes straight from a table has that table's rules.
std::vector<ColumnDescription> describe_columns(const BoundQuery& query, StatementContext& statement);

/// A row may stop short of the last fields, which are then NULL.
BoundQuery constant_rows(const std::vector<Field>& fields, const BoxedRows& rows, IdSource& ids);

}  // namespace thresher
