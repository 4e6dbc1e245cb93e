#include "scan/table_scan.h"

#include <algorithm>
#include <bit>

#include "expr/analysis.h"
#include "kernels/bloom_filter.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "scan/pruning.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

// Nanoseconds to decode a value. Measured times would mislead the term order: a page's cost falls on
// whichever few rows first touch it.
constexpr double kFixedWidthDecodeCost = 2;
constexpr double kStringDecodeCost = 4;

/// A key filter that passes over three rows in four of so many is not worth its time, and rests.
constexpr size_t kRowsPerVerdict = 4 * kBatchCapacity;
constexpr size_t kRestingBatches = 128;

}  // namespace

TableScan::TableScan(const ScanRequest& request)
    : request_(request),
      reader_(request.source->make_reader(request.fields)),
      lookup_(request),
      columns_(request.fields.size()) {
  const auto add_term = [&](Term term, bool fallible) {
    double cost = 0;
    for (const size_t slot : term.slots) {
      cost += request.source->fields()[request.fields[slot]].type.is_string() ? kStringDecodeCost
                                                                              : kFixedWidthDecodeCost;
    }
    order_.add(fallible, cost);
    terms_.push_back(std::move(term));
  };
  for (const ExprPtr& filter : group_terms_by_column(request.filters)) {
    Term term{.predicate = Predicate(filter, request.layout, request.reorder_terms)};
    for (const ColumnId column : columns_of(*filter))
      term.slots.push_back(channel_of(request.layout, column));
    if (term.slots.size() == 1 && !can_fail(*filter) && !is_volatile(*filter)) term.encoded.emplace(*filter);
    add_term(std::move(term), can_fail(*filter));
  }
  for (const ScanRequest::KeyFilter& keys : request.key_filters) {
    if (!keys.filter->bitmap && !keys.filter->bloom && !(keys.filter->top && request.prunes)) continue;
    Term term{.slots = {keys.slot}, .key_filter = &keys};
    if (keys.computed) term.computation.emplace(ExprList{keys.computed}, Layout{request.layout[keys.slot]});
    if (!keys.computed) term.encoded.emplace();
    add_term(std::move(term), false);
  }
}

bool TableScan::admits(size_t morsel) {
  if (!request_.prunes) return true;
  const uint64_t rows = request_.source->morsel_rows(morsel);
  const auto statistics_of = [&](ColumnId column) {
    return request_.source->statistics(morsel, request_.fields[channel_of(request_.layout, column)]);
  };
  const auto may_pass = [&](const ExprPtr& filter) { return may_match(*filter, rows, statistics_of); };
  return std::ranges::all_of(request_.filters, may_pass) && may_hold_keys(morsel) && may_reach_top(morsel) &&
         lookup_.open(morsel);
}

bool TableScan::open(size_t morsel, std::optional<RowRange> part) {
  next_row_ = range_end_ = part ? part->begin : 0;
  expected_rows_.reset();
  if (!admits(morsel)) return false;
  reader_->open(morsel);
  deleted_ = reader_->deleted_rows();
  expected_rows_ = part ? part->end : request_.source->morsel_rows(morsel);
  open_encoded_filters(morsel);
  return true;
}

void TableScan::open_encoded_filters(size_t morsel) {
  for (Term& term : terms_) {
    if (!term.encoded) continue;
    const size_t slot = term.slots[0];
    EncodedColumn* column = reader_->encoded(slot);
    if (term.predicate) {
      term.encoded->open(column, *term.predicate, slot);
    } else if (!term.key_filter->filter->top) {
      term.encoded->open(column, *term.key_filter->filter);
    } else {
      const std::optional<ValueBounds> bounds =
          term.bound && column != nullptr
              ? term.bound->as_bounds(request_.source->statistics(morsel, request_.fields[slot]))
              : std::nullopt;
      term.encoded->open(bounds ? column : nullptr, bounds.value_or(ValueBounds()));
    }
  }
}

