#include "formats/text/numeric_text.h"

#include <fmt/ranges.h>

#include "formats/text/cell_parser.h"
#include "formats/text/text_file.h"

namespace thresher {

NumericText NumericText::of_numbers(std::vector<std::string> path, const CellEvidence& evidence,
                                    bool is_json) {
  const CellExample& example =
      evidence.first_other ? *evidence.first_other : evidence.first_odd_number.value();
  const std::string_view remedy =
      is_json ? "Give its type with the option columns, and ignore_errors to skip such records"
      : evidence.first_other
          ? "Make such cells NULL with the option nullstr, or skip their rows with types and ignore_errors"
      : is_dressed_number(example.text) ? "Take its signs away with replace"
      : is_long_number(example.text)
          ? "Give it a wide enough type with the option types"
          : "Say what its marks mean with the option thousands or decimal_separator";
  const auto explain = [name = fmt::to_string(fmt::join(path, ".")), example, remedy] {
    return fmt::format(
        "The column \"{}\" of '{}' looks like numbers but is text, because line {} has {}. {}. Or cast it: "
        "with TRY_CAST to a number, or to VARCHAR to order it as text",
        name, example.file->input->path(), example.file->lines_at({example.offset})[0],
        quoted_excerpt(example.text), remedy);
  };
  return {std::move(path), explain};
}

NumericText NumericText::of_dates(const std::string& name, const std::string& file,
                                  const std::string& example) {
  const std::string message = fmt::format(
      "The column \"{}\" of '{}' looks like dates but is text, because not all its cells are dates that are "
      "spelled as {} is. Make the others NULL with the option nullstr, or read it with try_strptime. Or cast "
      "it to VARCHAR to order it as text",
      name, file, quoted_excerpt(example));
  return {{name}, [message] { return std::string(message); }};
}

}  // namespace thresher
