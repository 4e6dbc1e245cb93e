#include <algorithm>

#include "base/error.h"
#include "kernels/column_builder.h"
#include "kernels/column_codec.h"
#include "storage/column_encoder.h"
#include "storage/compaction.h"
#include "storage/memory_table_writer.h"
#include "storage/row_ids.h"

namespace thresher {

namespace {

/// A row group is written again once more than one row in so many has been deleted, and a column once more
/// than one in so many has been patched. That bounds what a scan loses, and what the next change copies.
constexpr size_t kRowsPerDeletion = 5;
constexpr size_t kRowsPerPatchedRow = 32;
/// However small the row group, it takes so many patched rows.
constexpr size_t kSmallestPatchLimit = 4;

std::span<const uint32_t> span_of(const Array<uint32_t>& rows) { return {rows.data(), rows.size()}; }

Array<uint32_t> union_of(const Array<uint32_t>& left, const Array<uint32_t>& right) {
  Array<uint32_t> both(left.size() + right.size());
  both.resize(std::ranges::set_union(left, right, both.data()).out - both.data());
  return both;
}

/// The values of the rows in `all`: those of `newer` for its `newer_rows`, and otherwise those of the patch.
Vector merged_values(const ColumnPatch& patch, const Array<uint32_t>& patched_rows, const Vector& newer,
                     const Array<uint32_t>& newer_rows, const Array<uint32_t>& all) {
  ColumnBuilder both(newer.type());
  both.append_all(newer, newer_rows.size());
  both.append_all(patch.values->chunk()->read(), patched_rows.size());
  const Array<uint32_t> sources(all.size());
  for (size_t i = 0, next_newer = 0, next_patched = 0; i < all.size(); ++i) {
    if (next_patched < patched_rows.size() && patched_rows[next_patched] == all[i])
      sources[i] = newer_rows.size() + next_patched++;
    if (next_newer < newer_rows.size() && newer_rows[next_newer] == all[i]) sources[i] = next_newer++;
  }
  return copy_rows(both.finish(), span_of(sources));
}

/// A piece is the changes to one row group, from which a task makes that group's next version.
class UpdateWriter final : public MemoryTableWriter {
 public:
  UpdateWriter(MemoryTablePtr table, std::vector<size_t> fields, std::vector<bool> is_required)
      : MemoryTableWriter(std::move(table), std::move(is_required)),
        fields_(std::move(fields)),
        groups_(table_->row_groups()) {}

  /// A task holds the new values, the old ones, both together, and the result.
  size_t fixed_piece_bytes() const override {
    size_t largest = 0;
    for (const RowGroupPtr& group : table_->row_groups()) {
      size_t bytes = fields_.empty() ? group->bytes() : 0;
      for (const size_t field : fields_) bytes += group->columns[field].values->decoded_bytes;
      largest = std::max(largest, bytes);
    }
    return 4 * largest;
  }

  void push(const Batch& batch, size_t /*most_bytes*/) override {
    for (size_t i = 0; i < fields_.size(); ++i) check_required(fields_[i], batch.columns[i], batch.row_count);
    const int64_t* ids = batch.columns.back().values<int64_t>();
    for (size_t first = 0, end = 0; first < batch.row_count; first = end) {
      const auto group = static_cast<size_t>(ids[first] >> kRowBits);
      for (; end < batch.row_count && static_cast<size_t>(ids[end] >> kRowBits) == group; ++end) {
        if (ids[end] < last_id_)
          fail(ErrorKind::Internal, "row {} is changed after row {}", ids[end], last_id_);
        changed_rows_ += std::exchange(last_id_, ids[end]) != ids[end] ? 1 : 0;
      }
      if (group != open_group_) cut();
      open_group_ = group;
      open_.push_back(window_of(batch.columns, first, end - first));
    }
  }

  void end() override { cut(); }

  uint64_t finish() override {
    if (changed_rows_ == 0) return 0;
    const MemoryBudget::Scope scope(budget_);
    std::erase(groups_, nullptr);
    if (fields_.empty()) merge_small_neighbours(groups_, table_->storage());
    TableRows next{std::move(groups_), table_->rows().sketches};
    for (const size_t field : fields_) {
      if (changed_rows_ == table_->row_count()) next.sketches[field] = nullptr;
      next.add_to_sketch(field, *new_values_.sketches[field]);
    }
    result_ = table_->with_rows(std::move(next));
    return changed_rows_;
  }

