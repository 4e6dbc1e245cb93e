#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "exec/join/key_table.h"
#include "kernels/gather.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

namespace {

constexpr size_t kPrefetchDistance = 48;

/// A bitmap of the keys, whose rank of a key indexes the chains. It is exact, takes no hashing, and follows
/// sorted probes through memory in order.
class DirectTable final : public KeyTable {
 public:
  DirectTable(KeyComparison key, IntegerRange range, bool existence_only)
      : key_(key), existence_only_(existence_only), bitmap_(std::make_shared<KeyBitmap>(range)) {}

  Job build(QueryContext& context, const RowSet& rows) override {
    const Vector& column = rows.columns[key_.build];
    co_await fill_bitmap(context, column, *bitmap_);
    if (existence_only_) co_return;
    if (bitmap_->size() < rows.row_count) {
      links_.resize(rows.row_count);
      heads_.assign(bitmap_->size(), kNoRow);
    } else if (is_ascending(column)) {
      co_return;
    }
    heads_.resize(bitmap_->size());
    co_await context.for_each_batch(rows.row_count,
                                    [&](size_t first, size_t count) { insert(column, first, count); });
  }

  void find(const Batch& probe, Rows rows, LookupScratch& scratch, Pairs& heads) const override {
    uint32_t* offsets = scratch.places.data();
    bitmap_->offsets_of(gathered(probe.columns[key_.probe], rows, scratch.keys), rows.count, offsets);
    heads.count = bitmap_->select(offsets, Rows::all(rows.count), scratch.rows.data());
    gather_values(rows.indices, sizeof(uint32_t), scratch.rows.data(), heads.count, heads.probe_rows);
    if (existence_only_) return;
    gather_values(offsets, sizeof(uint32_t), scratch.rows.data(), heads.count, heads.build_rows);
    bitmap_->rank(heads.build_rows, heads.count);
    if (!heads_.empty()) gather_from(heads_, heads.build_rows, heads.count, heads.build_rows);
  }

  bool is_exact() const override { return true; }
  std::string name() const override { return "direct index"; }
  std::shared_ptr<const KeyBitmap> bitmap() const override { return bitmap_; }

 private:
  static bool is_ascending(const Vector& column) {
    Buffer widened;
    for (size_t first = 0; first + 1 < column.entry_count(); first += kBatchCapacity - 1) {
      const size_t count = std::min(kBatchCapacity, column.entry_count() - first);
      const int64_t* values = as_int64(column.entries(first, count), count, widened);
      if (!std::is_sorted(values, values + count)) return false;
    }
    return true;
  }

  void insert(const Vector& column, size_t first, size_t count) {
    const Vector keys = column.entries(first, count);
    std::array<uint32_t, kBatchCapacity> ranks;
    std::array<uint32_t, kBatchCapacity> valid;
    bitmap_->offsets_of(keys, count, ranks.data());
    const Rows rows = valid_rows(keys, Rows::all(count), valid.data());
    if (rows.count < count)
      gather_values(ranks.data(), sizeof(uint32_t), rows.indices, rows.count, ranks.data());
    bitmap_->rank(ranks.data(), rows.count);
    uint32_t* heads = heads_.data();
    uint32_t* links = links_.data();
    for (size_t i = 0; i < rows.count; ++i) {
      __builtin_prefetch(heads + ranks[std::min(i + kPrefetchDistance, rows.count - 1)]);
      const auto row = static_cast<uint32_t>(first + rows[i]);
      if (links == nullptr) {
        heads[ranks[i]] = row;
      } else {
        links[row] = std::atomic_ref(heads[ranks[i]]).exchange(row, std::memory_order_relaxed);
      }
    }
  }

  KeyComparison key_;
  bool existence_only_;
  std::shared_ptr<KeyBitmap> bitmap_;
  /// By rank. Empty when the keys ascend without repeats, so that a key's rank is its row.
  Array<uint32_t> heads_;
};

}  // namespace

std::unique_ptr<KeyTable> make_direct_table(KeyComparison key, IntegerRange range, bool existence_only) {
  return std::make_unique<DirectTable>(key, range, existence_only);
}

Job find_range(QueryContext& context, const Vector& column, IntegerRange& range) {
  std::mutex mutex;
  co_await context.for_each_batch(column.entry_count(), [&](size_t first, size_t count) {
    const IntegerRange part = integer_range(column.entries(first, count), count);
    const std::lock_guard lock(mutex);
    range.include(part);
  });
}

Job fill_bitmap(QueryContext& context, const Vector& column, KeyBitmap& bitmap) {
  co_await context.for_each_batch(column.entry_count(), [&](size_t first, size_t count) {
    std::array<uint32_t, kBatchCapacity> offsets;
    bitmap.offsets_of(column.entries(first, count), count, offsets.data());
    bitmap.insert(offsets.data(), count);
  });
  bitmap.seal();
}

}  // namespace thresher
