#include "base/error.h"
#include "base/names.h"
#include "binder/expression_binder.h"

namespace thresher {

/// As a literal does, an integer or a string gives way to the type that its use needs.
Operand ExpressionBinder::bind_node(const syntax::Parameter& parameter, const syntax::Expression&) {
  const BindContext& context = environment_.statement.context();
  const std::string name = fold_case(parameter.name);
  const Parameters& given =
      context.parameters.contains(name) ? context.parameters : context.session.variables;
  const auto found = given.find(name);
  if (!parameter.value && found == given.end())
    fail(ErrorKind::InvalidInput, "No value is given for the parameter ${}", parameter.name);
  const Value& value = parameter.value ? *parameter.value : found->second;
  return {make_constant(value), value.type().is_integer() || value.type().id() == TypeId::Varchar};
}

Operand ExpressionBinder::bind_node(const syntax::Default&, const syntax::Expression&) {
  fail(ErrorKind::Binder, "DEFAULT can only be a whole value in INSERT or UPDATE");
}

}  // namespace thresher
