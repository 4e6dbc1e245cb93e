#include "binder/file_tables.h"

#include "base/error.h"
#include "base/names.h"
#include "binder/descriptions.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "binder/table_functions/lake_tables.h"
#include "binder/type_names.h"
#include "formats/files/file_table.h"
#include "formats/files/open_files.h"
#include "functions/statement_clock.h"
#include "types/value_text.h"

namespace thresher {

namespace {

void take_options_of_many_files(NamedOptions& given, ReadOptions& options) {
  options.unites_by_name = given.take_flag({"union_by_name"}).value_or(false);
  if (const std::optional<Value> filename = given.take({"filename"})) {
    const bool is_name = filename->type().id() == TypeId::Varchar;
    options.filename_column = is_name                                               ? filename->as_string()
                              : filename->is_true() || value_text(*filename) == "1" ? "filename"
                                                                                    : "";
  }
  options.has_partitions = given.take_flag({"hive_partitioning"});
  options.partition_types = given.as_fields(given.take({"hive_types"}));
  options.guesses_partition_types = given.take_flag({"hive_types_autocast"}).value_or(true);
}

/// An option can refer to no column, so a bare name stands for its text, as in `types = {'id': INTEGER}`.
syntax::Expression with_names_as_text(syntax::Expression value) {
  const auto* name = value.as<syntax::ColumnName>();
  if (const std::string word = name ? fold_case(name->column) : "";
      name && name->table.empty() && !word.starts_with("current_") && !word.starts_with("localtime"))
    return *syntax::make_expression(value.offset,
                                    syntax::Literal{syntax::Literal::Kind::String, name->column});
  const auto* call = value.as<syntax::Call>();
  if (!call || (call->name != "struct_pack" && call->name != "list_value")) return value;
  syntax::Call copy = *call;
  for (syntax::ExpressionPtr& item : copy.arguments)
    item = std::make_shared<syntax::Expression>(with_names_as_text(*item));
  return *syntax::make_expression(value.offset, std::move(copy));
}

}  // namespace

std::vector<std::string> bind_paths(const syntax::Call& call, const Environment& environment) {
  refuse_argument_names(call, 1);
  const auto paths = call.arguments.empty()
                         ? std::nullopt
                         : texts_in(bind_constant(*call.arguments[0], "a path", environment));
  if (!paths || paths->empty())
    fail(ErrorKind::Binder, "{} takes a path or a list of paths, and then options", call.name);
  return *paths;
}

NamedOptions bind_named_options(const syntax::Call& call, const Environment& environment) {
  NamedOptions given(call.name, [&statement = environment.statement](const std::string& name) {
    return bind_type_named(name, statement.catalog());
  });
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    const syntax::Expression* value = call.arguments[i].get();
    std::string name = i < call.argument_names.size() ? call.argument_names[i] : "";
    if (const auto* equality = value->as<syntax::Comparison>();
        name.empty() && equality && equality->comparator == syntax::Comparator::Equal) {
      if (const auto* word = equality->left->as<syntax::ColumnName>()) name = word->column;
      value = equality->right.get();
    }
    if (name.empty())
      fail_at(call.arguments[i]->offset, ErrorKind::Binder,
              "An option needs a name, as in header = true. Several paths go in a list");
    given.add(name, call.arguments[i]->offset,
              bind_constant(with_names_as_text(*value), "an option", environment));
  }
  return given;
}

FileRequest bind_file_request(const syntax::Call& call, const FileFormat& format,
                              const Environment& environment) {
  ReadOptions options{.paths = bind_paths(call, environment), .format = &format};
  options.conventions.zone = StatementClock::current().zone;
  NamedOptions given = bind_named_options(call, environment);
  std::string key = given.fingerprint();
  for (const std::string& path : options.paths) key += '\0' + path;
  take_options_of_many_files(given, options);
  if (format.take_read_options != nullptr) format.take_read_options(call.name, given, options);
  given.finish();
  return {std::move(options), std::move(key)};
}

BoundQuery scan_files(const FileRequest& request, StatementContext& statement) {
  const std::shared_ptr<const FileTable> table = statement.files().open(request.key, request.options);
  BoundQuery rows = scan_table(table, statement.ids());
  if (table->has_implicit_filename()) {
    rows.implicit = rows.columns.back();
    rows.columns.pop_back();
  }
  statement.numeric_text().watch(rows.columns, table->numeric_texts());
  return rows;
}

bool seems_path(const syntax::NamedTable& table, StatementContext& statement) {
  return table.name.find_first_of("./*") != std::string::npos ||
         (table.is_string && statement.files().access().stores().has_local(table.name));
}

BoundQuery bind_path(const std::string& path, StatementContext& statement) {
  ReadOptions options{.paths = {path}};
  options.conventions.zone = StatementClock::current().zone;
  try {
    return scan_files({std::move(options), '\0' + path}, statement);
  } catch (const Error& error) {
    // A listing refuses the files of a lake table. Looking only then saves all other paths a request.
    if (error.kind() != ErrorKind::NotImplemented && error.kind() != ErrorKind::IO) throw;
    if (std::optional<BoundQuery> rows = bind_lake_folder(path, statement)) return std::move(*rows);
    throw;
  }
}

BoundQuery bind_rejected_records(StatementContext& statement) {
  BoxedRows rows;
  for (const auto& [path, line, column, problem, text] :
       statement.files().access().rejected_records().records()) {
    rows.push_back({Value::string(path), Value::integer(TypeId::BigInt, line),
                    column.empty() ? Value(TypeId::Varchar) : Value::string(column), Value::string(problem),
                    Value::string(text)});
  }
  return constant_rows({{"file_path", TypeId::Varchar},
                        {"line", TypeId::BigInt},
                        {"column_name", TypeId::Varchar},
                        {"error_message", TypeId::Varchar},
                        {"record", TypeId::Varchar}},
                       rows, statement.ids());
}

}  // namespace thresher
