#include "binder/descriptions.h"
#include "binder/function_reference.h"
#include "binder/system_rows.h"
#include "binder/table_functions.h"

namespace thresher {

namespace {

BoundQuery bind_function_reference(const syntax::TableFunction& function, const Environment& environment) {
  refuse_arguments(function.call);
  const LogicalType texts = LogicalType::list(TypeId::Varchar);
  BoxedRows rows;
  for (const FunctionDoc& doc : function_reference()) {
    std::vector<Value> aliases;
    for (size_t i = 1; i < doc.names.size(); ++i) aliases.push_back(Value::string(doc.names[i]));
    rows.push_back({Value::string(std::string(doc.section)), Value::string(doc.names[0]),
                    Value::nested(texts, std::move(aliases)), Value::string(doc.parameters),
                    Value::string(doc.description), Value::string(doc.example), Value::string(doc.result)});
  }
  return constant_rows({{"section", TypeId::Varchar},
                        {"name", TypeId::Varchar},
                        {"aliases", texts},
                        {"parameters", TypeId::Varchar},
                        {"description", TypeId::Varchar},
                        {"example", TypeId::Varchar},
                        {"result", TypeId::Varchar}},
                       rows, environment.statement.ids());
}

}  // namespace

TableFunction function_reference_function() { return {{"thresher_functions"}, bind_function_reference}; }

}  // namespace thresher
