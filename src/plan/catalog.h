#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/table_source.h"
#include "syntax/statements.h"

namespace thresher {

/// What a name in FROM stands for.
struct CatalogEntry {
  enum class Kind : uint8_t {
    Table,       ///< `source` is a `MemoryTable`.
    Registered,  ///< `source` is data that the host program owns. It is dropped as a view is.
    View,        ///< `query`, whose first columns are renamed to `column_names`.
  };

  Kind kind;
  std::string name;
  TableSourcePtr source;
  syntax::QueryPtr query;
  std::vector<syntax::Identifier> column_names;
  /// Only information_schema shows it, since nothing outlives the process.
  bool is_temporary = false;
  /// Of a table, one for each field; none if a query made it.
  std::vector<syntax::ColumnDefinition> definitions;
  /// Set by the catalog. The versions of a table share it.
  uint64_t identity = 0;
};

/// The tables, views, macros, host functions and types of a connection. Thread-safe. No entry is destroyed
/// under the lock, since releasing registered data may call into the host program.
class Catalog {
 public:
  std::optional<CatalogEntry> find(const std::string& name) const;
  std::vector<std::string> names() const;
  /// Null if there is none.
  std::shared_ptr<const syntax::Macro> find_macro(const std::string& name) const;
  std::shared_ptr<const HostFunction> find_function(const std::string& name) const;
  std::optional<LogicalType> find_type(const std::string& name) const;

  /// Whether `create` would add the entry now. Raises a Catalog error where `create` would.
  bool accepts(const std::string& name, CatalogEntry::Kind kind, syntax::OnConflict on_conflict) const;
  void create(CatalogEntry entry, syntax::OnConflict on_conflict);
  /// Moves a table to its next version, unless it has changed since `expected`. Returns whether it did.
  bool advance(const std::string& name, const TableSourcePtr& expected, TableSourcePtr next);
  void create_macro(const syntax::Identifier& name, syntax::Macro macro, syntax::OnConflict on_conflict);
  void create_type(const syntax::Identifier& name, LogicalType type, syntax::OnConflict on_conflict);

  /// Null removes it.
  void set_function(const std::string& name, std::shared_ptr<const HostFunction> function);

  void drop(const syntax::Drop& drop);

 private:
  bool accepts_locked(const std::string& name, CatalogEntry::Kind kind, syntax::OnConflict on_conflict) const;

  mutable std::mutex mutex_;
  /// By case-folded name.
  std::map<std::string, CatalogEntry> entries_;
  std::map<std::string, std::shared_ptr<const syntax::Macro>> macros_;
  std::map<std::string, std::shared_ptr<const HostFunction>> functions_;
  std::map<std::string, LogicalType> types_;
  uint64_t last_identity_ = 0;
};

/// Raises the Catalog error for a name that is none of `known`.
[[noreturn]] void fail_unknown_table(const syntax::Identifier& name, const std::vector<std::string>& known);

}  // namespace thresher