 private:
  void cut() {
    if (open_.empty()) return;
    pieces_.push_back(
        {[this, group = open_group_, changes = std::exchange(open_, {})](const Ticket& /*ticket*/) {
          const MemoryBudget::Scope scope(budget_);
          groups_[group] = changed(*groups_[group], changes);
        }});
  }

  /// Null if no row is left.
  RowGroupPtr changed(const RowGroup& group, const std::vector<Batch>& changes) {
    Array<uint32_t> rows;
    std::vector<ColumnBuilder> values;
    for (const size_t field : fields_) values.emplace_back(table_->fields()[field].type);
    const Array<uint32_t> firsts(kBatchCapacity);
    for (const Batch& batch : changes) {
      const int64_t* ids = batch.columns.back().values<int64_t>();
      size_t count = 0;
      for (uint32_t i = 0; i < batch.row_count; ++i) {
        const auto row = static_cast<uint32_t>(ids[i]);
        if (!rows.empty() && rows[rows.size() - 1] == row) continue;
        rows.push_back(row);
        firsts[count++] = i;
      }
      for (size_t i = 0; i < values.size(); ++i) values[i].append(batch.columns[i], firsts.data(), count);
    }
    if (fields_.empty()) return without(group, rows);
    RowGroup next = group;
    for (size_t i = 0; i < fields_.size(); ++i)
      next.columns[fields_[i]] = updated(group, fields_[i], rows, values[i].finish());
    return std::make_shared<const RowGroup>(std::move(next));
  }

  RowGroupPtr without(RowGroup group, const Array<uint32_t>& rows) const {
    const Array<uint32_t> deleted = union_of(read_numbers(group.deleted), rows);
    if (deleted.size() == group.row_count) return nullptr;
    group.deleted = store_numbers(span_of(deleted));
    if (deleted.size() * kRowsPerDeletion <= group.row_count)
      return std::make_shared<const RowGroup>(std::move(group));
    return subset_of_group(group, span_of(group.live_positions()), table_->storage());
  }

  RowGroup::Column updated(const RowGroup& group, size_t field, const Array<uint32_t>& rows, Vector values) {
    const TableStorage& storage = table_->storage();
    RowGroup::Column column = group.columns[field];
    const Array<uint32_t> patched = read_numbers(column.patch ? column.patch->rows : nullptr);
    const Array<uint32_t> all = union_of(patched, rows);
    if (all.size() > rows.size()) values = merged_values(*column.patch, patched, values, rows, all);

    if (all.size() > std::max(group.row_count / kRowsPerPatchedRow, kSmallestPatchLimit) ||
        all.size() == group.row_count) {
      if (all.size() < group.row_count)
        values = with_rows_replaced(column.values->chunk()->read(), span_of(all), values);
      ColumnChunk chunk = encode_column(values, storage.encoding);
      count_values(field, chunk);
      return make_group_column(std::move(chunk), field, storage);
    }
    const auto dictionary = column.values->dictionary();
    std::optional<ColumnChunk> chunk = dictionary ? encode_with_dictionary(values, dictionary) : std::nullopt;
    if (!chunk) chunk = encode_column(values, storage.encoding);
    count_values(field, *chunk);
    column.patch = std::make_shared<const ColumnPatch>(*column.values, store_numbers(span_of(all)),
                                                       store_column(std::move(*chunk)));
    return column;
  }

  const std::vector<size_t> fields_;
  /// Each task replaces its own.
  std::vector<RowGroupPtr> groups_;
  uint64_t changed_rows_ = 0;
  int64_t last_id_ = -1;
  /// The changes to the row group that has not been cut off yet.
  std::vector<Batch> open_;
  size_t open_group_ = 0;
};

}  // namespace

std::shared_ptr<MemoryTableWriter> make_update_writer(MemoryTablePtr table, std::vector<size_t> fields,
                                                      std::vector<bool> is_required) {
  return std::make_shared<UpdateWriter>(std::move(table), std::move(fields), std::move(is_required));
}

}  // namespace thresher
