#include <algorithm>

#include "api/run_transfer.h"
#include "api/run_write.h"
#include "base/error.h"
#include "base/names.h"
#include "binder/bind_copy.h"
#include "catalog/creation_order.h"
#include "catalog/definition_sql.h"
#include "formats/files/file_format.h"
#include "syntax/printer.h"
#include "types/value_text.h"

namespace thresher {

namespace {

using syntax::string_to_sql;

/// The options that decide how a text file is read back. Others, such as COMPRESSION, only concern its
/// writing.
constexpr std::string_view kDialectOptions[] = {
    "delim",   "delimiter", "sep",        "separator",   "quote",           "escape",          "header",
    "nullstr", "null",      "dateformat", "date_format", "timestampformat", "timestamp_format"};

/// Whether text and Parquet give every value of the type back as it was.
bool survives_any_format(const LogicalType& type) {
  using enum TypeId;
  const TypeId id = type.id();
  return id != Union && id != Null && id != Duration && id != IntervalNs &&
         std::ranges::all_of(type.children(), survives_any_format, &Field::type);
}

/// Files get hidden names at first, and their own once all are complete, so that a failure spares an earlier
/// export.
class DatabaseExport {
 public:
  DatabaseExport(StatementRun& run, const syntax::ExportDatabase& statement)
      : run_(run),
        statement_(statement),
        folder_(expand_path(statement.path.text)),
        store_(run.files().access().stores().of(folder_)) {
    const std::vector<Value> values = bind_copy_options(statement.options, run.context());
    for (size_t i = 0; i < values.size(); ++i) take_option(statement.options[i], values[i]);
  }

  DatabaseExport(const DatabaseExport&) = delete;
  DatabaseExport& operator=(const DatabaseExport&) = delete;
  ~DatabaseExport() {
    try {
      for (const std::string& name : unpublished_) store_->remove({hidden_path(name), FileEntry::Kind::File});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the error that ended the export
                                       // matters more.
    }
  }

  void write(const CatalogPtr& catalog) {
    store_->make_folder(folder_);
    for (const FoundEntry& found : in_creation_order(run_.catalog(), catalog)) add(found);
    write_script("load.sql", load_ + after_load_);
    write_script("schema.sql", schema_);
    for (; !unpublished_.empty(); unpublished_.pop_front())
      store_->move(hidden_path(unpublished_.front()), join_path(folder_, unpublished_.front()));
    store_->sync(folder_);
  }

 private:
  void take_option(const syntax::Option& option, const Value& value) {
    const std::string name = fold_case(option.name.text);
    const std::string text = value_text(value);
    if (name == "format") {
      format_ = format_of_path("." + fold_case(text));
      if (format_ == nullptr)
        fail_at(option.name.offset, ErrorKind::NotImplemented, "Not supported: the format {}", text);
      return;
    }
    if (name == "partition_by" || name == "file_size_bytes" || name == "per_thread_output")
      fail_at(option.name.offset, ErrorKind::Binder, "EXPORT DATABASE writes one file for each table");
    write_options_.push_back(option);
    if (std::ranges::count(kDialectOptions, name) == 0) return;
    const bool is_separator = name.starts_with("delim") || name.starts_with("sep");
    dialect_[is_separator ? "delimiter" : name] =
        value.type().id() == TypeId::Varchar ? string_to_sql(text) : text;
  }

  void add(const FoundEntry& found) {
    const std::string sql = found.entry->as<TableEntry>() != nullptr ? add_table(found)
                            : found.entry->as<SequenceEntry>() != nullptr
                                ? add_sequence(found)
                                : definition_sql(run_.catalog(), found);
    if (sql.empty()) {
      fail(ErrorKind::InvalidInput,
           "The view \"{}\" cannot be exported, because it holds data or functions of the program that made "
           "it",
           found.entry->name);
    }
    schema_ += sql + "\n";
    for (const std::string& comment : comments_sql(found)) schema_ += comment + "\n";
  }

  /// Returns the statement that creates it, to start where it now stands.
  std::string add_sequence(const FoundEntry& found) {
    SequenceEntry sequence = *found.entry->as<SequenceEntry>();
    if (const std::optional<int64_t> next = sequence.rules.next(sequence.position)) {
      sequence.rules.start = *next;
    } else {
      load_ +=
          fmt::format("SELECT setval({}, {});\n",
                      string_to_sql(qualified_sql(found.schema, found.entry->name)), sequence.position.value);
    }
    return definition_sql(run_.catalog(), {found.schema, found.entry->with(sequence)});
  }

