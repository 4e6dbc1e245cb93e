#include "api/session.h"

#include "api/checkpoint.h"
#include "api/commit_check.h"
#include "api/error_report.h"
#include "api/run_alter.h"
#include "api/run_change.h"
#include "api/run_definition.h"
#include "api/run_lake.h"
#include "api/run_transfer.h"
#include "api/run_write.h"
#include "api/write_rows.h"
#include "base/error.h"
#include "base/names.h"
#include "binder/binder.h"
#include "syntax/parser.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// Runs a statement that reads or changes the catalogs, once.
Cursor run_in_transaction(StatementRun& run, const syntax::Statement& statement, Explaining explaining) {
  return std::visit(
      [&]<typename Node>(const Node& node) -> Cursor {
        if constexpr (requires { run_on_lake(run, node, explaining); }) {
          if (std::optional<Cursor> result = run_on_lake(run, node, explaining)) return std::move(*result);
        }
        if constexpr (std::is_same_v<Node, syntax::QueryPtr>) {
          return run_query(run, *node, explaining);
        } else if constexpr (std::is_same_v<Node, syntax::Explain>) {
          return run_in_transaction(run, *node.statement,
                                    node.analyze ? Explaining::Analyze : Explaining::Plan);
        } else if constexpr (requires { run_write(run, node, explaining); }) {
          return run_write(run, node, explaining);
        } else if constexpr (requires { run_definition(run, node); }) {
          run_definition(run, node);
          return Cursor::done();
        } else {
          fail(ErrorKind::Internal, "a statement about the session has reached a transaction");
        }
      },
      statement.node);
}

/// Stands for a call of the host that is no SQL.
const Statement& statement_without_text() {
  static const Statement statement{std::make_shared<const std::string>(),
                                   std::make_shared<const syntax::Statement>()};
  return statement;
}

}  // namespace

Session::Session(std::shared_ptr<Database> database, InterruptCheck check)
    : database_(std::move(database)), interrupter_(std::move(check)), settings_(database_->settings()) {}

Session::~Session() { roll_back(transaction_); }

SessionState Session::state() {
  std::unique_lock lock(mutex_);
  SessionState state{*database_, interrupter_, rejected_records_,    random_seed_, settings_,
                     {},         search_path_, transaction_.changes, variables_};
  lock.unlock();
  state.settings.shared = database_->shared_settings();
  state.catalogs = database_->catalogs().all();
  state.catalogs.emplace(kTemporaryCatalog, temporary_);
  return state;
}

Cursor Session::execute(const Statement& statement, HostNames* host) {
  const InterruptScope interruptible(interrupter_.make_check());
  const Statement resolved = resolve(statement);
  Cursor result = dispatch(resolved, host);
  if (!resolved.query()) database_->prune_clusters();
  return result;
}

Cursor Session::dispatch(const Statement& statement, HostNames* host) {
  const bool is_applied = std::visit(
      [&](const auto& node) {
        constexpr bool kIsAboutSession = requires { this->apply(node, statement); };
        if constexpr (kIsAboutSession) {
          check_interrupt();
          showing_errors_in(*statement.sql, [&] { this->apply(node, statement); });
        }
        return kIsAboutSession;
      },
      statement.tree->node);
  if (is_applied) return Cursor::done();

  SessionState now = state();
  const std::shared_ptr<Transaction> transaction = now.transaction;
  try {
    StatementRun run(std::move(now), statement, host);
    return run.attempt([&] { return run_in_transaction(run, *statement.tree, Explaining::No); });
  } catch (...) {
    // Committing the other changes without this one could lose data, as after a DELETE and a failed INSERT.
    if (transaction && !statement.query()) transaction->abort();
    throw;
  }
}

TablePtr Session::collect(const Statement& statement, std::string name, HostNames* host) {
  StatementRun run(state(), statement_without_text(), nullptr);
  return store_result(run, execute(statement, host), std::move(name));
}

Session::CheckedQuery Session::check(const Statement& statement, bool may_guess, HostNames* host) {
  StatementRun run(state(), statement, host);
  return run.attempt([&] {
    if (!may_guess) run.files().require_exact_types();
    const Plan plan = plan_query(*statement.query(), run.context());
    CheckedQuery checked{statement, plan.fields(), run.files().has_guess()};
    if (std::holds_alternative<syntax::Explain>(statement.tree->node))
      checked = {statement, Cursor::explain_fields(), false};
    if (!run.host().is_empty())
      checked.statement.tree =
          std::make_shared<const syntax::Statement>(run.host().captured(*statement.tree));
    return checked;
  });
}

