#include "binder/statement_context.h"

#include "base/error.h"
#include "io/parquet/parquet_source.h"
#include "plan/nodes.h"
#include "syntax/names.h"

namespace thresher {
namespace {

/// About a second of planning, and far more than views stacked on views come to in practice.
constexpr size_t kMaxRepeatedNodes = 1'000'000;

}  // namespace

const std::optional<CatalogEntry>& StatementContext::find_entry(const std::string& name) {
  const auto [place, is_new] = entries_.try_emplace(fold_case(name));
  if (is_new) place->second = catalog_.find(name);
  return place->second;
}

TableSourcePtr StatementContext::open_file(const std::string& path) {
  TableSourcePtr& source = files_[path];
  if (!source) source = open_parquet(path);
  return source;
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

void StatementContext::inline_single_readers(PlanPtr& node) {
  if (const auto* reuse = node->as<ReuseNode>(); reuse && shared_.at(reuse->subplan).readers == 1) {
    std::vector<Definition> copies;
    for (const auto& [column, original] : reuse->columns) {
      copies.push_back({column, make_column(original, column.type)});
    }
    node = make_project(std::move(shared_.at(reuse->subplan).query.plan), std::move(copies));
  }
  for (PlanPtr& input : node->inputs) inline_single_readers(input);
}

Plan StatementContext::finish(BoundQuery query) {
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
