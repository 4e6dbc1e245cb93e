#include "storage/patched_column.h"

#include <algorithm>

#include "kernels/column_builder.h"
#include "kernels/take.h"
#include "storage/order_keys.h"
#include "vector/physical_dispatch.h"

namespace thresher {

PatchedColumn::PatchedColumn(ColumnDecoder& stored, const ColumnChunk& chunk, const ColumnPatch& patch)
    : stored_(stored), chunk_(chunk), rows_(read_numbers(patch.rows)) {
  const ChunkPtr values = patch.values->chunk();
  has_codes_ = chunk.dictionary && values->dictionary == chunk.dictionary;
  if (has_codes_) {
    ColumnDecoder decoder;
    decoder.open(*values);
    values_ = decoder.read_all();
    return;
  }
  values_ = values->read();
  if (chunk.type.is_fixed_width() && chunk.type.width() <= sizeof(int64_t))
    keys_ = OrderKeys(chunk.type, chunk.statistics).of_entries(values_);
}

std::pair<size_t, size_t> PatchedColumn::patched_within(size_t first_row, size_t count) const {
  // Most often the window is the last one, or follows it.
  auto [first, end] = last_window_;
  if (first > 0 && rows_[first - 1] >= first_row)
    first = std::ranges::lower_bound(rows_, first_row) - rows_.begin();
  if (end > first && rows_[end - 1] < first_row) first = end;
  if (first < rows_.size() && rows_[first] < first_row)
    first = std::lower_bound(rows_.begin() + first, rows_.end(), first_row) - rows_.begin();
  for (end = first; end < rows_.size() && rows_[end] < first_row + count;) ++end;
  return last_window_ = {first, end};
}

void PatchedColumn::read(size_t first_row, size_t count, Rows wanted, Vector& out) {
  stored_.read(first_row, count, wanted, out);
  const auto [first, end] = patched_within(first_row, count);
  if (first == end) return;
  if (has_codes_) {
    // The decoder has just written these codes, and nothing else refers to them.
    auto* codes = const_cast<uint32_t*>(out.indices());
    for (size_t i = first; i < end; ++i) codes[rows_[i] - first_row] = values_.indices()[i];
    return;
  }
  if (chunk_.type.is_nested()) return patch_nested(first_row, count, wanted, out);
  if (chunk_.encoding == ColumnEncoding::Plain || chunk_.dictionary) {
    const Vector shared = std::exchange(out, Vector());
    take(shared, identity_indices(), count, out);
    // `take` shares the heap of `shared`, to which other threads may be adding.
    out.share_contents_of(Vector());
    out.keep_strings_of(shared);
  }
  out.keep_strings_of(values_);
  dispatch_width(chunk_.type.width(), [&, begin = first, stop = end]<typename T>() {
    for (size_t i = begin; i < stop; ++i)
      out.mutable_values<T>()[rows_[i] - first_row] = values_.values<T>()[i];
  });
  for (size_t i = first; i < end && (out.may_have_nulls() || values_.may_have_nulls()); ++i) {
    if (const size_t row = rows_[i] - first_row; out.is_null_entry(row) != values_.is_null_entry(i))
      assign_bit(out.mutable_validity(), row, !values_.is_null_entry(i));
  }
}

void PatchedColumn::patch_nested(size_t first_row, size_t count, Rows wanted, Vector& out) const {
  const auto [first, end] = patched_within(first_row, count);
  ColumnBuilder both(chunk_.type);
  both.append(out, wanted);
  both.append_all(values_.entries(first, end - first), end - first);
  const Array<uint32_t> sources(count, 0);
  for (uint32_t i = 0; i < wanted.count; ++i) sources[wanted[i]] = i;
  for (size_t i = first; i < end; ++i) sources[rows_[i] - first_row] = wanted.count + i - first;
  take(both.finish(), sources.data(), count, out);
}

std::optional<int64_t> PatchedColumn::peek_offsets(size_t first_row, size_t count, Vector& out) {
  const auto [first, end] = patched_within(first_row, count);
  return first == end ? stored_.peek_offsets(first_row, count, out) : std::nullopt;
}

IntegerRange PatchedColumn::zone(uint64_t first_row, size_t count) const {
  IntegerRange range = stored_.zone(first_row, count);
  for (auto [i, end] = patched_within(first_row, count); i < end; ++i) {
    if (keys_.empty()) return {INT64_MIN, INT64_MAX};
    if (!values_.is_null_entry(i)) range.include({keys_[i], keys_[i]});
  }
  return range;
}

void PatchedColumn::keep(size_t first_row, size_t count, uint64_t* mask, const auto& test_stored,
                         const auto& passes) const {
  std::array<uint64_t, bitmap_words(kBatchCapacity)> before;
  std::copy_n(mask, bitmap_words(count), before.data());
  test_stored();
  for (auto [i, end] = patched_within(first_row, count); i < end; ++i) {
    const size_t row = rows_[i] - first_row;
    assign_bit(mask, row, get_bit(before.data(), row) && passes(i));
  }
}

void PatchedColumn::keep_between(uint64_t first_row, size_t count, IntegerRange range, bool wanted,
                                 uint64_t* mask) {
  keep(
      first_row, count, mask, [&] { stored_.keep_between(first_row, count, range, wanted, mask); },
      [&](size_t i) {
        const int64_t key = has_codes_ ? values_.indices()[i] : keys_[i];
        return (has_codes_ || !values_.is_null_entry(i)) && (key >= range.min && key <= range.max) == wanted;
      });
}

void PatchedColumn::keep_nulls(uint64_t first_row, size_t count, bool wanted, uint64_t* mask) {
  keep(
      first_row, count, mask, [&] { stored_.keep_nulls(first_row, count, wanted, mask); },
      [&](size_t i) { return values_.is_null_entry(i) == wanted; });
}

void PatchedColumn::keep_members(uint64_t first_row, size_t count, const uint64_t* codes, uint64_t* mask) {
  keep(
      first_row, count, mask, [&] { stored_.keep_members(first_row, count, codes, mask); },
      [&](size_t i) { return get_bit(codes, values_.indices()[i]); });
}

}  // namespace thresher
