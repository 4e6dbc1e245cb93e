#include "binder/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace thresher {
namespace {

bool is_reached(const Scope::Entry& entry, const std::string& table) {
  return table.empty() ? entry.visibility != Scope::Visibility::Qualified : same_name(entry.table, table);
}

/// One qualifier may name the catalog or the schema.
bool is_within(const Scope::Entry& entry, const syntax::Qualifiers* written) {
  if (written == nullptr) return true;
  if (!entry.qualifiers) return false;
  if (written->size() > 1) return std::ranges::equal(*written, *entry.qualifiers, same_name);
  return std::ranges::any_of(*entry.qualifiers,
                             [&](const std::string& each) { return same_name(each, written->front()); });
}

/// With its schema and its catalog, if only those tell it from `other`.
std::string full_name(const Scope::Entry& entry, const Scope::Entry& other) {
  if (same_name(entry.table, other.table) && entry.qualifiers && other.qualifiers &&
      *entry.qualifiers != *other.qualifiers)
    return fmt::format("{}.{}.{}", fmt::join(*entry.qualifiers, "."), entry.table, entry.column.name);
  return entry.table.empty() ? entry.column.name : entry.table + "." + entry.column.name;
}

}  // namespace

Scope::Scope(const std::string& table, const std::vector<PlanColumn>& columns,
             const std::shared_ptr<const syntax::Qualifiers>& qualifiers) {
  for (const PlanColumn& column : columns) add({table, column, Visibility::Everywhere, qualifiers});
}

void Scope::add(Entry entry) {
  places_[fold_case(entry.column.name)].push_back(entries_.size());
  ids_.insert(entry.column.id);
  entries_.push_back(std::move(entry));
}

void Scope::append(const Scope& other) {
  for (const Entry& entry : other.entries_) add(entry);
}

bool Scope::has_table(const std::string& table) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return same_name(entry.table, table); });
}

const Scope::Entry* Scope::find(const syntax::ColumnName& name) const { return find(name, false); }

const Scope::Entry* Scope::find_implicit(const syntax::ColumnName& name) const { return find(name, true); }

const Scope::Entry* Scope::find(const syntax::ColumnName& name, bool wants_implicit) const {
  const auto places = places_.find(fold_case(name.column));
  if (places == places_.end()) return nullptr;
  const Entry* found = nullptr;
  for (const size_t place : places->second) {
    const Entry& entry = entries_[place];
    if ((entry.visibility == Visibility::Implicit) != wants_implicit) continue;
    if (!is_reached(entry, name.table) || !is_within(entry, name.qualifiers.get())) continue;
    if (found != nullptr) {
      fail(ErrorKind::Binder, "The column name \"{}\" is ambiguous: it could be \"{}\" or \"{}\"",
           name.column, full_name(*found, entry), full_name(entry, *found));
    }
    found = &entry;
  }
  return found;
}

std::vector<const Scope::Entry*> Scope::starred(const std::string& table) const {
  if (entries_.empty()) fail(ErrorKind::Binder, "* needs a FROM clause");
  if (!table.empty() && !has_table(table))
    fail(ErrorKind::Binder, "There is no table named \"{}\" in FROM{}", table,
         suggestion(table, table_names()));
  std::vector<const Entry*> reached;
  for (const Entry& entry : entries_) {
    if (is_reached(entry, table) && entry.visibility < Visibility::ByName) reached.push_back(&entry);
  }
  return reached;
}

std::vector<PlanColumn> Scope::expand(const std::string& table) const {
  std::vector<PlanColumn> columns;
  for (const Entry* entry : starred(table)) columns.push_back(entry->column);
  return columns;
}

syntax::ExpressionPtr Scope::name_of(const PlanColumn& column, size_t offset) const {
  const std::vector<size_t>& places = places_.at(fold_case(column.name));
  const size_t place =
      *std::ranges::find_if(places, [&](size_t each) { return entries_[each].column.id == column.id; });
  return syntax::make_expression(offset, entries_[place].name());
}

std::vector<std::string> Scope::table_names() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (!entry.table.empty() && (names.empty() || names.back() != entry.table)) names.push_back(entry.table);
  }
  return names;
}

std::vector<std::string> Scope::column_names(const std::string& table) const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (is_reached(entry, table) && entry.visibility != Visibility::Implicit)
      names.push_back(entry.column.name);
  }
  return names;
}

void rename_columns(std::vector<PlanColumn>& columns, const std::vector<syntax::Identifier>& names) {
  if (names.size() > columns.size()) {
    fail_at(names[columns.size()].offset, ErrorKind::Binder, "{} column names are given for {} columns",
            names.size(), columns.size());
  }
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = names[i].text;

  std::unordered_map<std::string, size_t> last_suffix;
  for (PlanColumn& column : columns) {
    const std::string name = column.name;
    while (!last_suffix.try_emplace(fold_case(column.name)).second) {
      column.name = fmt::format("{}_{}", name, ++last_suffix[fold_case(name)]);
    }
  }
}

}  // namespace thresher