  /// Writes its rows, and returns the statements that create it.
  std::string add_table(const FoundEntry& table) {
    const std::string name = qualified_sql(table.schema, table.entry->name);
    created_.insert(table.schema.key_of(Namespace::Relation, table.entry->name));
    load_ += fmt::format("COPY {} FROM {};\n", name, write_rows(table));
    // A foreign key that closes a cycle has to wait for the other table's rows.
    TableSchema schema = table.table_schema();
    std::erase_if(schema.constraints, [&](const TableSchema::Constraint& key) {
      if (key.kind != syntax::ConstraintKind::ForeignKey ||
          created_.contains(table.schema.key_of(Namespace::Relation, key.referenced_table)))
        return false;
      after_load_ += fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {};\n", name,
                                 syntax::name_to_sql(key.name), constraint_sql(run_.catalog(), table, key));
      return true;
    });
    std::string sql = definition_sql(
        run_.catalog(),
        {table.schema,
         table.entry->with(TableEntry{std::make_shared<const TableSchema>(std::move(schema))})});
    for (const TableSchema::Index& index : table.table_schema().indexes)
      sql += "\n" + index_sql(table, index);
    return sql;
  }

  /// Returns the path and the options that read them back, as SQL.
  std::string write_rows(const FoundEntry& table) {
    const TableSchema& schema = table.table_schema();
    syntax::Select select{
        .from = syntax::make_table(
            0, syntax::NamedTable{table.entry->name, {table.schema.catalog->name(), table.schema.name}})};
    bool fits_format = true;
    for (const size_t field : schema.stored_columns()) {
      select.items.push_back(
          {syntax::make_expression(0, syntax::ColumnName{"", schema.columns[field].name})});
      fits_format &= survives_any_format(schema.columns[field].type);
    }
    const FileFormat& format = fits_format ? *format_ : format_named("arrow");
    const std::string file = file_name(table, format);
    syntax::Copy copy{syntax::make_query(0, std::move(select)), {hidden_path(file), statement_.path.offset}};
    if (&format == format_) copy.options = write_options_;
    run_write(run_, copy, Explaining::No);
    unpublished_.push_back(file);

    std::map<std::string, std::string> options = format.is_text ? dialect_ : decltype(dialect_)();
    if (format.name == "csv") {
      options.insert({{"auto_detect", "false"},
                      {"delimiter", "','"},
                      {"header", "true"},
                      {"quote", "'\"'"},
                      {"allow_quoted_nulls", "false"}});
    }
    std::string sql = fmt::format("{} (FORMAT '{}'", string_to_sql(join_path(folder_, file)), format.name);
    for (const auto& [name, value] : options) sql += fmt::format(", {} {}", name, value);
    return sql + ")";
  }

  /// Only letters, digits and underscores of a table's name reach the path.
  std::string file_name(const FoundEntry& table, const FileFormat& format) {
    constexpr size_t kLongestStem = 100;
    std::string stem =
        fold_case((table.schema.name == kMainSchema ? "" : table.schema.name + "_") + table.entry->name);
    stem.resize(std::min(stem.size(), kLongestStem));
    std::ranges::replace_if(stem, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
    std::string name = stem;
    for (int number = 1; !stems_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
    return name + std::string(format.extensions[0]);
  }

  void write_script(const std::string& name, std::string_view text) {
    const std::unique_ptr<OutputFile> file = store_->create(hidden_path(name));
    file->write(text);
    file->commit();
    unpublished_.push_back(name);
  }

  std::string hidden_path(const std::string& name) const { return join_path(folder_, prefix_ + name); }

  StatementRun& run_;
  const syntax::ExportDatabase& statement_;
  const std::string folder_;
  const std::shared_ptr<Store> store_;
  const std::string prefix_ = hidden_name() + "-";
  const FileFormat* format_ = &format_named("csv");
  std::vector<syntax::Option> write_options_;
  /// By name, the SQL of the options that load.sql repeats.
  std::map<std::string, std::string> dialect_;

  std::string schema_, load_, after_load_;
  std::set<EntryKey> created_;
  std::set<std::string> stems_;
  std::deque<std::string> unpublished_;
};

}  // namespace

void run_definition(StatementRun& run, const syntax::ExportDatabase& statement) {
  const syntax::Identifier& name = statement.database;
  const CatalogPtr catalog = locate_errors(name.offset, [&] {
    return name.text.empty() ? run.catalog().current_catalog() : run.catalog().catalog_named(name.text);
  });
  if (statement.path.text.empty())
    fail_at(statement.path.offset, ErrorKind::Binder, "EXPORT DATABASE needs a folder");
  run.stay_on_driver();
  DatabaseExport(run, statement).write(catalog);
}

}  // namespace thresher
