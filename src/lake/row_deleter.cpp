#include "lake/row_deleter.h"

#include <algorithm>
#include <bit>

#include "formats/parquet/parquet_table.h"
#include "lake/deleted_positions.h"
#include "vector/bitmap.h"

namespace thresher::lake {

namespace {

Array<uint64_t> positions_in(const Array<uint64_t>& bitmap) {
  Array<uint64_t> positions;
  for (size_t word = 0; word < bitmap.size(); ++word) {
    for (uint64_t rest = bitmap[word]; rest != 0; rest &= rest - 1)
      positions.push_back(64 * word + std::countr_zero(rest));
  }
  return positions;
}

uint64_t row_count_of(const DataFile& file, FileAccess& access) {
  if (file.row_count) return *file.row_count;
  const TablePtr table = open_parquet(access.open_seekable(file.entry()), {});
  return static_cast<uint64_t>(table->plan_scan({})->row_count());
}

}  // namespace

void RowDeleter::push(const Batch& batch, size_t /*most_bytes*/) {
  Array<uint64_t>* bitmap = nullptr;
  uint64_t file = 0;
  for (const uint64_t id : std::span(batch.columns[0].values<uint64_t>(), batch.row_count)) {
    if (bitmap == nullptr || id >> kPositionBits != file) bitmap = &bitmaps_[file = id >> kPositionBits];
    const uint64_t position = id - (file << kPositionBits);
    if (position / 64 >= bitmap->size()) bitmap->resize(position / 64 + 1, 0);
    set_bit(bitmap->data(), position);
  }
  row_count_ += batch.row_count;
}

void RowDeleter::add_to(TableEdit& edit, FileAccess& access) {
  std::vector<DataFile> files;
  std::vector<Array<uint64_t>> bitmaps;
  for (auto& [number, bitmap] : bitmaps_) {
    files.push_back(snapshot_->scans.numbered_file(number));
    bitmaps.push_back(std::move(bitmap));
  }
  if (files.empty()) return;
  std::vector<Array<uint64_t>> earlier = read_position_deletes(files, access);
  std::vector<std::optional<FileDeletion>> deletions(files.size());
  const FileEntry place = files[0].entry();
  access.for_each({&place, 1}, files.size(), [&](size_t i) {
    DataFile file = files[i];
    const uint64_t rows = file.row_count.emplace(row_count_of(files[i], access));
    if (file.deletion_vector) earlier[i] = read_deletion_vector(*file.deletion_vector, rows, access);
    uint64_t count = earlier[i].size();
    for (const uint64_t word : bitmaps[i]) count += std::popcount(word);
    if (count == rows) return;
    Array<uint64_t> positions = positions_in(bitmaps[i]);
    const Array<uint64_t> all(count);
    std::ranges::merge(earlier[i], positions, all.data());
    file.deletion_vector = {.inline_bytes = encode_deletion_vector({all.data(), count}), .count = count};
    file.position_deletes.clear();
    deletions[i] = {std::move(file), std::move(positions)};
  });
  for (size_t i = 0; i < files.size(); ++i) {
    std::optional<FileDeletion>& deletion = deletions[i];
    deletion ? edit.deletions.push_back(std::move(*deletion)) : edit.removed.push_back(std::move(files[i]));
  }
}

}  // namespace thresher::lake
