#include "storage/file/write_table.h"

#include <typeinfo>

namespace thresher::file {

namespace {

// An extent takes at least a block, but what a node holds itself is written again whenever the node is.
constexpr Placement kChunkPlacement{1024};
/// FSST has already removed what the quickest level would find.
constexpr Placement kFsstPlacement{.most_inline_bytes = 1024, .compression_level = 3};
constexpr Placement kDictionaryPlacement{256};
constexpr Placement kGroupPlacement{256};
constexpr Placement kTablePlacement{512};
/// Fewer values are written sooner than a worker wakes.
constexpr size_t kValuesWorthTasks = 1 << 16;

class TableWriting {
 public:
  TableWriting(const MemoryTable& table, std::shared_ptr<TableContext> context, ExtentWriter& writer)
      : table_(table), context_(std::move(context)), source_(*context_->source), writer_(writer) {}

  /// Returns the same row groups as `FileRowGroup`s.
  std::vector<RowGroupPtr> write_groups(const ParallelFor& parallel_for) {
    std::vector<RowGroupPtr> groups = table_.row_groups();
    std::vector<RowGroupPtr*> changed;
    for (RowGroupPtr& group : groups) {
      if (!is_stored(*group)) changed.push_back(&group);
    }
    std::vector<ChunkHandlePtr> chunks;
    size_t value_count = 0;
    for (const RowGroupPtr* group : changed) {
      for_each_chunk(**group, [&](const ChunkHandlePtr& chunk, std::optional<size_t> /*column*/) {
        if (is_stored(*chunk) || !written_.emplace(chunk.get(), nullptr).second) return;
        chunks.push_back(chunk);
        value_count += chunk->row_count;
      });
    }
    const auto write = [&](size_t i) { written_.at(chunks[i].get()) = write_chunk_leaf(*chunks[i]); };
    if (value_count >= kValuesWorthTasks) {
      parallel_for(chunks.size(), write);
    } else {
      for (size_t i = 0; i < chunks.size(); ++i) write(i);
    }
    for (RowGroupPtr* group : changed) *group = write_group(**group);
    return groups;
  }

 private:
  /// What a transaction has read is pinned, so these two need not ask whether it is still in use.
  bool is_stored(const RowGroup& group) const {
    return typeid(group) == typeid(FileRowGroup) &&
           static_cast<const FileRowGroup&>(group).source == &source_;
  }
  bool is_stored(const ChunkHandle& chunk) const {
    const auto* stored = dynamic_cast<const FileChunk*>(&chunk);
    if (stored == nullptr || stored->table().source.get() != &source_) return false;
    if (&stored->table() != context_.get()) stored->table().rename(table_.name());
    return true;
  }

  Link link_to(const DictionaryPtr& dictionary) {
    const std::lock_guard lock(dictionaries_mutex_);
    if (const std::optional<Link> known = source_.find_link(dictionary); known && writer_.can_link(*known))
      return *known;
    Link link = writer_.put_leaf(write_dictionary(*dictionary).text(), kDictionaryPlacement);
    source_.remember(dictionary, link);
    return link;
  }

  ChunkHandlePtr write_chunk_leaf(const ChunkHandle& handle) {
    const ChunkPtr chunk = handle.chunk();
    std::vector<DictionaryPtr> dictionaries;
    std::vector<Link> links{
        writer_.put_leaf(write_chunk(*chunk, dictionaries).text(),
                         chunk->encoding == ColumnEncoding::Fsst ? kFsstPlacement : kChunkPlacement)};
    for (const DictionaryPtr& dictionary : dictionaries) links.push_back(link_to(dictionary));
    const auto stored = std::make_shared<FileChunk>(context_, chunk->type, std::move(links), handle.row_count,
                                                    handle.decoded_bytes, handle.statistics);
    // A chunk that has been spilled would hold on to its temporary file.
    if (source_.budget()->manager().directory()->used() == 0) stored->cache(chunk);
    return stored;
  }

  RowGroupPtr write_group(RowGroup group) {
    const auto stored = [&](const ChunkHandlePtr& chunk) {
      const auto found = written_.find(chunk.get());
      return found != written_.end() ? found->second : chunk;
    };
    group.deleted = stored(group.deleted);
    for (auto& [values, key_index, patch] : group.columns) {
      values = stored(values);
      key_index = stored(key_index);
      if (patch)
        patch = std::make_shared<const ColumnPatch>(*values, stored(patch->rows), stored(patch->values));
    }
    Link link = writer_.put_node(describe_group(group), kGroupPlacement);
    return std::make_shared<const FileRowGroup>(std::move(group), source_, std::move(link));
  }

  const MemoryTable& table_;
  const std::shared_ptr<TableContext> context_;
  ChunkSource& source_;
  ExtentWriter& writer_;
  /// Each task sets its own.
  std::map<const ChunkHandle*, ChunkHandlePtr> written_;
  std::mutex dictionaries_mutex_;
};

}  // namespace

MemoryTablePtr write_table(const MemoryTablePtr& table, const FileTable* latest,
                           const std::shared_ptr<ChunkSource>& source, ExtentWriter& writer,
                           const ParallelFor& parallel_for) {
  if (const FileTable* stored = FileTable::of(*table); stored && stored->context()->source == source)
    return table;
  const auto context =
      latest != nullptr ? latest->context() : std::make_shared<TableContext>(source, table->name());
  FileTable::PartsPtr before = latest != nullptr ? latest->known_parts() : nullptr;
  if (!before) before = std::make_shared<const FileTable::Parts>();

  const auto parts = std::make_shared<FileTable::Parts>();
  parts->rows = {TableWriting(*table, context, writer).write_groups(parallel_for), table->rows().sketches};
  std::vector<Link> links;
  links.reserve(parts->rows.groups.size());
  for (const RowGroupPtr& group : parts->rows.groups)
    links.push_back(static_cast<const FileRowGroup&>(*group).link);
  parts->groups = LinkList::write(writer, std::move(links), before->groups, kTablePlacement);
  parts->sketches = parts->rows.sketches == before->rows.sketches
                        ? before->sketches
                        : writer.put_leaf(write_sketches(parts->rows), kGroupPlacement);
  Link link =
      writer.put_node({{parts->groups.link(), parts->sketches}}, {2 * kTablePlacement.most_inline_bytes});
  return std::make_shared<const MemoryTable>(
      table->name(), table->fields(), table->storage(), parts->rows,
      std::make_shared<const FileTable>(context, table->fields(), std::move(link), parts));
}

}  // namespace thresher::file
