#pragma once

#include "adbc/client.h"

namespace thresher::adbc {

/// What ADBC calls a statement: SQL that runs once for each bound row, or a load of those rows into a table.
class ClientStatement {
 public:
  /// The client outlives it.
  explicit ClientStatement(Client& client) : client_(client) {}

  Client& client() { return client_; }
  void set_sql(const std::string& sql);
  void set_option(std::string_view key, const std::string& value);
  /// Takes the stream over, for the next run.
  void bind(ArrowArrayStream* rows);

  /// Raises unless it has SQL.
  const Statement& last_statement() const;
  /// Their types are not known.
  std::vector<Field> parameter_fields() const;
  std::vector<Field> result_fields();
  Cursor execute();

 private:
  Cursor ingest(const TablePtr& rows);
  /// Calls `run` with the statement for each row of parameters, until it returns false.
  void for_each_binding(const TablePtr& rows, const std::function<bool(const Statement&)>& run);

  Client& client_;
  std::vector<Statement> statements_;
  TablePtr bound_;

  struct IngestOptions {
    std::string catalog;
    std::string schema;
    std::string table;
    std::string mode = "create";
    bool is_temporary = false;
  } ingest_;
};

}  // namespace thresher::adbc
