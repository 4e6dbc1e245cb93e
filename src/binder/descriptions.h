#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binder/statement_context.h"

namespace thresher {

/// What DESCRIBE and information_schema say of a column.
struct ColumnDescription {
  std::string name;
  LogicalType type;
  /// "YES" or "NO".
  Value is_nullable;
  /// As SQL, or NULL.
  Value default_value;
};

/// A column that comes straight from a table has that table's rules.
std::vector<ColumnDescription> describe_columns(const BoundQuery& query, StatementContext& statement);

/// A row may stop short of the last fields, which are then NULL.
BoundQuery constant_rows(const std::vector<Field>& fields, const BoxedRows& rows, IdSource& ids);

}  // namespace thresher
