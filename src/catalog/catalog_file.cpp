#include "catalog/catalog_file.h"

#include <set>
#include "base/error.h"
#include "base/names.h"
#include "catalog/stored_definition.h"
#include "storage/file/database_file.h"
#include "storage/file/portable_table.h"
#include "storage/file/write_table.h"

namespace thresher {

namespace {

using file::FileTable;
using file::Link;

// Everything but a table's rows is written twice, so that damage to one place costs at most one table.
constexpr file::Placement kDefinitionPlacement{700, true};
constexpr file::Placement kEntryPlacement{2000, true};
constexpr file::Placement kCatalogPlacement{file::Root::kMostInlineBytes, true};

struct StoredEntry {
  EntryKey key;
  EntryPtr entry;
  /// To the entry's node. Blank for one that a new file starts with, until the first commit.
  Link link;
  Link definition;
  /// The generations that last replaced the definition, and that last did more to the rows than to append.
  /// They tell a transaction in another process whether it is in conflict.
  uint64_t defined_at = 0;
  uint64_t rewritten_at = 0;

  const TableEntry* table() const { return entry->as<TableEntry>(); }
  const FileTable* rows() const { return table() != nullptr ? FileTable::of(*table()->rows) : nullptr; }
};

using StoredEntryPtr = std::shared_ptr<const StoredEntry>;

void for_each_entry(const CatalogSnapshot& snapshot,
                    const std::function<void(const EntryKey&, const EntryPtr&)>& visit) {
  snapshot.scan({}, [&](const EntryKey& key, const EntryPtr& entry) {
    visit(key, entry);
    return true;
  });
}

bool has_same_definition(const CatalogEntry& left, const CatalogEntry& right) {
  const auto* table = left.as<TableEntry>();
  const auto* other = right.as<TableEntry>();
  return &left == &right || (table != nullptr && other != nullptr && table->schema == other->schema &&
                             left.name == right.name && left.comment == right.comment);
}

}  // namespace

struct CatalogFile::State {
  const StoredEntry* find(const EntryKey& key) const {
    const auto found = std::ranges::lower_bound(entries, key, {}, &StoredEntry::key);
    return found != entries.end() && (*found)->key == key ? found->get() : nullptr;
  }
  bool is_at(const file::Root& root) const {
    return generation == root.generation && list.link() == root.catalog;
  }

  uint64_t generation = 0;
  file::LinkList list;
  /// In the order of their keys.
  std::vector<StoredEntryPtr> entries;
  CatalogSnapshot snapshot;
};

/// Reads a commit of another process, and keeps all that it has in common with the state before.
class CatalogFile::Reading {
 public:
  Reading(const CatalogFile& catalog, const State& before) : catalog_(catalog), before_(before) {}

  StatePtr read(const file::Root& root) const {
    std::map<Link, StoredEntryPtr> known;
    for (const StoredEntryPtr& stored : before_.entries) known.emplace(stored->link, stored);
    auto state = std::make_shared<State>(root.generation, file::LinkList::read(disk(), root.catalog));
    for (const Link& link : state->list.items()) {
      const auto found = known.find(link);
      const StoredEntryPtr stored = found != known.end() ? found->second : read_entry(link);
      expect(state->entries.empty() || state->entries.back()->key < stored->key,
             "its entries are out of order");
      state->entries.push_back(stored);
      state->snapshot.set(stored->key, stored->entry);
    }
    return state;
  }

 private:
  const file::Disk& disk() const { return *catalog_.file_->disk(); }

