#include <array>

#include "base/error.h"
#include "binder/expression_binder.h"

namespace thresher {

Operand ExpressionBinder::bind_node(const syntax::Row& row, const syntax::Expression&) {
  return {call_scalar("row", bind_all(row.fields))};
}

namespace {

/// Reads `a.b.c` and `a.b.c.d` as a column of a table that is qualified by its schema or its catalog.
std::optional<syntax::ColumnName> as_qualified_column(const syntax::FieldAccess& access) {
  const auto* middle = access.operand->as<syntax::FieldAccess>();
  const auto* start = (middle != nullptr ? middle->operand : access.operand)->as<syntax::ColumnName>();
  if (start == nullptr || start->table.empty()) return std::nullopt;
  syntax::Qualifiers qualifiers{start->table};
  if (middle != nullptr) qualifiers.push_back(start->column);
  return syntax::ColumnName{middle != nullptr ? middle->name : start->column, access.name,
                            std::make_shared<const syntax::Qualifiers>(std::move(qualifiers))};
}

}  // namespace

Operand ExpressionBinder::bind_node(const syntax::FieldAccess& access, const syntax::Expression& whole) {
  if (const std::optional<syntax::ColumnName> name = as_qualified_column(access)) {
    for (const ExpressionBinder* level = this; level != nullptr; level = level->environment_.outer) {
      if (level->scope_.find(*name) != nullptr) return bind_node(*name, whole);
    }
  }
  return extract_field(bind(*access.operand), access.name);
}

Operand ExpressionBinder::bind_node(const syntax::Subscript& subscript, const syntax::Expression&) {
  return {call_scalar("array_extract", bind_all({subscript.operand, subscript.index}))};
}

Operand ExpressionBinder::bind_node(const syntax::Slice& slice, const syntax::Expression&) {
  const auto number = [](int value) { return make_constant(Value::integer(TypeId::BigInt, value)); };
  std::vector<Operand> operands{bind(*slice.operand)};
  const Operand step = slice.step ? bind_repeated(*slice.step, 3) : Operand{};
  // An open end is the one that the step starts from, or goes to.
  const auto bound = [&](const syntax::ExpressionPtr& given, int forwards) -> Operand {
    if (given) return bind(*given);
    if (!slice.step) return {number(forwards)};
    return {make_case({compare(Comparison::Less, step, {number(0)}), number(-forwards), number(forwards)})};
  };
  operands.push_back(bound(slice.first, 1));
  operands.push_back(bound(slice.last, -1));
  if (slice.step) operands.push_back(step);
  return {call_scalar("array_slice", operands)};
}

Operand ExpressionBinder::extract_field(const Operand& operand, const std::string& name) {
  const LogicalType& type = operand.expr->type;
  if (type.id() == TypeId::Null) return {operand.expr};
  if (type.id() == TypeId::Json) {
    std::string pointer = "/";
    for (const char byte : name) pointer += byte == '~' ? "~0" : byte == '/' ? "~1" : std::string(1, byte);
    return {call_scalar("json_extract", std::array{operand, Operand{make_constant(Value::string(pointer))}})};
  }
  if ((!type.is_nested() && type.id() != TypeId::Variant) || type.id() == TypeId::List) {
    fail(ErrorKind::Binder, "Cannot take the field \"{}\" of {}: only a STRUCT, a UNION or a MAP has fields",
         name, type.to_string());
  }
  return {call_scalar(type.id() == TypeId::Map ? "array_extract" : "struct_extract",
                      std::array{operand, Operand{make_constant(Value::string(name)), true}})};
}

Operand ExpressionBinder::pack_table(const std::string& table, size_t offset) {
  std::vector<Operand> fields;
  for (const PlanColumn& column : scope_.expand(table)) {
    fields.push_back({.expr = refer_to(column, offset), .name = column.name});
  }
  environment_.statement.count(fields.size(), offset, true);
  return {call_scalar("struct_pack", fields)};
}

}  // namespace thresher
