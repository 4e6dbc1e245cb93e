#pragma once

#include <atomic>

#include "scan/split.h"

namespace thresher {

/// The splits that one scan reads, seen as one sequence of morsels that have the table's columns.
/// Thread-safe.
class ScanPlan : public MorselSource {
 public:
  ScanPlan(std::string name, std::vector<Field> fields, std::vector<Split> splits, SplitOrigin origin = {});

  /// For plans and messages.
  const std::string& name() const { return name_; }
  const std::vector<Field>& fields() const { return fields_; }
  const std::vector<Split>& splits() const { return splits_; }
  /// An estimate, for text files.
  double row_count() const { return row_count_; }

  size_t morsel_count() const final { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const final { return morsels_[morsel].rows; }
  ColumnStatistics statistics(size_t morsel, size_t column) const final;
  ColumnSummary summary(size_t column) const final;
  std::optional<uint64_t> exact_row_count() const final;
  CacheUse cache_use() const final;
  bool has_key_index(size_t column) const final;
  uint64_t zones_with_keys(size_t morsel, size_t column, std::span<const uint64_t> hashes) const final;

  /// Whether every split is open, which reading and downloading require.
  bool is_open() const { return is_open_; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const final;
  bool is_remote() const final { return is_remote_; }
  Download download(size_t morsel, std::span<const size_t> columns) const final;

  bool is_seekable() const final { return is_seekable_; }
  bool is_divisible() const final;
  std::shared_ptr<DerivedData> derived_data() const final;
  /// The same rows with one more field, a BIGINT that numbers them from 0. The plan must be seekable.
  std::shared_ptr<const ScanPlan> with_row_ids() const;
  bool has_row_ids() const { return row_id_field_.has_value(); }

  /// Whether another process can open the splits.
  bool is_portable() const { return !origin_.kind.empty(); }
  const SplitOrigin& origin() const { return origin_; }
  /// The splits that have any of these morsels, which must ascend, cut down to those.
  std::vector<Split> select(std::span<const size_t> morsels) const;
  /// The same in the form that another process can open.
  SplitAssignment assign(std::span<const size_t> morsels) const;

  /// A scan calls this for each morsel that it has read to its end.
  void count_finished_morsel() const { ++finished_morsels_; }
  bool is_finished() const { return finished_morsels_ >= morsels_.size(); }

 private:
  class Reader;
  struct Morsel {
    const Split* split;
    /// Its number within the split's source.
    size_t index;
    uint64_t rows;
    uint64_t first_row = 0;
  };

  const std::string name_;
  const std::vector<Field> fields_;
  const std::vector<Split> splits_;
  const SplitOrigin origin_;
  std::vector<Morsel> morsels_;
  double row_count_ = 0;
  bool is_open_ = true;
  bool is_remote_ = false;
  bool is_seekable_ = true;
  /// The splits give it as a constant NULL, which the reader replaces.
  std::optional<size_t> row_id_field_;
  mutable std::atomic<size_t> finished_morsels_{0};
};

using ScanPlanPtr = std::shared_ptr<const ScanPlan>;

}  // namespace thresher
