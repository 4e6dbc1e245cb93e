#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "functions/text/glob_pattern.h"
#include "functions/text/like_pattern.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

struct LikeKernel {
  bool ignores_case;
  bool negated;
  /// Unless the pattern or the escape varies, or is malformed.
  std::optional<LikePattern> compiled;

  void operator()(std::span<const Vector> arguments, size_t count, Vector& result) const {
    auto* out = result.reset<uint8_t>(TypeId::Boolean, count);
    if (compiled && !ignores_case && arguments[0].is_flat()) {
      compiled->match_all({arguments[0].values<StringView>(), count}, out);
    } else {
      match_rows(arguments, count, out);
    }
    if (negated) std::for_each(out, out + count, [](uint8_t& matched) { matched ^= 1; });
  }

  void match_rows(std::span<const Vector> arguments, size_t count, uint8_t* out) const {
    const auto text_at = [&](size_t argument, size_t row) {
      return argument < arguments.size() ? arguments[argument].at<StringView>(row).text()
                                         : std::string_view();
    };
    std::string lowered;
    std::optional<LikePattern> varying;
    for (size_t row = 0; row < count; ++row) {
      if (!compiled) varying.emplace(text_at(1, row), text_at(2, row), ignores_case);
      std::string_view text = text_at(0, row);
      if (ignores_case) {
        lowered.clear();
        append_lower_case(text, lowered);
        text = lowered;
      }
      out[row] = (compiled ? compiled : varying)->matches(text) ? 1 : 0;
    }
  }
};

std::optional<LikePattern> compile_if_constant(std::span<const Argument> arguments, bool ignores_case) {
  const auto is_known = [](const Argument& argument) {
    return argument.constant && !argument.constant->is_null() && argument.type.is_string();
  };
  if (!std::ranges::all_of(arguments.subspan(1), is_known)) return std::nullopt;
  try {
    return LikePattern(arguments[1].constant->as_string(),
                       arguments.size() > 2 ? arguments[2].constant->as_string() : "", ignores_case);
  } catch (const Error&) {
    // The first row that reaches the pattern raises this again.
    return std::nullopt;
  }
}

Overload like(size_t arity, bool ignores_case, bool negated) {
  return [=](ScalarFunction& call) {
    if (!match_parameters(call, std::vector<LogicalType>(arity, TypeId::Varchar))) return false;
    LikeKernel kernel{ignores_case, negated, compile_if_constant(call.arguments, ignores_case)};
    call.result_type = TypeId::Boolean;
    call.can_fail = arity > 2 && !kernel.compiled;
    call.kernel = std::move(kernel);
    return true;
  };
}

}  // namespace

void add_like_functions(FunctionTable& table) {
  table.add({"~~"}, like(2, false, false)).add({"!~~"}, like(2, false, true));
  table.add({"~~*"}, like(2, true, false)).add({"!~~*"}, like(2, true, true));
  table.add({"~~~"}, {TypeId::Varchar, TypeId::Varchar}, TypeId::Boolean, row_kernel(matches_glob));
  table.add({"like_escape"}, like(3, false, false))
      .doc("text, pattern, escape", "`text LIKE pattern ESCAPE escape`.", "like_escape('5%', '_!%', '!')",
           "true");
  table.add({"not_like_escape"}, like(3, false, true))
      .doc("text, pattern, escape", "The same with `NOT LIKE`.", "not_like_escape('5%', '_!%', '!')",
           "false");
  table.add({"ilike_escape"}, like(3, true, false))
      .doc("text, pattern, escape", "The same with `ILIKE`.", "ilike_escape('A%', 'a!%', '!')", "true");
  table.add({"not_ilike_escape"}, like(3, true, true))
      .doc("text, pattern, escape", "The same with `NOT ILIKE`.", "not_ilike_escape('A%', 'a!%', '!')",
           "false");
}

}  // namespace thresher
