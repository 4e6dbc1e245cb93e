#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/parquet/column_layout.h"
#include "formats/parquet/schema_element.h"

namespace thresher::parquet {

/// Which of a leaf's levels stand for a value of one of its ancestors, or of the leaf itself.
struct NodeLevels {
  /// Each level whose repetition is at most `repeated` and whose definition is at least `present` starts a
  /// value, which may be NULL.
  uint8_t repeated = 0;
  uint8_t present = 0;
  /// The value is not NULL if its definition level is at least this.
  uint8_t defined = 0;
};

/// A column or a part of one as the engine sees it, without the groups that only spell a list or a map.
struct SchemaNode {
  enum class Kind : uint8_t {
    Leaf,
    Struct,
    List,
    Map,     ///< Its one child is a struct of the key and the value.
    Absent,  ///< A group without leaves. Nothing is stored for it, so it is always NULL.
  };

  Kind kind = Kind::Leaf;
  std::string name;
  /// The index of the schema's element that it comes from.
  size_t element = 0;
  /// The identity that lake tables give a field, which outlasts a change of its name.
  std::optional<int32_t> field_id;
  NodeLevels levels;
  /// The range of the file's leaves that lie below it.
  int first_leaf = 0;
  int end_leaf = 0;
  std::vector<SchemaNode> children;
  /// Whether it is a struct that holds a variant.
  bool is_variant = false;
  /// It is set by `assign_types`.
  LogicalType type;

  bool is_flat() const { return kind == Kind::Leaf; }
};

struct SchemaLeaf {
  /// Its index among the schema's elements.
  size_t element;
  NodeLevels levels;
};

struct SchemaTree {
  std::vector<SchemaNode> columns;
  std::vector<SchemaLeaf> leaves;
};

/// Finds the columns, by the format's rules for lists and maps and for their older spellings. Raises
/// `Corruption`.
SchemaTree build_schema_tree(std::span<const SchemaElement> elements);

/// Gives a node and its descendants their types, from those of the file's leaves. Raises `Corruption`.
void assign_types(SchemaNode& node, std::span<const ColumnLayout> leaves);

}  // namespace thresher::parquet
