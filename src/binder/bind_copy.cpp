#include "binder/bind_copy.h"

#include "base/error.h"
#include "base/memory_size.h"
#include "base/names.h"
#include "binder/coercion.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/type_names.h"
#include "binder/windowing.h"
#include "formats/files/field_names.h"
#include "formats/files/file_encoder.h"
#include "formats/files/named_options.h"
#include "functions/statement_clock.h"
#include "types/exchange_type.h"
#include "types/temporal_types.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// In an option of COPY, a bare word is a string, and a tuple is a list.
Value copy_option_value(const syntax::Expression& expression, const Environment& environment) {
  if (const auto* word = expression.as<syntax::ColumnName>()) return Value::string(word->column);
  if (expression.as<syntax::Star>()) return Value::string("*");
  const auto* row = expression.as<syntax::Row>();
  const auto* call = expression.as<syntax::Call>();
  if (row == nullptr && (call == nullptr || call->name != "list_value"))
    return bind_constant(expression, "an option", environment);
  std::vector<Value> names;
  for (const syntax::ExpressionPtr& item : row != nullptr ? row->fields : call->arguments) {
    if (names.emplace_back(copy_option_value(*item, environment)).type().id() != TypeId::Varchar)
      fail_at(item->offset, ErrorKind::Binder, "This must be the name of a column");
  }
  return Value::nested(LogicalType::list(TypeId::Varchar), std::move(names));
}

/// By the option FORMAT, or else by the path's extension. What neither names is CSV.
const FileFormat& choose_format(NamedOptions& given, WriteOptions& options) {
  std::vector<std::string_view> names;
  for (const FileFormat& format : file_formats()) {
    for (const std::string_view extension : format.extensions) names.push_back(extension.substr(1));
  }
  const std::optional<std::string> name = given.take_choice({"format"}, names);
  const std::string& extension = options.extension = name ? "." + *name : data_extension(options.path);
  const FileFormat* format = format_of_path(extension);
  if (format != nullptr ? format->make_encoder == nullptr : extension == ".xls" || extension == ".orc")
    fail(ErrorKind::NotImplemented, "Not supported: writing {} files", extension);
  options.format = format != nullptr ? format->name : "csv";
  return format_named(options.format);
}

void take_file_options(NamedOptions& given, WriteOptions& options) {
  if (const std::optional<Value> size = given.take({"file_size_bytes"})) {
    options.file_bytes = parse_memory_size(value_text(*size)).value_or(0);
    if (options.file_bytes == 0) given.refuse("a size such as '512MB'");
  }
  options.is_folder = given.take_flag({"per_thread_output"}).value_or(false) || options.file_bytes > 0;
  for (const auto& [name, text] :
       {std::pair{"filename_pattern", &options.file_pattern}, {"file_extension", &options.file_extension}}) {
    *text = given.take_text({name}).value_or("");
    if (text->find_first_of(std::string_view("/\0", 2)) != std::string::npos)
      given.refuse("a name without a slash");
  }
  options.returns_files = given.take_flag({"return_files"}).value_or(false);
  // Rows always keep their order, and a file always appears whole.
  given.take_flag({"preserve_order"});
  given.take_flag({"use_tmp_file"});
}

/// Returns the indices of the keys among the fields.
std::vector<size_t> bind_partitions(NamedOptions& given, const std::vector<Field>& fields,
                                    WriteOptions& options) {
  using enum ExistingFiles;
  std::vector<size_t> keys;
  for (const std::string& name : given.take_texts({"partition_by"})) {
    const size_t key = given.as_column(fields, name);
    if (std::ranges::count(keys, key) > 0) given.refuse("each column once");
    keys.push_back(key);
    options.partition_keys.push_back(fields[key].name);
  }
  for (const auto& [name, existing] : {std::pair{"overwrite", Replace},
                                       {"overwrite_or_ignore", Overlay},
                                       {"append", Append},
                                       {"overwrite_partitions", ReplacePartitions}}) {
    if (!given.take_flag({name}).value_or(false)) continue;
    if (std::exchange(options.existing, existing) != Refuse)
      given.refuse("the place of the other ways to treat a folder");
    if (keys.empty() && (existing == ReplacePartitions || (existing == Append && !options.is_folder)))
      given.refuse("effect only with PARTITION_BY");
  }
  return keys;
}

}  // namespace

PlanPtr sort_by_partition(PlanPtr rows, std::span<const PlanColumn> keys, bool keeps_order, IdSource& ids) {
  std::vector<SortNode::Key> order;
  for (const PlanColumn& key : keys) order.push_back({key.reference()});
  if (keys.empty() || !keeps_order) return make_sort(std::move(rows), std::move(order));
  const PlanColumn position = ids.column(TypeId::BigInt, "position");
  order.push_back({position.reference()});
  return make_sort(number_rows(std::move(rows), position), std::move(order));
}

