#include "exec/transforms.h"
#include "kernels/take.h"

namespace thresher {

namespace {

class Expand final : public Transform {
 public:
  Expand(std::vector<ExprList> rows, Layout layout) : rows_(std::move(rows)), layout_(std::move(layout)) {}

  std::unique_ptr<TransformState> make_state() override { return std::make_unique<State>(*this); }

 private:
  class State final : public TransformState {
   public:
    explicit State(const Expand& expand) {
      for (const ExprList& row : expand.rows_) projections_.emplace_back(row, expand.layout_);
    }

    void push(Batch&& input) override {
      input_ = std::move(input);
      apply_selection(input_);
      next_ = 0;
    }

    bool pull(Batch& output) override {
      if (next_ == projections_.size()) input_.clear();
      if (input_.row_count == 0) return false;
      output.row_count = input_.row_count;
      projections_[next_++].evaluate(input_.columns, input_.row_count, output.columns);
      return true;
    }

   private:
    std::vector<Projection> projections_;
    Batch input_;
    size_t next_ = 0;
  };

  std::vector<ExprList> rows_;
  Layout layout_;
};

}  // namespace

std::shared_ptr<Transform> make_expand_transform(std::vector<ExprList> rows, Layout layout) {
  return std::make_shared<Expand>(std::move(rows), std::move(layout));
}

}  // namespace thresher
