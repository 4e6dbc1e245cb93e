#include "storage/row_group_reader.h"

#include "storage/patched_column.h"

namespace thresher {

namespace {

class RowGroupReader final : public MorselReader {
 public:
  RowGroupReader(std::span<const RowGroupPtr> row_groups, std::span<const size_t> columns)
      : row_groups_(row_groups), slots_(columns.size()) {
    for (size_t slot = 0; slot < columns.size(); ++slot) slots_[slot].column = columns[slot];
  }

  void open(size_t morsel) override {
    if (open_ == row_groups_[morsel].get()) return;
    open_ = nullptr;
    for (Slot& slot : slots_) slot.is_open = false;
    deleted_ = read_numbers(row_groups_[morsel]->deleted);
    open_ = row_groups_[morsel].get();
  }

  std::span<const uint32_t> deleted_rows() const override { return {deleted_.data(), deleted_.size()}; }

  void read(size_t index, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    Slot& slot = opened(index);
    slot.patched ? slot.patched->read(first_row, count, wanted, out)
                 : slot.decoder.read(first_row, count, wanted, out);
  }

  std::optional<int64_t> peek_offsets(size_t index, uint64_t first_row, size_t count, Vector& out) override {
    Slot& slot = opened(index);
    return slot.patched ? slot.patched->peek_offsets(first_row, count, out)
                        : slot.decoder.peek_offsets(first_row, count, out);
  }

  EncodedColumn* encoded(size_t index) override {
    Slot& slot = opened(index);
    if (!slot.patched) return &slot.decoder;
    return slot.patched->can_filter() ? slot.patched.get() : nullptr;
  }

 private:
  struct Slot {
    size_t column = 0;
    bool is_open = false;
    ChunkPtr chunk;
    ColumnDecoder decoder;
    std::unique_ptr<PatchedColumn> patched;
  };

  Slot& opened(size_t index) {
    Slot& slot = slots_[index];
    if (slot.is_open) return slot;
    const RowGroup::Column& column = open_->columns[slot.column];
    slot.patched.reset();
    slot.chunk = column.values->chunk();
    slot.decoder.open(*slot.chunk);
    if (column.patch)
      slot.patched = std::make_unique<PatchedColumn>(slot.decoder, *slot.chunk, *column.patch);
    slot.is_open = true;
    return slot;
  }

  std::span<const RowGroupPtr> row_groups_;
  std::vector<Slot> slots_;
  const RowGroup* open_ = nullptr;
  Array<uint32_t> deleted_;
};

}  // namespace

std::unique_ptr<MorselReader> make_row_group_reader(std::span<const RowGroupPtr> row_groups,
                                                    std::span<const size_t> columns) {
  return std::make_unique<RowGroupReader>(row_groups, columns);
}

}  // namespace thresher