bool is_ordered(const PlanNode& node) {
  const bool keeps_order =
      node.kind == NodeKind::Project || node.kind == NodeKind::Filter || node.kind == NodeKind::Limit;
  return node.kind == NodeKind::Sort || (keeps_order && is_ordered(*node.inputs[0]));
}

std::vector<Value> bind_copy_options(std::span<const syntax::Option> options, const BindContext& context) {
  StatementContext statement(context);
  std::vector<Value> values;
  for (const auto& [name, value] : options)
    values.push_back(value ? copy_option_value(*value, {statement}) : Value::boolean(true));
  return values;
}

NamedOptions options_of_copy(const syntax::Copy& copy, const BindContext& context) {
  NamedOptions given("COPY to this format",
                     [&context](const std::string& name) { return bind_type_named(name, context.catalog); });
  const std::vector<Value> values = bind_copy_options(copy.options, context);
  for (size_t i = 0; i < values.size(); ++i)
    given.add(copy.options[i].name.text, copy.options[i].name.offset, values[i]);
  return given;
}

CopyPlan plan_copy(const syntax::Copy& copy, const BindContext& context) {
  StatementContext statement(context);
  NamedOptions given = options_of_copy(copy, context);
  WriteOptions options{.path = expand_path(copy.path.text), .zone = StatementClock::current().zone};
  if (options.path.empty()) fail_at(copy.path.offset, ErrorKind::Binder, "COPY needs a path");
  const FileFormat& format = choose_format(given, options);

  BoundQuery rows = bind_query(*copy.query, {statement});
  std::vector<std::string> names;
  for (const PlanColumn& column : rows.columns) names.push_back(column.name);
  make_names_distinct(names);
  std::vector<Field> fields;
  for (size_t i = 0; i < names.size(); ++i) fields.push_back({names[i], rows.columns[i].type});
  take_file_options(given, options);
  const std::vector<size_t> keys = bind_partitions(given, fields, options);
  const bool writes_keys = given.take_flag({"write_partition_columns"}).value_or(false);
  const bool is_text = format.is_text;
  const auto date_format = is_text ? given.take_text({"dateformat", "date_format"}) : std::nullopt;
  const auto timestamp_format =
      is_text ? given.take_text({"timestampformat", "timestamp_format"}) : std::nullopt;

  std::map<size_t, LogicalType> shredded;
  for (const auto& [name, type] :
       given.as_fields(format.shreds_variants ? given.take({"shredding"}) : std::nullopt)) {
    const size_t column = given.as_column(fields, name);
    if (fields[column].type.id() != TypeId::Variant) given.refuse("only columns of the type VARIANT");
    shredded.emplace(column, parquet_variant_type(type));
  }

  std::vector<Definition> written;
  const auto define = [&](ExprPtr value, const std::string& name) {
    written.push_back({statement.ids().column(value->type, name), value});
  };
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!writes_keys && std::ranges::count(keys, i) > 0) continue;
    ExprPtr value = rows.columns[i].reference();
    const auto pattern = value->type.id() == TypeId::Date ? date_format
                         : is_timestamp(value->type.id()) ? timestamp_format
                                                          : std::nullopt;
    if (pattern)
      value = call_scalar("strftime",
                          std::array{Operand{value}, Operand{make_constant(Value::string(*pattern)), true}});
    if (format.written_type != nullptr)
      value = make_cast(value, shredded.contains(i) ? shredded[i] : format.written_type(value->type));
    define(value, fields[i].name);
    options.fields.push_back({fields[i].name, written.back().column.type});
  }
  if (written.empty())
    fail(ErrorKind::Binder,
         "PARTITION_BY leaves no column for the files. WRITE_PARTITION_COLUMNS keeps its columns in them");
  if (format.take_write_options != nullptr) format.take_write_options(given, options);
  given.finish();
  const Compressor checked(options);

  for (const size_t key : keys)
    define(statement.numeric_text().released(make_cast(rows.columns[key].reference(), TypeId::Varchar)),
           fields[key].name);
  const bool keeps_order = is_ordered(*rows.plan);
  rows.columns = columns_defined_by(written);
  rows.plan = sort_by_partition(make_project(std::move(rows.plan), std::move(written)),
                                std::span(rows.columns).last(keys.size()), keeps_order, statement.ids());
  Plan plan = make_write(statement.finish(std::move(rows)), "Copy to " + options.path);
  return {std::move(options), std::move(plan)};
}

}  // namespace thresher
