#include "formats/parquet/footer_tables.h"

#include "base/error.h"
#include "formats/parquet/footer_rows.h"

namespace thresher {
namespace parquet {
namespace {

enum class FooterPart : uint8_t { Schema, Chunks, Pairs, File };

/// The chunks of each row group are one morsel, and so is each other part.
class FooterSource final : public MorselSource {
 public:
  FooterSource(InputFilePtr file, FooterPart part)
      : file_(std::move(file)), footer_(*file_, {}), part_(part) {}

  size_t morsel_count() const override {
    return part_ != FooterPart::Chunks ? 1 : footer_.row_group_sizes().size();
  }
  uint64_t morsel_rows(size_t /*morsel*/) const override {
    return part_ != FooterPart::Chunks ? rows(0).size() : footer_.leaves().size();
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<Reader>(*this, columns);
  }

 private:
  class Reader final : public MorselReader {
   public:
    Reader(const FooterSource& source, std::span<const size_t> columns)
        : source_(source), columns_(columns.begin(), columns.end()) {}

    void open(size_t morsel) override { rows_ = source_.rows(morsel); }

    void read(size_t slot, uint64_t first_row, size_t count, Rows /*wanted*/, Vector& out) override {
      std::vector<Value> values;
      for (const std::vector<Value>& row : std::span(rows_).subspan(first_row, count))
        values.push_back(row[columns_[slot]]);
      out = Vector::of_values(values[0].type(), values);
    }

   private:
    const FooterSource& source_;
    std::vector<size_t> columns_;
    FooterRows rows_;
  };

  FooterRows rows(size_t morsel) const {
    try {
      if (part_ == FooterPart::Pairs) return pair_rows(footer_);
      if (part_ == FooterPart::File) return file_rows(footer_, file_->size());
      return part_ == FooterPart::Schema ? schema_rows(footer_) : chunk_rows(footer_, morsel);
    } catch (const Corruption& corruption) {
      fail(ErrorKind::IO, "Cannot read row group {} of '{}': {}", morsel, file_->path(), corruption.what());
    }
  }

  InputFilePtr file_;
  Footer footer_;
  FooterPart part_;
};

PerFileRows footer_part_rows(FooterPart part, const std::vector<Field>& fields) {
  return {.path_column = "file_name", .fields = fields, .open = [part](InputFilePtr file) {
            return std::make_shared<FooterSource>(std::move(file), part);
          }};
}

}  // namespace
}  // namespace parquet

PerFileRows parquet_footer_rows(std::string_view function) {
  using namespace parquet;
  if (function == "parquet_schema") return footer_part_rows(FooterPart::Schema, schema_row_fields());
  if (function == "parquet_kv_metadata") return footer_part_rows(FooterPart::Pairs, pair_row_fields());
  if (function == "parquet_file_metadata") return footer_part_rows(FooterPart::File, file_row_fields());
  return footer_part_rows(FooterPart::Chunks, chunk_row_fields());
}

}  // namespace thresher