void TableScan::skip_zones() {
  const uint64_t start = next_row_;
  while (request_.prunes && next_row_ < range_end_) {
    const size_t count = std::min<uint64_t>(request_.batch_size, range_end_ - next_row_);
    const auto rejecting = std::ranges::find_if(
        terms_, [&](const Term& term) { return term.encoded && !term.encoded->may_pass(next_row_, count); });
    if (rejecting == terms_.end() && lookup_.may_pass(next_row_, count)) break;
    if (rejecting != terms_.end() && rejecting->key_filter != nullptr) judge_key_filter(*rejecting, count, 0);
    next_row_ += count;
  }
  if (next_row_ > start) request_.rows_skipped_by_zones += next_row_ - start;
}

bool TableScan::enter_next_range() {
  const std::optional<RowRange> range =
      expected_rows_ ? reader_->next_range(range_end_, *expected_rows_) : std::nullopt;
  if (!range) {
    if (expected_rows_) request_.source->count_finished_morsel();
    expected_rows_.reset();
    return false;
  }
  if (range->begin > range_end_) request_.skipped_rows += range->begin - range_end_;
  next_row_ = range->begin;
  range_end_ = range->end;
  return true;
}

bool TableScan::may_hold_keys(size_t morsel) const {
  for (const ScanRequest::KeyFilter& keys : request_.key_filters) {
    if (keys.computed || (!keys.filter->range && !keys.filter->few_keys)) continue;
    if (!keys.filter->may_have_key(request_.source->statistics(morsel, request_.fields[keys.slot]))) {
      ++keys.pruned_morsels;
      return false;
    }
  }
  return true;
}

bool TableScan::may_reach_top(size_t morsel) {
  for (Term& term : terms_) {
    if (term.key_filter == nullptr || !term.key_filter->filter->top) continue;
    term.bound = term.key_filter->filter->top->current();
    term.resting = term.bound ? 0 : SIZE_MAX;
    if (term.bound &&
        !term.bound->may_pass(request_.source->statistics(morsel, request_.fields[term.slots[0]]))) {
      ++term.key_filter->pruned_morsels;
      return false;
    }
  }
  return true;
}

bool TableScan::next(Batch& batch) {
  batch.clear();
  if (next_row_ == range_end_ && !enter_next_range()) return false;
  skip_zones();
  if (next_row_ == range_end_) return true;
  const size_t count = std::min<uint64_t>(request_.batch_size, range_end_ - next_row_);
  is_read_.assign(columns_.size(), false);
  if (!deleted_.empty() && deleted_[0] < next_row_)
    deleted_ = {std::ranges::lower_bound(deleted_, next_row_), deleted_.end()};
  size_t gaps = 0;
  while (gaps < deleted_.size() && deleted_[gaps] < next_row_ + count) ++gaps;
  gaps_ = deleted_.first(gaps);
  deleted_ = deleted_.subspan(gaps);
  if (terms_.empty() && gaps > 0 && read_without_gaps(count, batch)) {
    next_row_ += count;
    return true;
  }
  const Rows rows = terms_.empty() && gaps == 0 ? Rows::all(count)
                                                : filter(count, survivors_.reuse<uint32_t>(kBatchCapacity));
  if (rows.count > 0) {
    if (rows.count < count) prefetch_output(rows);
    batch.columns.reserve(request_.output.size());
    for (const size_t slot : request_.output) {
      read(slot, count, rows);
      batch.columns.push_back(columns_[slot]);
    }
    batch.row_count = count;
    batch.select(survivors_, rows.count);
  }
  next_row_ += count;
  return true;
}

bool TableScan::read_without_gaps(size_t count, Batch& batch) {
  // Copying the runs between more gaps costs more than a selection does.
  constexpr size_t kRowsPerGap = 64;
  const bool fills = request_.may_reorder_rows && gaps_.size() < count &&
                     std::ranges::all_of(
                         request_.output,
                         [&](size_t slot) {
                           const EncodedColumn* column = reader_->encoded(slot);
                           return column != nullptr && column->can_test_keys();
                         });
  if (!fills && gaps_.size() * kRowsPerGap > count) return false;
  for (const size_t slot : request_.output) {
    read(slot, count, Rows::all(count));
    if (!columns_[slot].is_flat() || columns_[slot].may_have_nulls()) return false;
  }
  batch.row_count = count - gaps_.size();
  if (fills) {
    fill_gaps(count, batch);
    return true;
  }
  closed_.resize(request_.output.size());
  for (size_t i = 0; i < closed_.size(); ++i) {
    const Vector& column = columns_[request_.output[i]];
    const size_t width = column.type().width();
    std::byte* out = closed_[i].reset(column.type(), batch.row_count);
    closed_[i].share_contents_of(column);
    for (size_t gap = 0, first = 0; gap <= gaps_.size(); ++gap) {
      const size_t end = gap < gaps_.size() ? gaps_[gap] - next_row_ : count;
      out = std::copy(column.values() + first * width, column.values() + end * width, out);
      first = end + 1;
    }
  }
  batch.columns = closed_;
  return true;
}

