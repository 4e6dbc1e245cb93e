#include "storage/file/portable_table.h"

#include "storage/file/file_table.h"
#include "types/archive.h"

namespace thresher::file {

namespace {

struct TableOrigin {
  FileEntry database;
  std::string link;

  void serialize(Archive& archive) { archive(database, link); }
};

}  // namespace

SplitOrigin origin_of_table(const FileEntry& database, const Link& table) {
  TableOrigin origin{database};
  table.append_to(origin.link);
  return {std::string(kDatabaseOrigin), to_bytes(origin)};
}

ScanPlanPtr open_assigned_table(const SplitAssignment& assignment, Stores& stores) {
  const auto origin = from_bytes<TableOrigin>(assignment.origin.bytes);
  const DiskPtr disk = open_remote_disk(stores.of(origin.database.path)->open(origin.database));
  const auto context =
      std::make_shared<TableContext>(ChunkSource::make(disk, MemoryBudget::current()), assignment.name);
  ByteCursor link(bytes_in(origin.link));
  const auto stored = std::make_shared<const FileTable>(context, assignment.fields, Link::parse(link),
                                                        nullptr, SplitOrigin());
  const std::optional<std::vector<size_t>>& groups = assignment.parts[0].morsels;
  const auto table =
      std::make_shared<const MemoryTable>(assignment.name, assignment.fields, TableStorage(),
                                          groups ? stored->load(*groups) : stored->load(), stored);
  return std::make_shared<ScanPlan>(assignment.name, assignment.fields,
                                    std::vector<Split>{{assignment.name, table}});
}

}  // namespace thresher::file
