#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/join/join_build.h"

namespace thresher {

/// Which rows of a probe batch have met a match.
class ProbeMarks {
 public:
  void clear(size_t row_count) { flags_.assign(row_count, 0); }
  void mark(const Pairs& pairs);
  /// A flag, 0 or 1, for each row of the batch.
  uint8_t* flags() const { return flags_.data(); }
  /// The rows whose flag is `wanted`, in `buffer()`.
  Rows select(Rows rows, bool wanted);
  const Buffer& buffer() const { return selected_; }

 private:
  Array<uint8_t> flags_{kBatchCapacity};
  Buffer selected_;
};

/// Which build rows have met a match: a bitmap from each worker, and after `merge` their OR.
class BuildMarks {
 public:
  using Bitmap = Array<uint64_t>;

  static Bitmap make_bitmap(const JoinBuild& build) { return {bitmap_words(build.rows().row_count), 0}; }

  void add(Bitmap worker) { bitmaps_.push_back(std::move(worker)); }
  Job merge(QueryContext& context, const JoinBuild& build);

  const Bitmap& merged() const { return bitmaps_[0]; }
  size_t marked_rows() const { return marked_rows_; }
  /// Whether two workers marked the same row.
  bool has_overlap() const { return has_overlap_; }

 private:
  std::vector<Bitmap> bitmaps_;
  std::atomic<size_t> marked_rows_{0};
  std::atomic<bool> has_overlap_{false};
};

/// What to make of rows, given whether each has a match.
enum class Verdict : uint8_t {
  KeepMatched,
  KeepUnmatched,
  /// Keep all, and add a last column that says so.
  AddMark,
};

/// Gives build rows by their marks: a NULL of each of the `padding` types, then the columns in `channels`.
std::shared_ptr<Source> make_marked_rows_source(std::shared_ptr<const JoinBuild> build,
                                                std::shared_ptr<const BuildMarks> marks, Verdict verdict,
                                                const std::vector<LogicalType>& padding,
                                                std::vector<size_t> channels, size_t batch_size);

/// For EXPLAIN ANALYZE.
std::string match_note(std::string_view side, uint64_t matched, uint64_t unmatched);

}  // namespace thresher
