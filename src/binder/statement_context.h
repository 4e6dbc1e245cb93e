#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "binder/bind_context.h"
#include "binder/numeric_text_guard.h"
#include "catalog/catalog_view.h"
#include "plan/nodes.h"
#include "plan/plan_node.h"
#include "syntax/nesting.h"

namespace thresher {

class CommonTables;
class ExpressionBinder;

/// A query's plan and its result columns, which have distinct ids.
struct BoundQuery {
  PlanPtr plan;
  std::vector<PlanColumn> columns;
  /// A column that only its name reaches: the path of a file, or the row id of a stored table. The plan gives
  /// a row id only once `StatementContext::read_row_id` has been called.
  std::optional<PlanColumn> implicit;
};

/// What the parts of one statement share while it is bound.
class StatementContext {
 public:
  /// Held while syntax is bound that the statement spells out elsewhere, or not at all: a view, an alias.
  class Expansion {
   public:
    explicit Expansion(StatementContext& statement) : statement_(statement) { ++statement_.expansions_; }
    ~Expansion() { --statement_.expansions_; }
    Expansion(const Expansion&) = delete;
    Expansion& operator=(const Expansion&) = delete;

   private:
    StatementContext& statement_;
  };

  explicit StatementContext(const BindContext& context) : context_(context), catalog_(&context.catalog) {}

  IdSource& ids() { return ids_; }
  const BindContext& context() const { return context_; }
  /// Within a view, its search path starts at the view's own schema.
  const CatalogView& catalog() const { return *catalog_; }
  /// Makes a sort key, with the default direction and place of NULLs where the term has none.
  SortNode::Key sort_key(ExprPtr expr, const syntax::OrderTerm& term) const;

  /// Binds a view or a macro. Its text is not the statement's, so its errors point at `offset`.
  void expanding(std::string_view kind, const std::string& name, size_t offset,
                 const std::function<void()>& bind);

  /// Calls `bind` with the search path of a definition that is stored in `schema`.
  void within(const SchemaRef& schema, const std::function<void()>& bind);

  /// Scans a stored table, and remembers its schema for `schema_of`.
  BoundQuery scan_stored(const TableEntry& table);
  /// Makes the scan that has this row id give it.
  void read_row_id(ColumnId row_id);
  /// What a reference to an implicit column stands for in SQL.
  ExprPtr implicit_value(const ExprPtr& column);
  /// Null unless `scan_stored` was given that table.
  const TableSchema* schema_of(const Table& table) const;
  OpenFiles& files() const { return context_.files; }
  NumericTextGuard& numeric_text() { return numeric_text_; }

  Nesting& nesting() { return nesting_; }
  /// Notes that a node now stands on top of the plan that is being built.
  void deepen(size_t offset) { outermost_level_.wrap(offset); }

  /// Counts bound nodes. Repeated ones can grow exponentially with the text, so too many are refused.
  void count(size_t nodes, size_t offset, bool repeated = false);
  size_t size() const { return size_; }

  /// Keeps an uncorrelated query for any number of readers. Returns the number to read it by.
  uint32_t share(BoundQuery query);
  BoundQuery read_shared(uint32_t subplan);
  /// Where the number of a shared DataFrame is kept; 0 until it is set.
  uint32_t& subplan_of(const SuppliedTable& table) { return supplied_subplans_[&table]; }
  /// Whether the plan reads the last round of a recursion around it.
  bool reads_recursion(const PlanNode& plan, std::vector<uint32_t> own = {}) const;

  /// Puts each shared query in the place of its only reader, or else above the whole statement.
  Plan finish(BoundQuery query);

 private:
  struct Shared {
    BoundQuery query;
    size_t readers = 0;
  };

  struct StoredScan {
    ScanNode* node;
    TableEntry table;
  };

  /// SQL's `rowid`, which has no gaps between row groups.
  ExprPtr row_number(const ExprPtr& row_id);
  void inline_single_readers(PlanPtr& node);

  const BindContext& context_;
  const CatalogView* catalog_;
  IdSource ids_;
  std::map<const Table*, std::shared_ptr<const TableSchema>> schemas_;
  /// By their row ids.
  std::map<ColumnId, StoredScan> stored_scans_;
  NumericTextGuard numeric_text_;

  /// Each has a higher number than those it reads.
  std::map<uint32_t, Shared> shared_;
  std::map<const SuppliedTable*, uint32_t> supplied_subplans_;
  Nesting nesting_;
  Nesting::Level outermost_level_{nesting_, 0, 0};
  size_t expansions_ = 0;
  size_t size_ = 0;
  size_t repeated_size_ = 0;
};

BoundQuery scan_table(TablePtr table, IdSource& ids);

/// What a query can see besides its own FROM clause.
struct Environment {
  StatementContext& statement;
  /// The clause that the query is nested in, whose columns it may be correlated with.
  ExpressionBinder* outer = nullptr;
  CommonTables* common_tables = nullptr;
};

}  // namespace thresher
