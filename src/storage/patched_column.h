#pragma once

#include "storage/column_decoder.h"
#include "storage/row_group.h"

namespace thresher {

/// Reads and filters a column of a row group that has a patch. The decoder does the work, and then the few
/// patched rows of the window are put right.
class PatchedColumn final : public EncodedColumn {
 public:
  /// `stored` has been opened on `chunk`. Both must outlive this.
  PatchedColumn(ColumnDecoder& stored, const ColumnChunk& chunk, const ColumnPatch& patch);

  /// False if the stored rows are codes into a dictionary that lacks some new values. The methods of
  /// `EncodedColumn` may then not be called.
  bool can_filter() const { return !chunk_.dictionary || has_codes_; }

  // These two work as those of `ColumnDecoder` do.
  void read(size_t first_row, size_t count, Rows wanted, Vector& out);
  std::optional<int64_t> peek_offsets(size_t first_row, size_t count, Vector& out);

  IntegerRange keys_within(const ValueBounds& bounds) const override { return stored_.keys_within(bounds); }
  IntegerRange zone(uint64_t first_row, size_t count) const override;
  void prefetch(uint64_t first_row, Rows rows) override { stored_.prefetch(first_row, rows); }
  bool can_test_keys() const override { return !keys_.empty() && stored_.can_test_keys(); }
  const Vector* dictionary() override { return stored_.dictionary(); }
  void keep_between(uint64_t first_row, size_t count, IntegerRange range, bool wanted,
                    uint64_t* mask) override;
  void keep_nulls(uint64_t first_row, size_t count, bool wanted, uint64_t* mask) override;
  void keep_members(uint64_t first_row, size_t count, const uint64_t* codes, uint64_t* mask) override;

 private:
  /// The places in the patch of the rows of a window.
  std::pair<size_t, size_t> patched_within(size_t first_row, size_t count) const;
  /// Runs `test_stored`, and then gives each patched row that had passed before the verdict of
  /// `passes(place)`.
  void keep(size_t first_row, size_t count, uint64_t* mask, const auto& test_stored,
            const auto& passes) const;
  void patch_nested(size_t first_row, size_t count, Rows wanted, Vector& out) const;

  ColumnDecoder& stored_;
  const ColumnChunk& chunk_;
  const Array<uint32_t> rows_;
  mutable std::pair<size_t, size_t> last_window_;
  /// Flat, unless `has_codes_`.
  Vector values_;
  /// Whether the new values are codes into the dictionary of the stored ones.
  bool has_codes_ = false;
  /// The order keys of the new values, if the type's keys tell all its values apart.
  Array<int64_t> keys_;
};

}  // namespace thresher
