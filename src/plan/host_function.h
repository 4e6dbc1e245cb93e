#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "expr/expression.h"
#include "vector/vector.h"

namespace thresher {

struct ScalarFunction;

/// Rows on their way to a host function and back. Its vectors are flat, and may be longer than a batch.
struct HostCall {
  std::vector<Vector> arguments;
  size_t row_count = 0;
  /// Runs on the thread that answers.
  std::function<void()> on_answer;

  // The host sets the result or the error, and then calls `answer`.
  Vector result;
  std::exception_ptr error;
  std::chrono::nanoseconds time{0};
  std::atomic<bool> is_answered{false};

  void answer() {
    is_answered = true;
    on_answer();
  }
};

/// The calls that wait for the host's threads. Thread-safe.
class HostCallQueue {
 public:
  /// A forked process has none of those threads, so there its queue takes no calls and is never destroyed.
  static std::shared_ptr<HostCallQueue> make();

  /// A call that its owner lets go of before its turn is never made.
  void push(const std::shared_ptr<HostCall>& call);
  /// Waits for a call. Null once the queue is closed.
  std::shared_ptr<HostCall> pop();
  /// Answers the waiting calls, and all later ones, with an error.
  void close();

 private:
  bool has_threads() const { return getpid() == process_; }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::weak_ptr<HostCall>> calls_;
  bool is_closed_ = false;
};

/// A scalar function that the host program computes, many rows at a time, on threads of its own. The engine
/// only queues calls, so no worker runs the host's code or waits for it.
struct HostFunction {
  ~HostFunction() { calls->close(); }

  /// No other function has it, so a plan finds the function by it.
  std::string name;
  LogicalType result_type;
  /// The most rows in a call.
  size_t batch_size;
  /// The most calls that the host answers at once.
  size_t max_concurrency;
  /// What a task that calls it asks of a cluster.
  double cpus = 1;
  double gpus = 0;
  const std::shared_ptr<HostCallQueue> calls = HostCallQueue::make();
};

using HostFunctionPtr = std::shared_ptr<const HostFunction>;

/// The function for expressions, which is volatile. The optimizer gives each call a node of its own.
std::shared_ptr<const ScalarFunction> bind_host_function(HostFunctionPtr host,
                                                         const std::vector<LogicalType>& argument_types);
/// Null for a function of the engine's.
HostFunctionPtr host_of(const ScalarFunction& function);

bool is_host_call(const Expr& expr);
/// The first call of a host function in the expression, or null.
const Expr* find_host_call(const Expr& expr);

/// Raises the error for a call in a place where the evaluator would have to wait for it.
[[noreturn]] void fail_misplaced(const HostFunction& function);

}  // namespace thresher
