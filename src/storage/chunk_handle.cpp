#include "storage/chunk_handle.h"

#include "kernels/packed_integers.h"
#include "storage/column_encoder.h"

namespace thresher {

namespace {

class ResidentChunk final : public ChunkHandle {
 public:
  explicit ResidentChunk(ChunkPtr chunk)
      : ChunkHandle(chunk->row_count, chunk->decoded_bytes, chunk->statistics), chunk_(std::move(chunk)) {}

  ChunkPtr chunk() const override { return chunk_; }
  std::shared_ptr<const TableDictionary> dictionary() const override { return chunk_->dictionary; }

 private:
  const ChunkPtr chunk_;
};

}  // namespace

ChunkHandlePtr store_column(ColumnChunk chunk) {
  chunk.sketch = DistinctSketch();
  return std::make_shared<ResidentChunk>(std::make_shared<const ColumnChunk>(std::move(chunk)));
}

ChunkHandlePtr store_numbers(std::span<const uint32_t> numbers) {
  return store_column(encode_numbers(numbers));
}

Array<uint32_t> read_numbers(const ChunkHandlePtr& column) {
  if (!column) return {};
  const Vector words = column->chunk()->page->read().columns[0];
  SectionReader sections(words.values<uint64_t>());
  sections.next<uint64_t>();
  Array<uint32_t> numbers(column->row_count);
  PackedIntegers(sections).read(0, numbers.size(), 0, sizeof(uint32_t), numbers.data());
  return numbers;
}

}  // namespace thresher
