#include "functions/aggregate/form.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include <cmath>

#include "base/error.h"
#include "functions/cast.h"
#include "types/value_text.h"

namespace thresher {

AggregateForm AggregateForm::parse(std::string_view text) {
  const auto next_word = [&] {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
  };
  AggregateForm form{std::string(next_word())};
  while (!text.empty()) {
    const std::string_view word = next_word();
    if (word == "list") {
      form.is_list = true;
    } else if (word == "distinct") {
      form.is_distinct = true;
    } else if (word == "filtered") {
      form.is_filtered = true;
    } else if (word.starts_with("asc") || word.starts_with("desc")) {
      form.order.push_back({word.starts_with("desc"), word.ends_with("nulls_first")});
    } else {
      std::from_chars(word.data(), word.data() + word.size(), form.constants.emplace_back());
    }
  }
  return form;
}

void AggregateForm::set_constants(const AggregateSyntax& syntax, const Value& argument) {
  // The first rows of every group are held at once.
  constexpr double kLargestCount = 999'999;
  if (syntax.constant == AggregateSyntax::Constant::None)
    fail(ErrorKind::Binder, "{} takes no constant after its value", function);
  const bool is_count = syntax.constant == AggregateSyntax::Constant::Count;
  is_list = !is_count && argument.type().id() == TypeId::List && !argument.is_null();
  for (const Value& value : is_list ? argument.children() : std::vector{argument}) {
    const Value converted = cast_value(value, TypeId::Double);
    const double number = converted.is_null() ? NAN : converted.as_double();
    if (is_count && !(number >= 1 && number <= kLargestCount && number == std::floor(number)))
      fail(ErrorKind::Binder, "The count of {} must be 1 to {}, not {}", function, kLargestCount,
           value_text(value));
    if (!is_count && !(std::abs(number) <= 1))
      fail(ErrorKind::Binder, "The fraction of {} must be from -1 to 1, not {}", function, value_text(value));
    constants.push_back(number);
  }
}

std::string AggregateForm::to_string() const {
  std::string text = function + (is_distinct ? " distinct" : "") + (is_list ? " list" : "");
  for (const double constant : constants) text += fmt::format(" {}", constant);
  for (const auto& [descending, nulls_first] : order)
    text += fmt::format(" {}{}", descending ? "desc" : "asc", nulls_first ? "_nulls_first" : "");
  return text + (is_filtered ? " filtered" : "");
}

}  // namespace thresher
