#include "adbc/client.h"

#include "base/error.h"
#include "formats/arrow/arrow_export.h"
#include "syntax/printer.h"

namespace thresher::adbc {

namespace {

constexpr std::string_view kAutocommit = "adbc.connection.autocommit";
constexpr std::string_view kCatalog = "adbc.connection.catalog";
constexpr std::string_view kSchema = "adbc.connection.db_schema";
constexpr std::string_view kIsolation = "adbc.connection.transaction.isolation_level";

}  // namespace

bool flag_option(std::string_view key, std::string_view value) {
  if (value != "true" && value != "false")
    fail(ErrorKind::InvalidInput, "The option {} is 'true' or 'false', not '{}'", key, value);
  return value == "true";
}

void ClientDatabase::set_option(const std::string& key, const std::string& value) {
  constexpr std::string_view kScheme = "thresher:///";
  const bool is_path = key == "uri" || key == "path";
  if (database && (is_path || key == "read_only"))
    throw Misuse(Status::InvalidState,
                 fmt::format("The option {} must be set before the database opens", key));
  if (database) {
    database->set(key, value);
  } else if (is_path) {
    request.path = value.substr(value.starts_with(kScheme) ? kScheme.size() : 0);
  } else if (key == "read_only") {
    request.is_read_only = flag_option(key, value);
  } else {
    request.settings.emplace_back(key, value);
  }
}

void Client::open(const ClientDatabase& database) {
  if (!database.database) throw Misuse(Status::InvalidState, "The database is not initialized");
  session_ = std::make_unique<Session>(database.database);
  for (const auto& [key, value] : std::exchange(waiting_, {})) set_option(key, value);
}

Session& Client::session() {
  if (!session_) throw Misuse(Status::InvalidState, "The connection is not initialized");
  return *session_;
}

void Client::set_option(const std::string& key, const std::string& value) {
  if (!session_) {
    waiting_.emplace_back(key, value);
  } else if (key == kAutocommit) {
    const bool commits_each = flag_option(key, value);
    if (commits_each && !commits_each_) end_transaction("COMMIT");
    commits_each_ = commits_each;
  } else if (key == kCatalog || key == kSchema) {
    const std::string name = syntax::name_to_sql(value);
    session_->set("schema", key == kCatalog ? name + ".main" : name);
  } else if (key == kIsolation) {
    if (value.ends_with(".serializable") || value.ends_with(".linearizable"))
      fail(ErrorKind::NotImplemented, "Not supported: {}. Transactions have snapshot isolation", value);
  } else if (key.starts_with("adbc.")) {
    fail(ErrorKind::NotImplemented, "Not supported: the connection option {}", key);
  } else {
    session_->set(key, value);
  }
}

std::string Client::option(std::string_view key) {
  if (key == kAutocommit) return commits_each_ ? "true" : "false";
  if (key != kCatalog && key != kSchema)
    throw Misuse(Status::NotFound, fmt::format("There is no connection option {}", key));
  const char* sql = key == kCatalog ? "SELECT current_database()" : "SELECT current_schema()";
  return boxed(session().execute(parse_statements(sql)[0]))[0][0].as_string();
}

void Client::end_transaction(const std::string& sql) {
  if (commits_each_) throw Misuse(Status::InvalidState, sql + " needs autocommit to be off");
  if (session().has_transaction()) session().run(parse_statements(sql)[0]);
}

Cursor Client::execute(const Statement& statement, HostNames* host) {
  if (!commits_each_ && !session().has_transaction() &&
      !std::holds_alternative<syntax::TransactionControl>(statement.tree->node))
    session().run(parse_statements("BEGIN")[0]);
  return session().execute(statement, host);
}

Cursor Client::execute(const std::string& sql, Parameters parameters, HostNames* host) {
  Statement statement = parse_statements(sql)[0];
  statement.parameters = std::move(parameters);
  return execute(statement, host);
}

std::string table_to_sql(std::string_view catalog, std::string_view schema, std::string_view table) {
  std::string sql;
  for (const std::string_view part : {catalog, schema}) {
    if (!part.empty()) sql += syntax::name_to_sql(part) + '.';
  }
  return sql + syntax::name_to_sql(table);
}

void export_rows(Cursor rows, std::vector<Field> fields, ArrowArrayStream* out) {
  export_arrow_stream(
      std::move(fields), [cursor = std::make_shared<Cursor>(std::move(rows))] { return cursor->next(); },
      out);
}

void export_fields(std::span<const Field> fields, ArrowSchema* out) {
  Owned<ArrowSchema> schema = export_arrow_schema(fields);
  *out = std::exchange(static_cast<ArrowSchema&>(schema), ArrowSchema{});
}

}  // namespace thresher::adbc
