#include "io/arrow/arrow_source.h"

#include <arrow/c/abi.h>

#include <algorithm>
#include <system_error>

#include "base/error.h"
#include "io/arrow/array_reader.h"

namespace thresher {
namespace {

constexpr size_t kMorselRows = 122'880;

/// Owns a structure of the C data interface.
template <typename T>
struct Released : T {
  Released() : T{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

struct Morsel {
  std::shared_ptr<const ArrowArray> batch;
  size_t first_row;
  size_t row_count;
};

class ArrowSource final : public TableSource {
 public:
  ArrowSource(std::string name, ArrowArrayStream& stream) : name_(std::move(name)) {
    Released<ArrowSchema> schema;
    check(stream.get_schema(&stream, &schema), stream);
    if (std::string_view(schema.format) != "+s" || schema.n_children == 0) {
      fail(ErrorKind::InvalidInput, "The Arrow stream for \"{}\" is not a table with columns", name_);
    }
    for (const ArrowSchema* column : std::span(schema.children, schema.n_children)) {
      layouts_.push_back(array_layout(*column));
      fields_.push_back({column->name != nullptr ? column->name : "", layouts_.back().type});
      formats_.emplace_back((column->dictionary != nullptr ? column->dictionary : column)->format);
    }
    while (true) {
      const auto batch = std::make_shared<Released<ArrowArray>>();
      check(stream.get_next(&stream, batch.get()), stream);
      if (batch->release == nullptr) break;
      add_morsels(batch);
    }
  }

  std::string name() const override { return name_; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return morsels_[morsel].row_count; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

 private:
  friend class ArrowReader;

  void check(int code, ArrowArrayStream& stream) const {
    if (code == 0) return;
    const char* message = stream.get_last_error(&stream);
    fail(ErrorKind::IO, "Cannot read the Arrow stream for \"{}\": {}", name_,
         message != nullptr ? message : std::generic_category().message(code));
  }

  void add_morsels(const std::shared_ptr<const ArrowArray>& batch) {
    const auto is_short = [&](const ArrowArray* column) {
      return column->length < batch->offset + batch->length;
    };
    if (batch->n_children != std::ssize(fields_) ||
        std::ranges::any_of(std::span(batch->children, batch->n_children), is_short)) {
      fail(ErrorKind::InvalidInput, "A batch of the Arrow stream for \"{}\" does not match its schema",
           name_);
    }
    const auto rows = static_cast<size_t>(batch->length);
    for (size_t first = 0; first < rows; first += morsels_.back().row_count) {
      const size_t left = rows - first;
      morsels_.push_back({batch, batch->offset + first, left < kMorselRows * 3 / 2 ? left : kMorselRows});
    }
  }

  std::string name_;
  std::vector<Field> fields_;
  std::vector<ArrayLayout> layouts_;
  std::vector<std::string> formats_;
  std::vector<Morsel> morsels_;
};

class ArrowReader final : public MorselReader {
 public:
  ArrowReader(const ArrowSource& source, std::span<const size_t> columns)
      : source_(source), columns_(columns.begin(), columns.end()) {
    for (const size_t column : columns) {
      if (source.layouts_[column].kind == ArrayLayout::Kind::Unsupported) {
        fail(ErrorKind::NotImplemented,
             "Column \"{}\" of \"{}\" has an Arrow type that is not supported (format '{}')",
             source.fields_[column].name, source.name_, source.formats_[column]);
      }
      readers_.emplace_back(source.layouts_[column], source.fields_[column].name);
    }
  }

  void open(size_t morsel) override {
    morsel_ = &source_.morsels_[morsel];
    owner_ = Buffer::keeping(morsel_->batch);
  }

  void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
    readers_[slot].read(*morsel_->batch->children[columns_[slot]], owner_, morsel_->first_row + first_row,
                        count, wanted, out);
  }

 private:
  const ArrowSource& source_;
  std::vector<size_t> columns_;
  std::vector<ArrayReader> readers_;
  const Morsel* morsel_ = nullptr;
  /// One of our own, so that workers do not contend for its count.
  Buffer owner_;
};

std::unique_ptr<MorselReader> ArrowSource::make_reader(std::span<const size_t> columns) const {
  return std::make_unique<ArrowReader>(*this, columns);
}

}  // namespace

TableSourcePtr import_arrow_stream(std::string name, ArrowArrayStream* stream) {
  if (stream->release == nullptr) {
    fail(ErrorKind::InvalidInput, "The Arrow stream for \"{}\" has already been read", name);
  }
  Released<ArrowArrayStream> owned;
  static_cast<ArrowArrayStream&>(owned) = std::exchange(*stream, {});
  return std::make_shared<ArrowSource>(std::move(name), owned);
}

}  // namespace thresher
