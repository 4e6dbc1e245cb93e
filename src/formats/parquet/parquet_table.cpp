#include "formats/parquet/parquet_table.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/error.h"
#include "formats/files/field_names.h"
#include "formats/parquet/column_reader.h"
#include "formats/parquet/mapped_table.h"
#include "formats/parquet/nested_column_reader.h"
#include "formats/parquet/page_index.h"
#include "formats/parquet/variant_table.h"

namespace thresher {
namespace parquet {
namespace {

/// A row group of twice this size or more is shared among workers. Most writers end a page every 20,000 rows,
/// so that a multiple of that has no page decoded twice.
constexpr uint64_t kMorselRows = 120'000;

struct Morsel {
  size_t row_group;
  uint64_t first_row;
  uint64_t row_count;
  /// The number of its first row within the file.
  uint64_t row_number;
};

/// What all the scans of a file share.
struct ParquetFile {
  ParquetFile(InputFilePtr file, const ParquetOptions& options)
      : input(std::move(file)), footer(*input, options), fields(footer.fields()) {
    if (options.numbers_rows) {
      if (options.schema.empty() && find_field(fields, kRowNumberColumn)) {
        fail(ErrorKind::InvalidInput, "'{}' already has a column named {}: leave out that option",
             input->path(), kRowNumberColumn);
      }
      fields.push_back({std::string(kRowNumberColumn), TypeId::BigInt});
    }
    uint64_t rows_before = 0;
    for (size_t group = 0; group < footer.row_group_sizes().size(); ++group) {
      const uint64_t rows = footer.row_group_sizes()[group];
      // A remote row group is fetched once, as a whole.
      for (uint64_t first = 0; first < rows; first += morsels.back().row_count)
        morsels.push_back({group, first,
                           rows - first < 2 * kMorselRows || input->is_remote() ? rows - first : kMorselRows,
                           rows_before + first});
      rows_before += rows;
    }
  }

  bool is_row_number(size_t column) const { return column == footer.fields().size(); }

  std::string place(size_t row_group, std::optional<size_t> column) const {
    return fmt::format("{}row group {} of '{}'",
                       column ? fmt::format("column {:?} in ", footer.fields()[*column].name) : "", row_group,
                       input->path());
  }

  template <typename Read>
  auto naming_place(size_t row_group, std::optional<size_t> column, Read read) const {
    try {
      return read();
    } catch (const Corruption& corruption) {
      fail(ErrorKind::IO, "Cannot read {}: {}", place(row_group, column), corruption.what());
    }
  }

  InputFilePtr input;
  Footer footer;
  /// The file's columns, and perhaps the row number.
  std::vector<Field> fields;
  std::vector<Morsel> morsels;
};

bool is_all_of(const std::vector<RowRange>& ranges, uint64_t rows) {
  return ranges.size() == 1 && ranges[0].end - ranges[0].begin == rows;
}

/// The morsels of a file for one scan, which skips the pages and the struct fields that it does not need.
class ParquetSource final : public MorselSource {
 public:
  ParquetSource(std::shared_ptr<const ParquetFile> file, ScanNeeds needs)
      : file_(std::move(file)),
        needs_(std::move(needs)),
        downloaded_rows_(is_remote() ? morsel_count() : 0) {}

  size_t morsel_count() const override { return file_->morsels.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return file_->morsels[morsel].row_count; }

  ColumnStatistics statistics(size_t index, size_t column) const override {
    const Morsel& morsel = file_->morsels[index];
    if (file_->is_row_number(column)) {
      return {Value::integer(TypeId::BigInt, morsel.row_number),
              Value::integer(TypeId::BigInt, morsel.row_number + morsel.row_count - 1), 0};
    }
    ColumnStatistics statistics = file_->footer.statistics(morsel.row_group, column);
    const uint64_t group_rows = file_->footer.row_group_sizes()[morsel.row_group];
    if (morsel.row_count < group_rows && statistics.null_count != 0) {
      statistics.null_count =
          statistics.null_count == group_rows ? std::optional(morsel.row_count) : std::nullopt;
    }
    return statistics;
  }

  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

  /// A second read of a remote file would add a round trip.
  bool is_seekable() const override { return !is_remote(); }
  bool is_remote() const override { return file_->input->is_remote(); }
  Download download(size_t morsel, std::span<const size_t> columns) const override {
    if (!is_remote()) return {};
    const size_t group = file_->morsels[morsel].row_group;
    size_t bytes = 0;
    for (const size_t column : columns) {
      for (const int leaf : leaves(column)) {
        const ChunkLocation chunk = file_->footer.locate(group, leaf);
        bytes += chunk.end - chunk.begin;
      }
    }
    return {bytes, [=, this, wanted = std::vector(columns.begin(), columns.end())] {
              return file_->naming_place(group, std::nullopt, [&] { return fetch(morsel, wanted); });
            }};
  }

