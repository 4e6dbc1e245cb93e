#include "binder/table_functions/lake_tables.h"

#include <algorithm>

#include "binder/descriptions.h"
#include "binder/file_tables.h"
#include "binder/lake_names.h"
#include "binder/relations.h"
#include "binder/table_functions.h"
#include "formats/files/open_files.h"
#include "functions/cast.h"
#include "lake/delta/delta_snapshot.h"
#include "lake/folder_catalog.h"
#include "lake/iceberg/iceberg_metadata.h"
#include "lake/iceberg/iceberg_snapshot.h"
#include "lake/open_tables.h"
#include "lake/snapshot_table.h"
#include "syntax/printer.h"
#include "types/value_text.h"

namespace thresher {

namespace {

using LakeFormat = lake::Format;

lake::SnapshotPtr open_snapshot(LakeFormat format, const lake::SnapshotRequest& request, FileAccess& access) {
  return lake::naming_table(request.path, [&] {
    return (format == LakeFormat::Delta ? lake::open_delta : lake::open_iceberg)(request, access);
  });
}

/// Deleted keys become anti joins, in which NULLs match.
BoundQuery scan_snapshot(const lake::SnapshotScan& scan, StatementContext& statement) {
  FileAccess& access = statement.files().access();
  const lake::SnapshotPtr& snapshot = scan.snapshot;
  BoundQuery rows = scan_table(lake::make_snapshot_table(scan, access), statement.ids());
  const std::vector<lake::LakeField> fields = scan.fields();
  for (const lake::DeletedKeys& deleted : snapshot->deleted_keys) {
    BoundQuery keys = scan_table(lake::make_keys_table(snapshot, deleted, access), statement.ids());
    const std::span own = std::span(rows.columns).last<lake::kOriginColumns>();
    const std::span theirs = std::span(keys.columns).last<lake::kOriginColumns>();
    ExprList conditions;
    if (!deleted.follows_all_rows)
      conditions.push_back(make_compare(Comparison::Less, own[0].reference(), theirs[0].reference()));
    if (std::ranges::any_of(deleted.files,
                            [](const lake::DataFile& file) { return !file.partition.empty(); })) {
      conditions.push_back(
          make_or({make_compare(Comparison::Equal, theirs[1].reference(), make_constant(Value::string(""))),
                   make_compare(Comparison::Equal, theirs[1].reference(), own[1].reference())}));
    }
    for (size_t key = 0; key < deleted.keys.size(); ++key) {
      const size_t field =
          std::ranges::find(fields, deleted.keys[key].id, &lake::LakeField::id) - fields.begin();
      conditions.push_back(make_compare(Comparison::NotDistinct, rows.columns[field].reference(),
                                        keys.columns[key].reference()));
    }
    rows.plan = make_join(JoinKind::Anti, std::move(rows.plan), std::move(keys.plan), std::move(conditions));
  }
  if (scan.has_row_ids) rows.implicit = rows.columns[snapshot->fields.size()];
  rows.columns.resize(snapshot->fields.size());
  return rows;
}

struct LakeCall {
  LakeFormat format;
  lake::SnapshotRequest request;
  NamedOptions options;
  /// Null if the call says which metadata to read.
  lake::TableHomePtr home;
};

/// Takes the path, and the options that say where a table's metadata is.
LakeCall bind_lake_call(const syntax::Call& call, const Environment& environment) {
  const std::vector<std::string> paths = bind_paths(call, environment);
  if (paths.size() != 1) fail(ErrorKind::Binder, "{} takes the path of one table", call.name);
  const std::string path = lake::table_path(paths[0]);
  FileAccess& access = environment.statement.files().access();
  if (const std::optional<LakeName> named = find_in_lake(path, environment.statement.catalog()))
    return {named->home->format, {path}, bind_named_options(call, environment), named->home};
  const bool is_metadata = path.find(".metadata.json") != std::string::npos;
  const std::optional<LakeFormat> format = call.name.starts_with("delta") ? LakeFormat::Delta
                                           : is_metadata || call.name.starts_with("iceberg")
                                               ? LakeFormat::Iceberg
                                               : lake::format_of_folder(path, access.stores());
  if (!format) fail(ErrorKind::IO, "'{}' is not a Delta or an Iceberg table, so it has no versions", path);
  LakeCall bound{*format, {path}, bind_named_options(call, environment)};
  if (*format == LakeFormat::Iceberg)
    bound.request.has_moved = bound.options.take_flag({"allow_moved_paths"}).value_or(false);
  if (const auto version = call.name.starts_with("iceberg") ? bound.options.take({"version"}) : std::nullopt)
    bound.request.metadata_version = value_text(*version);
  if (!is_metadata && !path.ends_with(".json") && !bound.request.has_moved &&
      bound.request.metadata_version.empty())
    bound.home = lake::folder_table(*format, path);
  return bound;
}

/// Has the request say where the table's home keeps its metadata.
void locate_table(const lake::TableHomePtr& home, lake::SnapshotRequest& request, FileAccess& access) {
  auto latest = home ? lake::naming_table(home->name, [&] { return home->locate(access); }) : std::nullopt;
  if (!latest) return;
  latest->version = request.version;
  latest->time = request.time;
  request = std::move(*latest);
}

std::optional<int64_t> take_ticks(NamedOptions& options, NamedOptions::Names names, TypeId type) {
  const std::optional<Value> given = options.take(names);
  if (!given) return std::nullopt;
  if (given->is_null()) options.refuse("a value other than NULL");
  return static_cast<int64_t>(cast_value(*given, type).as_integer());
}

BoundQuery bind_lake_scan(const syntax::TableFunction& function, const Environment& environment) {
  auto [format, request, options, home] = bind_lake_call(function.call, environment);
  request.version = take_ticks(options, {"version", "snapshot_from_id"}, TypeId::BigInt);
  request.time = take_ticks(options, {"timestamp", "snapshot_from_timestamp"}, TypeId::TimestampTz);
  if (request.version && request.time) options.refuse("the place of a version: leave one of them out");
  const std::optional<int64_t> other_version = take_ticks(options, {"skip_files_of"}, TypeId::BigInt);
  options.finish();
  if (home && !request.version && !request.time && !other_version) {
    if (const std::optional<lake::OpenTable> latest = environment.statement.context().lake_tables.find(home))
      return scan_lake_table(latest->version->snapshot(), environment.statement);
  }
  FileAccess& access = environment.statement.files().access();
  locate_table(home, request, access);
  lake::SnapshotRequest other = request;
  other.time.reset();
  other.version = other_version;
  const lake::SnapshotPtr snapshot = open_snapshot(format, request, access);
  const lake::SnapshotPtr unless_in = other.version ? open_snapshot(format, other, access) : nullptr;
  const auto is_same = [](const lake::LakeField& left, const lake::LakeField& right) {
    return left.name == right.name && left.type == right.type && left.id == right.id &&
           left.stored_names == right.stored_names;
  };
  if (unless_in && !std::ranges::equal(snapshot->fields, unless_in->fields, is_same))
    fail(ErrorKind::NotImplemented,
         "Not supported: the changes between versions of '{}' whose columns differ", request.path);
  return scan_snapshot({snapshot, unless_in}, environment.statement);
}

/// Files that both versions have are not read. A row that was only moved to another file is no change.
BoundQuery bind_lake_changes(const syntax::TableFunction& function, const Environment& environment) {
  auto [format, request, options, home] = bind_lake_call(function.call, environment);
  const std::optional<int64_t> since = take_ticks(options, {"from_version"}, TypeId::BigInt);
  const std::optional<int64_t> until = take_ticks(options, {"to_version"}, TypeId::BigInt);
  options.finish();
  if (!since || !until)
    fail(ErrorKind::Binder, "{} needs the options from_version and to_version", function.call.name);
  const auto rows_of = [&](int64_t version, int64_t other) {
    return fmt::format("FROM lake_scan({}, version = {}, skip_files_of = {}{})",
                       syntax::string_to_sql(request.path), version, other,
                       request.has_moved ? ", allow_moved_paths = true" : "");
  };
  const std::string sql = fmt::format(
      "WITH old AS ({}), new AS ({}) SELECT *, 'delete' AS _change_type FROM (FROM old EXCEPT ALL FROM new) "
      "UNION ALL SELECT *, 'insert' FROM (FROM new EXCEPT ALL FROM old)",
      rows_of(*since, *until), rows_of(*until, *since));
  return bind_system_query(function.call.name, sql, function.call.arguments[0]->offset,
                           environment.statement);
}

BoundQuery bind_lake_history(const syntax::TableFunction& function, const Environment& environment) {
  auto [format, request, options, home] = bind_lake_call(function.call, environment);
  options.finish();
  locate_table(home, request, environment.statement.files().access());
  const bool is_delta = format == LakeFormat::Delta;
  const auto history = is_delta ? lake::delta_history : lake::iceberg_history;
  BoxedRows rows;
  for (const lake::Commit& commit : lake::naming_table(
           request.path, [&] { return history(request, environment.statement.files().access()); })) {
    const TypeId time_type = is_delta ? TypeId::TimestampTz : TypeId::Timestamp;
    rows.push_back({Value::integer(TypeId::BigInt, commit.version),
                    commit.time ? Value::integer(time_type, *commit.time) : Value(time_type)});
    if (!is_delta) {
      rows.back().insert(rows.back().begin(), Value::integer(TypeId::BigInt, commit.sequence_number));
      rows.back().push_back(Value::string(commit.manifest_list));
    }
    rows.back().push_back(Value::string(commit.operation));
  }
  std::vector<Field> fields = {{"version", TypeId::BigInt}, {"timestamp", TypeId::TimestampTz}};
  if (!is_delta) {
    fields = {{"sequence_number", TypeId::BigInt},
              {"snapshot_id", TypeId::BigInt},
              {"timestamp_ms", TypeId::Timestamp},
              {"manifest_list", TypeId::Varchar}};
  }
  fields.push_back({"operation", TypeId::Varchar});
  return constant_rows(fields, rows, environment.statement.ids());
}

BoundQuery bind_lake_listing(const syntax::TableFunction& function, const Environment& environment) {
  const std::vector<std::string> names = bind_paths(function.call, environment);
  bind_named_options(function.call, environment).finish();
  StatementContext& statement = environment.statement;
  const CatalogPtr catalog = statement.catalog().catalog_named(names[0]);
  if (names.size() > 1 || !catalog->lake())
    fail(ErrorKind::Binder, "lake_tables takes the name of one attached lake");
  std::vector<std::string> schemas =
      lake::naming_table(names[0], [&] { return catalog->lake()->schemas(statement.files().access()); });
  std::ranges::sort(schemas);
  BoxedRows rows;
  for (const std::string& schema : schemas) {
    for (const std::string& table : tables_in_lake({catalog, schema}, statement))
      rows.push_back({Value::string(schema), Value::string(table)});
  }
  return constant_rows({{"schema", TypeId::Varchar}, {"name", TypeId::Varchar}}, rows, statement.ids());
}

BoundQuery bind_lake_function(const syntax::TableFunction& function, const Environment& environment) {
  const std::string& name = function.call.name;
  const auto bind = name.ends_with("scan")      ? bind_lake_scan
                    : name.ends_with("changes") ? bind_lake_changes
                    : name.ends_with("tables")  ? bind_lake_listing
                                                : bind_lake_history;
  return bind(function, environment);
}

}  // namespace

std::optional<BoundQuery> bind_lake_folder(const std::string& path, StatementContext& statement) {
  const std::optional<LakeFormat> format =
      lake::format_of_folder(lake::table_path(path), statement.files().access().stores());
  if (!format) return std::nullopt;
  const lake::OpenTable table = statement.context().lake_tables.get(lake::folder_table(*format, path));
  return scan_lake_table(table.version->snapshot(), statement);
}

BoundQuery scan_lake_table(const lake::SnapshotPtr& snapshot, StatementContext& statement, bool has_row_ids) {
  return scan_snapshot({snapshot, nullptr, has_row_ids}, statement);
}

std::vector<std::string> tables_in_lake(const SchemaRef& schema, StatementContext& statement) {
  std::vector<std::string> names = lake::naming_table(schema.catalog->name(), [&] {
    return schema.catalog->lake()->tables(schema.name, statement.files().access());
  });
  std::ranges::sort(names);
  return names;
}

TableFunction lake_table_function() {
  return {{"delta_scan", "iceberg_scan", "lake_scan", "lake_changes", "lake_tables", "delta_snapshots",
           "iceberg_snapshots"},
          bind_lake_function};
}

}  // namespace thresher
