#pragma once

#include "lake/delta/delta_snapshot.h"
#include "lake/table_edit.h"

// What a Delta table's protocol and properties ask of a writer.
namespace thresher::lake {

bool has_writer_feature(const Tree& protocol, std::string_view feature);
/// Raises if the table uses a feature that we would break by the operation.
void check_delta_writable(const DeltaSnapshot& table, Operation operation);
/// The same protocol if it has these features, which readers need too.
Tree protocol_with(const Tree& protocol, const std::vector<std::string>& features);
/// The lowest protocol for a new table. Raises for a property of Delta's that we would not honour.
Tree protocol_for(const NewTable& table);

}  // namespace thresher::lake
