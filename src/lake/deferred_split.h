#pragma once

#include "lake/snapshot.h"

namespace thresher::lake {

/// What the deferred splits of one scan share. They outlive the statement's `FileAccess`.
struct DeferredScan {
  DeferredScan(std::string table_path, std::span<const LakeField> table_fields, ScanNeeds scan_needs,
               FileAccess& access);

  const std::string path;
  const std::vector<LakeField> fields;
  const ScanNeeds needs;
  const std::shared_ptr<Stores> stores;
  const std::shared_ptr<SplitCache> cache;
  const uint64_t statement_number;
};

/// Whether the file is small enough to be one morsel, and its metadata says all that planning needs.
bool can_defer(const DataFile& file);

/// A split of one morsel, with the statistics of the table's metadata, whose file is not opened until that
/// morsel is read. So the filters of joins and of a top-N can spare it.
Split defer_data_file(DataFile file, std::shared_ptr<const DeferredScan> scan);

}  // namespace thresher::lake