  StoredEntryPtr read_entry(const Link& link) const {
    file::NodeReader node(file::read_node(disk(), link));
    StoredEntry stored{.link = link, .definition = node.link()};
    CatalogEntry entry = read_definition(file::read_leaf(disk(), stored.definition).text());
    stored.key = {std::string(node.text()), entry.space(),
                  entry.as<SchemaEntry>() ? "" : fold_case(entry.name)};
    stored.defined_at = node.number();

    const StoredEntry* earlier = before_.find(stored.key);
    const bool is_same = earlier != nullptr && earlier->defined_at == stored.defined_at &&
                         earlier->entry->name == entry.name && earlier->entry->noun() == entry.noun();
    if (auto* table = std::get_if<TableEntry>(&entry.definition)) {
      stored.rewritten_at = node.number();
      if (is_same) table->schema = earlier->table()->schema;
      const MemoryTablePtr rows =
          read_rows(node, entry.name, *table->schema, is_same ? earlier->rows() : nullptr);
      *table = is_same && earlier->rewritten_at == stored.rewritten_at ? earlier->table()->appended_to(rows)
                                                                       : table->rewritten_as(rows);
    } else if (is_same) {
      stored.entry = earlier->entry;
    } else if (auto* sequence = std::get_if<SequenceEntry>(&entry.definition); sequence && earlier) {
      // Transactions that began earlier have this counter, and must not repeat the other process's values.
      if (const SequenceEntry& running = *earlier->entry->as<SequenceEntry>(); running.id == sequence->id) {
        running.counter->catch_up(sequence->position);
        sequence->counter = running.counter;
      }
    }
    if (!stored.entry) stored.entry = std::make_shared<const CatalogEntry>(std::move(entry));
    return std::make_shared<const StoredEntry>(std::move(stored));
  }

  MemoryTablePtr read_rows(file::NodeReader& node, const std::string& name, const TableSchema& schema,
                           const FileTable* earlier) const {
    const std::vector<Field> fields = schema.fields();
    TableStorage storage;
    for (uint64_t count = node.number(fields.size()); count > 0; --count)
      storage.key_columns.push_back(node.number(fields.size() - 1));
    const Link link = node.link();
    const std::optional<FileEntry>& remote = catalog_.options_.remote;
    const auto location = std::make_shared<const FileTable>(
        earlier != nullptr ? earlier->context()
                           : std::make_shared<file::TableContext>(catalog_.chunks_, name),
        fields, link, earlier, remote ? file::origin_of_table(*remote, link) : SplitOrigin());
    return std::make_shared<const MemoryTable>(name, fields, storage, std::nullopt, location);
  }

  const CatalogFile& catalog_;
  const State& before_;
};

/// Writes the entries in which a snapshot differs from the latest commit.
class CatalogFile::Writing {
 public:
  Writing(const CatalogFile& catalog, const State& latest, file::ExtentWriter& writer)
      : catalog_(catalog), latest_(latest), writer_(writer) {}

  StatePtr write(const CatalogSnapshot& next) const {
    auto state = std::make_shared<State>(State{.generation = generation(), .snapshot = next});
    std::vector<Link> links;
    auto earlier = latest_.entries.begin();
    for_each_entry(next, [&](const EntryKey& key, const EntryPtr& entry) {
      while (earlier != latest_.entries.end() && (*earlier)->key < key) ++earlier;
      StoredEntryPtr stored = earlier != latest_.entries.end() && (*earlier)->key == key ? *earlier : nullptr;
      if (!stored || stored->entry != entry || !stored->link.is_node) {
        stored = write_entry(key, entry, stored.get());
        state->snapshot.set(key, stored->entry);
      }
      links.push_back(stored->link);
      state->entries.push_back(std::move(stored));
    });
    state->list = file::LinkList::write(writer_, std::move(links), latest_.list, kCatalogPlacement);
    return state;
  }

 private:
  uint64_t generation() const { return latest_.generation + 1; }

