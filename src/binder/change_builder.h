#pragma once

#include "binder/common_tables.h"
#include "binder/relations.h"
#include "binder/table_changes.h"

namespace thresher {

/// By field.
using FieldValues = std::map<size_t, ExprPtr>;

/// Builds a `ChangePlan` from a scan of the table, which the caller joins and filters, and from clauses, of
/// which the first that applies to a row says what happens to it.
class ChangeBuilder {
 public:
  struct Clause {
    /// Null for every row.
    ExprPtr condition;
    /// Absent for DO NOTHING.
    std::optional<RowChange> change;
    /// What an update sets, or all of an inserted row.
    FieldValues values;
    /// For an error.
    ExprPtr message;
  };

  ChangeBuilder(const syntax::WriteTarget& target, const FoundEntry& table, const BindContext& context);

  StatementContext& statement() { return statement_; }
  Environment environment() { return {statement_, nullptr, &common_tables_}; }
  /// The scan of the table, whose plan the caller takes.
  BoundQuery& scan() { return scan_; }
  const Scope& scope() const { return scope_; }
  /// True for a row that comes from the table, and is not the padding of an outer join.
  ExprPtr is_in_table() const { return make_not(make_is_null(row_id_.reference())); }

  /// Binds a value for a field, which may be the word DEFAULT.
  ExprPtr bind_value(size_t field, const syntax::Expression& value, ExpressionBinder& binder);
  FieldValues bind_assignments(std::span<const syntax::Assignment> assignments, ExpressionBinder& binder);
  void add(Clause clause) { clauses_.push_back(std::move(clause)); }

  /// Unless `is_ordered`, the rows are sorted by their ids, and those that share one or have none by
  /// `position`.
  ChangePlan finish(PlanPtr rows, bool is_ordered, const std::optional<PlanColumn>& position,
                    std::string action);

 private:
  ChangeLayout choose_fields() const;
  /// Drops the rows to which nothing happens. If that leaves several clauses, it sets `clause_number_`.
  PlanPtr choose_clause(PlanPtr rows);
  /// For each row, what `value_of` gives for its clause, which is null where the value does not matter.
  ExprPtr by_clause(const LogicalType& type, const std::function<ExprPtr(const Clause&)>& value_of) const;

  const syntax::WriteTarget& target_;
  const FoundEntry& table_;
  StatementContext statement_;
  CommonTables common_tables_;
  BoundQuery scan_;
  PlanColumn row_id_;
  Scope scope_;
  std::vector<Clause> clauses_;
  ExprPtr clause_number_;
};

/// The position of each column. Raises for one that is unknown, generated or listed twice.
std::vector<size_t> find_written_fields(const std::vector<syntax::Identifier>& columns,
                                        const FoundEntry& table);
/// Adds the default of each field that has no value.
FieldValues with_defaults(FieldValues values, const FoundEntry& table, size_t offset,
                          StatementContext& statement);
/// The scope of rows of the table, under the statement's alias or else the table's name.
Scope target_scope(const syntax::WriteTarget& target, const FoundEntry& table, const BoundQuery& rows);
/// Whether the plan is one row of VALUES.
bool has_one_row(const PlanNode& plan);

}  // namespace thresher
