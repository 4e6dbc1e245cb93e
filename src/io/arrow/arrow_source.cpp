#include "io/arrow/arrow_source.h"

#include "thresher/arrow_c.h"

#include <algorithm>

#include "base/error.h"
#include "io/arrow/stream_reader.h"

namespace thresher {
namespace {

constexpr size_t kMorselRows = 122'880;

struct Morsel {
  std::shared_ptr<const ArrowArray> batch;
  size_t first_row;
  size_t row_count;
};

class ArrowSource final : public TableSource {
 public:
  ArrowSource(std::string name, ArrowArrayStream& stream) : name_(std::move(name)) {
    StreamReader reader(name_, stream);
    table_ = reader.table();
    while (const std::shared_ptr<const ArrowArray> batch = reader.next()) add_morsels(batch);
  }

  std::string name() const override { return name_; }
  const std::vector<Field>& fields() const override { return table_.fields(); }
  size_t morsel_count() const override { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return morsels_[morsel].row_count; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

 private:
  friend class ArrowReader;

  void add_morsels(const std::shared_ptr<const ArrowArray>& batch) {
    const auto rows = static_cast<size_t>(batch->length);
    for (size_t first = 0; first < rows; first += morsels_.back().row_count) {
      const size_t left = rows - first;
      morsels_.push_back({batch, batch->offset + first, left < kMorselRows * 3 / 2 ? left : kMorselRows});
    }
  }

  std::string name_;
  TableLayout table_;
  std::vector<Morsel> morsels_;
};

class ArrowReader final : public MorselReader {
 public:
  ArrowReader(const ArrowSource& source, std::span<const size_t> columns)
      : source_(source), columns_(columns.begin(), columns.end()) {
    for (const size_t column : columns) {
      readers_.push_back(source.table_.reader(column));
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
  return std::make_shared<ArrowSource>(std::move(name), *stream);
}

}  // namespace thresher
