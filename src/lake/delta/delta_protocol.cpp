#include "lake/delta/delta_protocol.h"

#include <algorithm>

#include "base/names.h"
#include "lake/delta/delta_schema.h"

namespace thresher::lake {

namespace {

/// From these versions on, a protocol lists its features.
constexpr int kListingReader = 3;
constexpr int kListingWriter = 7;

/// Each asks nothing of us, or only while a property or a column uses it.
constexpr std::string_view kWriterFeatures[] = {
    "appendOnly",      "changeDataFeed",      "checkConstraints", "clustering",
    "columnMapping",   "deletionVectors",     "domainMetadata",   "generatedColumns",
    "identityColumns", "invariants",          "timestampNtz",     "typeWidening",
    "v2Checkpoint",    "vacuumProtocolCheck", "variantShredding", "variantType"};

/// How the metadata of a column starts the keys of each.
constexpr std::pair<std::string_view, std::string_view> kColumnFeatures[] = {
    {"\"delta.invariants", "invariants"},
    {"\"delta.generationExpression", "generatedColumns"},
    {"\"delta.identity.", "identityColumns"}};

constexpr std::string_view kNewTableProperties[] = {"delta.appendOnly",
                                                    "delta.checkpointInterval",
                                                    "delta.deletedFileRetentionDuration",
                                                    "delta.enableDeletionVectors",
                                                    "delta.logRetentionDuration",
                                                    "delta.targetFileSize"};

}  // namespace

bool has_writer_feature(const Tree& protocol, std::string_view feature) {
  return std::ranges::count(protocol["writerFeatures"].items(), feature, &Tree::text) > 0;
}

void check_delta_writable(const DeltaSnapshot& table, Operation operation) {
  const auto refuse = [&](std::string_view feature) {
    fail(ErrorKind::NotImplemented, "Not supported: this write to '{}', which has the Delta feature {}",
         table.path, feature);
  };
  if (const int64_t version = table.protocol["minWriterVersion"].integer(); version > kListingWriter)
    fail(ErrorKind::NotImplemented, "Not supported: version {} of Delta's writers, which '{}' needs", version,
         table.path);
  for (const Tree& feature : table.protocol["writerFeatures"].items()) {
    const std::string_view name = feature.text();
    if (std::ranges::count(kWriterFeatures, name.substr(0, name.rfind("-preview"))) == 0) refuse(name);
  }
  if (operation == Operation::Compact || operation == Operation::AddColumn) return;

  const Tree& properties = table.metadata["configuration"];
  const auto is_on = [&](std::string_view property) {
    return same_name(properties[property].text(), "true");
  };
  if (operation != Operation::Append && is_on("delta.appendOnly"))
    fail(ErrorKind::Constraint, "The table '{}' takes only new rows, since delta.appendOnly is set",
         table.path);
  // Readers of the feed take whole files that were added or removed for the changes.
  if (operation > Operation::Overwrite && is_on("delta.enableChangeDataFeed")) refuse("changeDataFeed");
  if (operation == Operation::Delete) return;
  for (const std::string& key : properties.keys()) {
    if (key.starts_with("delta.constraints.")) refuse("checkConstraints");
  }
  for (const auto& [key, feature] : kColumnFeatures) {
    if (table.metadata["schemaString"].text().find(key) != std::string_view::npos) refuse(feature);
  }
}

Tree protocol_with(const Tree& protocol, const std::vector<std::string>& features) {
  Tree next = protocol;
  for (const std::string& feature : features) {
    if (has_writer_feature(next, feature)) continue;
    if (const int64_t writer = next["minWriterVersion"].integer(); writer <= 2) {
      next.member("writerFeatures") = Tree::array({"appendOnly", "invariants"});
    } else if (writer < kListingWriter || next["minReaderVersion"].integer() == 2) {
      fail(ErrorKind::NotImplemented, "Not supported: adding the Delta feature {} to this table's protocol",
           feature);
    }
    next.member("minReaderVersion") = kListingReader;
    next.member("minWriterVersion") = kListingWriter;
    next.member("readerFeatures").append(feature);
    next.member("writerFeatures").append(feature);
  }
  return next;
}

Tree protocol_for(const NewTable& table) {
  std::vector<std::string> features = delta_features_for(LogicalType::structure(table.fields));
  for (const auto& [key, value] : table.properties) {
    if (fold_case(key).starts_with("delta.") && std::ranges::count(kNewTableProperties, key) == 0)
      fail(ErrorKind::NotImplemented, "Not supported: the property {} for a new Delta table", key);
    if (key == "delta.enableDeletionVectors" && same_name(value, "true"))
      features.emplace_back("deletionVectors");
  }
  return protocol_with(Tree::object({{"minReaderVersion", 1}, {"minWriterVersion", 2}}), features);
}

}  // namespace thresher::lake
