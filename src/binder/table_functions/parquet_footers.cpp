#include "binder/file_tables.h"
#include "binder/table_functions.h"
#include "formats/files/listing.h"
#include "formats/files/open_files.h"
#include "formats/parquet/footer_tables.h"

namespace thresher {

namespace {

BoundQuery bind_parquet_footers(const syntax::TableFunction& function, const Environment& environment) {
  const std::string& name = function.call.name;
  const std::vector<std::string> paths = bind_paths(function.call, environment);
  bind_named_options(function.call, environment).finish();
  FileAccess& access = environment.statement.files().access();
  std::vector<FileEntry> files = Listing(paths, access.stores()).all([](const std::string& /*folder*/) {
    return Listing::Verdict::All;
  });
  const PerFileRows rows = parquet_footer_rows(name);
  return scan_table(make_per_file_table(name, std::move(files), rows, access), environment.statement.ids());
}

}  // namespace

TableFunction parquet_footers_function() {
  return {{"parquet_schema", "parquet_metadata", "parquet_kv_metadata", "parquet_file_metadata"},
          bind_parquet_footers};
}

}  // namespace thresher
