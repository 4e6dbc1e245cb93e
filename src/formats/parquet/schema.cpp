#include "formats/parquet/schema.h"

#include <algorithm>

#include "base/error.h"
#include "types/exchange_type.h"

namespace thresher::parquet {
namespace {

using NodeKind = SchemaNode::Kind;

constexpr const char* kBadSchema = "its schema is malformed";
constexpr const char* kSchemaTooDeep = "its schema is nested too deeply";

/// Takes the elements in order. Each `read_` method consumes an element's descendants.
class SchemaTreeBuilder {
 public:
  explicit SchemaTreeBuilder(std::span<const SchemaElement> elements) : elements_(elements) {}

  SchemaTree build() {
    tree_.columns = read_fields(take(), {}, 0);
    expect(next_ == elements_.size(), kBadSchema);
    return std::move(tree_);
  }

 private:
  const SchemaElement& peek(size_t ahead = 0) const {
    expect(next_ + ahead < elements_.size(), kBadSchema);
    return elements_[next_ + ahead];
  }
  const SchemaElement& take() {
    const SchemaElement& element = peek();
    ++next_;
    return element;
  }

  static NodeLevels item_levels(NodeLevels list) {
    const auto defined = static_cast<uint8_t>(list.defined + 1);
    return {static_cast<uint8_t>(list.repeated + 1), defined, defined};
  }

  SchemaNode start(NodeKind kind, const SchemaElement& element, NodeLevels levels) const {
    return {kind,
            element.name,
            static_cast<size_t>(&element - elements_.data()),
            element.field_id,
            levels,
            static_cast<int>(tree_.leaves.size())};
  }
  SchemaNode finish(SchemaNode node) const {
    node.end_leaf = static_cast<int>(tree_.leaves.size());
    if (node.end_leaf == node.first_leaf) {
      node.kind = NodeKind::Absent;
      node.children.clear();
    }
    return node;
  }

  std::vector<SchemaNode> read_fields(const SchemaElement& group, NodeLevels levels, int depth) {
    expect(group.child_count.value_or(0) >= 0, kBadSchema);
    std::vector<SchemaNode> fields;
    while (std::ssize(fields) < group.child_count.value_or(0)) fields.push_back(read_field(levels, depth));
    return fields;
  }

  /// Reads the next element as a member of a group that has these levels.
  SchemaNode read_field(NodeLevels levels, int depth) {
    const SchemaElement& element = take();
    if (element.repetition == Repetition::Optional) ++levels.defined;
    if (!element.is_repeated()) return read_value(element, levels, depth);
    // Outside a list or a map, a repeated field is a list that is never NULL.
    SchemaNode list = start(NodeKind::List, element, levels);
    list.children.push_back(read_value(element, item_levels(levels), depth + 1));
    return finish(std::move(list));
  }

  /// Reads one value of the element that was taken last. `levels` already account for its repetition.
  SchemaNode read_value(const SchemaElement& element, NodeLevels levels, int depth) {
    // This also keeps every level within a byte.
    expect(depth <= LogicalType::kMaxDepth, kSchemaTooDeep);
    if (element.is_leaf()) {
      SchemaNode leaf = start(NodeKind::Leaf, element, levels);
      tree_.leaves.push_back({next_ - 1, levels});
      return finish(std::move(leaf));
    }
    if (element.child_count == 1 && peek().is_repeated()) {
      const Meaning meaning = element.annotation.kind;
      const int32_t entry_fields = peek().child_count.value_or(0);
      if (meaning == Meaning::Map && entry_fields == 2) return read_map(element, levels, depth);
      // A map without values is a list of its keys.
      if (meaning == Meaning::Map && entry_fields == 1) return read_list(element, true, levels, depth);
      if (meaning == Meaning::List) return read_list(element, is_item_wrapped(element), levels, depth);
    }
    return read_struct_of(element, levels, depth);
  }

  SchemaNode read_struct_of(const SchemaElement& group, NodeLevels levels, int depth) {
    SchemaNode node = start(NodeKind::Struct, group, levels);
    node.is_variant = group.annotation.kind == Meaning::Variant;
    node.children = read_fields(group, levels, depth + 1);
    return finish(std::move(node));
  }

  /// Whether the repeated group that comes next only holds the list's item. In older files it is the item.
  bool is_item_wrapped(const SchemaElement& list) const {
    const SchemaElement& repeated = peek();
    return repeated.child_count == 1 && !peek(1).is_repeated() && repeated.name != "array" &&
           repeated.name != list.name + "_tuple";
  }

  SchemaNode read_list(const SchemaElement& group, bool is_wrapped, NodeLevels levels, int depth) {
    SchemaNode list = start(NodeKind::List, group, levels);
    const SchemaElement& repeated = take();
    list.children.push_back(is_wrapped ? read_field(item_levels(levels), depth + 1)
                                       : read_value(repeated, item_levels(levels), depth + 1));
    return finish(std::move(list));
  }

  SchemaNode read_map(const SchemaElement& group, NodeLevels levels, int depth) {
    SchemaNode map = start(NodeKind::Map, group, levels);
    map.children.push_back(read_struct_of(take(), item_levels(levels), depth + 1));
    return finish(std::move(map));
  }

  std::span<const SchemaElement> elements_;
  size_t next_ = 0;
  SchemaTree tree_;
};

LogicalType nested_type(const SchemaNode& node) {
  if (node.kind == NodeKind::List) return LogicalType::list(node.children[0].type);
  if (node.kind == NodeKind::Map)
    return LogicalType::map(node.children[0].children[0].type, node.children[0].children[1].type);
  std::vector<Field> fields;
  for (const SchemaNode& child : node.children) fields.push_back({child.name, child.type});
  const LogicalType type = LogicalType::structure(std::move(fields));
  return node.is_variant ? as_parquet_variant(type) : type;
}

}  // namespace

SchemaTree build_schema_tree(std::span<const SchemaElement> elements) {
  return SchemaTreeBuilder(elements).build();
}

void assign_types(SchemaNode& node, std::span<const ColumnLayout> leaves) {
  if (node.kind == NodeKind::Leaf) node.type = leaves[node.first_leaf].type;
  if (node.children.empty()) return;
  for (SchemaNode& child : node.children) {
    // Such a field keeps the type of a bare NULL, which unites with whatever other files have for it.
    if (!child.is_flat() || !leaves[child.first_leaf].is_always_null) assign_types(child, leaves);
  }
  try {
    node.type = nested_type(node);
  } catch (const Error& error) {
    throw Corruption(error.what());
  }
  // The type of a map has its own names for the key and the value.
  if (node.kind == NodeKind::Map) node.children[0].type = node.type.children()[0].type;
}

}  // namespace thresher::parquet
