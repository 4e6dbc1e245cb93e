#include <algorithm>
#include <array>
#include "base/array.h"
#include "expr/prepared_node.h"
#include "functions/shortcuts.h"
#include "kernels/compare.h"
#include "kernels/select.h"
#include "kernels/spread.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "kernels/value_index.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

class ColumnNode final : public PreparedNode {
 public:
  explicit ColumnNode(size_t channel) : channel_(channel) {}

 private:
  const Vector& compute(const Frame& frame, Rows rows) override {
    const Vector& column = frame.columns[channel_];
    return column.is_constant() || rows.is_dense() ? column : gathered(column, rows, selected_);
  }

  size_t channel_;
  Vector selected_;
};

class ConstantNode final : public PreparedNode {
 public:
  explicit ConstantNode(const Value& value) : constant_(Vector::constant(value)) {}

 private:
  const Vector& compute(const Frame& /*frame*/, Rows /*rows*/) override { return constant_; }

  Vector constant_;
};

class CallNode final : public PreparedNode {
 public:
  CallNode(ScalarKernel kernel, LogicalType type, bool propagates_nulls, bool is_volatile, NodeList children)
      : kernel_(std::move(kernel)),
        type_(type),
        propagates_nulls_(propagates_nulls),
        is_volatile_(is_volatile),
        children_(std::move(children)),
        result_(type) {}

 private:
  const Vector& compute(const Frame& frame, Rows rows) override {
    arguments_.clear();
    for (const NodePtr& child : children_) arguments_.push_back(child->plain_value(frame, rows));
    const bool constant = !is_volatile_ && std::ranges::all_of(arguments_, &Vector::is_constant);
    const size_t count = constant ? 1 : rows.count;
    const size_t valid = find_nulls(count);
    if (valid == 0) {
      result_ = Vector::null_constant(type_);
    } else if (valid < count) {
      const auto is_fixed_width = [](const Vector& argument) { return argument.type().is_fixed_width(); };
      const bool patches = 4 * valid > 3 * count && !is_volatile_ && type_.is_fixed_width() &&
                           std::ranges::all_of(arguments_, is_fixed_width) && takes_shortcuts();
      patches ? call_patched(count) : call_on_valid_rows(count);
    } else {
      kernel_(arguments_, count, result_);
      if (constant && result_.is_flat()) result_.make_constant();
    }
    arguments_.clear();
    return result_;
  }

  /// Returns how many rows the kernel must see. If those are not all, `nulls_` is NULL in the others.
  size_t find_nulls(size_t count) {
    if (!propagates_nulls_ || std::ranges::none_of(arguments_, &Vector::may_have_nulls)) return count;
    nulls_.reset(TypeId::Boolean, count);
    for (const Vector& argument : arguments_) propagate_nulls(argument, count, nulls_);
    return count_valid_entries(nulls_, count);
  }

  /// Where NULLs are few, their rows take the arguments of a valid one, which is quicker than leaving them
  /// out.
  void call_patched(size_t count) {
    size_t valid_row = 0;
    while (nulls_.is_null_entry(valid_row)) ++valid_row;
    for (Vector& argument : arguments_) {
      if (argument.is_constant()) continue;
      Vector patched;
      dispatch_width(argument.type().width(), [&]<typename T>() {
        T* values = patched.reset<T>(argument.type(), count);
        std::copy_n(argument.values<T>(), count, values);
        for_each_null(nulls_, count,
                      [values, patch = values[valid_row]](size_t row) { values[row] = patch; });
      });
      argument = std::move(patched);
    }
    kernel_(arguments_, count, result_);
    // The kernel may have given an argument back, whose validity is not ours to change.
    if (!result_.is_flat() || result_.may_have_nulls())
      take(Vector(result_), identity_indices(), count, result_);
    propagate_nulls(nulls_, count, result_);
  }

  /// Runs the kernel on the valid rows alone, and makes the others NULL.
  void call_on_valid_rows(size_t count) {
    const Rows valid = valid_rows(nulls_, Rows::all(count), valid_.reuse<uint32_t>(kBatchCapacity));
    for (Vector& argument : arguments_) {
      if (argument.is_constant()) continue;
      Vector dense;
      take(argument, valid.indices, valid.count, dense);
      argument = std::move(dense);
    }
    Vector partial(type_);
    kernel_(arguments_, valid.count, partial);
    // Each row takes its result, and a NULL the first one.
    auto* places = valid_.data<uint32_t>();
    std::copy_n(identity_indices(), valid.count, places);
    spread_values(places, sizeof(uint32_t), valid.count, nulls_.validity(), count);
    take(partial, places, count, result_);
    propagate_nulls(nulls_, count, result_);
  }

  ScalarKernel kernel_;
  LogicalType type_;
  bool propagates_nulls_;
  bool is_volatile_;
  NodeList children_;
  std::vector<Vector> arguments_;
  Buffer valid_;
  Vector nulls_;
  Vector result_;
};

/// A value that is put together from children that each see only the rows that earlier ones left.
class BranchingNode : public PreparedNode {
 public:
  BranchingNode(LogicalType type, NodeList children) : children_(std::move(children)), type_(type) {}

 protected:
  /// Writes the value of each row to its position in `by_position`.
  virtual void fill(const Frame& frame, Rows rows, Vector& by_position) = 0;

  NodeList children_;
  Array<uint32_t> taken_{kBatchCapacity};
  Array<uint32_t> remaining_{kBatchCapacity};

 private:
  const Vector& compute(const Frame& frame, Rows rows) override {
    by_position_.reset(type_, rows[rows.count - 1] + size_t{1});
    fill(frame, rows, by_position_);
    return gathered(by_position_, rows, result_);
  }

  LogicalType type_;
  Vector by_position_;
  Vector result_;
};

