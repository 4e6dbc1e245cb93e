#include "api/statement_run.h"

#include "api/commit_check.h"
#include "api/error_report.h"
#include "api/named_urls.h"
#include "api/profiler.h"
#include "base/error.h"
#include "base/names.h"
#include "base/thread_pool.h"
#include "cluster/fragment.h"
#include "exec/query.h"
#include "formats/files/wrong_guess.h"
#include "lake/open_tables.h"
#include "plan/serialize.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

void check_parameters(const Statement& statement, const Parameters& variables) {
  for (const std::string& name : statement.tree->parameters) {
    if (!statement.parameters.contains(name) && !variables.contains(name))
      fail(ErrorKind::InvalidInput, "No value is given for the parameter ${}", name);
  }
  for (const auto& [name, value] : statement.parameters) {
    if (!statement.tree->parameters.contains(name))
      fail(ErrorKind::InvalidInput, "A value is given for ${}, but the statement has no such parameter",
           name);
  }
}

/// The same query, which keeps its tables readable after the transaction has ended.
template <typename Running>
std::shared_ptr<Running> with_pins(std::shared_ptr<Running> query, const Transaction& transaction) {
  auto pins = transaction.pins();
  if (pins.empty()) return query;
  const auto both = std::make_shared<std::pair<decltype(pins), decltype(query)>>(std::move(pins), query);
  return {both, query.get()};
}

int64_t microseconds_now() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace

StatementRun::StatementRun(SessionState session, const Statement& statement, HostNames* host)
    : session_(std::move(session)),
      statement_(statement),
      interruptible_(session_.interrupter.make_check()),
      budget_scope_(session_.database.budget()),
      start_time_(microseconds_now()),
      clock_({TimeZone::named(settings().dialect.time_zone), start_time_}),
      cluster_(session_.database.cluster(settings().local_nodes)),
      functions_(session_.database.functions()),
      // The host's variables are outside the database too.
      host_(*statement.tree, settings().shared.has_external_access ? host : nullptr),
      stores_(std::make_shared<Stores>(session_.database.store_access())),
      files_(std::bind_front(&StatementRun::parallel_for, this), session_.database.file_history(),
             session_.rejected_records, stores_) {
  check_interrupt();
  check_parameters(statement, *session_.variables);
  files_.access().is_distributed = cluster_.has_value();
}

void StatementRun::repeat_until_committed(const std::function<void()>& action) {
  const SessionValues session_values{*session_.variables, std::bind_front(&StatementRun::setting_value, this),
                                     Settings::names, *statement_.sql, session_.random_seed};
  bool may_guess = true;
  // Those in which the last attempt met a conflict. With their write turns, the next one cannot.
  std::vector<CatalogPtr> contested;
  while (true) {
    Transaction transaction(session_.transaction);
    for (const CatalogPtr& catalog : contested) transaction.take_write_turn(catalog);
    const CatalogView view(transaction, session_.catalogs, session_.search_path);
    SequenceUses sequences;
    lake::OpenTables lake_tables(files_.access());
    const BindContext context{view,
                              *functions_,
                              host_,
                              settings().dialect,
                              start_time_,
                              [this](Plan plan) { return boxed(start(std::move(plan))); },
                              statement_.parameters,
                              files_,
                              lake_tables,
                              sequences,
                              session_values};
    context_ = &context;
    try {
      try {
        look_ahead(view);
        run_confirmed(action);
        sequences.record(view);
      } catch (const Error& error) {
        files_.blame_guesses(error);
        throw with_excerpt(error, *statement_.sql);
      }
    } catch (const StaleVersion&) {
      files_.close_all();
      continue;
    } catch (const WrongGuess&) {
      if (!std::exchange(may_guess, false)) fail(ErrorKind::Internal, "exact types were taken for a guess");
      files_.infer_exactly();
      continue;
    }
    contested = transaction.written_catalogs();
    if (!transaction.try_commit(std::bind_front(check_merged_keys, std::ref(*this), std::ref(transaction))))
      return;
  }
}

void StatementRun::look_ahead(const CatalogView& catalog) {
  // Searching copies the statement, which a database that reads no URLs need not pay for.
  if (session_.database.file_history().has_read_urls || statement_.sql->find("://") != std::string::npos)
    stores_->look_ahead(named_urls(*statement_.tree, catalog), statement_.query() != nullptr);
}

