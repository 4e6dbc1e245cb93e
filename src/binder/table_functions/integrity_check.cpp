#include "base/error.h"
#include "binder/relations.h"
#include "binder/table_functions.h"
#include "scan/computed_table.h"
#include "storage/column_encoder.h"
#include "storage/row_group.h"

namespace thresher {

namespace {

/// A row for each thing that is damaged, or one that says "ok".
class IntegrityReport final : public ComputedTable {
 public:
  explicit IntegrityReport(std::shared_ptr<CatalogFile> file) : file_(std::move(file)) {}

  std::string name() const override { return "integrity_check"; }
  const std::vector<Field>& fields() const override { return fields_; }
  const void* origin() const override { return this; }

  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override {
    std::vector<std::string> lines = file_ ? file_->find_damage() : std::vector<std::string>();
    if (lines.empty()) lines.emplace_back("ok");
    TableRows rows;
    for (size_t first = 0; first < lines.size(); first += kBatchCapacity) {
      std::vector<Value> values;
      for (size_t line = first; line < std::min(first + kBatchCapacity, lines.size()); ++line)
        values.push_back(Value::string(lines[line]));
      RowGroup group(values.size());
      group.columns.push_back(
          {store_column(encode_column(Vector::of_values(TypeId::Varchar, values), EncodingChoice::None))});
      rows.groups.push_back(std::make_shared<const RowGroup>(std::move(group)));
    }
    return std::make_shared<const MemoryTable>(name(), fields_, TableStorage(), std::move(rows))
        ->plan_scan(needs);
  }

 private:
  const std::shared_ptr<CatalogFile> file_;
  const std::vector<Field> fields_{{name(), TypeId::Varchar}};
};

BoundQuery bind_integrity_check(const syntax::TableFunction& function, const Environment& environment) {
  const std::vector<syntax::ExpressionPtr>& arguments = function.call.arguments;
  const auto* name = arguments.size() == 1 ? arguments[0]->as<syntax::Literal>() : nullptr;
  if (!arguments.empty() && name == nullptr)
    fail(ErrorKind::Binder, "integrity_check takes the name of a database in single quotes, or nothing");
  const CatalogView& view = environment.statement.catalog();
  const CatalogPtr catalog = name != nullptr ? view.catalog_named(name->text) : view.current_catalog();
  return scan_table(std::make_shared<IntegrityReport>(catalog->file()), environment.statement.ids());
}

}  // namespace

TableFunction integrity_check_function() { return {{"pragma_integrity_check"}, bind_integrity_check}; }

}  // namespace thresher
