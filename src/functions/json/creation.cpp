// Documents made of SQL values.

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/json/writing.h"

namespace thresher {

namespace {

bool bind_to_json(ScalarFunction& call) {
  take_arguments_as_they_are(call);
  call.result_type = TypeId::Json;
  call.kernel = json_writing_kernel(call.clock.zone);
  return call.arguments.size() == 1;
}

bool bind_container(ScalarFunction& call) {
  const bool is_object = call.name == "json_object";
  take_arguments_as_they_are(call);
  for (size_t key = 0; is_object && key < call.arguments.size(); key += 2) {
    if (key + 1 == call.arguments.size() || !converts_implicitly(call.arguments[key], TypeId::Varchar))
      return false;
    call.parameter_types[key] = TypeId::Varchar;
  }
  call.result_type = TypeId::Json;
  call.propagates_nulls = false;
  call.can_fail = is_object;
  call.kernel = [is_object, zone = call.clock.zone](std::span<const Vector> arguments, size_t count,
                                                    Vector& result) {
    write_texts(count, result, [&](size_t row, TextBuffer& out) {
      out += is_object ? '{' : '[';
      for (size_t i = 0; i < arguments.size(); ++i) {
        if (is_object && i % 2 == 0 && arguments[i].is_null(row))
          fail(ErrorKind::InvalidInput, "A key of a JSON object cannot be NULL");
        if (i > 0) out += is_object && i % 2 == 1 ? ':' : ',';
        append_json(arguments[i], row, zone, out);
      }
      out += is_object ? '}' : ']';
    });
  };
  return true;
}

}  // namespace

void add_json_creation_functions(FunctionTable& table) {
  table.add({"to_json", "json_quote", "array_to_json", "row_to_json"}, bind_to_json)
      .doc("value", "The value as JSON.", "to_json({'a': [1, NULL], 'b': 'x'})", R"({"a":[1,null],"b":"x"})");
  table.add({"json_array"}, bind_container)
      .doc("value, ...", "An array of the values.", "json_array(1, 'a', NULL)", R"([1,"a",null])");
  table.add({"json_object"}, bind_container)
      .doc("key, value, ...", "An object of the pairs.", "json_object('a', 1)", R"({"a":1})");
}

}  // namespace thresher