void StatementRun::run_confirmed(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Interrupted) stores_->confirm_assumptions();
    throw;
  } catch (const WrongGuess&) {
    stores_->confirm_assumptions();
    throw;
  }
  stores_->confirm_assumptions();
}

void StatementRun::parallel_for(size_t count, const LoopBody& body) {
  thresher::parallel_for(*session_.database.pool(), count, body);
}

Value StatementRun::setting_value(const std::string& name) const {
  if (same_name(name, "schema")) return Value::string(session_.search_path[0].schema);
  if (!same_name(name, "search_path")) return settings().value_of(name);
  std::string path;
  for (const auto& [catalog, schema] : session_.search_path)
    path += fmt::format("{}{}.{}", path.empty() ? "" : ",", syntax::name_to_sql(catalog),
                        syntax::name_to_sql(schema));
  return Value::string(std::move(path));
}

bool StatementRun::explains_as_json() const {
  const auto* explain = std::get_if<syntax::Explain>(&statement_.tree->node);
  return explain != nullptr && explain->is_json;
}

void StatementRun::take_write_turn(const CatalogPtr& catalog) const {
  Transaction& transaction = context_->catalog.transaction();
  transaction.check_writable(catalog);
  if (transaction.written_catalogs().empty()) transaction.take_write_turn(catalog);
}

OptimizedPlan StatementRun::optimize(Plan plan) {
  SequenceUses& sequences = context_->sequences;
  sequences.start(catalog().transaction());
  if (sequences.is_started()) stay_on_driver();
  OptimizerOptions options = settings().optimizer;
  options.may_distribute = cluster_.has_value();
  std::vector<PassTime> pass_times = thresher::optimize(plan, options);
  // The host's functions may have effects, so they see no rows that could be out of date.
  for_each_node(*plan.root, [&](const PlanNode& node) {
    if (calls_host(node)) stores_->confirm_assumptions();
  });
  if (settings().serialize_plans && !sequences.is_started()) plan = deserialize_plan(serialize_plan(plan));
  return {std::move(plan), std::move(pass_times)};
}

bool StatementRun::is_for_cluster(const Plan& plan) {
  return files_.access().is_distributed && ClusterQuery::is_worthwhile(plan);
}

std::shared_ptr<RunningQuery> StatementRun::launch(OptimizedPlan plan) {
  return is_for_cluster(plan.plan) ? launch_on_cluster(plan) : launch_here(std::move(plan));
}

ExecutionOptions StatementRun::options_for(const OptimizedPlan& plan) const {
  ExecutionOptions options = settings().execution;
  options.profile = plan.is_profiled || Profiler::current() != nullptr;
  return options;
}

std::shared_ptr<RunningQuery> StatementRun::launch_here(OptimizedPlan plan) {
  Database& database = session_.database;
  const ExecutionOptions options = options_for(plan);
  auto query = std::make_shared<Query>(std::move(plan.plan), options, database.pool(),
                                       std::make_shared<MemoryBudget>(database.budget()));
  watch(query);
  return with_pins(std::move(query), catalog().transaction());
}

std::shared_ptr<ClusterQuery> StatementRun::launch_on_cluster(const OptimizedPlan& plan) {
  const SharedSettings& shared = settings().shared;
  ClusterOptions options = settings().cluster;
  options.threads = shared.chosen_threads;
  options.memory_limit = shared.chosen_memory_limit;
  TaskSettings tasks{.execution = options_for(plan),
                     .temp_directory = shared.temp_directory,
                     .max_temp_directory_size = shared.max_temp_directory_size,
                     .force_spilling = shared.force_spilling};
  // The tasks get the secrets that the statement has used.
  for (const auto& [name, attached] : session_.catalogs) {
    if (attached->file() && attached->file()->is_remote() && catalog().transaction().has_touched(attached))
      stores_->of(attached->file()->path());
  }
  auto query = std::make_shared<ClusterQuery>(cluster_.value(), plan.plan, options, std::move(tasks), stores_,
                                              session_.database.budget());
  watch(query);
  return with_pins(std::move(query), catalog().transaction());
}

void StatementRun::watch(const std::shared_ptr<RunningQuery>& query) {
  if (Profiler* profiler = Profiler::current()) profiler->watch(query);
  session_.interrupter.watch(query);
}

Cursor StatementRun::start(Plan plan) {
  std::vector<Field> fields = plan.fields();
  return {std::move(fields), launch(optimize(std::move(plan))), host_check()};
}

}  // namespace thresher
