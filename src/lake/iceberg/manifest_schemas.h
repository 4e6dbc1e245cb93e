#pragma once

#include "lake/tree.h"

// The Avro schemas of Iceberg's versions 2 and 3, whose readers find each field by its id.
namespace thresher::lake {

struct PartitionColumn {
  std::string name;
  int64_t id;
  LogicalType type;
};

Tree manifest_schema(int64_t version, std::span<const PartitionColumn> partition);
Tree manifest_list_schema(int64_t version);

}  // namespace thresher::lake
