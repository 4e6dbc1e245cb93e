#include "formats/parquet/variant_table.h"

#include "scan/scan_needs.h"
#include "types/exchange_type.h"

namespace thresher::parquet {

namespace {

class VariantTable final : public Table {
 public:
  VariantTable(TablePtr stored, std::vector<Field> fields)
      : stored_(std::move(stored)), fields_(std::move(fields)) {}

  std::string name() const override { return stored_->name(); }
  const std::vector<Field>& fields() const override { return fields_; }

  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override {
    const std::vector<Field>& stored = stored_->fields();
    ScanNeeds own = needs;
    for (ScanNeeds::Column& column : own.columns) {
      // The filters do not apply to values of another type.
      if (stored[column.field].type != fields_[column.field].type)
        column = {column.field, 0, {.is_whole = true}};
    }
    Split split{name(), stored_->plan_scan(own)->splits()[0].source};
    for (size_t field = 0; field < stored.size(); ++field)
      split.columns.emplace_back(Split::StoredColumn{field, stored[field].type});
    // The callers take the source of the one split, which must therefore do the casts.
    const auto converted = std::make_shared<const ScanPlan>(name(), fields_, std::vector{std::move(split)});
    return std::make_shared<ScanPlan>(name(), fields_, std::vector<Split>{{name(), converted}});
  }

 private:
  const TablePtr stored_;
  const std::vector<Field> fields_;
};

}  // namespace

TablePtr with_variant_columns(TablePtr stored) {
  std::vector<Field> fields;
  for (const auto& [name, type] : stored->fields()) fields.push_back({name, with_variants(type)});
  if (fields == stored->fields()) return stored;
  return std::make_shared<VariantTable>(std::move(stored), std::move(fields));
}

}  // namespace thresher::parquet
