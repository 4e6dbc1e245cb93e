#include "io/arrow/ipc_source.h"

#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/error.h"
#include "io/arrow/library.h"
#include "kernels/utf8.h"

namespace thresher {

namespace {

arrow::ipc::IpcReadOptions ipc_options(std::vector<int> columns) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.memory_pool = budgeted_pool();
  options.use_threads = false;
  options.included_fields = std::move(columns);
  return options;
}

class IpcSource final : public TableSource {
 public:
  explicit IpcSource(InputFilePtr file)
      : file_(std::move(file)), is_stream_(file_->read_text(0, 6) != "ARROW1") {
    const std::string action = fmt::format("read '{}' as Arrow", name());
    std::shared_ptr<arrow::Schema> schema;
    if (is_stream_) {
      schema =
          checked(arrow::ipc::RecordBatchStreamReader::Open(library_file(file_), ipc_options({})), action)
              ->schema();
    } else {
      const auto reader =
          checked(arrow::ipc::RecordBatchFileReader::Open(library_file(file_), ipc_options({})), action);
      schema = reader->schema();
      morsel_count_ = reader->num_record_batches();
    }
    fields_ = layout_of(*schema, fmt::format("'{}'", name())).fields();
    for (const Field& field : fields_) {
      if (!is_valid_utf8(field.name))
        fail(ErrorKind::IO, "Cannot {}: a column's name is not valid UTF-8", action);
    }
  }

  std::string name() const override { return file_->path(); }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return morsel_count_; }
  uint64_t morsel_rows(size_t /*morsel*/) const override {
    return file_->size() / (sizeof(int64_t) * fields_.size() * morsel_count_) + 1;
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

 private:
  friend class IpcReader;

  InputFilePtr file_;
  bool is_stream_;
  size_t morsel_count_ = 1;
  std::vector<Field> fields_;
};

class IpcReader final : public MorselReader {
 public:
  IpcReader(const IpcSource& source, std::span<const size_t> columns)
      : source_(source), included_(columns.begin(), columns.end()) {
    // To the library, no columns means all.
    if (included_.empty()) included_.push_back(0);
    std::ranges::sort(included_);
    for (const size_t column : columns)
      places_.push_back(std::ranges::lower_bound(included_, static_cast<int>(column)) - included_.begin());
  }

  void open(size_t morsel) override {
    next_batch_ = static_cast<int>(morsel);
    end_batch_ = next_batch_ + 1;
    if (source_.is_stream_) {
      stream_ = checked(
          arrow::ipc::RecordBatchStreamReader::Open(library_file(source_.file_), ipc_options(included_)),
          action());
    } else if (!file_) {
      file_ = checked(
          arrow::ipc::RecordBatchFileReader::Open(library_file(source_.file_), ipc_options(included_)),
          action());
    }
  }

  std::optional<RowRange> next_range(uint64_t done, uint64_t /*expected*/) override {
    batch_.reset();
    if (!stream_ && next_batch_ == end_batch_) return std::nullopt;
    const auto batch = checked(stream_ ? stream_->Next() : file_->ReadRecordBatch(next_batch_), action());
    if (!batch) return std::nullopt;
    if (layout_.fields().empty()) layout_ = layout_of(*batch->schema(), fmt::format("'{}'", source_.name()));
    batch_.emplace(*batch, layout_, action());
    ++next_batch_;
    first_row_ = done;
    return RowRange{done, done + batch_->row_count()};
  }

  void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    batch_->read(places_[slot], first_row - first_row_, count, wanted, out);
  }

 private:
  std::string action() const {
    return fmt::format("read record batch {} of '{}'", next_batch_, source_.name());
  }

  const IpcSource& source_;
  std::vector<int> included_;
  /// Of each slot in `included_`.
  std::vector<size_t> places_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  int next_batch_ = 0;
  int end_batch_ = 0;
  TableLayout layout_;
  std::optional<ImportedBatch> batch_;
  uint64_t first_row_ = 0;
};

std::unique_ptr<MorselReader> IpcSource::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<IpcReader>(*this, columns);
}

}  // namespace

TableSourcePtr open_arrow_ipc(InputFilePtr file) { return std::make_shared<IpcSource>(std::move(file)); }

}  // namespace thresher
