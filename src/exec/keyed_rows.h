#pragma once

#include "kernels/page.h"
#include "plan/nodes.h"

namespace thresher {

class QueryContext;

/// The last row of each key, in a recursion that is USING KEY. A round costs a pass over all of them.
class KeyedRows {
 public:
  KeyedRows(const QueryContext& context, const RecursionNode& node) : context_(context), node_(node) {}

  /// Takes a round's rows, and returns those that the next round is to read, which are none if it is not to
  /// run.
  PageList add_round(PageList rows);
  PageList take() { return std::exchange(rows_, {}); }

 private:
  /// Of the rows with equal values in these columns, the first. Those of `known` come before all, and are
  /// left out.
  PageList first_rows(const PageList& known, const PageList& rows, const std::vector<size_t>& channels) const;

  const QueryContext& context_;
  const RecursionNode& node_;
  PageList rows_;
};

}  // namespace thresher
