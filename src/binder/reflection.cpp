#include "binder/reflection.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "base/version.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "formats/files/open_files.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

/// A call, and what it is bound with.
struct ReflectiveCall {
  const syntax::Call& call;
  ExpressionBinder& binder;
  const Environment& environment;

  const BindContext& context() const { return environment.statement.context(); }
  ExprPtr argument(size_t index) const { return binder.bind(*call.arguments[index]).expr; }
  Value constant(size_t index, const LogicalType& type) const {
    const Value value =
        cast_value(bind_constant(*call.arguments[index], "the arguments of " + call.name, environment), type);
    if (value.is_null()) fail(ErrorKind::Binder, "{} takes no NULL", call.name);
    return value;
  }
  std::string text(size_t index) const { return constant(index, TypeId::Varchar).as_string(); }
  /// No scan will check a guess at a file's types.
  Argument examine(size_t index) const {
    environment.statement.files().require_exact_types();
    return binder.examine(*call.arguments[index]);
  }
};

ExprPtr text_value(std::string text) { return make_constant(Value::string(std::move(text))); }

ExprPtr bind_variable(const ReflectiveCall& call) {
  const Parameters& variables = call.context().session.variables;
  const auto found = variables.find(fold_case(call.text(0)));
  return make_constant(found != variables.end() ? found->second : Value());
}

ExprPtr bind_schemas(const ReflectiveCall& call) {
  const bool has_implicit = call.constant(0, TypeId::Boolean).is_true();
  std::vector<Value> names;
  for (const SchemaRef& schema : call.context().catalog.schemas_to_search({})) {
    if (has_implicit || !schema.catalog->is_temporary()) names.push_back(Value::string(schema.name));
  }
  return make_constant(Value::nested(LogicalType::list(TypeId::Varchar), std::move(names)));
}

ExprPtr bind_in_search_path(const ReflectiveCall& call) {
  const auto is_meant = [catalog = call.text(0), name = call.text(1)](const SchemaRef& schema) {
    return same_name(schema.catalog->name(), catalog) && same_name(schema.name, name);
  };
  return make_boolean(std::ranges::any_of(call.context().catalog.schemas_to_search({}), is_meant));
}

ExprPtr bind_seed(const ReflectiveCall& call) {
  const double seed = call.constant(0, TypeId::Double).as_double();
  if (!(seed >= -1 && seed <= 1))
    fail(ErrorKind::InvalidInput, "setseed takes a number from -1 to 1, not {}", seed);
  call.context().session.random_seed = std::hash<double>()(seed) | 1;
  return make_constant(Value());
}

ExprPtr bind_alias(const ReflectiveCall& call) {
  const syntax::Expression& named = *call.call.arguments[0];
  call.binder.examine(named);
  return text_value(last_name(named).value_or(syntax::to_sql(named)));
}

/// The place of the first field of a tuple that equals a value, or NULL.
ExprPtr bind_field_position(const ReflectiveCall& call) {
  const auto& arguments = call.call.arguments;
  const size_t offset = arguments[0]->offset;
  const LogicalType type = call.binder.examine(*arguments[0]).type;
  if (type.id() != TypeId::Struct)
    fail(ErrorKind::Binder, "{} takes a tuple, not {}", call.call.name, type.to_string());
  const auto number = [&](size_t value) {
    return syntax::make_expression(offset,
                                   syntax::Literal{syntax::Literal::Kind::Number, std::to_string(value)});
  };
  syntax::Call fields{"list_value"};
  for (size_t field = 1; field <= type.children().size(); ++field)
    fields.arguments.push_back(
        syntax::make_expression(offset, syntax::Call{"struct_extract_at", {arguments[0], number(field)}}));
  const bool wants_place = call.call.name == "struct_position" || call.call.name == "struct_indexof";
  const StatementContext::Expansion repeated(call.environment.statement);
  return call.binder
      .bind({syntax::Call{wants_place ? "list_position" : "list_contains",
                          {syntax::make_expression(offset, std::move(fields)), arguments[1]}},
             offset})
      .expr;
}

struct ReflectiveFunction {
  size_t least_arguments, most_arguments;
  ExprPtr (*bind)(const ReflectiveCall& call);
  FunctionDoc doc;
};

