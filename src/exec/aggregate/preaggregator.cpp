#include "exec/aggregate/preaggregator.h"

#include <algorithm>
#include <numeric>

#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// At this size, about that of the cache, the table is judged; it is also what a flush without lookups holds.
constexpr size_t kJudgedGroups = 64 * 1024;
/// A table that still reduces may grow to this, and is then flushed.
constexpr size_t kMostGroups = 2 * 1024 * 1024;

/// Enough for that many groups of an ordinary size.
constexpr size_t kLargestGrant = size_t{768} << 20;
constexpr size_t kFlushesBetweenTrials = 32;
constexpr size_t kBatchesBetweenRunTrials = 32;

}  // namespace

Preaggregator::Preaggregator(const std::vector<LogicalType>& key_types, std::span<const AggregateCall> calls,
                             const QueryContext& context)
    : context_(context),
      options_(context.options()),
      key_count_(key_types.size()),
      has_fixed_width_keys_(std::ranges::all_of(key_types, &LogicalType::is_fixed_width)),
      follows_input_order_(follow_input_order(calls)),
      table_(key_types, options_.colliding_hashes),
      cache_(key_types.size(), options_.direct_index == Force::Always),
      states_(calls),
      flushes_to_pass_on_(options_.preaggregation == Force::Never ? SIZE_MAX : 0) {}

void Preaggregator::consume(Batch&& batch, uint64_t sequence) {
  if (follows_input_order_ && sequence > last_sequence_ + 1) flush();
  last_sequence_ = sequence;
  if (!budget_) budget_ = MemoryBudget::for_worker();
  add(batch);
  reconsider();
}

void Preaggregator::add(Batch& batch) {
  const MemoryBudget::Scope scope(budget_);
  apply_selection(batch);
  flatten_fixed_width(batch);
  const Rows starts = run_starts(batch);
  find_groups(batch, starts);
  uint32_t* groups = groups_.data();
  if (starts.count < batch.row_count) {
    const uint8_t* continues = continues_.data();
    uint32_t group = 0;
    for (size_t row = 0; row < batch.row_count; ++row) {
      const uint32_t keeps = -uint32_t{continues[row]};
      groups[row] = group = (group & keeps) | (groups[row] & ~keeps);
    }
  }
  states_.resize(table_.size());
  states_.update(batch.columns, {groups, batch.row_count});
  counts.rows += batch.row_count;
  counts.in_runs += batch.row_count - starts.count;
}

/// Several aggregates and several passes over a key read each of these; strings stay dictionaries.
void Preaggregator::flatten_fixed_width(Batch& batch) {
  flattened_.resize(batch.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    Vector& column = batch.columns[i];
    if (!column.is_flat() && column.type().is_fixed_width())
      column = flatten(column, batch.row_count, flattened_[i]);
  }
}

/// The rows whose key differs from the last row's if those are few, and otherwise all.
Rows Preaggregator::run_starts(const Batch& batch) {
  const Rows all = batch.rows();
  if (!has_fixed_width_keys_ || batches_without_runs_++ % kBatchesBetweenRunTrials != 0) return all;
  std::fill_n(continues_.data(), all.count, 1);
  continues_[0] = 0;
  for (const Vector& key : std::span(batch.columns).first(key_count_))
    match_neighbours(key, all.count, continues_.data());
  const Rows starts{run_starts_.data(), select_flagged(continues_.data(), false, all, run_starts_.data())};
  if (4 * starts.count > 3 * all.count) return all;
  batches_without_runs_ = 0;
  return starts;
}

void Preaggregator::find_groups(const Batch& batch, Rows rows) {
  lookups_ += rows.count;
  if (flushes_to_pass_on_ > 0) {
    table_.add_unseen(batch.columns, rows, groups_.data());
    counts.passed_on += rows.count;
  } else if (options_.direct_index != Force::Never &&
             cache_.find_or_add(batch, rows, table_, groups_.data())) {
    counts.indexed += rows.count;
  } else {
    table_.find_or_add(batch.columns, rows, groups_.data());
  }
}

bool Preaggregator::is_out_of_memory() {
  if (context_.memory().is_forced()) return lookups_ >= counts.rows / 4;
  if (budget_->used() < kUngrantedBytes) return false;
  if (grant_.bytes() == 0) grant_ = context_.memory().grant_share(context_.thread_count(), kLargestGrant);
  // Both growing and flushing copy what it holds.
  return 3 * budget_->used() > grant_.bytes();
}

void Preaggregator::reconsider() {
  const size_t groups = table_.size();
  const bool is_full = is_out_of_memory();
  if (groups < kJudgedGroups && !is_full) return;
  if (flushes_to_pass_on_ > 0) {
    --flushes_to_pass_on_;
    return flush();
  }
  // Among n lookups of keys drawn from d, about n * n / 2d repeat. Few repeats mean that d is beyond what
  // the table may grow to.
  const bool reduces =
      (lookups_ - groups) * 2 * kMostGroups >= groups * groups || options_.preaggregation == Force::Always;
  if (!reduces) flushes_to_pass_on_ = kFlushesBetweenTrials;
  if (!reduces || is_full || groups >= kMostGroups) flush();
}

void Preaggregator::flush() {
  const size_t count = table_.size();
  if (count == 0) return;
  const std::vector<Vector> keys = table_.take_keys();
  std::vector<uint32_t> starts(kGroupPartitions + 1);
  Array<uint8_t> partitions(count);
  Array<uint64_t> hashes(kBatchCapacity);
  for (size_t first = 0; first < count; first += kBatchCapacity) {
    const Batch piece = window_of(keys, first, std::min(kBatchCapacity, count - first));
    table_.hash(piece.columns, piece.rows(), hashes.data());
    // These bits are not among those that tables use.
    for (size_t i = 0; i < piece.row_count; ++i)
      ++starts[(partitions[first + i] = static_cast<uint8_t>(hashes[i] >> 24)) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Array<uint32_t> order(count);
  auto places = starts;
  for (size_t group = 0; group < count; ++group)
    order[places[partitions[group]]++] = static_cast<uint32_t>(group);

  std::vector<Vector> columns;
  for (const Vector& key : keys) take(key, order.data(), count, columns.emplace_back());
  states_.export_states({order.data(), count}, columns);
  output.push_back({last_sequence_, Page::make(std::move(columns), std::move(starts))});
  states_.resize(0);
  cache_.forget();
  lookups_ = 0;
  budget_ = nullptr;
}

}  // namespace thresher
