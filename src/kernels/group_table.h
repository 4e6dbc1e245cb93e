#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/array.h"
#include "kernels/column_builder.h"

namespace thresher {

/// Numbers distinct keys in the order in which they come, and holds them as columns. The keys are the first
/// columns of what it is given.
class GroupTable {
 public:
  /// Whose strings a table may keep alive in place of copying them.
  enum class Sharing : uint8_t { None, Dictionaries, All };

  GroupTable(const std::vector<LogicalType>& key_types, bool colliding_hashes,
             Sharing sharing = Sharing::None);

  size_t size() const { return size_; }
  /// Makes room for so many groups in all.
  void reserve(size_t groups);

  /// Sets groups[row] for each of the rows, adding the keys that are new.
  void find_or_add(std::span<const Vector> columns, Rows rows, uint32_t* groups);
  /// Sets the group of each of the first `count` rows, whose tags are already known.
  void find_or_add(std::span<const Vector> columns, const uint32_t* tags, size_t count, uint32_t* groups);
  /// Makes every row a new group without a lookup. A table must not mix this with `find_or_add`.
  void add_unseen(std::span<const Vector> columns, Rows rows, uint32_t* groups);

  /// Appends, for each of the rows, the part of its key's hash that tables use.
  void append_tags(std::span<const Vector> columns, Rows rows, Array<uint32_t>& tags);
  /// The tag of each group. Call before `take_keys`.
  Array<uint32_t> take_tags();
  /// One column of the keys, which is valid until the table changes.
  Vector key_column(size_t key) const { return keys_[key].view(); }
  /// The key of each group. The table is then empty.
  std::vector<Vector> take_keys();

 private:
  /// A cache line of slots, which fill from the first. A slot's tag is the high half of a hash, and 0 only if
  /// it is empty. A tag's first bits choose its bucket, so the table grows without reading keys.
  struct Bucket {
    static constexpr size_t kSlots = 8;
    uint32_t tags[kSlots];
    uint32_t groups[kSlots];
  };

  /// Leaves the rows' tags in `tags_`.
  void hash(std::span<const Vector> columns, Rows rows);
  void add_keys(size_t key, const Vector& column, const uint32_t* rows, size_t count);
  void find_hashed(std::span<const Vector> columns, Rows rows, uint32_t* groups);
  Rows find_known(std::span<const Vector> columns, Rows rows, uint32_t* groups);
  void find_or_insert(std::span<const Vector> columns, Rows rows, uint32_t* groups);
  size_t find_candidates(Rows rows, size_t& added, uint32_t* groups);

  std::vector<ColumnBuilder> keys_;
  std::vector<size_t> channels_;
  bool colliding_hashes_;
  Sharing sharing_;
  size_t size_ = 0;
  Array<Bucket> buckets_;
  int shift_ = 32;
  Array<uint32_t> unseen_tags_;
  /// Whether few of the last rows had new keys.
  bool are_keys_known_ = false;

  // For each row that is still looking: its tag and the slot from which it looks.
  Array<uint32_t> tags_{kBatchCapacity};
  Array<uint32_t> places_{kBatchCapacity};
  Array<uint32_t> candidate_rows_{kBatchCapacity};
  Array<uint32_t> candidate_groups_{kBatchCapacity};
  Array<uint32_t> added_rows_{kBatchCapacity};
  Array<uint8_t> same_{kBatchCapacity};
};

}  // namespace thresher
