#include <algorithm>

#include "optimizer/passes.h"
#include "optimizer/rewriting.h"

namespace thresher {

void limit_sorts(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [](PlanPtr& node) {
    const auto* limit = node->as<LimitNode>();
    if (limit == nullptr || !limit->limit || !limit->restart_keys.empty()) return;
    PlanNode* input = node->inputs[0].get();
    while (input->kind == NodeKind::Project) input = input->inputs[0].get();
    if (auto* sort = input->as<SortNode>())
      sort->limit = *limit->limit + std::min(limit->offset, UINT64_MAX - *limit->limit);
  });
}

}  // namespace thresher
