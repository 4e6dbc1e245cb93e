#include "base/error.h"
#include "expr/prepared_node.h"
#include "kernels/column_builder.h"

namespace thresher {
namespace {

/// Finds the rows that raise by halving, so a batch without any costs one evaluation.
class TryNode final : public PreparedNode {
 public:
  TryNode(NodePtr child, LogicalType type) : child_(std::move(child)), null_(Vector::null_constant(type)) {}

 private:
  const Vector& compute(const Frame& frame, Rows rows) override {
    ColumnBuilder values(null_.type());
    append_values(frame, rows, values);
    result_ = values.finish();
    return result_;
  }

  void append_values(const Frame& frame, Rows rows, ColumnBuilder& values) {
    if (const Vector* value = attempt(frame, rows)) return values.append(*value, Rows::all(rows.count));
    if (rows.count == 1) return values.append(null_, Rows::all(1));
    const size_t half = rows.count / 2;
    append_values(frame, {rows.indices, half}, values);
    append_values(frame, {rows.indices + half, rows.count - half}, values);
  }

  /// Null if a value is at fault. Other errors, such as a lack of memory, still end the query.
  const Vector* attempt(const Frame& frame, Rows rows) {
    try {
      return &child_->value({frame.columns, ++epoch_, frame.reorder_terms}, rows);
    } catch (const Error& error) {
      const ErrorKind kind = error.kind();
      if (kind != ErrorKind::Conversion && kind != ErrorKind::OutOfRange && kind != ErrorKind::InvalidInput)
        throw;
      return nullptr;
    }
  }

  NodePtr child_;
  Vector null_;
  /// Each attempt has other rows, so it is an evaluation of its own.
  uint64_t epoch_ = 0;
  Vector result_;
};

}  // namespace

NodePtr try_node(NodePtr child, LogicalType type) {
  return std::make_shared<TryNode>(std::move(child), type);
}

}  // namespace thresher
