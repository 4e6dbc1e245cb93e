#pragma once

#include <string_view>
#include <vector>

#include "syntax/statements.h"

namespace thresher::syntax {

/// Parses statements separated by semicolons. Throws a `Parser` error at a mistake, and a `NotImplemented`
/// error at a part of the dialect that the engine lacks.
std::vector<Statement> parse(std::string_view sql);
/// The same for the name of one type.
TypeName parse_type(std::string_view text);

/// Parses qualified names that are separated by commas, as in a search path.
std::vector<QualifiedName> parse_names(std::string_view text);

/// Parses one term of PARTITIONED BY.
PartitionTerm parse_partition_term(std::string_view text);

// These parse the parts of a stored definition.

ExpressionPtr parse_expression(std::string_view text);
QueryPtr parse_query(std::string_view text);
/// Takes what `Macro::text` holds.
Macro parse_macro(std::string_view text);

}  // namespace thresher::syntax