void TableScan::fill_gaps(size_t count, Batch& batch) {
  for (const size_t slot : request_.output) {
    dispatch_width(columns_[slot].type().width(), [&]<typename T>() {
      T* const values = columns_[slot].mutable_values<T>();
      for (size_t gap = gaps_.size(), end = count; gap-- > 0;) values[gaps_[gap] - next_row_] = values[--end];
    });
    batch.columns.push_back(columns_[slot]);
  }
}

Rows TableScan::filter_encoded(size_t count, uint32_t* survivors) {
  std::array<uint64_t, bitmap_words(kBatchCapacity)> mask;
  size_t left = count - gaps_.size();
  bool has_mask = false;
  const auto start_mask = [&] {
    if (std::exchange(has_mask, true)) return;
    mask.fill(~uint64_t{0});
    if (count % 64 != 0) mask[count / 64] >>= 64 - count % 64;
  };
  if (!gaps_.empty()) start_mask();
  for (const uint32_t row : gaps_) clear_bit(mask.data(), row - next_row_);
  for (Term& term : terms_) {
    if (!term.is_decided_encoded()) continue;
    start_mask();
    term.encoded->apply(next_row_, count, mask.data());
    const size_t tested = std::exchange(left, 0);
    for (size_t word = 0; word < bitmap_words(count); ++word) left += std::popcount(mask[word]);
    if (term.key_filter != nullptr) judge_key_filter(term, tested, left);
    if (left == 0) return {survivors, 0};
  }
  return left == count ? Rows::all(count) : Rows{survivors, select_set_bits(mask.data(), count, survivors)};
}

Rows TableScan::filter(size_t count, uint32_t* survivors) {
  Rows rows = filter_encoded(count, survivors);
  if (rows.count == 0 || terms_.empty()) return rows;
  for (const size_t index : order_.next_order(request_.reorder_terms)) {
    Term& term = terms_[index];
    if (term.is_decided_encoded()) continue;
    if (term.resting > 0) {
      --term.resting;
      continue;
    }
    const std::optional<int64_t> base = peek_keys(term, count, rows);
    for (size_t i = 0; !base && i < term.slots.size(); ++i) read(term.slots[i], count, rows);
    const auto start = order_.start();
    const size_t passed = term.predicate ? term.predicate->select(columns_, rows, survivors)
                          : base ? select_offsets(*term.key_filter->filter->bitmap, *base, rows, survivors)
                                 : select_keys(term, rows, survivors);
    order_.record(index, rows.count, passed, start);
    if (term.key_filter != nullptr) judge_key_filter(term, rows.count, passed);
    if (passed < rows.count) rows = {survivors, passed};
    if (passed == 0) break;
  }
  return rows;
}

std::optional<int64_t> TableScan::peek_keys(const Term& term, size_t count, Rows rows) {
  // With fewer than one row in this many left, only their values are decoded.
  constexpr size_t kSparseRatio = 32;
  if (term.key_filter == nullptr || term.computation || !term.key_filter->filter->bitmap ||
      rows.count * kSparseRatio < count)
    return std::nullopt;
  return reader_->peek_offsets(term.slots[0], next_row_, count, stored_offsets_);
}

size_t TableScan::select_offsets(const KeyBitmap& keys, int64_t base, Rows rows, uint32_t* out) {
  auto* offsets = codes_.reuse<uint32_t>(kBatchCapacity);
  keys.offsets_of(gathered(stored_offsets_, rows, keys_), base, rows.count, offsets);
  return keys.select(offsets, rows, out);
}

