#include "cluster/assigned_table.h"

#include "formats/files/file_access.h"
#include "formats/files/portable_splits.h"
#include "lake/snapshot_table.h"
#include "scan/range_table.h"
#include "storage/file/portable_table.h"

namespace thresher {

namespace {

class AssignedTable final : public Table {
 public:
  AssignedTable(SplitAssignment assignment, FileAccess& access)
      : assignment_(std::move(assignment)), access_(access) {}

  std::string name() const override { return assignment_.name; }
  const std::vector<Field>& fields() const override { return assignment_.fields; }

  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override {
    if (assignment_.origin.kind == file::kDatabaseOrigin && !assignment_.parts.empty())
      return file::open_assigned_table(assignment_, access_.stores());
    std::vector<Split> splits = open_splits(needs);
    for (size_t i = 0; i < splits.size(); ++i) splits[i].morsels = assignment_.parts[i].morsels;
    return std::make_shared<ScanPlan>(name(), fields(), std::move(splits));
  }

 private:
  /// One for each part of the assignment.
  std::vector<Split> open_splits(const ScanNeeds& needs) const {
    if (assignment_.parts.empty()) return {};
    if (assignment_.origin.kind == kRangeOrigin)
      return make_range_table(assignment_.origin)->plan_scan(needs)->splits();
    if (assignment_.origin.kind == lake::kLakeOrigin)
      return lake::open_assigned_files(assignment_, needs, access_);
    return open_assigned_files(assignment_, needs, access_);
  }

  const SplitAssignment assignment_;
  FileAccess& access_;
};

}  // namespace

TablePtr make_assigned_table(SplitAssignment assignment, FileAccess& access) {
  return std::make_shared<AssignedTable>(std::move(assignment), access);
}

}  // namespace thresher
