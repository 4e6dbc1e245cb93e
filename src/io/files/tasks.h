#pragma once

#include <atomic>
#include <functional>
#include <shared_mutex>

#include "io/table_source.h"

namespace thresher {

using TaskBody = std::function<void(size_t index)>;
/// Calls the body with each index below a count, in parallel, and waits. A body may not call it again.
using ForEach = std::function<void(size_t count, const TaskBody& body)>;

/// A table without rows whose morsels are calls. Scanning it gives work that comes before a query the
/// engine's workers, memory limit and interrupts.
class TaskSource final : public TableSource {
 public:
  TaskSource(size_t count, const TaskBody& body) : count_(count), body_(body) {}

  std::string name() const override { return "tasks"; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return count_; }
  uint64_t morsel_rows(size_t /*morsel*/) const override { return 0; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

  /// Cancels the calls that are running and waits for them. The body need not outlive this.
  void close();

 private:
  class Caller;

  size_t count_;
  const TaskBody& body_;
  std::vector<Field> fields_;
  std::atomic<bool> is_closed_{false};
  mutable std::shared_mutex calls_;
};

/// For the loops of a long task: raises once nobody waits for it.
void raise_if_cancelled();

/// How many requests are worth having in flight: they wait far longer than they compute.
size_t remote_concurrency();
/// A `ForEach` on that many threads of its own.
void for_each_remote(size_t count, const TaskBody& body);

}  // namespace thresher
