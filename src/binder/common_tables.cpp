#include "binder/common_tables.h"

#include <utility>

#include "base/error.h"
#include "binder/relations.h"
#include "syntax/names.h"

namespace thresher {

CommonTables::CommonTables(std::span<const syntax::CommonTable> tables, const Environment& around)
    : tables_(tables),
      around_(around),
      subplans_(tables.size()),
      is_correlated_(tables.size()),
      visible_count_(tables.size()) {
  for (const auto& [alias, query] : tables) {
    if (!places_.emplace(fold_case(alias.name), places_.size()).second) {
      fail_at(query->offset, ErrorKind::Binder, "WITH defines \"{}\" twice", alias.name);
    }
  }
}

std::optional<BoundQuery> CommonTables::read(const std::string& name) {
  const auto place = places_.find(fold_case(name));
  if (place != places_.end() && place->second < visible_count_) return read_own(place->second);
  return around_.common_tables ? around_.common_tables->read(name) : std::nullopt;
}

BoundQuery CommonTables::read_own(size_t index) {
  StatementContext& statement = around_.statement;
  if (!subplans_[index]) {
    std::optional<StatementContext::Expansion> repeat;
    if (is_correlated_[index]) repeat.emplace(statement);
    const size_t visible_to_reader = std::exchange(visible_count_, index);
    BoundQuery query = bind_query(*tables_[index].query, {statement, around_.outer, this});
    visible_count_ = visible_to_reader;

    rename_columns(query.columns, tables_[index].alias.columns);
    is_correlated_[index] = around_.outer != nullptr && !free_columns(*query.plan).empty();
    if (is_correlated_[index]) return query;
    subplans_[index] = statement.share(std::move(query));
  }
  return statement.read_shared(*subplans_[index]);
}

std::vector<std::string> CommonTables::names() const {
  auto names = around_.common_tables ? around_.common_tables->names() : std::vector<std::string>{};
  for (const syntax::CommonTable& table : tables_.first(visible_count_)) names.push_back(table.alias.name);
  return names;
}

}  // namespace thresher