size_t TableScan::test_keys(const RuntimeFilter& keys, const Vector& column, Rows rows, uint32_t* out) {
  if (keys.bitmap) {
    auto* offsets = codes_.reuse<uint32_t>(kBatchCapacity);
    keys.bitmap->offsets_of(gathered(column, rows, keys_), rows.count, offsets);
    return keys.bitmap->select(offsets, rows, out);
  }
  return keys.bloom->select(column, rows, out);
}

size_t TableScan::select_computed_keys(Term& term, Rows rows, uint32_t* out) {
  const Vector& column = columns_[term.slots[0]];
  const Vector operand = rows.is_dense() ? column : slice(column, {rows.indices, rows.count, survivors_});
  std::vector<Vector> keys;
  term.computation->evaluate({&operand, 1}, rows.count, keys);
  std::array<uint32_t, kBatchCapacity> places;
  const size_t count = test_keys(*term.key_filter->filter, keys[0], Rows::all(rows.count), places.data());
  for (size_t i = 0; i < count; ++i) out[i] = rows[places[i]];
  return count;
}

size_t TableScan::select_keys(Term& term, Rows rows, uint32_t* out) {
  if (term.computation) return select_computed_keys(term, rows, out);
  const RuntimeFilter& keys = *term.key_filter->filter;
  const Vector& column = columns_[term.slots[0]];
  const auto test_entries = [&](const Vector& entries, uint8_t* passes) {
    const Array<uint32_t> members(entries.entry_count());
    std::fill_n(passes, members.size(), 0);
    for (const uint32_t entry :
         Rows{members.data(), test_keys(keys, entries, Rows::all(members.size()), members.data())})
      passes[entry] = 1;
  };
  return term.bound ? term.bound->select(column, rows, out)
         : term.memo.covers(column, rows.count, test_entries)
             ? select_by_table(term.memo.entries(column, rows), term.memo.results(), 1, rows, out)
             : test_keys(keys, column, rows, out);
}

void TableScan::judge_key_filter(Term& term, size_t tested, size_t passed) const {
  if (request_.counts_rows) {
    term.key_filter->tested_rows.fetch_add(tested, std::memory_order_relaxed);
    term.key_filter->removed_rows.fetch_add(tested - passed, std::memory_order_relaxed);
  }
  term.tested += tested;
  term.passed += passed;
  if (term.tested >= kRowsPerVerdict) {
    const bool may_rest = !request_.keep_weak_filters && !term.key_filter->filter->is_binding;
    if (4 * term.passed > 3 * term.tested && may_rest) term.resting = kRestingBatches;
    term.tested = term.passed = 0;
  }
}

std::string TableScan::term_order() const {
  std::string text;
  if (terms_.size() < 2) return text;
  std::vector<size_t> order(order_.order().begin(), order_.order().end());
  std::erase_if(order, [&](size_t index) { return terms_[index].is_decided_encoded(); });
  for (size_t index = terms_.size(); index-- > 0;) {
    if (terms_[index].is_decided_encoded()) order.insert(order.begin(), index);
  }
  for (const size_t index : order) {
    const char* separator = text.empty() ? "" : "; ";
    for (const size_t slot : terms_[index].slots) {
      text += std::exchange(separator, ", ") + request_.source->fields()[request_.fields[slot]].name;
    }
  }
  return text;
}

void TableScan::prefetch_output(Rows rows) {
  // More rows fill the processor's queue of misses within each column.
  constexpr size_t kMostRows = 32;
  if (rows.count > kMostRows || request_.output.size() < 2) return;
  for (const size_t slot : request_.output) {
    if (EncodedColumn* column = is_read_[slot] ? nullptr : reader_->encoded(slot))
      column->prefetch(next_row_, rows);
  }
}

void TableScan::read(size_t slot, size_t count, Rows wanted) {
  if (is_read_[slot]) return;
  reader_->read(slot, next_row_, count, wanted, columns_[slot]);
  is_read_[slot] = true;
}

}  // namespace thresher
