#include "catalog/creation_order.h"

#include <array>

#include "base/names.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

/// The case-folded names of the tables, views and macros that an object may need, whatever their schemas.
std::vector<std::string> names_needed_by(const CatalogEntry& entry) {
  std::vector<std::string> names;
  const auto search = [&](const syntax::QueryPtr& query) {
    syntax::for_each_table({query}, [&](const syntax::Table& table) {
      if (const auto* named = std::get_if<syntax::NamedTable>(&table.node))
        names.push_back(fold_case(named->name));
      if (const auto* function = std::get_if<syntax::TableFunction>(&table.node))
        names.push_back(function->call.name);
    });
    syntax::rewrite(query, [&](const syntax::ExpressionPtr& part) {
      if (const auto* call = part->as<syntax::Call>()) names.push_back(call->name);
      return syntax::ExpressionPtr();
    });
  };
  if (const auto* view = entry.as<ViewEntry>()) search(view->query);
  if (const auto* macro = entry.as<syntax::Macro>()) {
    for (const auto& [parameters, body] : macro->overloads) {
      const auto* value = std::get_if<syntax::ExpressionPtr>(&body);
      search(value != nullptr ? syntax::make_query(0, {.items = {{*value}}})
                              : std::get<syntax::QueryPtr>(body));
    }
  }
  if (const auto* table = entry.as<TableEntry>()) {
    for (const TableSchema::Constraint& key : table->schema->constraints)
      names.push_back(fold_case(key.referenced_table));
  }
  return names;
}

/// A macro is not checked when it is created, so all of them can come before the tables and the views.
size_t rank_of(const FoundEntry& found) {
  const CatalogEntry& entry = *found.entry;
  if (entry.space() != Namespace::Relation) return entry.space() == Namespace::Schema ? 0 : 1;
  return entry.as<TableEntry>() != nullptr ? 2 : 3;
}

}  // namespace

std::vector<FoundEntry> in_creation_order(const CatalogView& view, const CatalogPtr& catalog) {
  const CatalogSnapshot snapshot = view.transaction().snapshot(catalog);
  std::vector<FoundEntry> all;
  std::multimap<std::string, size_t> by_name;
  snapshot.scan({}, [&](const EntryKey& key, const EntryPtr& entry) {
    if (key.space == Namespace::Schema && key.schema == kMainSchema) return true;
    by_name.emplace(key.name, all.size());
    all.push_back({{catalog, find_entry(snapshot, {key.schema})->name}, entry});
    return true;
  });

  // A depth-first search on a stack of its own, since a chain of views may be long.
  std::array<std::vector<FoundEntry>, 4> ranks;
  std::vector<bool> is_reached(all.size());
  std::vector<std::pair<size_t, bool>> stack;
  for (size_t index = all.size(); index-- > 0;) stack.emplace_back(index, false);
  while (!stack.empty()) {
    const auto [index, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) ranks[rank_of(all[index])].push_back(all[index]);
    if (is_reached[index]) continue;
    is_reached[index] = true;
    stack.emplace_back(index, true);
    for (const std::string& name : names_needed_by(*all[index].entry)) {
      for (auto [needed, end] = by_name.equal_range(name); needed != end; ++needed)
        stack.emplace_back(needed->second, false);
    }
  }
  std::vector<FoundEntry> ordered;
  for (const std::vector<FoundEntry>& rank : ranks) ordered.insert(ordered.end(), rank.begin(), rank.end());
  return ordered;
}

}  // namespace thresher
