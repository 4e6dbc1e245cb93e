#include "binder/statement_context.h"

#include <algorithm>

#include "base/error.h"

#include "base/names.h"
#include "plan/nodes.h"
#include "storage/row_ids.h"

namespace thresher {
namespace {

/// About a second of planning, and far more than views stacked on views come to in practice.
constexpr size_t kMaxRepeatedNodes = 1'000'000;

}  // namespace

BoundQuery scan_table(TablePtr table, IdSource& ids) {
  auto node = std::make_unique<ScanNode>();
  for (const Field& field : table->fields())
    node->columns.push_back({ids.column(field.type, field.name), node->columns.size()});
  node->table = std::move(table);
  std::vector<PlanColumn> columns = node->output();
  return {std::move(node), std::move(columns)};
}

void StatementContext::within(const SchemaRef& schema, const std::function<void()>& bind) {
  const CatalogView inner = catalog_->from_within(schema);
  const CatalogView* outer = std::exchange(catalog_, &inner);
  try {
    bind();
  } catch (...) {
    catalog_ = outer;
    throw;
  }
  catalog_ = outer;
}

BoundQuery StatementContext::scan_stored(const TableEntry& table) {
  schemas_[table.rows.get()] = table.schema;
  BoundQuery rows = scan_table(table.rows, ids_);
  const PlanColumn& id = rows.implicit.emplace(ids_.column(TypeId::BigInt, "rowid"));
  stored_scans_.emplace(id.id, StoredScan{rows.plan->as<ScanNode>(), table});
  return rows;
}

void StatementContext::read_row_id(ColumnId row_id) {
  const auto& [scan, table] = stored_scans_.at(row_id);
  if (scan->find(row_id) != nullptr) return;
  scan->table = with_row_ids(table.rows);
  scan->columns.push_back({{row_id, TypeId::BigInt, "rowid"}, table.rows->fields().size()});
  schemas_[scan->table.get()] = table.schema;
}

ExprPtr StatementContext::implicit_value(const ExprPtr& column) {
  return stored_scans_.contains(column->column) ? row_number(column) : column;
}

ExprPtr StatementContext::row_number(const ExprPtr& row_id) {
  read_row_id(row_id->column);
  const MemoryTable& table = *stored_scans_.at(row_id->column).table.rows;
  const auto number = [](int64_t value) { return Value::integer(TypeId::BigInt, value); };
  // For each row group, the ids before its first that belong to no row.
  std::vector<Value> gaps;
  for (uint64_t group = 0, rows = 0; group < table.morsel_count(); rows += table.morsel_rows(group++))
    gaps.push_back(number(static_cast<int64_t>((group << kRowBits) - rows)));
  if (gaps.size() <= 1) return row_id;
  const ExprPtr group = make_call(">>", {row_id, make_constant(number(kRowBits))});
  const ExprPtr gap = make_call(
      "list_extract", {make_constant(Value::nested(LogicalType::list(TypeId::BigInt), std::move(gaps))),
                       make_call("+", {group, make_constant(number(1))})});
  return make_call("-", {row_id, gap});
}

const TableSchema* StatementContext::schema_of(const Table& table) const {
  const auto found = schemas_.find(&table);
  return found != schemas_.end() ? found->second.get() : nullptr;
}

SortNode::Key StatementContext::sort_key(ExprPtr expr, const syntax::OrderTerm& term) const {
  const Dialect& dialect = context_.dialect;
  const bool descending = term.descending.value_or(dialect.sorts_descending);
  return {std::move(expr), descending,
          term.nulls_first.value_or(descending ? dialect.nulls_first_when_descending
                                               : dialect.nulls_first_when_ascending)};
}

void StatementContext::expanding(std::string_view kind, const std::string& name, size_t offset,
                                 const std::function<void()>& bind) {
  const Expansion expansion(*this);
  try {
    bind();
  } catch (const Error& error) {
    constexpr std::string_view kPrefix = "In the ";
    if (std::string_view(error.what()).starts_with(kPrefix)) throw Error(error.kind(), error.what(), offset);
    fail_at(offset, error.kind(), "{}{} \"{}\": {}", kPrefix, kind, name, error.what());
  }
}

void StatementContext::count(size_t nodes, size_t offset, bool repeated) {
  size_ += nodes;
  if (repeated || expansions_ > 0) repeated_size_ += nodes;
  if (repeated_size_ > kMaxRepeatedNodes) {
    fail_at(offset, ErrorKind::Binder,
            "The statement is too large: with its views, aliases and repeated operands written out, it has "
            "more than {} parts",
            kMaxRepeatedNodes);
  }
}

uint32_t StatementContext::share(BoundQuery query) {
  const uint32_t subplan = ids_.next();
  shared_.emplace(subplan, Shared{std::move(query)});
  return subplan;
}

BoundQuery StatementContext::read_shared(uint32_t subplan) {
  Shared& shared = shared_.at(subplan);
  ++shared.readers;
  PlanPtr reuse = make_reuse(subplan, shared.query.columns, ids_);
  std::vector<PlanColumn> columns = reuse->output();
  return {std::move(reuse), std::move(columns)};
}

bool StatementContext::reads_recursion(const PlanNode& plan, std::vector<uint32_t> own) const {
  if (const auto* reuse = plan.as<ReuseNode>())
    return !shared_.contains(reuse->subplan) && std::ranges::count(own, reuse->subplan) == 0;
  if (const auto* recursion = plan.as<RecursionNode>()) own.push_back(recursion->subplan);
  return std::ranges::any_of(plan.inputs, [&](const PlanPtr& input) { return reads_recursion(*input, own); });
}

void StatementContext::inline_single_readers(PlanPtr& node) {
  if (const auto* reuse = node->as<ReuseNode>();
      reuse && shared_.contains(reuse->subplan) && shared_.at(reuse->subplan).readers == 1) {
    std::vector<Definition> copies;
    for (const auto& [column, original] : reuse->columns) {
      copies.push_back({column, make_column(original, column.type)});
    }
    node = make_project(std::move(shared_.at(reuse->subplan).query.plan), std::move(copies));
  }
  for (PlanPtr& input : node->inputs) inline_single_readers(input);
}

Plan StatementContext::finish(BoundQuery query) {
  numeric_text_.check(*query.plan);
  inline_single_readers(query.plan);
  for (auto place = shared_.rbegin(); place != shared_.rend(); ++place) {
    auto& [subplan, shared] = *place;
    if (shared.readers == 1) continue;
    deepen(0);
    inline_single_readers(shared.query.plan);
    query.plan = make_with(subplan, std::move(shared.query.plan), std::move(query.plan));
  }
  return {std::move(query.plan), std::move(query.columns), ids_};
}

}  // namespace thresher
