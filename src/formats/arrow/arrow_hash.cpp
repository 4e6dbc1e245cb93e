#include "formats/arrow/arrow_hash.h"

#include <algorithm>

#include "formats/arrow/array_hasher.h"
#include "formats/arrow/array_window.h"
#include "formats/arrow/stream_reader.h"
#include "kernels/hash.h"

namespace thresher {

void hash_batch(const TableLayout& table, const ArrowArray& batch, const Hasher& hasher, uint64_t seed,
                uint64_t* hashes) {
  table.check(batch);
  if (table.fields().empty()) std::fill_n(hashes, batch.length, hasher.start(seed));
  for (size_t column = 0; column < table.fields().size(); ++column)
    fold_array(hasher, table.layout(column), table.fields()[column].name, *batch.children[column],
               batch.offset, batch.length, column == 0 ? std::optional(hasher.start(seed)) : std::nullopt,
               hashes);

  const Buffer no_owner;
  const ArrayWindow records{batch, no_owner, static_cast<size_t>(batch.offset),
                            static_cast<size_t>(batch.length)};
  if (!records.may_have_nulls()) return;
  uint64_t of_nulls = hasher.start(seed);
  for (const Field& field : table.fields())
    fold_key(hasher, Vector::null_constant(field.type), Rows::all(1), &of_nulls);
  for (size_t row = 0; row < records.entry_count; ++row) {
    if (records.is_null(row)) hashes[row] = of_nulls;
  }
}

std::vector<uint64_t> hash_stream(ArrowArrayStream& stream, const Hasher& hasher, uint64_t seed) {
  StreamReader reader("data", stream, ArrowValues::Stored);
  std::vector<uint64_t> hashes;
  while (const std::shared_ptr<const ArrowArray> batch = reader.next()) {
    const size_t first = hashes.size();
    hashes.resize(first + batch->length);
    hash_batch(reader.table(), *batch, hasher, seed, hashes.data() + first);
  }
  return hashes;
}

}  // namespace thresher
