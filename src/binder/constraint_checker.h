#pragma once

#include "binder/statement_context.h"

namespace thresher {

/// Checks the constraints of a table after a write, by running queries over the written rows and the table.
/// So no index is kept, and a check runs on all cores, spills, and skips row groups as any query does. A
/// check that statistics prove is left out. A violation raises a Constraint error that names the values.
///
/// Written rows come as a table of their own, whose columns have the names of those that they are of.
class ConstraintChecker {
 public:
  /// `table` is the version after the write. The tables at the other ends of foreign keys are in `snapshot`.
  ConstraintChecker(const BindContext& context, FoundEntry table, CatalogSnapshot snapshot)
      : context_(context),
        table_(std::move(table)),
        schema_(table_.table_schema()),
        snapshot_(std::move(snapshot)) {}

  /// The columns whose new values `check_updated` needs after these have been set. Empty if it has nothing to
  /// do.
  static std::vector<size_t> fields_to_check(const TableSchema& schema,
                                             const std::vector<size_t>& set_fields);
  /// The columns whose old values `check_removed` needs. With `set_fields`, only of the keys that have one of
  /// those.
  std::vector<size_t> referenced_fields(const std::vector<size_t>* set_fields) const;

  /// `others` are the table's rows without these. The `settled_keys`, by their names, are known to hold.
  void check_inserted(const MemoryTablePtr& rows, const MemoryTablePtr& others,
                      std::span<const std::string> settled_keys) const;
  void check_updated(const MemoryTablePtr& rows, const std::vector<size_t>& set_fields) const;
  /// Takes the old values of rows that have been deleted, or that have had `set_fields` set.
  void check_removed(const MemoryTablePtr& rows, const std::vector<size_t>* set_fields) const;

  /// Checks all rows against what the table's definition has gained since `before`, or has on `retyped`.
  void check_altered(const TableSchema& before, std::optional<size_t> retyped = std::nullopt) const;

  // These take rows that are in the table.

  void check_unique(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows) const;
  void check_references(const TableSchema::Constraint& key, const MemoryTablePtr& rows) const;

 private:
  /// Rows with the values of a key as their columns.
  BoundQuery scan_key(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows,
                      StatementContext& statement) const;
  std::optional<std::vector<Value>> first_row(BoundQuery rows, StatementContext& statement) const;
  EntryPtr parent_of(const TableSchema::Constraint& key) const;
  /// Each foreign key to the table that has one of `set_fields`, or with null any, and the table that has it.
  std::vector<std::pair<EntryPtr, const TableSchema::Constraint*>> references(
      const std::vector<size_t>* set_fields) const;

  void check_not_null(size_t field) const;
  void check_conditions(const std::vector<const TableSchema::Constraint*>& checks,
                        const MemoryTablePtr& rows) const;
  void check_generated(const MemoryTablePtr& rows) const;
  /// Raises if two of the keys, which `scan_key` has given, are equal.
  void refuse_repeats(const TableSchema::UniqueKey& key, BoundQuery keys, StatementContext& statement) const;
  void check_absent(const TableSchema::UniqueKey& key, const MemoryTablePtr& rows,
                    const MemoryTablePtr& others) const;
  [[noreturn]] void fail_duplicate(const TableSchema::UniqueKey& key, const std::vector<Value>& values) const;

  const BindContext& context_;
  const FoundEntry table_;
  const TableSchema& schema_;
  const CatalogSnapshot snapshot_;
};

/// An equality for each pair of columns.
ExprList pairwise_equal(const std::vector<PlanColumn>& left, const std::vector<PlanColumn>& right);
/// Computes the parts of a key over rows of its table, and returns the columns that hold them.
std::vector<PlanColumn> add_key_parts(const FoundEntry& table, const TableSchema::UniqueKey& key,
                                      BoundQuery& rows, StatementContext& statement);

}  // namespace thresher
