#pragma once

#include <algorithm>
#include <cmath>

#include "base/names.h"
#include "formats/text/spellings.h"

// How a row of totals below a table is recognised, in a CSV file and in a workbook alike.
namespace thresher {

inline bool is_label_of_total(std::string_view text) {
  static constexpr std::string_view kLabels[] = {"total",  "totals", "grand total", "sum",          "summe",
                                                 "gesamt", "totale", "totaal",      "total général"};
  text.remove_suffix(text.ends_with(':') ? 1 : 0);
  return std::ranges::any_of(kLabels, [text = without_padding(text)](std::string_view label) {
    return text.size() == label.size() && same_name(text, label);
  });
}

/// The rows may be rounded. One such column is enough, since means or rates may stand beside the sums.
inline bool is_total_of(double number, double sum_above) {
  constexpr double kRounding = 1e-3;
  return std::abs(sum_above - number) < kRounding * std::abs(number);
}

}  // namespace thresher
