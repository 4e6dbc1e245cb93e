#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <optional>
#include <unordered_set>
#include "exec/aggregate/aggregate_states.h"
#include "exec/aggregate/partial_groups.h"
#include "exec/collector.h"
#include "exec/operator.h"
#include "kernels/group_cache.h"
#include "kernels/group_table.h"
#include "kernels/page.h"

namespace thresher {

/// A hash table of up to this size needs no memory reservation.
inline constexpr size_t kUngrantedBytes = size_t{512} << 10;

/// One worker's part of a grouped aggregation. It pre-aggregates its rows for as long as that reduces them,
/// and outputs partial groups.
class Preaggregator final : public SinkState {
 public:
  struct Counts {
    uint64_t rows = 0;
    uint64_t in_runs = 0;
    uint64_t indexed = 0;
    uint64_t passed_on = 0;
  };

  Preaggregator(const std::vector<LogicalType>& key_types, std::span<const AggregateCall> calls,
                bool is_holistic, const QueryContext& context);

  void consume(Batch&& batch, uint64_t sequence) override;
  /// Moves the groups that it holds to `output`.
  void flush();

  /// The pages of `PartialGroups::states`. If a call depends on the input's order, each page covers
  /// consecutive morsels and has the sequence number of the last.
  std::vector<CollectorState::Chunk> output;
  /// The pages of `PartialGroups::rows`.
  std::vector<PagePtr> passed_rows;
  Counts counts;

 private:
  void flatten_fixed_width(Batch& batch);
  Rows run_starts(const Batch& batch);
  void find_groups(const Batch& batch, Rows rows);
  void add(Batch& batch);
  void pass_on(const Batch& batch);
  bool is_out_of_memory();
  void reconsider();
  void sample_keys(const Array<uint32_t>& tags);

  const QueryContext& context_;
  const ExecutionOptions& options_;
  /// Counts what has been allocated since the last flush.
  std::shared_ptr<MemoryBudget> budget_;
  Grant grant_;
  size_t key_count_;
  bool has_fixed_width_keys_;
  bool follows_input_order_;
  bool is_holistic_;
  uint64_t last_sequence_ = 0;
  GroupTable table_;
  GroupCache cache_;
  AggregateStates states_;

  /// The number of rows looked up since the table was last empty.
  size_t lookups_ = 0;
  size_t held_rows_ = 0;
  /// The number of further flushes for which rows are passed on without looking their keys up.
  size_t flushes_to_pass_on_;
  size_t batches_without_runs_ = 0;
  /// The tags of one partition in all flushes so far. Absent once they show too many keys for the table.
  std::optional<std::unordered_set<uint32_t>> sampled_tags_{std::in_place};
  /// Whether the keys repeat after all, but only after many others, as those of readings from a fleet do.
  bool do_keys_come_back_ = false;

  /// Rows that are passed on as they came.
  std::vector<ColumnBuilder> passed_;
  Array<uint32_t> passed_tags_;
  size_t usual_passed_rows_ = 0;

  std::vector<Vector> encoded_keys_;
  std::vector<Vector> flattened_;
  Array<uint32_t> groups_{kBatchCapacity};
  Array<uint32_t> run_starts_{kBatchCapacity};
  Array<uint8_t> continues_{kBatchCapacity};
};

}  // namespace thresher