 private:
  friend class ParquetReader;

  std::vector<int> leaves(size_t column) const {
    if (file_->is_row_number(column)) return {};
    const auto needed = std::ranges::find(needs_.columns, column, &ScanNeeds::Column::field);
    return needed_leaves(file_->footer.column(column),
                         needed != needs_.columns.end() ? needed->parts : NeededParts{.is_whole = true});
  }

  /// Holds the pages that have selected rows, and what finds them.
  std::shared_ptr<const void> fetch(size_t morsel, const std::vector<size_t>& columns) const {
    const InputFile& input = *file_->input;
    const Footer& footer = file_->footer;
    const size_t group = file_->morsels[morsel].row_group;
    const std::vector<RowRange> rows = select_rows(input, footer, group, needs_);
    {
      const std::lock_guard lock(downloaded_mutex_);
      if (!downloaded_rows_[morsel]) downloaded_rows_[morsel] = rows;
    }
    if (rows.empty()) return nullptr;
    const bool is_whole = is_all_of(rows, morsel_rows(morsel));
    std::vector<int> all_leaves;
    for (const size_t column : columns) std::ranges::copy(leaves(column), std::back_inserter(all_leaves));
    std::vector<ByteRange> ranges;
    for (size_t i = 0; i < all_leaves.size() && !is_whole; ++i) {
      const auto [offset, size] = footer.chunk(group, all_leaves[i]).offset_index;
      ranges.push_back({offset, offset + size});
    }
    const auto indexes = input.hold(std::exchange(ranges, {}));
    for (const int leaf : all_leaves) {
      const ChunkLocation chunk = footer.locate(group, leaf);
      const auto pages =
          is_whole ? std::vector<PagePlace>() : read_page_places(input, footer.chunk(group, leaf), chunk);
      const auto add = [&](ByteRange bytes) {
        ranges.push_back({bytes.begin, std::min(bytes.end + PageReader::kReadAhead + 1, chunk.end)});
      };
      add({chunk.begin, pages.empty() ? chunk.end : pages[0].bytes.begin});
      for (const PagePlace& page : pages) {
        const auto next = std::ranges::upper_bound(rows, page.rows.begin, {}, &RowRange::end);
        if (next != rows.end() && next->begin < page.rows.end) add(page.bytes);
      }
    }
    return std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
        std::array{indexes, input.hold(std::move(ranges))});
  }

  std::shared_ptr<const ParquetFile> file_;
  ScanNeeds needs_;
  /// Several scans may download a morsel at once.
  mutable std::mutex downloaded_mutex_;
  /// Of each morsel, set once, by a download, before a worker opens it.
  mutable std::vector<std::optional<std::vector<RowRange>>> downloaded_rows_;
};

class ParquetReader final : public MorselReader {
 public:
  ParquetReader(const ParquetSource& source, std::span<const size_t> columns)
      : source_(source), file_(*source.file_) {
    slots_.reserve(columns.size());
    for (const size_t column : columns) {
      Slot& slot = slots_.emplace_back(Slot{column});
      if (file_.is_row_number(column)) continue;
      if (const SchemaNode& node = file_.footer.column(column); node.is_flat()) {
        slot.flat.emplace(*file_.input, file_.footer.layout(column));
      } else {
        slot.nested.emplace(*file_.input, node, file_.footer.leaves(), source.leaves(column));
      }
    }
  }

  void open(size_t index) override {
    const Morsel& next = file_.morsels[index];
    // Further on in the same row group, the readers keep their dictionaries and their places.
    if (next.row_group != morsel_.row_group || next.first_row <= morsel_.first_row) {
      for (Slot& slot : slots_) slot.is_open = false;
      const bool is_downloaded = source_.is_remote() && source_.downloaded_rows_[index];
      selected_ = is_downloaded ? source_.downloaded_rows_[index].value() : select(next.row_group);
    }
    morsel_ = next;
  }

  std::optional<RowRange> next_range(uint64_t done, uint64_t expected) override {
    if (done == expected) return std::nullopt;
    const uint64_t first = morsel_.first_row;
    const auto next = std::ranges::upper_bound(selected_, first + done, {}, &RowRange::end);
    if (next == selected_.end() || next->begin >= first + expected) return RowRange{expected, expected};
    return RowRange{std::max(next->begin, first + done) - first, std::min(next->end - first, expected)};
  }

