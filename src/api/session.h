#pragma once

#include "api/statement_run.h"

namespace thresher {

/// One user's way into a database, on which the shell, the Python module and the C++ library all rest. It has
/// its own settings, variables, search path, temporary objects, prepared statements, warnings and interrupts,
/// and at most one explicit transaction, which is rolled back if the session ends first.
///
/// Thread-safe: the statements of several threads overlap. A statement that raises changes nothing, and a
/// running query sees its tables as they were when it started.
class Session {
 public:
  /// `check` is called several times a second on a thread that waits for one of the session's statements.
  explicit Session(std::shared_ptr<Database> database = std::make_shared<Database>(),
                   InterruptCheck check = {});
  ~Session();

  const std::shared_ptr<Database>& database() const { return database_; }
  Interrupter& interrupter() { return interrupter_; }

  // These ask `host`, if there is one, for the tables and functions that the database lacks.

  /// Starts a query; runs any other statement to its end.
  Cursor execute(const Statement& statement, HostNames* host = nullptr);
  /// Runs a statement to its end and drops its rows.
  void run(const Statement& statement, HostNames* host = nullptr) { discard(execute(statement, host)); }
  /// Runs a statement, and keeps its rows as a table that is in no catalog.
  TablePtr collect(const Statement& statement, std::string name, HostNames* host = nullptr);

  struct CheckedQuery {
    /// The statement with what the host has supplied in place of its names.
    Statement statement;
    std::vector<Field> fields;
    /// Whether the fields rest on a sample of a text file.
    bool is_guess;
  };
  /// Binds a query or its EXPLAIN without running it. Unless it `may_guess`, it reads text files whole.
  CheckedQuery check(const Statement& statement, bool may_guess, HostNames* host = nullptr);

  /// For EXECUTE, the prepared statement with its values; otherwise the statement itself.
  Statement resolve(const Statement& statement);

  /// As SET does, or RESET without a value.
  void set(std::string_view name, const std::optional<std::string>& value);
  bool has_transaction() const;
  /// Whether a name without qualifiers is that of a table or a view.
  bool has_table(const std::string& name);

  /// Makes the table a temporary view under its name, in place of any other.
  void register_table(const TablePtr& table);
  void unregister_table(const std::string& name);

  /// What statements have had to say without failing since the last call, such as that rows were skipped.
  std::vector<std::string> take_warnings() { return rejected_records_.take_warnings(); }

 private:
  SessionState state();
  Cursor dispatch(const Statement& statement, HostNames* host);
  /// The one value that a part of the statement gives.
  Value evaluate(const syntax::QueryPtr& query, const Statement& statement);
  /// Runs `action` as a statement without text.
  void with_catalog(const std::function<void(const CatalogView&)>& action);

  void apply(const syntax::Set& set, const Statement& statement);
  void apply(const syntax::SetVariable& set, const Statement& statement);
  void apply(const syntax::NoEffect& /*nothing*/, const Statement& /*statement*/) {}
  void apply(const syntax::Use& use, const Statement& statement);
  void apply(const syntax::Prepare& prepare, const Statement& statement);
  void apply(const syntax::Attach& attach, const Statement& statement);
  void apply(const syntax::Detach& detach, const Statement& statement);
  void apply(const syntax::Checkpoint& checkpoint, const Statement& statement);
  void apply(const syntax::CreateSecret& create, const Statement& statement);
  void apply(const syntax::DropSecret& drop, const Statement& statement);
  void apply(const syntax::TransactionControl& control, const Statement& statement);
  void set_search_path(const std::vector<syntax::QualifiedName>& schemas);

  /// What BEGIN has started.
  struct OpenTransaction {
    std::shared_ptr<Transaction> changes;
    /// Other sessions see these at once, but a rollback detaches them again.
    std::vector<CatalogPtr> attached;
  };
  void commit(const OpenTransaction& transaction);
  void roll_back(const OpenTransaction& transaction);

  const std::shared_ptr<Database> database_;
  const CatalogPtr temporary_ = std::make_shared<Catalog>(std::string(kTemporaryCatalog));
  Interrupter interrupter_;
  RejectedRecords rejected_records_;
  std::atomic<uint64_t> random_seed_{0};

  /// Guards the members below.
  mutable std::mutex mutex_;
  /// Its shared part is not kept up to date.
  Settings settings_;
  std::vector<SchemaName> search_path_{{database_->default_catalog(), std::string(kMainSchema)}};
  /// By case-folded name.
  std::map<std::string, Statement> prepared_;
  std::shared_ptr<const Parameters> variables_ = std::make_shared<const Parameters>();
  OpenTransaction transaction_;
};

}  // namespace thresher
