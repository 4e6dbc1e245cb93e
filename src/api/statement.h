#pragma once

#include <memory>
#include <string>
#include <vector>

#include "binder/bind_context.h"
#include "syntax/statements.h"

namespace thresher {

/// A parsed statement with the values of its parameters.
struct Statement {
  /// The text that its errors point into. Empty if it was not parsed.
  std::shared_ptr<const std::string> sql;
  std::shared_ptr<const syntax::Statement> tree;
  /// Exactly those that the tree needs, or running it raises.
  Parameters parameters;

  /// The query that it is or that it explains, if any. Such a statement changes nothing but sequences.
  syntax::QueryPtr query() const;
  /// Whether it writes and also gives rows, as EXPLAIN ANALYZE and RETURNING do.
  bool writes_and_gives_rows() const;
};

/// Parses statements separated by semicolons.
std::vector<Statement> parse_statements(std::string sql);

}  // namespace thresher
