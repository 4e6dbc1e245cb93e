#include "exec/aggregate/preaggregator.h"

#include <algorithm>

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
/// States that keep their rows are sorted by group when they are flushed, which is quick while they fit the
/// cache.
constexpr size_t kMostHolisticRows = 128 * 1024;
constexpr size_t kFlushesBetweenTrials = 32;
constexpr size_t kBatchesBetweenRunTrials = 32;
constexpr size_t kFewStringGroups = 1024;

}  // namespace

Preaggregator::Preaggregator(const std::vector<LogicalType>& key_types, std::span<const AggregateCall> calls,
                             bool is_holistic, const QueryContext& context)
    : context_(context),
      options_(context.options()),
      key_count_(key_types.size()),
      has_fixed_width_keys_(std::ranges::all_of(key_types, &LogicalType::is_fixed_width)),
      follows_input_order_(follow_input_order(calls)),
      is_holistic_(is_holistic),
      table_(key_types, options_.colliding_hashes, GroupTable::Sharing::Dictionaries),
      cache_(key_types.size(), options_.direct_index == Force::Always),
      states_(calls),
      flushes_to_pass_on_(options_.preaggregation == Force::Never ? SIZE_MAX : 0) {}

void Preaggregator::consume(Batch&& batch, uint64_t sequence) {
  if (follows_input_order_ && sequence > last_sequence_ + 1) flush();
  last_sequence_ = sequence;
  if (!budget_) budget_ = MemoryBudget::for_worker();
  add(batch);
  encoded_keys_.clear();
  reconsider();
}

void Preaggregator::add(Batch& batch) {
  const MemoryBudget::Scope scope(budget_);
  apply_selection(batch);
  counts.rows += batch.row_count;
  encoded_keys_.assign(batch.columns.begin(), batch.columns.begin() + static_cast<ptrdiff_t>(key_count_));
  flatten_fixed_width(batch);
  const Rows starts = run_starts(batch);
  if (flushes_to_pass_on_ > 0 && starts.count == batch.row_count && !follows_input_order_)
    return pass_on(batch);
  find_groups(batch, starts);
  uint32_t* groups = groups_.data();
  if (starts.count == 1) {
    std::fill_n(groups, batch.row_count, uint32_t{groups[0]});
  } else if (starts.count < batch.row_count) {
    const uint8_t* continues = continues_.data();
    uint32_t group = 0;
    for (size_t row = 0; row < batch.row_count; ++row) {
      const uint32_t keeps = -uint32_t{continues[row]};
      groups[row] = group = (group & keeps) | (groups[row] & ~keeps);
    }
  }
  states_.resize(table_.size());
  states_.update(batch.columns, {groups, batch.row_count});
  held_rows_ += batch.row_count;
  counts.in_runs += batch.row_count - starts.count;
}

/// A row is seldom wider than its states, and much quicker to copy than they are to make and to merge.
void Preaggregator::pass_on(const Batch& batch) {
  for (size_t channel = 0; channel < batch.columns.size(); ++channel) {
    if (channel == passed_.size()) passed_.emplace_back(batch.columns[channel].type());
    if (passed_tags_.empty()) passed_[channel].reserve(usual_passed_rows_);
    const Vector& column = batch.columns[channel];
    column.dictionary_id() != 0 ? passed_[channel].append_sharing(column, identity_indices(), batch.row_count)
                                : passed_[channel].append(column, batch.rows());
  }
  table_.append_tags(batch.columns, batch.rows(), passed_tags_);
  lookups_ += batch.row_count;
  counts.passed_on += batch.row_count;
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
  if (std::ranges::all_of(encoded_keys_, &Vector::is_constant)) return Rows::all(1);
  // Strings in few groups are mostly found by index, which is quicker than finding runs.
  const bool may_pay = has_fixed_width_keys_ || table_.size() > kFewStringGroups || flushes_to_pass_on_ > 0;
  if (!may_pay || batches_without_runs_++ % kBatchesBetweenRunTrials != 0) return all;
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
             cache_.find_or_add(encoded_keys_, batch, rows, table_, groups_.data())) {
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
  const size_t groups = table_.size() + passed_tags_.size();
  const bool is_full = is_out_of_memory() || (is_holistic_ && held_rows_ >= kMostHolisticRows);
  if (groups < kJudgedGroups && !is_full) return;
  if (flushes_to_pass_on_ > 0) {
    --flushes_to_pass_on_;
    return flush();
  }
  // Among n lookups of keys drawn from d, about n * n / 2d repeat. Few repeats mean that d is beyond what
  // the table may grow to.
  const bool reduces = (lookups_ - groups) * 2 * kMostGroups >= groups * groups || do_keys_come_back_ ||
                       options_.preaggregation == Force::Always;
  if (!reduces) flushes_to_pass_on_ = kFlushesBetweenTrials;
  if (is_full || groups >= kMostGroups) {
    sampled_tags_.reset();
    do_keys_come_back_ = false;
  }
  if (!reduces || is_full || groups >= kMostGroups) flush();
}

void Preaggregator::sample_keys(const Array<uint32_t>& tags) {
  if (!sampled_tags_ || is_holistic_ || options_.preaggregation != Force::Auto) return;
  const size_t known = sampled_tags_->size();
  size_t sampled = 0;
  for (const uint32_t tag : tags) {
    if (tag % kGroupPartitions != 0) continue;
    sampled_tags_->insert(tag);
    ++sampled;
  }
  if (sampled_tags_->size() * kGroupPartitions > kMostGroups) return sampled_tags_.reset();
  do_keys_come_back_ = 4 * (sampled_tags_->size() - known) < sampled;
  if (do_keys_come_back_) flushes_to_pass_on_ = 0;
}

void Preaggregator::flush() {
  if (!passed_tags_.empty()) {
    const Array<uint32_t> tags = std::move(passed_tags_);
    sample_keys(tags);
    const PartitionOrder order(tags);
    std::vector<Vector> columns;
    for (ColumnBuilder& column : passed_) order.arrange({column.finish()}, columns);
    passed_rows.push_back(order.make_page(std::move(columns)));
    usual_passed_rows_ = tags.size();
  }
  if (table_.size() > 0) {
    const Array<uint32_t> tags = table_.take_tags();
    std::vector<Vector> keys = table_.take_keys();
    const PartitionOrder order(tags);
    std::vector<Vector> columns;
    order.arrange(std::move(keys), columns);
    const Array<uint32_t> groups = order.rows();
    states_.export_states(groups, columns);
    output.push_back({last_sequence_, order.make_page(std::move(columns))});
  }
  states_.resize(0);
  cache_.forget();
  lookups_ = held_rows_ = 0;
  budget_ = nullptr;
}

}  // namespace thresher