class CaseNode final : public BranchingNode {
 public:
  CaseNode(LogicalType type, NodeList children, bool has_constant_else)
      : BranchingNode(type, std::move(children)),
        starts_as_else_(has_constant_else && type.is_fixed_width()) {}

 private:
  void fill(const Frame& frame, Rows rows, Vector& by_position) override {
    if (starts_as_else_) fill_with(children_.back()->value(frame, rows), by_position);
    for (size_t branch = 0; branch + 1 < children_.size(); branch += 2) {
      const Rows taken{taken_.data(), children_[branch]->select(frame, rows, true, taken_.data())};
      if (taken.count == 0) continue;
      scatter(children_[branch + 1]->value(frame, taken), taken, by_position);
      if (taken.count == rows.count || (starts_as_else_ && branch + 3 == children_.size())) return;
      rows = {remaining_.data(), subtract_rows(rows, taken, remaining_.data())};
    }
    if (!starts_as_else_) scatter(children_.back()->value(frame, rows), rows, by_position);
  }

  static void fill_with(const Vector& constant, Vector& out) {
    dispatch_width(out.type().width(), [&]<typename T>() {
      std::fill_n(out.mutable_values<T>(), out.entry_count(), constant.is_null(0) ? T{} : constant.at<T>(0));
    });
    if (constant.is_null(0)) std::fill_n(out.mutable_validity(), bitmap_words(out.entry_count()), 0);
  }

  /// If so, nobody needs to know which rows no branch took.
  bool starts_as_else_;
};

class SwitchNode final : public BranchingNode {
 public:
  SwitchNode(LogicalType type, NodePtr tested, const Vector& keys, std::vector<uint32_t> branch_of_key,
             NodeList branches)
      : BranchingNode(type, std::move(branches)),
        tested_(std::move(tested)),
        keys_(keys),
        branch_of_key_(std::move(branch_of_key)),
        first_places_(children_.size(), kNoPlace) {}

 private:
  static constexpr uint32_t kNoPlace = UINT32_MAX;

  /// Chains the rows of each branch, so that the work is for the branches that have some.
  void fill(const Frame& frame, Rows rows, Vector& by_position) override {
    std::array<uint32_t, kBatchCapacity> branches;
    keys_.find(tested_->plain_value(frame, rows), rows.count, branches.data());
    uint32_t* next_places = remaining_.data();
    std::vector<std::pair<uint32_t, uint32_t>> chains;
    for (size_t place = rows.count; place-- > 0;) {
      const uint32_t branch = branch_of_key_[branches[place]];
      next_places[place] = std::exchange(first_places_[branch], place);
      if (next_places[place] == kNoPlace) chains.emplace_back(branch, 0);
    }
    for (auto& [branch, first] : chains) first = std::exchange(first_places_[branch], kNoPlace);
    for (const auto& [branch, first] : chains) {
      Rows taken{taken_.data(), 0};
      for (uint32_t place = first; place != kNoPlace; place = next_places[place])
        taken_[taken.count++] = rows[place];
      scatter(children_[branch]->value(frame, taken), taken, by_position);
    }
  }

  NodePtr tested_;
  ValueIndex keys_;
  std::vector<uint32_t> branch_of_key_;
  std::vector<uint32_t> first_places_;
};

class LookupNode final : public PreparedNode {
 public:
  LookupNode(NodePtr tested, const Vector& keys, Vector results)
      : tested_(std::move(tested)), keys_(keys), results_(std::move(results)) {}

 private:
  const Vector& compute(const Frame& frame, Rows rows) override {
    result_ = results_;
    auto* places = places_.reuse<uint32_t>(kBatchCapacity);
    keys_.find(tested_->plain_value(frame, rows), rows.count, places);
    result_.make_dictionary(places, places_, results_id_);
    return result_;
  }

  NodePtr tested_;
  ValueIndex keys_;
  Vector results_;
  uint64_t results_id_ = new_dictionary_id();
  Buffer places_;
  Vector result_;
};

class CoalesceNode final : public BranchingNode {
  using BranchingNode::BranchingNode;

  void fill(const Frame& frame, Rows rows, Vector& by_position) override {
    for (const NodePtr& child : children_) {
      scatter(child->value(frame, rows), rows, by_position);
      const Rows taken = valid_rows(by_position, rows, taken_.data());
      if (taken.count == rows.count) return;
      rows = {remaining_.data(), subtract_rows(rows, taken, remaining_.data())};
    }
  }
};

}  // namespace

NodePtr column_node(size_t channel) { return std::make_shared<ColumnNode>(channel); }
NodePtr constant_node(const Value& value) { return std::make_shared<ConstantNode>(value); }

NodePtr call_node(ScalarKernel kernel, LogicalType type, bool propagates_nulls, bool is_volatile,
                  NodeList arguments) {
  return std::make_shared<CallNode>(std::move(kernel), type, propagates_nulls, is_volatile,
                                    std::move(arguments));
}

NodePtr case_node(LogicalType type, NodeList children, bool has_constant_else) {
  return std::make_shared<CaseNode>(type, std::move(children), has_constant_else);
}

NodePtr switch_node(LogicalType type, NodePtr tested, const Vector& keys, std::vector<uint32_t> branch_of_key,
                    NodeList branches) {
  return std::make_shared<SwitchNode>(type, std::move(tested), keys, std::move(branch_of_key),
                                      std::move(branches));
}

NodePtr lookup_node(NodePtr tested, const Vector& keys, Vector results) {
  return std::make_shared<LookupNode>(std::move(tested), keys, std::move(results));
}

NodePtr coalesce_node(LogicalType type, NodeList children) {
  return std::make_shared<CoalesceNode>(type, std::move(children));
}

}  // namespace thresher
