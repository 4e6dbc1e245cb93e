#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/plan_node.h"
#include "syntax/tree.h"

namespace thresher {

/// The columns that a FROM clause offers, and the names that reach them.
class Scope {
 public:
  enum class Visibility : uint8_t {
    Everywhere,
    /// Only with its table's name: one side of a USING column.
    Qualified,
    /// Never through a star: a second name for a column.
    ByName,
    /// A table's `rowid` or a file's `filename`, which any other meaning of the name hides.
    Implicit,
  };
  struct Entry {
    /// Empty for a USING column, which belongs to neither table.
    std::string table;
    PlanColumn column;
    Visibility visibility = Visibility::Everywhere;
    /// The catalog and the schema of a table that has no alias. They tell it from a namesake in another
    /// schema.
    std::shared_ptr<const syntax::Qualifiers> qualifiers;

    /// Syntax that refers to the column.
    syntax::ColumnName name() const { return {table, column.name, qualifiers}; }
  };

  Scope() = default;
  Scope(const std::string& table, const std::vector<PlanColumn>& columns,
        const std::shared_ptr<const syntax::Qualifiers>& qualifiers = nullptr);

  void add(Entry entry);
  void append(const Scope& other);

  const std::vector<Entry>& entries() const { return entries_; }
  const ColumnSet& ids() const { return ids_; }
  bool has_table(const std::string& table) const;

  /// Null if nothing has the name. Raises a Binder error if several columns do.
  const Entry* find(const syntax::ColumnName& name) const;
  /// The same among the implicit columns, which `find` passes over.
  const Entry* find_implicit(const syntax::ColumnName& name) const;
  /// What `table.*` stands for, or `*` if `table` is empty.
  std::vector<const Entry*> starred(const std::string& table) const;
  std::vector<PlanColumn> expand(const std::string& table) const;
  /// Syntax that refers to one of its columns.
  syntax::ExpressionPtr name_of(const PlanColumn& column, size_t offset) const;

  std::vector<std::string> table_names() const;
  /// The names of the columns of one table, or of all if `table` is empty.
  std::vector<std::string> column_names(const std::string& table = "") const;

 private:
  const Entry* find(const syntax::ColumnName& name, bool wants_implicit) const;

  std::vector<Entry> entries_;
  /// The indices in `entries_` of each case-folded column name.
  std::unordered_map<std::string, std::vector<size_t>> places_;
  ColumnSet ids_;
};

/// Gives the first columns the names listed, then a suffix to each name that an earlier column has.
void rename_columns(std::vector<PlanColumn>& columns, const std::vector<syntax::Identifier>& names);

}  // namespace thresher