  StoredEntryPtr write_entry(const EntryKey& key, const EntryPtr& entry, const StoredEntry* earlier) const {
    const bool is_same = earlier != nullptr && has_same_definition(*earlier->entry, *entry);
    StoredEntry stored{key, entry};
    stored.definition = is_same && earlier->link.is_node
                            ? earlier->definition
                            : writer_.put_leaf(write_definition(*entry), kDefinitionPlacement);
    stored.defined_at = is_same ? earlier->defined_at : generation();
    file::Node node{{stored.definition}};
    node.put_text(key.schema);
    node.put_number(stored.defined_at);
    if (const auto* table = entry->as<TableEntry>()) {
      const bool has_only_appended = is_same && earlier->table()->rewrite_id == table->rewrite_id;
      stored.rewritten_at = has_only_appended ? earlier->rewritten_at : generation();
      stored.entry = entry->with(
          table->appended_to(file::write_table(table->rows, earlier != nullptr ? earlier->rows() : nullptr,
                                               catalog_.chunks_, writer_, catalog_.options_.parallel_for)));
      node.put_number(stored.rewritten_at);
      const std::vector<size_t>& keys = table->rows->storage().key_columns;
      const std::set<size_t> distinct_keys(keys.begin(), keys.end());
      node.put_number(distinct_keys.size());
      for (const size_t column : distinct_keys) node.put_number(column);
      node.links.push_back(stored.rows()->link());
    }
    stored.link = writer_.put_node(node, kEntryPlacement);
    return std::make_shared<const StoredEntry>(std::move(stored));
  }

  const CatalogFile& catalog_;
  const State& latest_;
  file::ExtentWriter& writer_;
};

CatalogFile::CatalogFile(Options options, const CatalogSnapshot& initial)
    : options_(std::move(options)),
      file_(file::DatabaseFile::open(options_.disk, options_.is_read_only, options_.patience())),
      chunks_(file::ChunkSource::make(options_.disk, options_.budget)) {
  State state{.snapshot = initial};
  for_each_entry(initial, [&](const EntryKey& key, const EntryPtr& entry) {
    state.entries.push_back(std::make_shared<const StoredEntry>(key, entry));
  });
  state_ = std::make_shared<const State>(std::move(state));
  refresh();
}

const std::string& CatalogFile::path() const { return options_.disk->path(); }

bool CatalogFile::has_failed() const { return file_->has_stopped_writing(); }

std::pair<CatalogFile::StatePtr, file::DatabaseFile::Pin> CatalogFile::refresh() {
  const std::lock_guard lock(mutex_);
  file::DatabaseFile::Pin root = file_->pin();
  if (state_->is_at(*root)) return {state_, std::move(root)};
  try {
    const MemoryBudget::Scope scope(options_.budget);
    state_ = committing_ && committing_->is_at(*root) ? committing_ : Reading(*this, *state_).read(*root);
  } catch (const Corruption& problem) {
    fail(ErrorKind::IO, "The catalog of the database '{}' is damaged: {}", path(), problem.what());
  }
  committing_.reset();
  return {state_, std::move(root)};
}

PinnedSnapshot CatalogFile::snapshot() {
  auto [state, root] = refresh();
  return {state->snapshot, std::move(root)};
}

std::shared_ptr<const void> CatalogFile::lock_for_writing() {
  return file_->lock_for_writing(options_.patience());
}

void CatalogFile::commit(const CatalogSnapshot& next) {
  const MemoryBudget::Scope scope(options_.budget);
  const StatePtr latest = refresh().first;
  StatePtr committed;
  file_->commit([&](file::ExtentWriter& writer, const file::Root& root) {
    if (!latest->is_at(root))
      fail(ErrorKind::IO, "Cannot write to '{}': another program has changed it", path());
    committed = Writing(*this, *latest, writer).write(next);
    const std::lock_guard lock(mutex_);
    committing_ = committed;
    return committed->list.link();
  });
  const std::lock_guard lock(mutex_);
  state_ = committed;
  committing_.reset();
}

void CatalogFile::shrink() {
  const MemoryBudget::Scope scope(options_.budget);
  try {
    file_->shrink();
  } catch (const Corruption& problem) {
    fail(ErrorKind::IO, "The database '{}' is damaged: {}. PRAGMA integrity_check names the table", path(),
         problem.what());
  }
}

std::vector<std::string> CatalogFile::find_damage() {
  const auto [state, root] = refresh();
  std::vector<std::string> problems = file_->find_damaged_copies(*root);
  for (const StoredEntryPtr& stored : state->entries) {
    if (stored->rows() == nullptr) continue;
    for (const std::string& problem : stored->rows()->find_damage(options_.parallel_for))
      problems.push_back(
          fmt::format(R"(table "{}"."{}": {})", stored->key.schema, stored->entry->name, problem));
  }
  return problems;
}

}  // namespace thresher
