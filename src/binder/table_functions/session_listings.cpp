// The table functions that list what a session has, besides its catalogs.

#include "binder/system_rows.h"
#include "binder/table_functions.h"
#include "types/value_text.h"

namespace thresher {

namespace {

BoundQuery bind_session_listing(const syntax::TableFunction& function, const Environment& environment) {
  refuse_arguments(function.call);
  const SessionValues& session = environment.statement.context().session;
  if (function.call.name == "duckdb_variables") {
    SystemRows variables("name TEXT, value TEXT, type TEXT", environment.statement);
    for (const auto& [name, value] : session.variables)
      variables.add({name, value_text(value), value.type().to_string()});
    return variables.finish();
  }
  SystemRows settings("name TEXT, value TEXT, description TEXT, input_type TEXT", environment.statement);
  for (const std::string& name : session.setting_names()) {
    const Value value = session.setting(name);
    settings.add({name, value_text(value), {}, value.type().to_string()});
  }
  return settings.finish();
}

}  // namespace

TableFunction session_listing_function() {
  return {{"duckdb_settings", "duckdb_variables"}, bind_session_listing};
}

}  // namespace thresher
