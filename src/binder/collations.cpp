#include "binder/collations.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/names.h"
#include "expr/fold.h"
#include "functions/comparison_key.h"

namespace thresher {

namespace {

/// Their results depend only on how their arguments compare.
constexpr std::string_view kMatchingFunctions[] = {
    "~~",     "!~~", "like",  "not_like",    "like_escape", "not_like_escape", "contains",  "prefix",
    "suffix", "^@",  "instr", "starts_with", "strpos",      "position",        "ends_with", "hash"};

Operand keyed(const ExprPtr& value) {
  if (!needs_comparison_key(value->type)) return {value};
  const ExprPtr key = make_call(kComparisonKey, {value});
  return {value->kind == ExprKind::Constant ? fold_expression(key) : key};
}

/// The operand whose key is the greatest or the least, and of several the first.
ExprPtr extreme_by_keys(std::string_view name, std::span<const Operand> operands) {
  const ExprList values = unify(operands, name);
  std::vector<Operand> keys;
  for (const ExprPtr& value : values) keys.push_back(keyed(value));
  const ExprPtr extreme = call_scalar(name, keys);
  ExprList branches;
  for (size_t i = 0; i + 1 < values.size(); ++i)
    branches.insert(branches.end(), {make_compare(Comparison::Equal, keys[i].expr, extreme), values[i]});
  branches.push_back(values.back());
  return values.size() == 1 ? values[0] : make_case(std::move(branches));
}

bool is_list_function(std::string_view name, std::initializer_list<std::string_view> stems) {
  for (const std::string_view prefix : {"list_", "array_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return std::ranges::count(stems, name) > 0;
}

/// Null unless the function searches or sorts the list that is its first operand.
ExprPtr call_by_item_keys(std::string_view name, std::span<const Operand> operands) {
  const ExprPtr& list = operands[0].expr;
  if (list->type.id() != TypeId::List) return nullptr;
  if (is_list_function(name, {"sort", "reverse_sort", "grade_up"})) {
    std::vector<Operand> keys(operands.begin(), operands.end());
    keys[0] = keyed(list);
    if (name.ends_with("reverse_sort")) keys.insert(keys.begin() + 1, {make_constant(Value::string("DESC"))});
    ExprPtr order = call_scalar("list_grade_up", keys);
    return name.ends_with("grade_up") ? order : make_call("list_select", {list, order});
  }
  if (operands.size() != 2) return nullptr;
  if (is_list_function(name, {"has_any", "has_all", "&&", "@>", "<@"})) {
    const LogicalType type = (needs_comparison_key(list->type) ? list : operands[1].expr)->type;
    const LogicalType any_size = type.with_refinement({});
    return call_scalar(
        name, std::array{keyed(convert(list, any_size)), keyed(convert(operands[1].expr, any_size))});
  }
  if (!is_list_function(name, {"contains", "has", "position", "indexof"})) return nullptr;
  const LogicalType item =
      needs_comparison_key(list->type) ? list->type.children()[0].type : operands[1].expr->type;
  return call_scalar(name, std::array{keyed(convert(list, LogicalType::list(item))),
                                      keyed(convert(operands[1].expr, item))});
}

}  // namespace

LogicalType collated_text(std::string_view name) {
  Refinement rules;
  for (const auto part : std::views::split(name, '.')) {
    const std::string word = fold_case(std::string_view(part.begin(), part.end()));
    rules.ignores_case |= word == "nocase";
    rules.ignores_accents |= word == "noaccent";
    rules.composes |= word == "nfc";
    if (word != "nocase" && word != "noaccent" && word != "nfc" && word != "binary" && word != "c" &&
        word != "posix")
      fail(ErrorKind::NotImplemented, "Not supported: the collation {}. There are NOCASE, NOACCENT and NFC",
           word);
  }
  return LogicalType(TypeId::Varchar).with_refinement(rules);
}

std::optional<LogicalType> collation_among(std::span<const Operand> operands) {
  std::optional<LogicalType> found;
  for (const Operand& operand : operands) {
    const LogicalType& type = operand.expr->type;
    if (!type.refinement().has_collation()) continue;
    if (found && found->refinement() != type.refinement()) {
      fail(ErrorKind::Binder, "Cannot mix {} and {}: give one of them the other's collation",
           found->to_string(), type.to_string());
    }
    found = type.without_arrow_forms();
  }
  return found;
}

ExprPtr call_by_keys(std::string_view name, std::span<const Operand> operands) {
  if (std::ranges::none_of(operands,
                           [](const Operand& each) { return needs_comparison_key(each.expr->type); }))
    return nullptr;
  if (name == "greatest" || name == "least") return extreme_by_keys(name, operands);
  if (ExprPtr call = call_by_item_keys(name, operands)) return call;
  const bool matches = std::ranges::count(kMatchingFunctions, name) > 0;
  std::vector<Operand> plain(operands.begin(), operands.end());
  if (name == "hash") {
    for (Operand& operand : plain) operand = keyed(operand.expr);
    return call_scalar(name, plain);
  }
  if (std::ranges::none_of(operands,
                           [](const Operand& each) { return each.expr->type.refinement().has_collation(); }))
    return nullptr;
  const auto collation = [&] { return collation_among(operands).value(); };
  for (Operand& operand : plain) {
    if (operand.expr->type.id() != TypeId::Varchar) continue;
    operand.expr = matches && operands[0].expr->type.id() == TypeId::Varchar
                       ? keyed(convert(operand.expr, collation())).expr
                       : convert(operand.expr, TypeId::Varchar);
  }
  const ExprPtr call = call_scalar(name, plain);
  if (name == "list_value" && call->type == LogicalType::list(TypeId::Varchar))
    return convert(call, LogicalType::list(collation()));
  return call->type.id() == TypeId::Varchar ? convert(call, collation()) : call;
}

}  // namespace thresher