const std::vector<ReflectiveFunction>& reflective_functions() {
  static const std::vector<ReflectiveFunction> functions = {
      {2,
       2,
       bind_field_position,
       {"Structs and unions",
        {"struct_contains", "struct_has"},
        "tuple, value",
        "Whether a field equals the value.",
        "struct_contains((1, 2), 2)",
        "true"}},
      {2,
       2,
       bind_field_position,
       {"Structs and unions",
        {"struct_position", "struct_indexof"},
        "tuple, value",
        "The place of the first that does.",
        "struct_position((5, 6), 6)",
        "2"}},
      {0,
       0,
       [](const ReflectiveCall&) { return text_value(fmt::format("v{}", version_number())); },
       {"General", {"version"}, "", "Thresher's version, after a `v`.", "version() LIKE 'v%'", "true"}},
      {1,
       1,
       [](const ReflectiveCall& call) { return make_constant(call.context().session.setting(call.text(0))); },
       {"General",
        {"current_setting"},
        "name",
        "The value of a [setting](settings.md).",
        "current_setting('TimeZone')",
        "UTC"}},
      {1,
       1,
       bind_variable,
       {"General",
        {"getvariable"},
        "name",
        "What `SET VARIABLE` has stored, or NULL.",
        "getvariable('day') IS NULL",
        "true"}},
      {1,
       1,
       bind_schemas,
       {"General",
        {"current_schemas"},
        "with_temporary",
        "The schemas in which names are looked for.",
        "current_schemas(true)[1]",
        "main"}},
      {2,
       2,
       bind_in_search_path,
       {"General",
        {"in_search_path"},
        "database, schema",
        "Whether it is one of those.",
        "in_search_path('memory', 'main')",
        "true"}},
      {0,
       0,
       [](const ReflectiveCall& call) {
         return text_value(std::string(call.context().session.statement_text));
       },
       {"General",
        {"current_query"},
        "",
        "The text that the statement is part of.",
        "current_query() LIKE 'SELECT%'",
        "true"}},
      {1,
       1,
       bind_seed,
       {"General",
        {"setseed"},
        "seed",
        "Makes the session's later `random()` repeatable. The seed is from -1 to 1.",
        "setseed(0.5) IS NULL",
        "true"}},
      {1,
       1,
       bind_alias,
       {"General", {"alias"}, "expression", "Its name, as with `COLUMNS`.", "upper(alias(pi()))", "PI()"}},
      {2,
       2,
       [](const ReflectiveCall& call) {
         return convert(call.argument(0), call.examine(1).type.without_arrow_forms());
       },
       {"General",
        {"cast_to_type"},
        "value, model",
        "A cast to the type of the model.",
        "cast_to_type('1', 2.5)",
        "1.0"}},
      {2,
       2,
       [](const ReflectiveCall& call) {
         return make_boolean(converts_implicitly({call.examine(0).type}, call.examine(1).type));
       },
       {"General",
        {"can_cast_implicitly"},
        "value, model",
        "Whether that needs no `CAST`.",
        "can_cast_implicitly(1, 1::BIGINT)",
        "true"}},
      {1,
       1,
       [](const ReflectiveCall& call) {
         const ExprPtr key = call.argument(0);
         return compare(Comparison::Equal, {key}, {make_constant(other_bin(key->type))});
       },
       {"General",
        {"is_histogram_other_bin"},
        "key",
        "Whether it is the key of a histogram's other values.",
        "is_histogram_other_bin('')",
        "true"}},
  };
  return functions;
}

const ReflectiveFunction* find_reflective_function(const std::string& name) {
  static const auto by_name = [] {
    std::map<std::string, const ReflectiveFunction*> all;
    for (const ReflectiveFunction& function : reflective_functions()) {
      for (const std::string& alias : function.doc.names) all.emplace(alias, &function);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : nullptr;
}

/// Each call draws a stream of its own from the session's seed, which one worker reads in the order of the
/// rows.
ExprPtr bind_seeded_random(const Environment& environment) {
  constexpr uint64_t kEvenStep = 0x9E37'79B9'7F4A'7C16;
  environment.statement.files().access().is_distributed = false;
  const uint64_t stream = environment.statement.context().session.random_seed.fetch_add(kEvenStep);
  return make_call("seeded random", {make_constant(Value::integer(TypeId::UBigInt, stream))});
}

}  // namespace

ExprPtr bind_reflective_call(const syntax::Call& call, ExpressionBinder& binder,
                             const Environment& environment) {
  if (call.name == "random" && call.arguments.empty() &&
      environment.statement.context().session.random_seed != 0)
    return bind_seeded_random(environment);
  const ReflectiveFunction* function = find_reflective_function(call.name);
  if (function == nullptr) return nullptr;
  refuse_argument_names(call);
  if (call.arguments.size() < function->least_arguments || call.arguments.size() > function->most_arguments)
    fail(ErrorKind::Binder, "Wrong number of arguments for {}({}): it is given {}", call.name,
         function->doc.parameters, call.arguments.size());
  return function->bind({call, binder, environment});
}

std::vector<FunctionDoc> reflective_function_docs() {
  std::vector<FunctionDoc> docs;
  for (const ReflectiveFunction& function : reflective_functions()) docs.push_back(function.doc);
  return docs;
}

}  // namespace thresher
