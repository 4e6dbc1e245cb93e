#pragma once

#include <nanobind/nanobind.h>

#include "vector/batch.h"

namespace thresher::python {

/// The name and the SQL type of each.
inline std::vector<std::pair<std::string, std::string>> schema_of(const std::vector<Field>& fields) {
  std::vector<std::pair<std::string, std::string>> schema;
  for (const Field& field : fields) schema.emplace_back(field.name, field.type.to_string());
  return schema;
}

/// The rows of a result's batch, as a list of tuples of Python values.
nanobind::list to_tuples(const Batch& batch);

}  // namespace thresher::python