Statement Session::resolve(const Statement& statement) {
  const auto* execute = std::get_if<syntax::Execute>(&statement.tree->node);
  if (execute == nullptr) return statement;
  StatementRun run(state(), statement, nullptr);
  return run.attempt([&] {
    Parameters values = bind_arguments(*execute, run.context());
    const std::lock_guard lock(mutex_);
    const auto found = prepared_.find(fold_case(execute->name.text));
    if (found == prepared_.end())
      fail_at(execute->name.offset, ErrorKind::Catalog, "There is no prepared statement named \"{}\"",
              execute->name.text);
    return Statement{found->second.sql, found->second.tree, std::move(values)};
  });
}

void Session::with_catalog(const std::function<void(const CatalogView&)>& action) {
  StatementRun run(state(), statement_without_text(), nullptr);
  run.attempt([&] {
    action(run.catalog());
    return true;
  });
}

bool Session::has_table(const std::string& name) {
  bool is_found = false;
  with_catalog([&](const CatalogView& catalog) {
    is_found = catalog.find(Namespace::Relation, {}, name).has_value();
  });
  return is_found;
}

void Session::register_table(const TablePtr& table) {
  with_catalog([&](const CatalogView& catalog) { thresher::register_table(catalog, table); });
}

void Session::unregister_table(const std::string& name) {
  // Cleaning up after a failure must work, although the rollback may then bring the view back.
  if (const std::shared_ptr<Transaction> transaction = state().transaction;
      transaction && transaction->is_aborted())
    return;
  with_catalog([&](const CatalogView& catalog) { thresher::unregister_table(catalog, name); });
  database_->prune_clusters();
}

void Session::set(std::string_view name, const std::optional<std::string>& value) {
  if (same_name(name, "schema") || same_name(name, "search_path")) {
    const bool is_default = !value || value->empty();
    const auto names = is_default ? std::vector<syntax::QualifiedName>{{std::string(kMainSchema)}}
                                  : showing_errors_in(*value, [&] { return syntax::parse_names(*value); });
    if (names.size() > 1 && same_name(name, "schema"))
      fail(ErrorKind::InvalidInput, "The setting schema takes one schema, and search_path several");
    return set_search_path(names);
  }
  if (Settings::is_shared(name)) return database_->set(name, value);
  const std::lock_guard lock(mutex_);
  settings_.set(name, value);
}

void Session::set_search_path(const std::vector<syntax::QualifiedName>& schemas) {
  std::vector<SchemaName> path;
  with_catalog([&](const CatalogView& catalog) {
    for (const syntax::QualifiedName& name : schemas) {
      syntax::Qualifiers parts = name.qualifiers;
      parts.push_back(name.text);
      // A database's name alone stands for its main schema, whatever the path has been.
      const std::optional<SchemaRef> in_lake = catalog.find_lake_schema(parts);
      SchemaRef schema = in_lake ? *in_lake : catalog.schema_to_create_in(parts);
      if (parts.size() == 1 && same_name(schema.catalog->name(), name.text)) schema.name = kMainSchema;
      path.push_back({schema.catalog->name(), schema.name});
    }
  });
  const std::lock_guard lock(mutex_);
  search_path_ = std::move(path);
}

Value Session::evaluate(const syntax::QueryPtr& query, const Statement& statement) {
  StatementRun run(state(), statement, nullptr);
  const BoxedRows rows = run.attempt([&] { return boxed(run_query(run, *query, Explaining::No)); });
  if (rows.size() != 1 || rows[0].size() != 1)
    fail_at(query->offset, ErrorKind::Binder, "SET takes one value");
  return rows[0][0];
}

void Session::apply(const syntax::Set& set, const Statement& statement) {
  const std::optional<std::string> value = set.query ? value_text(evaluate(set.query, statement)) : set.value;
  locate_errors(set.name.offset, [&] {
    if (set.is_global) database_->set(set.name.text, value);
    this->set(set.name.text, value);
  });
}

void Session::apply(const syntax::SetVariable& set, const Statement& statement) {
  const std::optional<Value> value = set.query ? std::optional(evaluate(set.query, statement)) : std::nullopt;
  const std::lock_guard lock(mutex_);
  Parameters variables = *variables_;
  variables.erase(fold_case(set.name.text));
  if (value) variables.emplace(fold_case(set.name.text), *value);
  variables_ = std::make_shared<const Parameters>(std::move(variables));
}

void Session::apply(const syntax::Use& use, const Statement& /*statement*/) {
  locate_errors(use.schema.offset, [&] { set_search_path({use.schema}); });
}

void Session::apply(const syntax::Prepare& prepare, const Statement& statement) {
  const std::lock_guard lock(mutex_);
  prepared_.erase(fold_case(prepare.name.text));
  if (prepare.statement)
    prepared_.emplace(fold_case(prepare.name.text), Statement{statement.sql, prepare.statement});
}

