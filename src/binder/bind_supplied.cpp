#include "base/error.h"
#include "binder/common_tables.h"
#include "binder/descriptions.h"
#include "binder/relations.h"
#include "plan/supplied_table.h"

namespace thresher {

BoundQuery bind_supplied(const syntax::NamedTable& table, size_t offset, const Environment& environment) {
  if (environment.common_tables != nullptr) {
    if (auto rows = environment.common_tables->read(table.name)) return std::move(*rows);
  }
  StatementContext& statement = environment.statement;
  const SuppliedTable& supplied = *table.supplied;
  if (supplied.source) return scan_source(supplied.source, statement.ids());
  if (!supplied.query) return constant_rows(supplied.fields, {}, statement.ids());
  try {
    const StatementContext::Expansion expansion(statement);
    if (!supplied.is_shared) return bind_query(*supplied.query, {statement});
    uint32_t& subplan = statement.subplan_of(supplied);
    if (subplan == 0) subplan = statement.share(bind_query(*supplied.query, {statement}));
    return statement.read_shared(subplan);
  } catch (const Error& error) {
    // Its place is in another text.
    throw Error(error.kind(), error.what(), offset);
  }
}

}  // namespace thresher
