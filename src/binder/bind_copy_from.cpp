#include "base/error.h"
#include "base/names.h"
#include "binder/bind_copy.h"
#include "binder/change_builder.h"
#include "formats/files/file_format.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// The value of the option `columns`, so that text is read as the table's types and not as guessed ones.
Value types_by_name(const syntax::CopyFrom& copy, const FoundEntry& table) {
  const TableSchema& schema = table.table_schema();
  std::vector<Field> names;
  std::vector<Value> types;
  for (const size_t field :
       copy.columns.empty() ? schema.stored_columns() : find_written_fields(copy.columns, table)) {
    names.push_back({schema.columns[field].name, TypeId::Varchar});
    const LogicalType& type = schema.columns[field].type;
    types.push_back(Value::string(type.id() == TypeId::Null ? "VARCHAR" : type.to_string()));
  }
  return Value::nested(LogicalType::structure(std::move(names)), std::move(types));
}

}  // namespace

syntax::Insert as_insert(const syntax::CopyFrom& copy, const FoundEntry& table, const BindContext& context) {
  const size_t offset = copy.path.offset;
  syntax::Call read;
  const auto add = [&](const syntax::Identifier& name, const Value& value) {
    read.argument_names.push_back(name.text);
    read.arguments.push_back(syntax::make_expression(
        name.offset, syntax::Parameter{name.text, std::make_shared<const Value>(value)}));
  };
  add({"", offset}, Value::string(copy.path.text));
  const FileFormat* format = format_of_path(copy.path.text);
  const std::vector<Value> values = bind_copy_options(copy.options, context);
  for (size_t i = 0; i < values.size(); ++i) {
    const syntax::Identifier& name = copy.options[i].name;
    if (same_name(name.text, "format")) {
      format = format_of_path("." + fold_case(value_text(values[i])));
      if (format == nullptr)
        fail_at(name.offset, ErrorKind::NotImplemented, "Not supported: the format {}",
                value_text(values[i]));
    } else if (same_name(name.text, "array")) {
      add({"format", name.offset}, Value::string(values[i].is_true() ? "array" : "auto"));
    } else {
      add(name, values[i]);
    }
  }
  if (format == nullptr) format = &format_named("csv");
  if (format->is_text) add({"columns", offset}, types_by_name(copy, table));
  read.name = format->read_functions[0];
  return {.target = {.table = copy.table},
          .columns = copy.columns,
          .query = syntax::make_query(offset, syntax::select_all_from(syntax::make_table(
                                                  offset, syntax::TableFunction{std::move(read)})))};
}

}  // namespace thresher