  void read(size_t index, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    Slot& slot = slots_[index];
    if (file_.is_row_number(slot.column)) {
      auto* numbers = out.reset<uint64_t>(TypeId::BigInt, count);
      return std::iota(numbers, numbers + count, morsel_.row_number + first_row);
    }
    file_.naming_place(morsel_.row_group, slot.column, [&] {
      if (!std::exchange(slot.is_open, false)) open_column(slot);
      slot.flat ? slot.flat->read(morsel_.first_row + first_row, count, wanted, out)
                : slot.nested.value().read(morsel_.first_row + first_row, count, wanted, out);
      slot.is_open = true;
    });
  }

 private:
  struct Slot {
    size_t column;
    /// A column of the file has one of these two.
    std::optional<ColumnReader> flat;
    std::optional<NestedColumnReader> nested;
    bool is_open = false;
  };

  std::vector<RowRange> select(size_t row_group) {
    // Indexes that have ruled nothing out so often in a row are looked at only now and then.
    constexpr size_t kPatience = 3;
    constexpr size_t kRetryInterval = 16;
    const uint64_t rows = file_.footer.row_group_sizes()[row_group];
    if (source_.needs_.filters.empty() || (++fruitless_ > kPatience && fruitless_ % kRetryInterval != 0))
      return {{0, rows}};
    auto selected = file_.naming_place(row_group, std::nullopt, [&] {
      return select_rows(*file_.input, file_.footer, row_group, source_.needs_);
    });
    if (!is_all_of(selected, rows)) fruitless_ = 0;
    return selected;
  }

  void open_column(Slot& slot) {
    if (slot.flat) {
      auto [chunk, places] = locate(file_.footer.layout(slot.column).leaf);
      return slot.flat->open(chunk, std::move(places));
    }
    NestedColumnReader& nested = slot.nested.value();
    for (size_t i = 0; i < nested.leaves().size(); ++i) {
      auto [chunk, places] = locate(nested.leaves()[i]);
      nested.open(i, chunk, std::move(places));
    }
  }

  /// Finds a leaf's chunk in the open row group, and its pages too if that helps to skip some.
  std::pair<ChunkLocation, std::vector<PagePlace>> locate(int leaf) const {
    const Footer& footer = file_.footer;
    const ChunkLocation chunk = footer.locate(morsel_.row_group, leaf);
    // A page in a list must otherwise be decompressed to count its rows, even by a worker that passes over
    // it.
    const bool is_shared_list = footer.leaves()[leaf].repeated > 0 && morsel_.row_count < chunk.row_count;
    if (is_all_of(selected_, chunk.row_count) && !is_shared_list) return {chunk, {}};
    return {chunk, read_page_places(*file_.input, footer.chunk(morsel_.row_group, leaf), chunk)};
  }

  const ParquetSource& source_;
  const ParquetFile& file_;
  std::vector<Slot> slots_;
  Morsel morsel_{SIZE_MAX};
  /// Of the row group.
  std::vector<RowRange> selected_;
  size_t fruitless_ = 0;
};

std::unique_ptr<MorselReader> ParquetSource::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<ParquetReader>(*this, columns);
}

class ParquetTable final : public Table {
 public:
  explicit ParquetTable(std::shared_ptr<const ParquetFile> file) : file_(std::move(file)) {}

  std::string name() const override { return file_->input->path(); }
  const std::vector<Field>& fields() const override { return file_->fields; }
  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override {
    return std::make_shared<ScanPlan>(
        name(), fields(), std::vector<Split>{{name(), std::make_shared<ParquetSource>(file_, needs)}});
  }

 private:
  std::shared_ptr<const ParquetFile> file_;
};

}  // namespace

}  // namespace parquet

ParquetWithSchema open_parquet_with_schema(InputFilePtr file) {
  const auto opened = std::make_shared<parquet::ParquetFile>(std::move(file), ParquetOptions());
  const std::span columns = opened->footer.columns();
  return {parquet::with_variant_columns(std::make_shared<parquet::ParquetTable>(opened)),
          {columns.begin(), columns.end()}};
}

TablePtr open_parquet(InputFilePtr file, const ParquetOptions& options) {
  const auto opened = std::make_shared<parquet::ParquetFile>(std::move(file), options);
  TablePtr table = parquet::with_variant_columns(std::make_shared<parquet::ParquetTable>(opened));
  if (options.schema.empty()) return table;
  return parquet::map_columns(std::move(table), opened->footer.columns(), options.schema);
}

}  // namespace thresher
