#include "formats/xlsx/text_cells.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/cell_parser.h"

namespace thresher::xlsx {

namespace {

/// Judging a cell takes longer than reading it.
constexpr size_t kMostJudgedTexts = 1000;

}  // namespace

void TextCells::add_value(CellType type) {
  ++value_count_;
  if (type <= CellType::Fraction) ++number_value_count_;
  if (type == CellType::Date || type == CellType::Timestamp) ++date_value_count_;
}

void TextCells::add_text(std::string_view text, uint32_t row, const CellJudge& judge) {
  if (++text_count_ > kMostJudgedTexts) return;
  const auto keep_in = [&](std::optional<Example>& example) {
    if (!example) example = {std::string(text), row};
  };
  keep_in(first_);
  are_codes_ = are_codes_ && text.size() == first_.value().text.size() && std::ranges::all_of(text, is_digit);
  CellEvidence evidence = judge.no_evidence();
  judge.add_unpadded(evidence, text);
  has_leading_zero_ |= evidence.has(CellEvidence::LeadingZero);
  if (evidence.number_count + evidence.unread_number_count > 0) {
    ++number_text_count_;
    if (evidence.first_odd_number && !is_long_number(text)) keep_in(first_marked_number_);
  } else if (evidence.allows(CellEvidence::kAsDate)) {
    ++date_text_count_;
    if (!orders_as_text(text)) keep_in(first_unordered_date_);
  } else {
    keep_in(first_word_);
  }
}

bool TextCells::fill_column(size_t texts, size_t values) const {
  const size_t alike = values + texts * text_count_ / std::min(text_count_, kMostJudgedTexts);
  return are_nearly_all(alike, value_count_ + text_count_ - alike);
}

std::optional<NumericText> TextCells::numeric_text(const std::string& name, uint32_t column,
                                                   const std::string& file) const {
  if (!first_) return std::nullopt;
  const auto describe = [&](std::string_view kind, const Example& example, std::string_view reader) {
    const std::string message = fmt::format(
        "The column \"{}\" of '{}' looks like {} but is text, because the cell {} has the text {}. Read it "
        "with {}, or cast it to VARCHAR to order it as text",
        name, file, kind, cell_name(column, example.row), quoted_excerpt(example.text), reader);
    return NumericText{{name}, [message] { return std::string(message); }};
  };
  if (first_unordered_date_ && fill_column(date_text_count_, date_value_count_))
    return describe("dates", *first_unordered_date_, "try_strptime");
  if (has_leading_zero_ || (are_codes_ && !has_values()) ||
      !fill_column(number_text_count_, number_value_count_))
    return std::nullopt;
  if (first_marked_number_) return describe("numbers", *first_marked_number_, "replace and then a cast");
  return describe("numbers", first_word_.value_or(*first_), "TRY_CAST");
}

}  // namespace thresher::xlsx
