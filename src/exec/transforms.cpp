#include "exec/transforms.h"

#include <algorithm>

#include "functions/scalar_function.h"
#include "kernels/take.h"

namespace thresher {

namespace {

class Filter final : public Transform {
 public:
  Filter(ExprPtr condition, Layout layout, bool reorder_terms)
      : condition_(std::move(condition)), layout_(std::move(layout)), reorder_terms_(reorder_terms) {}

  std::unique_ptr<TransformState> make_state() override {
    return std::make_unique<State>(Predicate(condition_, layout_, reorder_terms_));
  }
  size_t max_concurrency() const override { return numbers_rows({condition_}) ? 1 : SIZE_MAX; }

 private:
  class State final : public BatchForBatch {
   public:
    explicit State(Predicate predicate) : predicate_(std::move(predicate)) {}

   private:
    void apply(Batch& batch) override {
      const size_t count =
          predicate_.select(batch.columns, batch.rows(), survivors_.reuse<uint32_t>(kBatchCapacity));
      batch.select(survivors_, count);
    }

    Predicate predicate_;
    Buffer survivors_;
  };

  ExprPtr condition_;
  Layout layout_;
  bool reorder_terms_;
};

class Project final : public Transform {
 public:
  Project(ExprList expressions, Layout layout)
      : expressions_(std::move(expressions)), layout_(std::move(layout)) {}

  std::unique_ptr<TransformState> make_state() override {
    return std::make_unique<State>(expressions_, layout_);
  }
  size_t max_concurrency() const override { return numbers_rows(expressions_) ? 1 : SIZE_MAX; }

 private:
  class State final : public BatchForBatch {
   public:
    State(const ExprList& expressions, const Layout& layout)
        : projection_(expressions, layout),
          computes_(std::ranges::any_of(expressions,
                                        [](const ExprPtr& expr) { return !expr->children.empty(); })) {}

   private:
    void apply(Batch& batch) override {
      if (computes_) apply_selection(batch);
      projection_.evaluate(batch.columns, batch.row_count, results_);
      batch.columns.swap(results_);
      results_.clear();
    }

    Projection projection_;
    /// If not, columns are only rearranged, and the selection stays.
    bool computes_;
    std::vector<Vector> results_;
  };

  ExprList expressions_;
  Layout layout_;
};

class RowCounter final : public Transform {
 public:
  std::unique_ptr<TransformState> make_state() override {
    return std::make_unique<State>(profile->counted_rows);
  }

 private:
  class State final : public BatchForBatch {
   public:
    explicit State(std::atomic<uint64_t>& rows) : rows_(rows) {}

   private:
    void apply(Batch& batch) override { rows_ += batch.selected_count(); }

    std::atomic<uint64_t>& rows_;
  };
};

}  // namespace

bool numbers_rows(const ExprList& expressions) {
  return std::ranges::any_of(expressions, [](const ExprPtr& expr) {
    return (expr->kind == ExprKind::Call &&
            (expr->function->name == "nextval" || expr->function->name == "seeded random")) ||
           numbers_rows(expr->children);
  });
}

std::shared_ptr<Transform> make_filter_transform(ExprPtr condition, Layout layout,
                                                 const ExecutionOptions& options) {
  return std::make_shared<Filter>(std::move(condition), std::move(layout), options.reorder_terms);
}

std::shared_ptr<Transform> make_projection_transform(ExprList expressions, Layout layout) {
  return std::make_shared<Project>(std::move(expressions), std::move(layout));
}

std::shared_ptr<Transform> make_row_counter() { return std::make_shared<RowCounter>(); }

}  // namespace thresher
