#include "exec/query_context.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/memory_budget.h"
#include "functions/shortcuts.h"

namespace thresher {

namespace {

thread_local bool runs_inline = false;

/// A coroutine that nobody awaits. It frees itself.
struct Detached {
  struct Promise {
    Detached get_return_object() { return {std::coroutine_handle<Promise>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  using promise_type = Promise;

  std::coroutine_handle<> handle;
};

Detached run_detached(QueryContext& context, Job job, std::function<void()> on_end) {
  try {
    Job running = std::move(job);
    co_await running;
  } catch (...) {
    context.stop(std::current_exception());
  }
  on_end();
}

/// Awaiting it waits until `count_down` has been called `count` times.
class Latch {
 public:
  explicit Latch(size_t count) : remaining_(count + 1) {}

  void count_down() {
    if (--remaining_ == 0) waiter_.resume();
  }

  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> waiter) {
    waiter_ = waiter;
    return --remaining_ != 0;
  }
  void await_resume() const {}

 private:
  std::atomic<size_t> remaining_;
  std::coroutine_handle<> waiter_;
};

}  // namespace

class QueryContext::TaskGroup {
 public:
  TaskGroup(QueryContext& context, size_t count, Task task)
      : done(count), context_(context), task_(std::move(task)), arrivals_(count) {}

  void submit(size_t index) {
    context_.submit(budget_, activity_, [this, index] { run(index); });
  }

  void run(size_t index) {
    Progress progress = Progress::Done;
    try {
      // A task that writes to a remote store waits for the network.
      const InterruptScope cancellable([this] { context_.raise_if_stopped(); });
      progress = task_(index, [this, index] { meet(index); });
    } catch (...) {
      context_.stop(std::current_exception());
    }
    switch (progress) {
      case Progress::Done: return done.count_down();
      case Progress::Yielded: return submit(index);
      case Progress::Blocked: return meet(index);
    }
  }

  Latch done;

 private:
  /// A blocked task may be woken before it has returned. Whichever of the two comes second runs it again.
  void meet(size_t index) {
    if (++arrivals_[index] % 2 == 0) submit(index);
  }

  QueryContext& context_;
  Task task_;
  const std::shared_ptr<MemoryBudget> budget_ = MemoryBudget::current();
  const Activity activity_ = context_.timeline_ ? context_.timeline_->activity() : Activity();
  std::vector<std::atomic<uint32_t>> arrivals_;
};

void QueryContext::stop(std::exception_ptr error) {
  const std::lock_guard lock(stop_mutex_);
  if (is_stopped()) return;
  error_ = std::move(error);
  stopped_.store(true, std::memory_order_release);
  for (const auto& release : on_stop_) release();
}

void QueryContext::on_stop(std::function<void()> release) {
  const std::lock_guard lock(stop_mutex_);
  if (is_stopped()) return release();
  on_stop_.push_back(std::move(release));
}

void QueryContext::raise_if_stopped() const {
  if (is_stopped()) std::rethrow_exception(error_);
}

size_t QueryContext::thread_count() const { return runs_inline ? 1 : pool_.thread_count(); }

MemoryManager& QueryContext::memory() const { return budget_->manager(); }

void QueryContext::submit(std::shared_ptr<MemoryBudget> budget, Activity activity,
                          std::function<void()> task) {
  pool_.submit([budget = std::move(budget), timeline = timeline_, activity,
                takes_shortcuts = options_.function_shortcuts, task = std::move(task)] {
    const MemoryBudget::Scope scope(budget);
    const ShortcutScope shortcuts(takes_shortcuts);
    if (timeline) timeline->begin(activity);
    task();
    if (timeline) timeline->end();
  });
}

void QueryContext::start(Job job, std::function<void()> on_end) {
  submit(budget_, {}, run_detached(*this, std::move(job), std::move(on_end)).handle);
}

void QueryContext::run_inline(Job job) {
  const Detached detached = run_detached(*this, std::move(job), [] {});
  const bool was_inline = std::exchange(runs_inline, true);
  detached.handle.resume();
  runs_inline = was_inline;
  raise_if_stopped();
}

Job QueryContext::run_tasks(size_t count, Task task) {
  TaskGroup group(*this, count, std::move(task));
  for (size_t index = 1; index < count; ++index) group.submit(index);
  if (count > 0) group.run(0);
  co_await group.done;
  raise_if_stopped();
}

Job QueryContext::for_each(size_t count, std::function<void(size_t index)> body) {
  std::atomic<size_t> next{0};
  co_await run_tasks(std::min(count, thread_count()), [&](size_t /*task*/, const Waker& /*wake*/) {
    for (size_t index = next++; index < count && !is_stopped(); index = next++) body(index);
    return Progress::Done;
  });
}

Job QueryContext::for_each_batch(size_t row_count, std::function<void(size_t first, size_t count)> body) {
  // Less work than this is done sooner than another worker wakes.
  constexpr size_t kRowsPerTask = 16 * kBatchCapacity;
  co_await for_each((row_count + kRowsPerTask - 1) / kRowsPerTask, [&](size_t task) {
    const size_t end = std::min(row_count, (task + 1) * kRowsPerTask);
    for (size_t first = task * kRowsPerTask; first < end; first += kBatchCapacity)
      body(first, std::min(kBatchCapacity, end - first));
  });
}

Job QueryContext::run_together(std::vector<Job> jobs) {
  Latch done(jobs.size());
  for (Job& job : jobs) start(std::move(job), [&] { done.count_down(); });
  co_await done;
  raise_if_stopped();
}

}  // namespace thresher
