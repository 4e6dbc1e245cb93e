#include "api/database.h"

#include <algorithm>
#include <utility>

#include "api/error_report.h"
#include "base/memory_manager.h"
#include "binder/binder.h"
#include "exec/query.h"
#include "exec/scheduler.h"
#include "io/table/memory_table.h"
#include "plan/explain.h"
#include "plan/serialize.h"
#include "syntax/parser.h"

namespace thresher {
namespace {

template <typename Action>
auto showing_errors_in(const std::string& sql, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw with_excerpt(error, sql);
  }
}

std::vector<Field> fields_of(const Plan& plan) {
  std::vector<Field> fields;
  for (const PlanColumn& column : plan.result) fields.push_back({column.name, column.type});
  return fields;
}

Cursor done() { return {Cursor::Kind::Status, {{"Success", TypeId::Boolean}}, {}}; }

Cursor stored(const MemoryTable& table) {
  const auto rows = static_cast<Int128>(table.row_count());
  return {Cursor::Kind::Status, {{"Count", TypeId::BigInt}}, {Value::integer(TypeId::BigInt, rows)}};
}

std::vector<Field> explain_fields() {
  return {{"explain_key", TypeId::Varchar}, {"explain_value", TypeId::Varchar}};
}

Cursor explained(std::string key, std::string text) {
  return {
      Cursor::Kind::Plan, explain_fields(), {Value::string(std::move(key)), Value::string(std::move(text))}};
}

std::string pass_times_text(const std::vector<PassTime>& times) {
  double total = 0;
  std::string passes;
  for (const auto& [name, seconds] : times) {
    total += seconds;
    passes += fmt::format("  {}: {:.3f} ms\n", name, seconds * 1000);
  }
  return fmt::format("Optimizer: {:.3f} ms\n{}", total * 1000, passes);
}

void configure(MemoryManager& memory, const Settings& settings) {
  memory.set_limit(settings.memory_limit);
  memory.directory()->configure(settings.temp_directory, settings.max_temp_directory_size);
  memory.force_spilling(settings.force_spilling);
}

/// A table of the rest of the rows.
std::shared_ptr<const MemoryTable> store(Cursor rows, const MemoryTable& empty) {
  TableAppender appender(empty);
  while (const std::optional<Batch> batch = rows.next()) appender.append(*batch);
  return appender.finish();
}

void discard(Cursor result) {
  while (result.next()) continue;
}

}  // namespace

std::vector<Statement> parse_statements(std::string sql) {
  const auto text = std::make_shared<const std::string>(std::move(sql));
  std::vector<Statement> statements;
  for (syntax::Statement& tree : showing_errors_in(*text, [&] { return syntax::parse(*text); })) {
    statements.push_back({text, std::move(tree)});
  }
  return statements;
}

Database::Database(InterruptCheck check)
    : check_(std::move(check)), budget_(std::make_shared<MemoryBudget>()) {
  configure(budget_->manager(), settings_);
}

Cursor Database::execute(const Statement& statement) {
  const MemoryBudget::Scope scope(budget_);
  return showing_errors_in(*statement.sql, [&] {
    return std::visit([this](const auto& tree) { return perform(tree); }, statement.tree);
  });
}

void Database::run(const Statement& statement) { discard(execute(statement)); }

std::vector<Field> Database::describe(const Statement& statement) const {
  const auto* explain = std::get_if<syntax::Explain>(&statement.tree);
  const syntax::QueryPtr& query = explain ? explain->query : std::get<syntax::QueryPtr>(statement.tree);
  const Plan plan = showing_errors_in(*statement.sql, [&] { return plan_query(*query, catalog_); });
  return explain ? explain_fields() : fields_of(plan);
}

void Database::set(std::string_view name, const std::optional<std::string>& value) {
  const std::lock_guard lock(mutex_);
  settings_.set(name, value);
  configure(budget_->manager(), settings_);
}

void Database::register_source(TableSourcePtr source) {
  std::string name = source->name();
  catalog_.create({CatalogEntry::Kind::Registered, std::move(name), std::move(source)},
                  syntax::OnConflict::Replace);
}

void Database::unregister_source(const std::string& name) {
  const std::optional<CatalogEntry> entry = catalog_.find(name);
  if (entry && entry->kind == CatalogEntry::Kind::Registered) catalog_.drop({true, {name}, true});
}

void Database::interrupt() {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Query>> queries = queries_;
  lock.unlock();
  for (const std::weak_ptr<Query>& query : queries) {
    if (const auto running = query.lock()) running->interrupt();
  }
}

Database::Usage Database::usage() const { return {budget_->used(), budget_->manager().directory()->used()}; }

Settings Database::settings() {
  const std::lock_guard lock(mutex_);
  return settings_;
}

