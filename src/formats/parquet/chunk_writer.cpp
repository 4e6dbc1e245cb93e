#include "formats/parquet/chunk_writer.h"

#include <deque>

#include "base/error.h"
#include "formats/parquet/page_header.h"
#include "formats/parquet/run_encoder.h"
#include "functions/nested_vectors.h"

// Field numbers are those of parquet.thrift.
namespace thresher::parquet {
namespace {

/// A page ends with the batch that brings it to either.
constexpr size_t kPageLevels = 20'000;
constexpr size_t kPageBytes = 1 << 20;

/// The places where a value may be, at one depth of a column.
struct LevelSlots {
  struct Slot {
    /// In the vector at that depth; `kNoRow` if something above is NULL or empty.
    uint32_t row;
    uint8_t defined;
    uint8_t repeated;
  };
  Array<Slot> slots;
  uint8_t list_depth = 0;
};

class LeafWriter {
 public:
  explicit LeafWriter(const WrittenLeaf& leaf) : leaf_(leaf), values_(LeafValues::make(leaf)) {}

  /// For a flat column, in which nothing above the leaf is NULL.
  void add_valid(const Vector& source, size_t count) {
    defined_.resize(defined_.size() + count, leaf_.defined);
    values_->add(source, {identity_indices(), count});
  }

  void add(const Vector& source, const LevelSlots& levels) {
    rows_.clear();
    for (const auto [row, defined, repeated] : levels.slots) {
      const bool has_value = row != kNoRow && !source.is_null(row);
      if (has_value) rows_.push_back(row);
      defined_.push_back(has_value ? leaf_.defined : defined);
      if (leaf_.repeated > 0) repeated_.push_back(repeated);
    }
    values_->add(source, rows_);
  }

  void end_batch(bool is_last) {
    const Mark now{defined_.size(), values_->size(), values_->bytes()};
    if (is_last || now.levels - marks_.back().levels >= kPageLevels ||
        now.bytes - marks_.back().bytes >= kPageBytes)
      marks_.push_back(now);
  }

  WrittenChunk finish(Compressor& compressor) {
    WrittenChunk chunk{.level_count = defined_.size(),
                       .null_count = defined_.size() - values_->size(),
                       .nan_count = values_->nan_count()};
    TextBuffer body;
    const auto add_page = [&](PageType type, const ThriftWriter& details) {
      if (body.size() > INT32_MAX / 2)
        fail(ErrorKind::OutOfRange, "A batch of column \"{}\" is too large for a Parquet page",
             leaf_.path[0]);
      const std::string_view stored = compressor.compress(body.text());
      const std::string header = ThriftWriter()
                                     .i32(1, type)
                                     .i32(2, body.size())
                                     .i32(3, stored.size())
                                     .structure(type == PageType::Data ? 5 : 7, details)
                                     .finish();
      (chunk.pages += header) += stored;
      chunk.uncompressed_size += header.size() + body.size();
      body.clear();
    };
    const std::optional<Array<uint32_t>> places = values_->make_dictionary();
    // Readers that do not know the count of NaNs would take the bounds to cover them.
    if (chunk.nan_count.value_or(0) == 0) chunk.bounds = values_->bounds();
    if (places) {
      values_->append_plain(0, values_->size(), body);
      add_page(PageType::Dictionary, ThriftWriter().i32(1, values_->size()).i32(2, PageEncoding::Plain));
      chunk.dictionary_size = chunk.pages.size();
    }
    for (size_t page = 1; page < marks_.size(); ++page) {
      const Mark& first = marks_[page - 1];
      const Mark& end = marks_[page];
      if (leaf_.repeated > 0)
        append_levels({&repeated_[first.levels], end.levels - first.levels}, leaf_.repeated, body);
      append_levels({&defined_[first.levels], end.levels - first.levels}, leaf_.defined, body);
      if (places) {
        const unsigned width = std::bit_width((values_->size() - 1) | 1);
        append_runs<uint32_t>({places->data() + first.values, end.values - first.values}, width,
                              body += static_cast<char>(width));
      } else {
        values_->append_plain(first.values, end.values, body);
      }
      add_page(PageType::Data, ThriftWriter()
                                   .i32(1, end.levels - first.levels)
                                   .i32(2, places ? PageEncoding::RunLengthDictionary : PageEncoding::Plain)
                                   .i32(3, PageEncoding::RunLength)
                                   .i32(4, PageEncoding::RunLength));
    }
    return chunk;
  }

 private:
  /// How much there was where a page ends.
  struct Mark {
    size_t levels = 0;
    size_t values = 0;
    size_t bytes = 0;
  };

