#include "io/parquet/parquet_source.h"

#include <algorithm>

#include "base/error.h"
#include "io/parquet/column_reader.h"
#include "io/parquet/footer.h"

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
};

class ParquetSource final : public TableSource {
 public:
  explicit ParquetSource(const std::string& path) : file_(path), footer_(file_) {
    for (size_t group = 0; group < footer_.row_group_sizes().size(); ++group) {
      const uint64_t rows = footer_.row_group_sizes()[group];
      for (uint64_t first = 0; first < rows; first += morsels_.back().row_count) {
        morsels_.push_back({group, first, rows - first < 2 * kMorselRows ? rows - first : kMorselRows});
      }
    }
  }

  std::string name() const override { return file_.path(); }
  const std::vector<Field>& fields() const override { return footer_.fields(); }
  size_t morsel_count() const override { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return morsels_[morsel].row_count; }

  ColumnStatistics statistics(size_t index, size_t column) const override {
    const Morsel& morsel = morsels_[index];
    ColumnStatistics statistics = footer_.statistics(morsel.row_group, column);
    const uint64_t group_rows = footer_.row_group_sizes()[morsel.row_group];
    if (morsel.row_count < group_rows && statistics.null_count != 0) {
      statistics.null_count =
          statistics.null_count == group_rows ? std::optional(morsel.row_count) : std::nullopt;
    }
    return statistics;
  }

  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

 private:
  friend class ParquetReader;

  InputFile file_;
  Footer footer_;
  std::vector<Morsel> morsels_;
};

class ParquetReader final : public MorselReader {
 public:
  ParquetReader(const ParquetSource& source, std::span<const size_t> columns) : source_(source) {
    slots_.reserve(columns.size());
    for (const size_t column : columns) {
      const ColumnLayout& layout = source.footer_.layout(column);
      if (!layout.unsupported_kind.empty()) {
        fail(ErrorKind::NotImplemented, "Column \"{}\" of '{}' holds {}, which are not supported",
             source.fields()[column].name, source.name(), layout.unsupported_kind);
      }
      slots_.push_back({column, ColumnReader(source.file_, layout)});
    }
  }

  void open(size_t index) override {
    const Morsel& next = source_.morsels_[index];
    // Further on in the same row group, the readers keep their dictionaries and their places.
    if (next.row_group != morsel_.row_group || next.first_row <= morsel_.first_row) {
      for (Slot& slot : slots_) slot.is_open = false;
    }
    morsel_ = next;
  }

  void read(size_t index, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    Slot& slot = slots_[index];
    if (!slot.is_open) slot.reader.open(source_.footer_.locate(morsel_.row_group, slot.column));
    slot.is_open = true;
    try {
      slot.reader.read(morsel_.first_row + first_row, count, wanted, out);
    } catch (const Corruption& corruption) {
      slot.is_open = false;
      fail(ErrorKind::IO, "Cannot read column \"{}\" in row group {} of '{}': {}",
           source_.fields()[slot.column].name, morsel_.row_group, source_.name(), corruption.what());
    }
  }

 private:
  struct Slot {
    size_t column;
    ColumnReader reader;
    bool is_open = false;
  };

  const ParquetSource& source_;
  std::vector<Slot> slots_;
  Morsel morsel_{};
};

std::unique_ptr<MorselReader> ParquetSource::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<ParquetReader>(*this, columns);
}

}  // namespace
}  // namespace parquet

TableSourcePtr open_parquet(const std::string& path) {
  return std::make_shared<parquet::ParquetSource>(path);
}

}  // namespace thresher
