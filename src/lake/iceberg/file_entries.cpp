#include "lake/iceberg/file_entries.h"

#include <algorithm>

#include "lake/deleted_positions.h"
#include "lake/iceberg/iceberg_values.h"
#include "vector/string_heap.h"

namespace thresher::lake {

namespace {

constexpr int kPositionDeletes = 1;
/// The ids that the specification reserves.
constexpr int32_t kDeletedPathId = 2'147'483'546;
constexpr int32_t kDeletedPositionId = 2'147'483'545;
constexpr int32_t kRowPositionId = 2'147'483'645;

Tree column_entry(int64_t id, Tree value) { return Tree::object({{"key", id}, {"value", std::move(value)}}); }

Tree file_entry(int content, const std::string& path, const char* format, uint64_t records, uint64_t bytes) {
  return Tree::object({{"content", content},
                       {"file_path", path},
                       {"file_format", format},
                       {"record_count", records},
                       {"file_size_in_bytes", bytes}});
}

Tree write_positions(const FileDeletion& deletion, const std::string& folder, NewFiles& files) {
  const std::string& target = deletion.file.path_as_stated();
  const Array<uint64_t>& positions = deletion.positions;
  Vector paths;
  auto* views = paths.reset<StringView>(TypeId::Varchar, kBatchCapacity);
  std::fill_n(views, kBatchCapacity, paths.heap().add(target));
  std::vector<Batch> rows;
  for (size_t first = 0; first < positions.size(); first += kBatchCapacity) {
    const size_t count = std::min(kBatchCapacity, positions.size() - first);
    Batch& batch = rows.emplace_back(Batch{.columns = {paths.entries(0, count)}, .row_count = count});
    batch.columns.emplace_back().borrow(TypeId::BigInt, &positions[first], count, positions.buffer());
  }
  const std::string path = unique_path(folder, "-deletes.parquet");
  const std::string bytes = encode_parquet({{"file_path", TypeId::Varchar}, {"pos", TypeId::BigInt}},
                                           {kDeletedPathId, kDeletedPositionId}, rows);
  files.write(path, bytes);
  Tree entry = file_entry(kPositionDeletes, path, "PARQUET", positions.size(), bytes.size());
  // Readers that do not know the reference find the one data file by these bounds.
  for (const char* bounds : {"lower_bounds", "upper_bounds"})
    entry.member(bounds).append(column_entry(kDeletedPathId, target));
  return entry;
}

std::vector<Tree> write_vectors(std::span<const FileDeletion> deletions, const std::string& folder,
                                NewFiles& files) {
  constexpr std::string_view kMagic = "PFA1";
  std::string puffin(kMagic);
  Tree blobs;
  for (const FileDeletion& deletion : deletions) {
    const DeletionVector& vector = deletion.file.deletion_vector.value();
    const std::string blob = framed_deletion_vector(vector.inline_bytes);
    blobs.append(
        Tree::object({{"type", "deletion-vector-v1"},
                      {"fields", Tree::array({kRowPositionId})},
                      {"snapshot-id", -1},
                      {"sequence-number", -1},
                      {"offset", puffin.size()},
                      {"length", blob.size()},
                      {"properties", Tree::object({{"referenced-data-file", deletion.file.path_as_stated()},
                                                   {"cardinality", std::to_string(vector.count)}})}}));
    puffin += blob;
  }
  const std::string footer = Tree::object({{"blobs", blobs}}).json();
  const std::array<uint32_t, 2> size_and_flags{static_cast<uint32_t>(footer.size()), 0};
  puffin.append(kMagic).append(footer);
  puffin.append(reinterpret_cast<const char*>(size_and_flags.data()), sizeof(size_and_flags)).append(kMagic);
  const std::string path = unique_path(folder, "-deletes.puffin");
  files.write(path, puffin);

  std::vector<Tree> entries;
  for (const Tree& blob : blobs.items()) {
    Tree& entry = entries.emplace_back(file_entry(
        kPositionDeletes, path, "PUFFIN", blob["properties"]["cardinality"].integer(), puffin.size()));
    entry.member("content_offset") = blob["offset"];
    entry.member("content_size_in_bytes") = blob["length"];
  }
  return entries;
}

}  // namespace

Tree data_file_entry(const WrittenFile& file, std::span<const LakeField> fields) {
  Tree entry = file_entry(0, file.path, "PARQUET", file.row_count, file.size);
  entry.member("partition") = Tree::array({file.partition.begin(), file.partition.end()});
  for (const auto& [field, column] : file.statistics) {
    const auto add = [&, id = fields[field].id.value()](std::string_view map, Tree value) {
      entry.member(map).append(column_entry(id, std::move(value)));
    };
    add("value_counts", file.row_count);
    if (column.null_count) add("null_value_counts", *column.null_count);
    if (column.max.type().is_floating() && !column.max.is_null()) add("nan_value_counts", 0);
    // Readers disagree on whether the order of UUIDs is signed.
    if (fields[field].type.id() == TypeId::Uuid) continue;
    if (!column.min.is_null()) add("lower_bounds", bytes_of_value(column.min));
    if (!column.max.is_null()) add("upper_bounds", bytes_of_value(column.max));
  }
  return entry;
}

std::vector<Tree> write_deletions(std::span<const FileDeletion> deletions, int64_t version,
                                  const std::string& folder, NewFiles& files, FileAccess& access) {
  std::vector<Tree> entries(deletions.size());
  if (version >= 3 && !deletions.empty()) entries = write_vectors(deletions, folder, files);
  const FileEntry place{folder};
  access.for_each({&place, 1}, deletions.size(), [&](size_t i) {
    if (version < 3) entries[i] = write_positions(deletions[i], folder, files);
    entries[i].member("referenced_data_file") = deletions[i].file.path_as_stated();
  });
  return entries;
}

}  // namespace thresher::lake
