#pragma once

#include <stdexcept>

#include "adbc/interface.h"
#include "api/open_database.h"
#include "api/session.h"

namespace thresher::adbc {

/// A call that ADBC's own rules forbid.
struct Misuse : std::runtime_error {
  Misuse(Status code, const std::string& message) : std::runtime_error(message), status(code) {}
  Status status;
};

bool flag_option(std::string_view key, std::string_view value);

/// What ADBC calls a database.
struct ClientDatabase {
  /// Takes `uri` or `path`, `read_only`, or any setting.
  void set_option(const std::string& key, const std::string& value);

  DatabaseRequest request;
  /// Null until it is initialized.
  std::shared_ptr<Database> database;
};

/// What ADBC calls a connection.
class Client {
 public:
  void open(const ClientDatabase& database);
  void set_option(const std::string& key, const std::string& value);
  std::string option(std::string_view key);
  /// With "COMMIT" or "ROLLBACK".
  void end_transaction(const std::string& sql);

  Session& session();
  /// Runs the statement in the client's transaction, which it begins if need be.
  Cursor execute(const Statement& statement, HostNames* host = nullptr);
  Cursor execute(const std::string& sql, Parameters parameters = {}, HostNames* host = nullptr);

 private:
  std::unique_ptr<Session> session_;
  bool commits_each_ = true;
  /// The options that came before the session.
  std::vector<std::pair<std::string, std::string>> waiting_;
};

/// A table's name as SQL. An empty catalog or schema is left out.
std::string table_to_sql(std::string_view catalog, std::string_view schema, std::string_view table);
/// `fields` may differ from the cursor's in their Arrow forms.
void export_rows(Cursor rows, std::vector<Field> fields, ArrowArrayStream* out);
void export_fields(std::span<const Field> fields, ArrowSchema* out);

}  // namespace thresher::adbc
