#include "lake/data_file_split.h"

#include <algorithm>
#include <numeric>

#include "formats/parquet/parquet_table.h"
#include "lake/deleted_positions.h"
#include "lake/reshape.h"

namespace thresher::lake {

namespace {

/// Stands for the row id among the columns of a file.
constexpr size_t kRowIdColumn = SIZE_MAX;

std::vector<size_t> without_row_id(std::span<const size_t> columns) {
  std::vector<size_t> stored(columns.begin(), columns.end());
  std::erase(stored, kRowIdColumn);
  return stored;
}

/// A Parquet file with some columns reshaped, some rows deleted, and an id for each row.
class DataFileSource final : public MorselSource {
 public:
  DataFileSource(std::shared_ptr<const MorselSource> file, std::map<size_t, Reshape> reshapes,
                 std::span<const uint64_t> deleted, uint64_t first_id)
      : file_(std::move(file)), reshapes_(std::move(reshapes)), deleted_(deleted.size()) {
    size_t next = 0;
    for (uint64_t morsel = 0, first = 0; morsel < morsel_count(); first += morsel_rows(morsel++)) {
      expect(morsel_rows(morsel) <= UINT32_MAX, "a row group has over 4 billion rows");
      for (; next < deleted.size() && deleted[next] < first + morsel_rows(morsel); ++next)
        deleted_[next] = static_cast<uint32_t>(deleted[next] - first);
      starts_.push_back(next);
      first_ids_.push_back(first_id + first);
    }
    expect(next == deleted.size(), "a deleted position is past the end of its file");
  }

  size_t morsel_count() const override { return file_->morsel_count(); }
  uint64_t morsel_rows(size_t morsel) const override { return file_->morsel_rows(morsel); }
  ColumnStatistics statistics(size_t morsel, size_t column) const override {
    if (column == kRowIdColumn || reshapes_.contains(column)) return {};
    // The rows at the bounds may be among the deleted.
    const ColumnStatistics stored = file_->statistics(morsel, column);
    return {stored.min, stored.max, stored.null_count};
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<Reader>(*this, columns);
  }
  bool is_seekable() const override { return file_->is_seekable(); }
  bool is_remote() const override { return file_->is_remote(); }
  Download download(size_t morsel, std::span<const size_t> columns) const override {
    return file_->download(morsel, without_row_id(columns));
  }
  CacheUse cache_use() const override { return file_->cache_use(); }

 private:
  class Reader final : public MorselReader {
   public:
    Reader(const DataFileSource& source, std::span<const size_t> columns)
        : source_(source), stored_(source.file_->make_reader(without_row_id(columns))) {
      for (size_t stored = 0; const size_t column : columns) {
        const auto found = source.reshapes_.find(column);
        slots_.push_back({column == kRowIdColumn ? kRowIdColumn : stored++,
                          found != source.reshapes_.end() ? &found->second : nullptr});
      }
    }

    void open(size_t morsel) override { stored_->open(morsel_ = morsel); }
    std::optional<RowRange> next_range(uint64_t done, uint64_t expected) override {
      return stored_->next_range(done, expected);
    }
    std::span<const uint32_t> deleted_rows() const override {
      return {source_.deleted_.data() + source_.starts_[morsel_],
              source_.deleted_.data() + source_.starts_[morsel_ + 1]};
    }
    void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
      const auto [stored, reshape] = slots_[slot];
      if (stored == kRowIdColumn) {
        auto* ids = out.reset<uint64_t>(TypeId::BigInt, count);
        return std::iota(ids, ids + count, source_.first_ids_[morsel_] + first_row);
      }
      stored_->read(stored, first_row, count, wanted, out);
      if (reshape != nullptr) out = reshape->apply(out);
    }
    std::optional<int64_t> peek_offsets(size_t slot, uint64_t first_row, size_t count, Vector& out) override {
      return slots_[slot].is_as_stored() ? stored_->peek_offsets(slots_[slot].stored, first_row, count, out)
                                         : std::nullopt;
    }
    EncodedColumn* encoded(size_t slot) override {
      return slots_[slot].is_as_stored() ? stored_->encoded(slots_[slot].stored) : nullptr;
    }

