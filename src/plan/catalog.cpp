#include "plan/catalog.h"

#include <utility>

#include "base/error.h"
#include "syntax/names.h"

namespace thresher {
namespace {

bool is_view(CatalogEntry::Kind kind) { return kind != CatalogEntry::Kind::Table; }
const char* noun(bool view) { return view ? "view" : "table"; }

template <typename Definition>
void define(std::map<std::string, Definition>& defined, std::string_view kind, const syntax::Identifier& name,
            const Definition& definition, syntax::OnConflict on_conflict) {
  const auto [place, is_new] = defined.try_emplace(fold_case(name.text), definition);
  if (on_conflict == syntax::OnConflict::Replace) place->second = definition;
  if (!is_new && on_conflict == syntax::OnConflict::Fail)
    fail_at(name.offset, ErrorKind::Catalog, "A {} named \"{}\" already exists", kind, name.text);
}

}  // namespace

std::optional<CatalogEntry> Catalog::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(fold_case(name));
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<const syntax::Macro> Catalog::find_macro(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = macros_.find(fold_case(name));
  return found == macros_.end() ? nullptr : found->second;
}

std::shared_ptr<const HostFunction> Catalog::find_function(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = functions_.find(fold_case(name));
  return found == functions_.end() ? nullptr : found->second;
}

void Catalog::set_function(const std::string& name, std::shared_ptr<const HostFunction> function) {
  const std::lock_guard lock(mutex_);
  functions_[fold_case(name)].swap(function);
}

std::optional<LogicalType> Catalog::find_type(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = types_.find(fold_case(name));
  return found == types_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Catalog::names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [key, entry] : entries_) names.push_back(entry.name);
  return names;
}

bool Catalog::accepts(const std::string& name, CatalogEntry::Kind kind,
                      syntax::OnConflict on_conflict) const {
  const std::lock_guard lock(mutex_);
  return accepts_locked(name, kind, on_conflict);
}

bool Catalog::accepts_locked(const std::string& name, CatalogEntry::Kind kind,
                             syntax::OnConflict on_conflict) const {
  const auto found = entries_.find(fold_case(name));
  if (found == entries_.end()) return true;
  if (on_conflict == syntax::OnConflict::Ignore) return false;
  const bool existing_is_view = is_view(found->second.kind);
  if (on_conflict == syntax::OnConflict::Replace && existing_is_view == is_view(kind)) return true;
  fail(ErrorKind::Catalog, "A {} named \"{}\" already exists", noun(existing_is_view), found->second.name);
}

void Catalog::create(CatalogEntry entry, syntax::OnConflict on_conflict) {
  const std::lock_guard lock(mutex_);
  entry.identity = ++last_identity_;
  if (accepts_locked(entry.name, entry.kind, on_conflict)) std::swap(entries_[fold_case(entry.name)], entry);
}

void Catalog::create_macro(const syntax::Identifier& name, syntax::Macro macro,
                           syntax::OnConflict on_conflict) {
  const std::lock_guard lock(mutex_);
  define(macros_, "macro", name, std::make_shared<const syntax::Macro>(std::move(macro)), on_conflict);
}

void Catalog::create_type(const syntax::Identifier& name, LogicalType type, syntax::OnConflict on_conflict) {
  const std::lock_guard lock(mutex_);
  define(types_, "type", name, type, on_conflict);
}

bool Catalog::advance(const std::string& name, const TableSourcePtr& expected, TableSourcePtr next) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(fold_case(name));
  if (found == entries_.end() || found->second.source != expected) return false;
  found->second.source.swap(next);
  return true;
}

void Catalog::drop(const syntax::Drop& drop) {
  if (const bool is_macro = drop.kind == syntax::Drop::Kind::Macro;
      is_macro || drop.kind == syntax::Drop::Kind::Type) {
    const std::lock_guard lock(mutex_);
    const std::string key = fold_case(drop.name.text);
    if ((is_macro ? macros_.erase(key) : types_.erase(key)) > 0 || drop.if_exists) return;
    fail_at(drop.name.offset, ErrorKind::Catalog, "There is no {} named \"{}\"", is_macro ? "macro" : "type",
            drop.name.text);
  }
  const bool wants_view = drop.kind == syntax::Drop::Kind::View;
  decltype(entries_)::node_type removed;
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(fold_case(drop.name.text)); found != entries_.end()) {
      if (is_view(found->second.kind) != wants_view) {
        fail_at(drop.name.offset, ErrorKind::Catalog, "\"{}\" is a {}, not a {}", drop.name.text,
                noun(!wants_view), noun(wants_view));
      }
      removed = entries_.extract(found);
    }
  }
  if (!removed && !drop.if_exists) fail_unknown_table(drop.name, names());
}

void fail_unknown_table(const syntax::Identifier& name, const std::vector<std::string>& known) {
  fail_at(name.offset, ErrorKind::Catalog, "There is no table or view named \"{}\"{}", name.text,
          suggestion(name.text, known));
}

}  // namespace thresher