  static void append_levels(std::span<const uint8_t> levels, uint8_t deepest, TextBuffer& out) {
    TextBuffer runs;
    append_runs(levels, std::bit_width(deepest), runs);
    const auto size = static_cast<uint32_t>(runs.size());
    (out += Text(reinterpret_cast<const char*>(&size), sizeof(size))) += runs.text();
  }

  const WrittenLeaf& leaf_;
  std::unique_ptr<LeafValues> values_;
  Array<uint8_t> defined_;
  Array<uint8_t> repeated_;
  Array<uint32_t> rows_;
  std::vector<Mark> marks_{1};
};

size_t count_leaves(const LogicalType& type) {
  size_t count = type.is_nested() ? 0 : 1;
  for (const Field& child : type.children()) count += count_leaves(child.type);
  return count;
}

/// Gives each leaf below `source` its levels and values, as in Melnik and others, "Dremel". A map's entries
/// and keys are required, as are the types that say so, and all else is optional.
void shred(const Vector& source, const LevelSlots& levels, bool is_required, bool is_entry,
           LeafWriter*& next_leaf) {
  const LogicalType& type = source.type();
  if (!type.is_nested()) return next_leaf++->add(source, levels);
  const bool is_struct = type.id() == TypeId::Struct;
  LevelSlots below{{}, static_cast<uint8_t>(levels.list_depth + (is_struct ? 0 : 1))};
  for (const auto [row, defined, repeated] : levels.slots) {
    const auto present = static_cast<uint8_t>(defined + (is_required ? 0 : 1));
    if (row == kNoRow || source.is_null(row)) {
      below.slots.push_back({kNoRow, defined, repeated});
    } else if (const NestedEntry entry = source.at<NestedEntry>(row); is_struct || entry.length == 0) {
      below.slots.push_back({is_struct ? entry.row : kNoRow, present, repeated});
    } else {
      for (uint32_t item = 0; item < entry.length; ++item)
        below.slots.push_back(
            {entry.row + item, static_cast<uint8_t>(present + 1), item == 0 ? repeated : below.list_depth});
    }
  }
  const bool is_map = type.id() == TypeId::Map;
  for (size_t child = 0; child < type.children().size(); ++child) {
    // A vector of nothing but NULLs may have no children.
    const Vector absent(type.children()[child].type);
    shred(source.children().empty() ? absent : source.children()[child], below,
          is_map || (is_entry && child == 0) || type.children()[child].type.arrow_form().is_required, is_map,
          next_leaf);
  }
}

}  // namespace

std::string WrittenChunk::thrift_metadata(const WrittenLeaf& leaf, Codec codec, uint64_t offset) const {
  const auto number = [](PageEncoding encoding) {
    return ThriftWriter::zigzag(static_cast<int64_t>(encoding));
  };
  std::vector<std::string> encodings{number(PageEncoding::Plain), number(PageEncoding::RunLength)};
  if (dictionary_size > 0) encodings.push_back(number(PageEncoding::RunLengthDictionary));
  std::vector<std::string> path;
  for (const std::string& name : leaf.path) path.push_back(ThriftWriter::counted(name));
  ThriftWriter statistics;
  statistics.i64(3, null_count);
  if (bounds) statistics.binary(5, bounds->second).binary(6, bounds->first);
  if (nan_count) statistics.i64(9, *nan_count);

  ThriftWriter column;
  column.i32(1, leaf.stored)
      .list(2, Wire::I32, encodings)
      .list(3, Wire::Binary, path)
      .i32(4, codec)
      .i64(5, level_count);
  column.i64(6, uncompressed_size).i64(7, pages.size()).i64(9, offset + dictionary_size);
  if (dictionary_size > 0) column.i64(11, offset);
  return ThriftWriter().i64(2, 0).structure(3, column.structure(12, statistics)).finish();
}

std::vector<WrittenChunk> write_column_chunks(std::span<const Batch> batches, size_t column,
                                              const WrittenLeaf* leaves, Compressor& compressor) {
  std::vector<LeafWriter> writers(leaves, leaves + count_leaves(batches[0].columns[column].type()));
  for (const Batch& batch : batches) {
    const Vector& source = batch.columns[column];
    if (!source.type().is_nested() && !source.may_have_nulls()) {
      writers[0].add_valid(source, batch.row_count);
    } else {
      LevelSlots rows{Array<LevelSlots::Slot>(batch.row_count)};
      for (uint32_t row = 0; row < batch.row_count; ++row) rows.slots[row] = {row, 0, 0};
      LeafWriter* next_leaf = writers.data();
      shred(source, rows, false, false, next_leaf);
    }
    for (LeafWriter& writer : writers) writer.end_batch(&batch == &batches.back());
  }
  std::vector<WrittenChunk> chunks;
  for (LeafWriter& writer : writers) chunks.push_back(writer.finish(compressor));
  return chunks;
}

}  // namespace thresher::parquet
