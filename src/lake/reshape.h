#pragma once

#include "formats/parquet/schema.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// The index of a field among the columns of a file, or among the fields of one of its structs.
std::optional<size_t> find_stored(const LakeField& field, std::span<const parquet::SchemaNode> stored);

/// Gives a file's column the structure that the table has now: its fields renamed, reordered, added and
/// dropped at any depth. No value changes, so a cast then widens those whose type the table has widened.
class Reshape {
 public:
  /// Raises `Corruption` if no change of a schema leads from the stored type to the field's.
  Reshape(const LakeField& field, const parquet::SchemaNode& node, const LogicalType& stored);

  /// That of the result.
  const LogicalType& type() const { return type_; }
  bool is_identity() const { return is_identity_; }
  Vector apply(const Vector& stored) const;

 private:
  explicit Reshape(const LakeField& absent);

  LogicalType type_;
  bool is_identity_ = false;
  /// Its place among the children of the stored parent. Without one, it is the constant.
  std::optional<size_t> source_;
  Value constant_;
  std::vector<Reshape> children_;
};

/// What a file that lacks the field has in its place.
Value absent_value(const LakeField& field);

}  // namespace thresher::lake
