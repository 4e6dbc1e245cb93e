#include "binder/system_rows.h"

#include "base/error.h"
#include "binder/descriptions.h"
#include "binder/type_names.h"
#include "functions/cast.h"

namespace thresher {

SystemRows::SystemRows(std::string_view columns, StatementContext& statement) : statement_(statement) {
  const LogicalType row = bind_type_named(fmt::format("STRUCT({})", columns), statement.catalog());
  fields_.assign(row.children().begin(), row.children().end());
}

void SystemRows::add(std::initializer_list<Cell> row) {
  rows_.emplace_back();
  extend(row);
}

void SystemRows::extend(std::initializer_list<Cell> cells) {
  std::vector<Value>& row = rows_.back();
  for (const Cell& cell : cells) {
    const LogicalType& type = fields_.at(row.size()).type;
    const Value& value = cell.value;
    row.push_back(value.is_null() || value.type() == type ? value
                  : type.is_integer()                     ? Value::integer(type, value.as_integer())
                                                          : cast_value(value, type));
  }
}

BoundQuery SystemRows::finish() const { return constant_rows(fields_, rows_, statement_.ids()); }

void refuse_arguments(const syntax::Call& call) {
  if (!call.arguments.empty()) fail(ErrorKind::Binder, "{} takes no arguments", call.name);
}

}  // namespace thresher
