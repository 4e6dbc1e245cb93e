#include "storage/file/file_chunk.h"

#include "base/error.h"

namespace thresher::file {

std::shared_ptr<ChunkSource> ChunkSource::make(DiskPtr disk, std::shared_ptr<MemoryBudget> budget) {
  auto source = std::make_shared<ChunkSource>(std::move(disk), std::move(budget));
  source->budget_->manager().add_droppable(source);
  return source;
}

DictionaryPtr ChunkSource::dictionary(const Link& link, const LogicalType& type) {
  const std::lock_guard lock(dictionaries_mutex_);
  const auto [first, end] = dictionaries_.equal_range(link);
  for (auto known = first; known != end; ++known) {
    if (known->second.first != type) continue;
    if (DictionaryPtr alive = known->second.second.lock()) return alive;
  }
  const MemoryBudget::Scope scope(budget_);
  DictionaryPtr dictionary = read_dictionary(read_leaf(*disk_, link), type);
  add(dictionary, type, link);
  return dictionary;
}

std::optional<Link> ChunkSource::find_link(const DictionaryPtr& dictionary) {
  const std::lock_guard lock(dictionaries_mutex_);
  const auto known = links_.find(dictionary);
  return known != links_.end() ? std::optional(known->second) : std::nullopt;
}

void ChunkSource::remember(const DictionaryPtr& dictionary, const Link& link) {
  const LogicalType type = dictionary->entries().page->read().columns[0].type();
  const std::lock_guard lock(dictionaries_mutex_);
  add(dictionary, type, link);
}

void ChunkSource::add(const DictionaryPtr& dictionary, const LogicalType& type, const Link& link) {
  dictionaries_.emplace(link, std::pair(type, dictionary));
  links_.insert_or_assign(dictionary, link);
  if (dictionaries_.size() < 2 * dictionaries_after_sweep_ + 64) return;
  std::erase_if(links_, [](const auto& each) { return each.first.expired(); });
  std::erase_if(dictionaries_, [](const auto& each) { return each.second.second.expired(); });
  dictionaries_after_sweep_ = dictionaries_.size();
}

void ChunkSource::note_cached(std::weak_ptr<const FileChunk> chunk) {
  const std::lock_guard lock(cached_mutex_);
  cached_.push_back(std::move(chunk));
  if (cached_.size() < 2 * cached_after_sweep_ + 64) return;
  std::erase_if(cached_, [](const auto& each) { return each.expired(); });
  cached_after_sweep_ = cached_.size();
}

bool ChunkSource::drop_some() {
  std::unique_lock lock(cached_mutex_);
  if (cached_.empty()) return false;
  const std::shared_ptr<const FileChunk> oldest = cached_.front().lock();
  cached_.pop_front();
  lock.unlock();
  if (oldest && !oldest->try_drop()) note_cached(oldest);
  return true;
}

void TableContext::rename(const std::string& name) {
  const std::lock_guard lock(mutex_);
  name_ = name;
}

void TableContext::fail_damaged(const Corruption& problem) const {
  const std::lock_guard lock(mutex_);
  fail(ErrorKind::IO, "The table \"{}\" in '{}' is damaged: {}", name_, source->disk().path(),
       problem.what());
}

FileChunk::FileChunk(std::shared_ptr<TableContext> table, LogicalType type, std::vector<Link> links,
                     size_t rows, size_t bytes, ColumnStatistics known)
    : ChunkHandle(rows, bytes, std::move(known)),
      table_(std::move(table)),
      type_(std::move(type)),
      links_(std::move(links)) {}

void FileChunk::describe(Node& node) const {
  node.put_number(links_.size());
  node.links.insert(node.links.end(), links_.begin(), links_.end());
  node.put_number(row_count);
  node.put_number(decoded_bytes);
  write_statistics(statistics, node);
}

ChunkHandlePtr FileChunk::parse(std::shared_ptr<TableContext> table, const LogicalType& type,
                                NodeReader& node) {
  std::vector<Link> links;
  for (uint64_t count = node.number(); count > 0; --count) links.push_back(node.link());
  if (links.empty()) return nullptr;
  const uint64_t rows = node.number();
  const uint64_t bytes = node.number();
  return std::make_shared<FileChunk>(std::move(table), type, std::move(links), rows, bytes,
                                     read_statistics(node, type));
}

ColumnChunk FileChunk::read() const {
  ChunkSource& source = *table_->source;
  const MemoryBudget::Scope scope(source.budget());
  size_t next_link = 1;
  ColumnChunk chunk = read_chunk(read_leaf(source.disk(), links_[0]), type_, [&](const LogicalType& type) {
    expect(next_link < links_.size(), "a column lacks its dictionary");
    return source.dictionary(links_[next_link++], type);
  });
  expect(chunk.row_count == row_count, "a column has the wrong number of rows");
  chunk.decoded_bytes = decoded_bytes;
  chunk.statistics = statistics;
  return chunk;
}

ChunkPtr FileChunk::cached() const {
  const std::lock_guard lock(mutex_);
  is_used_ = cached_ != nullptr;
  return cached_;
}

ChunkPtr FileChunk::chunk() const {
  if (ChunkPtr known = cached()) return known;
  const std::lock_guard lock(reading_mutex_);
  if (ChunkPtr known = cached()) return known;
  auto loaded = std::make_shared<const ColumnChunk>(table_->blaming_table([&] { return read(); }));
  cache(loaded);
  return loaded;
}

DictionaryPtr FileChunk::dictionary() const {
  if (!type_.is_string() || links_.size() == 1) return nullptr;
  if (const ChunkPtr known = cached()) return known->dictionary;
  return table_->blaming_table([&] { return table_->source->dictionary(links_[1], type_); });
}

void FileChunk::cache(ChunkPtr chunk) const {
  std::unique_lock lock(mutex_);
  cached_ = std::move(chunk);
  lock.unlock();
  table_->source->note_cached(weak_from_this());
}

bool FileChunk::try_drop() const {
  ChunkPtr dropped;  // Outlives the lock.
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_used_, false)) return false;
  dropped = std::move(cached_);
  return true;
}

}  // namespace thresher::file
