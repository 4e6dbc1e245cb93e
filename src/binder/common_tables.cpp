#include "binder/common_tables.h"

#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "binder/relations.h"

namespace thresher {

CommonTables::CommonTables(std::span<const syntax::CommonTable> tables, const Environment& around)
    : tables_(tables),
      around_(around),
      subplans_(tables.size()),
      is_correlated_(tables.size()),
      visible_count_(tables.size()) {
  for (const auto& [alias, query, may_recurse, key] : tables) {
    if (!places_.emplace(fold_case(alias.name), places_.size()).second) {
      fail_at(query->offset, ErrorKind::Binder, "WITH defines \"{}\" twice", alias.name);
    }
  }
}

std::optional<BoundQuery> CommonTables::read(const std::string& name) {
  const auto place = places_.find(fold_case(name));
  if (place != places_.end() && place->second < visible_count_) return read_own(place->second);
  if (place != places_.end() && last_round_ != nullptr && last_round_->table == place->second)
    return read_round(false);
  return around_.common_tables ? around_.common_tables->read(name) : std::nullopt;
}

std::optional<BoundQuery> CommonTables::read_recurring(const std::string& name) {
  if (last_round_ != nullptr && last_round_->is_keyed &&
      same_name(tables_[last_round_->table].alias.name, name))
    return read_round(true);
  return around_.common_tables ? around_.common_tables->read_recurring(name) : std::nullopt;
}

BoundQuery CommonTables::read_round(bool is_recurring) {
  last_round_->is_read = true;
  last_round_->is_recurring_read |= is_recurring;
  PlanPtr rows = make_reuse(last_round_->subplan, last_round_->columns, around_.statement.ids());
  std::vector<PlanColumn> columns = rows->output();
  if (last_round_->is_keyed) {
    const ExprPtr flag = columns.back().reference();
    columns.pop_back();
    rows = make_filter(std::move(rows), {is_recurring ? flag : make_not(flag)});
  }
  return {std::move(rows), std::move(columns)};
}

BoundQuery CommonTables::read_own(size_t index) {
  StatementContext& statement = around_.statement;
  if (!subplans_[index]) {
    std::optional<StatementContext::Expansion> repeat;
    if (is_correlated_[index]) repeat.emplace(statement);
    BoundQuery query = bind_own(index);
    is_correlated_[index] = (around_.outer != nullptr && !free_columns(*query.plan).empty()) ||
                            statement.reads_recursion(*query.plan);
    if (is_correlated_[index]) return query;
    subplans_[index] = statement.share(std::move(query));
  }
  return statement.read_shared(*subplans_[index]);
}

BoundQuery CommonTables::bind_own(size_t index) {
  const auto& [alias, query, may_recurse, key] = tables_[index];
  const size_t visible_to_reader = std::exchange(visible_count_, index);
  LastRound* const readers_round = std::exchange(last_round_, nullptr);
  const Environment environment{around_.statement, around_.outer, this};
  const auto* operation = std::get_if<syntax::SetOperation>(&query->body);
  const bool is_union =
      operation && operation->kind == syntax::SetOperation::Kind::Union && !operation->by_name;
  BoundQuery rows =
      may_recurse && is_union ? bind_recursion(index, environment) : bind_query(*query, environment);
  last_round_ = readers_round;
  visible_count_ = visible_to_reader;
  rename_columns(rows.columns, alias.columns);
  return rows;
}

syntax::QueryPtr CommonTables::enclose(const syntax::QueryPtr& query) const {
  const auto visible = tables_.first(visible_count_);
  const auto enclosed = std::make_shared<const syntax::Query>(syntax::Query{
      .with = {visible.begin(), visible.end()},
      .body = syntax::select_all_from(syntax::make_table(query->offset, syntax::DerivedTable{query})),
      .offset = query->offset});
  return around_.common_tables ? around_.common_tables->enclose(enclosed) : enclosed;
}

std::vector<std::string> CommonTables::names() const {
  auto names = around_.common_tables ? around_.common_tables->names() : std::vector<std::string>{};
  for (const syntax::CommonTable& table : tables_.first(visible_count_)) names.push_back(table.alias.name);
  return names;
}

}  // namespace thresher
