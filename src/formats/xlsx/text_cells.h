#pragma once

#include <optional>

#include "formats/text/numeric_text.h"
#include "formats/xlsx/cell.h"

namespace thresher::xlsx {

/// Finds out whether a column that its text cells make a VARCHAR would pass for one of numbers or dates.
class TextCells {
 public:
  /// Counts a cell of the column that has a value of this type and is not text.
  void add_value(CellType type);
  /// Counts a text cell that is not a missing value. The first of them stand for the rest.
  void add_text(std::string_view text, uint32_t row, const CellJudge& judge);

  bool has_values() const { return value_count_ > 0; }
  /// Nothing if the column is ordinary text, or orders as text as it would otherwise.
  std::optional<NumericText> numeric_text(const std::string& name, uint32_t column,
                                          const std::string& file) const;

 private:
  struct Example {
    std::string text;
    uint32_t row;
  };

  /// Whether this share of the judged texts, with so many values, is nearly all of the column.
  bool fill_column(size_t texts, size_t values) const;

  size_t value_count_ = 0;
  size_t number_value_count_ = 0;
  size_t date_value_count_ = 0;
  size_t text_count_ = 0;
  // The rest is of the judged texts.
  size_t number_text_count_ = 0;
  size_t date_text_count_ = 0;
  bool has_leading_zero_ = false;
  /// Whether all are digits, and as many as the first has.
  bool are_codes_ = true;
  std::optional<Example> first_;
  std::optional<Example> first_word_;
  /// Such as 1,250 or $5, which a cast does not accept.
  std::optional<Example> first_marked_number_;
  std::optional<Example> first_unordered_date_;
};

}  // namespace thresher::xlsx
