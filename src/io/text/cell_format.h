#pragma once

#include <span>

#include "io/files/read_options.h"
#include "io/text/spellings.h"

namespace thresher {

/// The type of a column of text, and how its values are spelled.
struct CellFormat {
  enum class Spelling : uint8_t {
    Plain,
    /// No value has been seen, so any is a surprise.
    Absent,
    Grouped,  ///< 1,234.5
    Comma,    ///< 1.234,5
    /// By the user's format for timestamps.
    Formatted,
    // Reading these asks the user what is meant.
    UnclearDate,
    UnclearNumber,
  };

  LogicalType type = TypeId::Varchar;
  Spelling spelling = Spelling::Plain;
  size_t date_spelling = kIsoDateSpelling;
  /// If the user chose the type, whatever a cast accepts is a value.
  bool is_given = false;

  CellFormat with_given_type(LogicalType given) const;
  void describe(auto& archive) { archive(type, spelling, date_spelling, is_given); }
};

/// What all the cells of a column so far could be: a bit for each reading that none has ruled out.
struct CellEvidence {
  uint64_t possible = ~uint64_t{0};

  void add(CellEvidence other) { possible &= other.possible; }
  bool has_values() const;
  /// Whether no further cell can change it.
  bool is_text() const;
};

/// Infers the formats of columns. Thread-safe.
class CellJudge {
 public:
  enum class Spellings : uint8_t {
    /// Where commas separate cells, one inside a number is more likely a list's than a decimal one.
    CommaSeparated,
    Delimited,
    JsonNumber,
    JsonString,
    Partition,
  };

  CellJudge(const TextConventions& conventions, Spellings spellings);

  CellEvidence no_evidence() const { return {allowed_}; }
  /// The text is padded as a `Buffer` is.
  void add(CellEvidence& evidence, std::string_view text) const;
  void add_unpadded(CellEvidence& evidence, std::string_view text) const;
  /// Whether the text could be anything but text.
  bool is_typed(std::string_view text) const;
  /// For the columns of one table, which tell of one another: where one has 31/01/2024, 01/02/2024 is in
  /// February.
  std::vector<CellFormat> choose(std::span<const CellEvidence> columns) const;

  /// For a type that the user gives, where the cells say nothing of their spelling.
  CellFormat format_by_conventions(const LogicalType& type) const;

 private:
  uint64_t number_readings(uint64_t possible, std::string_view text) const;
  uint64_t time_readings(uint64_t possible, std::string_view text) const;

  uint64_t allowed_;
  bool has_thousands_;
  bool trims_;
  std::vector<MomentReader> dates_;
  TimeFormat timestamp_format_;
};

}  // namespace thresher