Database::PreparedPlan Database::prepare(Plan plan) {
  const Settings settings = this->settings();
  std::vector<PassTime> pass_times = optimize(plan, settings.optimizer);
  if (settings.serialize_plans) plan = deserialize_plan(serialize_plan(plan));
  return {std::move(plan), settings.execution, std::move(pass_times)};
}

std::shared_ptr<Query> Database::launch(PreparedPlan prepared) {
  std::shared_ptr<Scheduler> retired;
  std::unique_lock lock(mutex_);
  if (!scheduler_ || scheduler_->thread_count() != settings_.threads) {
    retired = std::exchange(scheduler_, std::make_shared<Scheduler>(settings_.threads));
  }
  std::shared_ptr<Scheduler> scheduler = scheduler_;
  lock.unlock();

  auto query = std::make_shared<Query>(std::move(prepared.plan), prepared.options, std::move(scheduler),
                                       std::make_shared<MemoryBudget>(budget_));
  const std::lock_guard registering(mutex_);
  std::erase_if(queries_, [](const std::weak_ptr<Query>& each) { return each.expired(); });
  queries_.push_back(query);
  return query;
}

Cursor Database::start(Plan plan) {
  std::vector<Field> fields = fields_of(plan);
  return {std::move(fields), launch(prepare(std::move(plan))), check_};
}

Cursor Database::perform(const syntax::QueryPtr& query) { return start(plan_query(*query, catalog_)); }

Cursor Database::perform(const syntax::Explain& explain) {
  PreparedPlan prepared = prepare(plan_query(*explain.query, catalog_));
  if (!explain.analyze) return explained("physical_plan", explain_plan(prepared.plan));
  const std::string pass_times = pass_times_text(prepared.pass_times);
  prepared.options.profile = true;
  const std::shared_ptr<Query> query = launch(std::move(prepared));
  discard(Cursor({}, query, check_));
  return explained("analyzed_plan", query->explain_analyze() + pass_times);
}

Cursor Database::perform(const syntax::CreateTable& create) {
  const auto table = std::make_shared<const MemoryTable>(create.name.text, bind_fields(create.columns),
                                                         settings().row_group_size);
  locate_errors(create.name.offset, [&] {
    catalog_.create({CatalogEntry::Kind::Table, create.name.text, table}, create.on_conflict);
  });
  return done();
}

Cursor Database::perform(const syntax::CreateFromQuery& create) {
  const std::string& name = create.name.text;
  const auto kind = create.is_view ? CatalogEntry::Kind::View : CatalogEntry::Kind::Table;
  if (!locate_errors(create.name.offset, [&] { return catalog_.accepts(name, kind, create.on_conflict); })) {
    return done();
  }
  Plan plan = plan_create(create, catalog_);
  if (create.is_view) {
    catalog_.create({kind, name, nullptr, create.query, create.columns}, create.on_conflict);
    return done();
  }
  Cursor rows = start(std::move(plan));
  const MemoryTable empty(name, rows.fields(), settings().row_group_size);
  const auto table = store(std::move(rows), empty);
  catalog_.create({kind, name, table}, create.on_conflict);
  return stored(*table);
}

TableSourcePtr Database::table_to_write(const syntax::Identifier& name) const {
  const std::optional<CatalogEntry> entry = catalog_.find(name.text);
  if (!entry) fail_unknown_table(name, catalog_.names());
  if (entry->kind != CatalogEntry::Kind::Table) {
    fail_at(name.offset, ErrorKind::Catalog, "\"{}\" is a view, and only a table takes INSERT", name.text);
  }
  return entry->source;
}

Cursor Database::perform(const syntax::Insert& insert) {
  const std::vector<Field> fields = table_to_write(insert.table)->fields();
  const auto rows = store(start(plan_insert(insert, fields, catalog_)),
                          {insert.table.text, fields, settings().row_group_size});

  // Holding no lock, an INSERT appends again if another one has got in first.
  while (true) {
    const TableSourcePtr table = table_to_write(insert.table);
    if (!std::ranges::equal(table->fields(), fields, {}, &Field::type, &Field::type)) {
      fail(ErrorKind::Catalog, "The table \"{}\" was replaced during the INSERT", insert.table.text);
    }
    TableAppender appender(static_cast<const MemoryTable&>(*table));
    appender.append(*rows);
    if (catalog_.advance(insert.table.text, table, appender.finish())) return stored(*rows);
  }
}

Cursor Database::perform(const syntax::Drop& drop) {
  catalog_.drop(drop);
  return done();
}

Cursor Database::perform(const syntax::Set& set) {
  locate_errors(set.name.offset, [&] { this->set(set.name.text, set.value); });
  return done();
}

}  // namespace thresher
