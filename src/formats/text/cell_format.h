#pragma once

#include <span>

#include "formats/text/cell_evidence.h"

namespace thresher {

/// The type of a column of text, and how its values are spelled.
struct CellFormat {
  enum class Spelling : uint8_t {
    Plain,
    Grouped,  ///< 1,234.5
    Comma,    ///< 1.234,5
    /// By the user's format for timestamps.
    Formatted,
    /// Its one kind of mark could be decimal or stand between groups. Reading a number that has it is an
    /// error that asks which.
    Unclear,
    /// As JSON, for a VARIANT.
    Document,
  };

  /// What would disprove a type inferred from a sample, besides a cell that does not parse as the type.
  enum class Surprise : uint8_t {
    None,
    AnyCell,
    /// Any cell other than a marker of a missing value.
    AnyValue,
    /// A batch of text that is nearly all numbers.
    Numbers,
    /// A number with more digits than a DOUBLE keeps.
    LostDigits,
  };

  LogicalType type = TypeId::Varchar;
  Spelling spelling = Spelling::Plain;
  /// A bit for each of the `kDateSpellings` that fits every cell. Reading a date on which they disagree is an
  /// error that asks which is meant.
  uint32_t date_spellings = 1 << kIsoDateSpelling;
  Surprise surprise = Surprise::None;
  /// If the user chose the type, whatever a cast accepts is a value.
  bool is_given = false;
  /// Whether the column is text that a user would take for numbers, and so might sort by mistake.
  bool seems_numeric = false;

  CellFormat with_given_type(LogicalType given) const;
  void serialize(auto& archive) { archive(type, spelling, date_spellings, surprise, is_given); }
};

/// Infers the formats of one table's columns together: if one has 31/01/2024, then 01/02/2024 in another is
/// in February. No column loses a mark because of another, though. `is_sample` says that more cells follow.
std::vector<CellFormat> infer_formats(std::span<const CellEvidence> columns, const CellJudge& judge,
                                      bool is_sample);
inline CellFormat infer_format(const CellEvidence& column, const CellJudge& judge, bool is_sample) {
  return infer_formats({&column, 1}, judge, is_sample)[0];
}

/// Returns the format for a type that the user chose, without evidence from the cells.
CellFormat format_by_conventions(const LogicalType& type, const TextConventions& conventions);

/// Whether so many of a column's values are numbers that it passes for a column of numbers.
constexpr bool are_nearly_all(uint64_t numbers, uint64_t others) {
  return numbers > 0 && numbers >= 9 * others;
}

}  // namespace thresher
