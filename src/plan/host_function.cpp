#include "plan/host_function.h"

#include <utility>

#include "base/error.h"
#include "functions/scalar_function.h"

namespace thresher {

namespace {

struct HostKernel {
  void operator()(std::span<const Vector> /*arguments*/, size_t /*count*/, Vector& /*result*/) const {
    fail_misplaced(*host);
  }

  HostFunctionPtr host;
};

void turn_away(HostCall& call) {
  call.error = std::make_exception_ptr(Error(ErrorKind::Interrupted, "The program is ending"));
  call.answer();
}

}  // namespace

std::shared_ptr<HostCallQueue> HostCallQueue::make() {
  return {new HostCallQueue(), [](const HostCallQueue* queue) {
            if (queue->has_threads()) delete queue;
          }};
}

void HostCallQueue::push(const std::shared_ptr<HostCall>& call) {
  if (!has_threads())
    fail(ErrorKind::NotImplemented,
         "Not supported: a Python function that was defined before the process forked; "
         "define it in the child, or start that with \"spawn\"");
  std::unique_lock lock(mutex_);
  if (is_closed_) {
    lock.unlock();
    return turn_away(*call);
  }
  calls_.push_back(call);
  changed_.notify_one();
}

std::shared_ptr<HostCall> HostCallQueue::pop() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closed_ || !calls_.empty(); });
    if (is_closed_) return nullptr;
    std::shared_ptr<HostCall> call = calls_.front().lock();
    calls_.pop_front();
    if (call) return call;
  }
}

void HostCallQueue::close() {
  if (!has_threads()) return;
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  const auto waiting = std::exchange(calls_, {});
  changed_.notify_all();
  lock.unlock();
  for (const std::weak_ptr<HostCall>& each : waiting) {
    if (const auto call = each.lock()) turn_away(*call);
  }
}

std::shared_ptr<const ScalarFunction> bind_host_function(HostFunctionPtr host,
                                                         const std::vector<LogicalType>& argument_types) {
  if (argument_types.empty()) fail(ErrorKind::Binder, "{} needs at least one argument", host->name);
  ScalarFunction function{.name = host->name,
                          .parameter_types = argument_types,
                          .result_type = host->result_type,
                          .kernel = HostKernel{std::move(host)},
                          .propagates_nulls = false,
                          .can_fail = true,
                          .is_volatile = true};
  for (const LogicalType& type : argument_types) function.arguments.push_back({type});
  return std::make_shared<const ScalarFunction>(std::move(function));
}

HostFunctionPtr host_of(const ScalarFunction& function) {
  const auto* kernel = function.kernel.target<HostKernel>();
  return kernel != nullptr ? kernel->host : nullptr;
}

bool is_host_call(const Expr& expr) {
  return expr.kind == ExprKind::Call && expr.function->is_volatile && host_of(*expr.function);
}

const Expr* find_host_call(const Expr& expr) {
  if (is_host_call(expr)) return &expr;
  for (const ExprPtr& child : expr.children) {
    if (const Expr* call = find_host_call(*child)) return call;
  }
  return expr.body ? find_host_call(*expr.body) : nullptr;
}

void fail_misplaced(const HostFunction& function) {
  fail(
      ErrorKind::NotImplemented,
      "Not supported: {} in a lambda, in VALUES, as a constant, or on columns from both sides of a join that "
      "is not inner",
      function.name);
}

}  // namespace thresher
