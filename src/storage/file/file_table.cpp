#include "storage/file/file_table.h"

#include "base/error.h"
#include "storage/column_statistics.h"

namespace thresher::file {

namespace {

void describe_chunk(const ChunkHandlePtr& chunk, Node& node) {
  chunk ? static_cast<const FileChunk&>(*chunk).describe(node) : node.put_number(0);
}

void read_sketches(const Contents& leaf, size_t column_count, TableRows& rows) {
  ByteCursor bytes(bytes_in(leaf.text()));
  for (size_t column = 0; column < column_count; ++column) {
    DistinctSketch sketch;
    for (uint64_t count = bytes.varint(), entry = 0; count > 0; --count)
      sketch.push_back(static_cast<uint16_t>(entry += bytes.varint()));
    rows.sketches.push_back(std::make_shared<const DistinctSketch>(std::move(sketch)));
  }
}

bool are_same_bounds(const Value& left, const Value& right) {
  return left.is_null() || right.is_null() ? left.is_null() == right.is_null() : left.compare(right) == 0;
}

/// Reads a chunk and its dictionaries anew, and holds its values against its statistics.
void check_chunk(const FileChunk& stored, const Disk& disk) {
  for (const Link& dictionary : std::span(stored.links()).subspan(1)) read_stored(disk, dictionary);
  const Vector values = stored.read().read();
  if (!stored.statistics.is_exact) return;
  DistinctSketch sketch;
  const ColumnStatistics found = compute_statistics(values, stored.row_count, sketch);
  expect(found.null_count == stored.statistics.null_count && found.order == stored.statistics.order &&
             are_same_bounds(found.min, stored.statistics.min) &&
             are_same_bounds(found.max, stored.statistics.max),
         "its values do not match its statistics");
}

}  // namespace

void for_each_chunk(const RowGroup& group,
                    const std::function<void(const ChunkHandlePtr&, std::optional<size_t>)>& visit) {
  if (group.deleted) visit(group.deleted, std::nullopt);
  for (size_t column = 0; column < group.columns.size(); ++column) {
    const auto& [values, key_index, patch] = group.columns[column];
    visit(values, column);
    if (key_index) visit(key_index, column);
    if (!patch) continue;
    visit(patch->rows, column);
    visit(patch->values, column);
  }
}

Node describe_group(const RowGroup& group) {
  Node node;
  node.put_number(group.row_count);
  describe_chunk(group.deleted, node);
  for (const auto& [values, key_index, patch] : group.columns) {
    describe_chunk(values, node);
    describe_chunk(key_index, node);
    describe_chunk(patch ? patch->rows : nullptr, node);
    if (patch) describe_chunk(patch->values, node);
  }
  return node;
}

std::string write_sketches(const TableRows& rows) {
  Node numbers;
  for (const auto& sketch : rows.sketches) {
    numbers.put_number(sketch ? sketch->size() : 0);
    for (size_t i = 0; sketch && i < sketch->size(); ++i)
      numbers.put_number((*sketch)[i] - (i == 0 ? 0 : (*sketch)[i - 1]));
  }
  return std::move(numbers.payload);
}

FileTable::FileTable(std::shared_ptr<TableContext> context, std::vector<Field> fields, Link link,
                     const FileTable* earlier, SplitOrigin origin)
    : context_(std::move(context)),
      fields_(std::move(fields)),
      link_(std::move(link)),
      origin_(std::move(origin)) {
  if (earlier == nullptr || earlier->fields_ != fields_) return;
  const std::lock_guard lock(earlier->mutex_);
  earlier_parts_ = earlier->parts_ ? earlier->parts_ : earlier->earlier_parts_;
}

FileTable::FileTable(std::shared_ptr<TableContext> context, std::vector<Field> fields, Link link,
                     PartsPtr parts)
    : context_(std::move(context)),
      fields_(std::move(fields)),
      link_(std::move(link)),
      parts_(std::move(parts)) {}

const FileTable* FileTable::of(const MemoryTable& table) {
  return dynamic_cast<const FileTable*>(table.location().get());
}

FileTable::PartsPtr FileTable::known_parts() const {
  const std::lock_guard lock(mutex_);
  return parts_;
}

FileTable::PartsPtr FileTable::parts() const {
  const std::lock_guard lock(mutex_);
  if (parts_) return parts_;
  std::map<Link, RowGroupPtr> known;
  for (size_t i = 0; earlier_parts_ && i < earlier_parts_->rows.groups.size(); ++i)
    known.emplace(earlier_parts_->groups.items()[i], earlier_parts_->rows.groups[i]);
  parts_ = context_->blaming_table([&] {
    const Disk& disk = context_->source->disk();
    NodeReader node(read_node(disk, link_));
    auto parts = std::make_shared<Parts>(LinkList::read(disk, node.link()));
    parts->sketches = node.link();
    read_sketches(read_leaf(disk, parts->sketches), fields_.size(), parts->rows);
    for (const Link& link : parts->groups.items()) {
      const auto found = known.find(link);
      parts->rows.groups.push_back(found != known.end() ? found->second : nullptr);
    }
    read_groups(parts->groups.items(), parts->rows.groups);
    return parts;
  });
  earlier_parts_.reset();
  return parts_;
}

TableRows FileTable::load(std::span<const size_t> groups) const {
  return context_->blaming_table([&] {
    const Disk& disk = context_->source->disk();
    const LinkList all = LinkList::read(disk, NodeReader(read_node(disk, link_)).link());
    std::vector<Link> links;
    for (const size_t group : groups) links.push_back(all.items().at(group));
    TableRows rows{std::vector<RowGroupPtr>(links.size())};
    read_groups(links, rows.groups);
    return rows;
  });
}

void FileTable::read_groups(std::span<const Link> links, std::vector<RowGroupPtr>& groups) const {
  const auto read = [&](size_t i) {
    if (!groups[i]) groups[i] = read_group(links[i]);
  };
  if (is_remote()) return parallel_for_io(links.size(), read);
  for (size_t i = 0; i < links.size(); ++i) read(i);
}

RowGroupPtr FileTable::read_group(const Link& link) const {
  NodeReader node(read_node(context_->source->disk(), link));
  RowGroup group(node.number(TableStorage::kLargestRowGroup));
  const auto numbers = [&] {
    ChunkHandlePtr chunk = FileChunk::parse(context_, TypeId::UInteger, node);
    expect(!chunk || (chunk->row_count > 0 && chunk->row_count <= group.row_count),
           "a list of rows is too long");
    return chunk;
  };
  const auto values = [&](const LogicalType& type, size_t count) {
    ChunkHandlePtr chunk = FileChunk::parse(context_, type, node);
    expect(chunk && chunk->row_count == count, "a column has the wrong number of rows");
    return chunk;
  };
  group.deleted = numbers();
  for (const Field& field : fields_) {
    RowGroup::Column& column = group.columns.emplace_back(values(field.type, group.row_count));
    column.key_index = numbers();
    if (const ChunkHandlePtr rows = numbers())
      column.patch =
          std::make_shared<const ColumnPatch>(*column.values, rows, values(field.type, rows->row_count));
  }
  return std::make_shared<const FileRowGroup>(std::move(group), *context_->source, link);
}

void FileTable::check_group(const Link& link, size_t number, std::vector<std::string>& problems) const {
  RowGroupPtr group;
  try {
    group = read_group(link);
  } catch (const Corruption& problem) {
    return problems.push_back(fmt::format("row group {}: {}", number, problem.what()));
  }
  for_each_chunk(*group, [&](const ChunkHandlePtr& chunk, std::optional<size_t> column) {
    try {
      check_chunk(static_cast<const FileChunk&>(*chunk), context_->source->disk());
    } catch (const Corruption& problem) {
      problems.push_back(fmt::format(
          "row group {}, {}: {}", number,
          column ? fmt::format("column \"{}\"", fields_[*column].name) : "deleted rows", problem.what()));
    }
  });
}

std::vector<std::string> FileTable::find_damage(const ParallelFor& parallel_for) const {
  const Disk& disk = context_->source->disk();
  LinkList groups;
  std::vector<std::string> problems;
  try {
    NodeReader node(read_node(disk, link_));
    groups = LinkList::read(disk, node.link());
    read_leaf(disk, node.link());
  } catch (const Corruption& problem) {
    problems.emplace_back(problem.what());
  }
  std::vector<std::vector<std::string>> by_group(groups.items().size());
  parallel_for(by_group.size(),
               [&](size_t group) { check_group(groups.items()[group], group, by_group[group]); });
  for (const std::vector<std::string>& some : by_group)
    problems.insert(problems.end(), some.begin(), some.end());
  return problems;
}

}  // namespace thresher::file