void Session::apply(const syntax::Attach& attach, const Statement& statement) {
  const std::string& path = attach.path.text;
  const std::string name = attach.name.text.empty() ? catalog_name_for(path) : attach.name.text;
  if (attach.on_conflict == syntax::OnConflict::Replace && has_transaction()) {
    fail_at(attach.path.offset, ErrorKind::Transaction,
            "ATTACH OR REPLACE cannot be rolled back, so it cannot be part of a transaction");
  }
  const auto open = [&] {
    if (attach.type != "thresher")
      return open_lake(attach, name, statement.parameters, database_->store_access());
    if (!is_in_memory(path)) return database_->open_catalog(name, path, attach.is_read_only);
    if (attach.is_read_only) fail(ErrorKind::InvalidInput, "A database in memory cannot be read-only");
    return std::make_shared<Catalog>(name);
  };
  CatalogPtr catalog = locate_errors(
      attach.path.offset, [&] { return database_->catalogs().attach(name, attach.on_conflict, open); });
  const std::lock_guard lock(mutex_);
  if (catalog && transaction_.changes) transaction_.attached.push_back(std::move(catalog));
}

void Session::apply(const syntax::Detach& detach, const Statement& /*statement*/) {
  const std::string& name = detach.name.text;
  const SessionState now = state();
  const auto found = now.catalogs.find(fold_case(name));
  if (found == now.catalogs.end() && detach.if_exists) return;
  locate_errors(detach.name.offset, [&] {
    if (found == now.catalogs.end()) fail(ErrorKind::Catalog, "There is no database named \"{}\"", name);
    if (found->second->is_temporary() || same_name(name, now.search_path[0].catalog))
      fail(ErrorKind::Catalog, "The database \"{}\" is in use. USE another one first", name);
    if (now.transaction)
      fail(ErrorKind::Transaction, "DETACH cannot be rolled back, so it cannot be part of a transaction");
  });
  database_->catalogs().detach(found->second);
}

void Session::apply(const syntax::Checkpoint& checkpoint, const Statement& /*statement*/) {
  SessionState now = state();
  if (now.transaction) fail(ErrorKind::Transaction, "CHECKPOINT cannot be part of a transaction");
  StatementRun run(std::move(now), statement_without_text(), nullptr);
  run_checkpoint(run, checkpoint.database.text);
}

void Session::apply(const syntax::CreateSecret& create, const Statement& statement) {
  locate_errors(create.name.offset, [&] {
    database_->secrets().add(bind_secret(create, statement.parameters), create.on_conflict);
  });
}

void Session::apply(const syntax::DropSecret& drop, const Statement& /*statement*/) {
  locate_errors(drop.name.offset, [&] { database_->secrets().remove(drop.name.text, drop.if_exists); });
}

bool Session::has_transaction() const {
  const std::lock_guard lock(mutex_);
  return transaction_.changes != nullptr;
}

void Session::apply(const syntax::TransactionControl& control, const Statement& /*statement*/) {
  using enum syntax::TransactionControl::Kind;
  std::unique_lock lock(mutex_);
  if (control.kind == Begin || control.kind == BeginReadOnly) {
    if (transaction_.changes) fail(ErrorKind::Transaction, "Cannot begin a transaction within a transaction");
    transaction_.changes = std::make_shared<Transaction>(
        control.kind == Begin ? Transaction::Access::ReadWrite : Transaction::Access::ReadOnly);
    return;
  }
  const OpenTransaction ending = std::exchange(transaction_, {});
  lock.unlock();
  if (!ending.changes)
    fail(ErrorKind::Transaction, "Cannot {}: no transaction is open",
         control.kind == Commit ? "commit" : "roll back");
  control.kind == Commit ? commit(ending) : roll_back(ending);
}

void Session::commit(const OpenTransaction& transaction) {
  const MemoryBudget::Scope scope(database_->budget());
  try {
    if (transaction.changes->is_aborted())
      fail(ErrorKind::Transaction,
           "The transaction was rolled back, because one of its statements had failed");
    const auto check = [&](const auto&... merge) {
      StatementRun run(state(), statement_without_text(), nullptr);
      return run.attempt([&] { return check_merged_keys(run, *transaction.changes, merge...); });
    };
    if (const std::optional<std::string> conflict = transaction.changes->try_commit(check)) {
      fail(ErrorKind::Transaction,
           "The transaction was rolled back because of a conflict: another has changed {} since it began. "
           "Run it again",
           *conflict);
    }
  } catch (...) {
    roll_back(transaction);
    throw;
  }
}

void Session::roll_back(const OpenTransaction& transaction) {
  if (transaction.changes) transaction.changes->abort();
  for (const CatalogPtr& catalog : transaction.attached) database_->catalogs().detach(catalog);
}

}  // namespace thresher
