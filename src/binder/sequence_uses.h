#pragma once

#include <memory>
#include <vector>

#include "catalog/catalog_view.h"
#include "expr/expression.h"

namespace thresher {

/// The calls of `nextval`, `setval` and `currval` in one statement. Binding a call changes nothing, so that
/// describing a query or checking a default is no write. Running `nextval` or `setval` is a write to the
/// sequence's catalog.
class SequenceUses {
 public:
  /// `arguments` are those after the sequence's name.
  ExprPtr bind(const std::string& function, const FoundEntry& sequence, ExprList arguments);

  /// Readies the calls that are still part of a plan. Call before any plan runs.
  void start(Transaction& transaction);
  /// Whether a call has been readied. Plans must then run in this process, and end before `record`.
  bool is_started() const { return !started_.empty(); }
  /// Puts the position of each sequence that has moved into the view's transaction.
  void record(const CatalogView& view) const;

 private:
  struct Use;

  std::vector<std::weak_ptr<Use>> bound_;
  std::vector<std::shared_ptr<Use>> started_;
};

}  // namespace thresher