   private:
    struct Slot {
      /// Its slot in the file's reader, or `kRowIdColumn`.
      size_t stored;
      const Reshape* reshape;

      bool is_as_stored() const { return stored != kRowIdColumn && reshape == nullptr; }
    };

    const DataFileSource& source_;
    const std::unique_ptr<MorselReader> stored_;
    std::vector<Slot> slots_;
    size_t morsel_ = 0;
  };

  const std::shared_ptr<const MorselSource> file_;
  const std::map<size_t, Reshape> reshapes_;
  /// Counted from the start of each one's morsel.
  Array<uint32_t> deleted_;
  /// Where each morsel's deleted rows start, and where the last one's end.
  std::vector<size_t> starts_ = {0};
  std::vector<uint64_t> first_ids_;
};

}  // namespace

Split open_data_file(const DataFile& file, Array<uint64_t> deleted, std::span<const LakeField> fields,
                     const ScanNeeds& needs, FileAccess& access) {
  const auto [table, nodes] = open_parquet_with_schema(access.open_seekable(file.entry()));
  const bool has_ids = std::ranges::any_of(nodes, [](const auto& node) { return node.field_id.has_value(); });
  Split split{file.path};
  for (const LakeField& field : fields) split.columns.emplace_back(absent_value(field));
  ScanNeeds own{.filters = needs.filters};
  std::map<size_t, Reshape> reshapes;
  bool has_row_ids = false;
  for (const ScanNeeds::Column& column : needs.columns) {
    const LakeField& field = fields[column.field];
    if (field.is_row_id) {
      split.columns[column.field] = Split::StoredColumn{kRowIdColumn, field.type};
      has_row_ids = true;
      continue;
    }
    if (const auto constant = file.constants.find(column.field); constant != file.constants.end()) {
      split.columns[column.field] = constant->second;
      continue;
    }
    if (!has_ids &&
        std::ranges::all_of(fields, [](const LakeField& each) { return each.stored_names.empty(); }))
      throw Corruption(
          fmt::format("'{}' has no field ids, and the table has no mapping of names", file.path));
    const std::optional<size_t> index =
        field.type.id() != TypeId::Null ? find_stored(field, nodes) : std::nullopt;
    if (!index) continue;
    expect(std::ranges::count(own.columns, *index, &ScanNeeds::Column::field) == 0,
           "two columns have one source");
    const Reshape reshape(field, nodes[*index], table->fields()[*index].type);
    split.columns[column.field] = Split::StoredColumn{*index, reshape.type()};
    // Filters and the names of struct fields do not apply to values of another type.
    const bool is_same = reshape.is_identity() && reshape.type().plain() == field.type;
    own.columns.push_back(is_same ? ScanNeeds::Column{*index, column.id, column.parts}
                                  : ScanNeeds::Column{*index, 0, {.is_whole = true}});
    if (!reshape.is_identity()) reshapes.emplace(*index, reshape);
  }

  split.source = table->plan_scan(own)->splits()[0].source;
  const std::shared_ptr<SplitCache>& cache = access.history().cache;
  if (auto input = cache && cache->is_enabled() ? access.cacheable_file(file.path) : std::nullopt) {
    split.source = cache->serve({std::move(*input), "lake", false, true, table, std::move(own), split.source,
                                 access.statement_number()});
  }
  if (file.deletion_vector) {
    uint64_t row_count = 0;
    for (size_t morsel = 0; morsel < split.source->morsel_count(); ++morsel)
      row_count += split.source->morsel_rows(morsel);
    deleted = read_deletion_vector(*file.deletion_vector, row_count, access);
  }
  if (has_row_ids || !reshapes.empty() || !deleted.empty())
    split.source = std::make_shared<DataFileSource>(split.source, std::move(reshapes), deleted,
                                                    file.number << kPositionBits);
  return split;
}

}  // namespace thresher::lake
