#pragma once

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <vector>

#include "thresher/partitioning.h"

namespace thresher {

/// The hash of each row of some key columns, through the public API.
inline std::vector<uint64_t> hashes_of(const arrow::ArrayVector& columns, const Hasher& hasher,
                                       uint64_t seed = 0) {
  arrow::FieldVector fields;
  for (const auto& column : columns) fields.push_back(arrow::field("key", column->type()));
  Owned<ArrowSchema> schema;
  Owned<ArrowArray> keys;
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields), columns[0]->length(), columns);
  if (const arrow::Status status = arrow::ExportRecordBatch(*batch, &keys, &schema); !status.ok())
    status.Abort();
  std::vector<uint64_t> hashes(batch->num_rows());
  hash_rows(schema, keys, hashes, seed, hasher);
  return hashes;
}

}  // namespace thresher
