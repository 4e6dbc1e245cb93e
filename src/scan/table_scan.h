#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/array.h"
#include "expr/evaluator.h"
#include "expr/term_order.h"
#include "kernels/dictionary_memo.h"
#include "scan/encoded_filter.h"
#include "scan/key_lookup.h"
#include "scan/runtime_filter.h"
#include "scan/scan_plan.h"
#include "scan/top_bound.h"
#include "vector/batch.h"

namespace thresher {

/// What the workers of one scan share. A slot is an index into `fields` and into `layout`.
struct ScanRequest {
  /// A runtime filter on one column, and what it has achieved.
  struct KeyFilter {
    KeyFilter(size_t key_slot, std::shared_ptr<const RuntimeFilter> keys, ExprPtr computed_key)
        : slot(key_slot), filter(std::move(keys)), computed(std::move(computed_key)) {}
    size_t slot;
    std::shared_ptr<const RuntimeFilter> filter;
    /// If set, the key is this expression of the column, which cannot fail.
    ExprPtr computed;
    mutable std::atomic<uint64_t> tested_rows{0};
    mutable std::atomic<uint64_t> removed_rows{0};
    mutable std::atomic<uint64_t> pruned_morsels{0};
  };

  ScanPlanPtr source;
  std::vector<size_t> fields;
  Layout layout;
  ExprList filters;
  std::deque<KeyFilter> key_filters;
  /// The slots that batches carry.
  std::vector<size_t> output;
  size_t batch_size = kBatchCapacity;
  bool reorder_terms = true;
  /// Whether the rows of a batch may come in any order.
  bool may_reorder_rows = false;
  /// Whether to skip morsels by their statistics.
  bool prunes = true;
  /// Whether to go on applying a key filter that removes little.
  bool keep_weak_filters = false;
  /// Whether to count the rows that key filters test and remove.
  bool counts_rows = false;
  /// The rows that readers left out of morsels that were not pruned as a whole.
  mutable std::atomic<uint64_t> skipped_rows{0};
  /// The rows of such morsels that zone maps ruled out.
  mutable std::atomic<uint64_t> rows_skipped_by_zones{0};
};

/// One worker's scan: prunes morsels by statistics and batches by zone maps, applies the terms that it can to
/// encoded columns and the others one by one, and reads each column only for the rows that are left when it
/// is first needed.
class TableScan {
 public:
  explicit TableScan(const ScanRequest& request);

  /// Whether, by its statistics, the morsel may have rows that pass the filters.
  bool admits(size_t morsel);
  /// Returns false if the morsel is pruned. Only a divisible source takes a `part` of its rows.
  bool open(size_t morsel, std::optional<RowRange> part = std::nullopt);
  /// The morsel's next batch, in which perhaps no row is selected. Returns false at its end.
  bool next(Batch& batch);

  /// The columns of each term, in the order in which the terms now run. Empty for fewer than two.
  std::string term_order() const;

 private:
  /// A predicate or a key filter.
  struct Term {
    std::vector<size_t> slots;
    std::optional<Predicate> predicate;
    const ScanRequest::KeyFilter* key_filter = nullptr;
    /// The rows that a key filter has tested and passed since it was last judged, and the batches for which
    /// it is switched off.
    size_t tested = 0;
    size_t passed = 0;
    size_t resting = 0;
    DictionaryMemo<uint8_t> memo;
    /// Computes a key filter's key, if that is not the column itself.
    std::optional<Projection> computation;
    /// The bound of a top-N's filter when the morsel was opened.
    std::optional<TopBound> bound;
    /// Absent for a predicate that has several columns, can fail or is volatile.
    std::optional<EncodedFilter> encoded;

    bool is_decided_encoded() const { return encoded && encoded->decides(); }
  };

  bool enter_next_range();
  bool may_hold_keys(size_t morsel) const;
  /// Refreshes the bounds of top-N filters, and tests the morsel's statistics against them.
  bool may_reach_top(size_t morsel);
  void open_encoded_filters(size_t morsel);
  /// Moves past the batches of the current range that zone maps rule out.
  void skip_zones();
  /// Makes a batch without a selection, unless there are many gaps or the columns do not allow that.
  bool read_without_gaps(size_t count, Batch& batch);
  /// Does the like without a copy, by moving the last rows into the gaps.
  void fill_gaps(size_t count, Batch& batch);
  /// Drops the deleted rows, and applies the terms that encoded columns decide.
  Rows filter_encoded(size_t count, uint32_t* survivors);
  Rows filter(size_t count, uint32_t* survivors);
  /// If the term can test its column's frame-of-reference offsets, puts those in `stored_offsets_` and
  /// returns their base.
  std::optional<int64_t> peek_keys(const Term& term, size_t count, Rows rows);
  size_t select_computed_keys(Term& term, Rows rows, uint32_t* out);
  size_t select_keys(Term& term, Rows rows, uint32_t* out);
  size_t select_offsets(const KeyBitmap& keys, int64_t base, Rows rows, uint32_t* out);
  void judge_key_filter(Term& term, size_t tested, size_t passed) const;
  size_t test_keys(const RuntimeFilter& keys, const Vector& column, Rows rows, uint32_t* out);
  void prefetch_output(Rows rows);
  void read(size_t slot, size_t count, Rows wanted);

  const ScanRequest& request_;
  std::unique_ptr<MorselReader> reader_;
  KeyLookup lookup_;
  std::vector<Term> terms_;
  TermOrder order_;
  /// Absent once the morsel has ended.
  std::optional<uint64_t> expected_rows_;
  uint64_t next_row_ = 0;
  uint64_t range_end_ = 0;
  /// Those of the open morsel that are still ahead.
  std::span<const uint32_t> deleted_;
  /// Those within the batch.
  std::span<const uint32_t> gaps_;

  std::vector<Vector> columns_;
  std::vector<Vector> closed_;
  std::vector<bool> is_read_;
  Buffer survivors_;
  Vector keys_;
  Vector stored_offsets_;
  Buffer codes_;
};

}  // namespace thresher
