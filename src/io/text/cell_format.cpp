#include "io/text/cell_format.h"

#include <bit>

#include "types/int128.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

// Readings.
constexpr uint64_t kAsBoolean = 1 << 0;
constexpr uint64_t kAsInteger = 1 << 1;
constexpr uint64_t kAsHugeInteger = 1 << 2;
constexpr uint64_t kAsPoint = 1 << 3;
constexpr uint64_t kAsGrouped = 1 << 4;
constexpr uint64_t kAsComma = 1 << 5;
constexpr uint64_t kAsClock = 1 << 6;
constexpr uint64_t kAsFormatted = 1 << 7;
constexpr unsigned kFirstDateBit = 16;
constexpr uint64_t kAsDate = ((uint64_t{1} << kDateSpellings.size()) - 1) << kFirstDateBit;
constexpr uint64_t kAsNumber = kAsInteger | kAsHugeInteger | kAsPoint | kAsGrouped | kAsComma;

// What no cell has had.
constexpr uint64_t kNoCell = 1 << 8;
constexpr uint64_t kNoValue = 1 << 9;
constexpr uint64_t kNoPoint = 1 << 10;
constexpr uint64_t kNoComma = 1 << 11;
constexpr uint64_t kNoClock = 1 << 12;
constexpr uint64_t kNoOffset = 1 << 13;
constexpr uint64_t kNoNanos = 1 << 14;
constexpr uint64_t kNoTraits = kNoPoint | kNoComma | kNoClock | kNoOffset | kNoNanos;

constexpr uint64_t date_bit(size_t spelling) { return uint64_t{1} << (kFirstDateBit + spelling); }

constexpr uint64_t dates_in_order(DateSpelling::Order order) {
  uint64_t bits = 0;
  for (size_t i = 0; i < kDateSpellings.size(); ++i)
    bits |= kDateSpellings[i].order == order ? date_bit(i) : 0;
  return bits;
}

constexpr std::array kDateOrders = {dates_in_order(DateSpelling::Order::DayFirst),
                                    dates_in_order(DateSpelling::Order::MonthFirst),
                                    dates_in_order(DateSpelling::Order::YearFirst)};

/// All the spellings of each order that the column could be in.
uint64_t orders_of(uint64_t possible) {
  uint64_t bits = 0;
  for (const uint64_t order : kDateOrders) bits |= (possible & order) != 0 ? order : 0;
  return bits;
}

bool is_one_order(uint64_t orders) { return std::ranges::count(kDateOrders, orders) > 0; }

/// What the columns that leave no doubt say of their table.
struct TableHabits {
  bool has_points = false;
  bool has_commas = false;
  uint64_t date_orders = 0;
};

LogicalType moment_type(uint64_t possible) {
  const bool has_nanos = (possible & kNoNanos) == 0;
  if ((possible & kNoClock) != 0) return TypeId::Date;
  if ((possible & kNoOffset) != 0) return has_nanos ? TypeId::TimestampNs : TypeId::Timestamp;
  return has_nanos ? TypeId::TimestampTzNs : TypeId::TimestampTz;
}

CellFormat date_format(uint64_t possible, const TableHabits& habits) {
  uint64_t dates = possible & kAsDate;
  if (is_one_order(habits.date_orders) && (dates & habits.date_orders) != 0) dates &= habits.date_orders;
  const bool is_clear = orders_of(dates) == 0 || is_one_order(orders_of(dates));
  return {moment_type(possible), is_clear ? CellFormat::Spelling::Plain : CellFormat::Spelling::UnclearDate,
          std::countr_zero(dates) - kFirstDateBit};
}

CellFormat number_format(uint64_t possible, const TableHabits& habits, bool has_thousands) {
  using enum CellFormat::Spelling;
  const auto has = [&](uint64_t bit) { return (possible & bit) != 0; };
  if (has(kAsInteger) || has(kAsHugeInteger)) return {has(kAsInteger) ? TypeId::BigInt : TypeId::HugeInt};
  if (has(kAsComma) && habits.has_commas && !habits.has_points)
    return {has(kNoComma) ? TypeId::BigInt : TypeId::Double, Comma};
  if (has(kAsPoint)) return {TypeId::Double};
  if (has(kAsGrouped) && !has(kNoPoint)) return {TypeId::Double, Grouped};
  if (has(kAsGrouped) && (has_thousands || (habits.has_points && !habits.has_commas)))
    return {TypeId::BigInt, Grouped};
  if (!has(kAsComma) || has(kNoComma)) return {};
  return {TypeId::Double, has(kAsGrouped) ? UnclearNumber : Comma};
}

}  // namespace

CellFormat CellFormat::with_given_type(LogicalType given) const {
  const bool is_moment = given.id() == TypeId::Date || is_timestamp(given.id());
  const bool was_moment = type.id() == TypeId::Date || is_timestamp(type.id());
  const bool is_alike = is_moment ? was_moment : given.is_numeric() && type.is_numeric();
  return is_alike ? CellFormat{given, spelling, date_spelling, true}
                  : CellFormat{.type = given, .is_given = true};
}

bool CellEvidence::is_text() const { return (possible & ~kNoTraits) == 0; }

bool CellEvidence::has_values() const { return (possible & kNoValue) == 0; }

CellJudge::CellJudge(const TextConventions& conventions, Spellings spellings)
    : has_thousands_(conventions.has_thousands),
      trims_(spellings == Spellings::CommaSeparated || spellings == Spellings::Delimited),
      timestamp_format_(conventions.timestamp_format) {
  for (size_t i = 0; i < kDateSpellings.size(); ++i) dates_.emplace_back(i, conventions.date_format);
  uint64_t times = date_bit(kIsoDateSpelling) | (conventions.timestamp_format.empty() ? 0 : kAsFormatted);
  times |= !conventions.date_format.empty() ? date_bit(kGivenDateSpelling)
           : trims_                         ? kAsDate & ~date_bit(kGivenDateSpelling)
                                            : 0;
  const bool may_have_comma = spellings == Spellings::Delimited && conventions.decimal_separator == 0;
  const uint64_t fractions = conventions.decimal_separator == ','
                                 ? kAsComma
                                 : kAsPoint | kAsGrouped | (may_have_comma ? kAsComma : 0);
  allowed_ = kNoCell | kNoValue | kNoTraits;
  switch (spellings) {
    case Spellings::JsonNumber: allowed_ |= kAsInteger | kAsHugeInteger | kAsPoint; break;
    case Spellings::JsonString: allowed_ |= times; break;
    case Spellings::Partition: allowed_ |= kAsInteger | times; break;
    default: allowed_ |= kAsBoolean | kAsInteger | fractions | kAsClock | times;
  }
}

uint64_t CellJudge::number_readings(uint64_t possible, std::string_view text) const {
  int64_t integer = 0;
  const bool is_integer = read_integer(text, integer);
  if (is_integer && text.size() <= 15) return kAsNumber | kNoPoint | kNoComma;
  Int128 huge = 0;
  double number = 0;
  uint64_t readings = is_integer ? kAsInteger : 0;
  if ((possible & kAsHugeInteger) != 0 && read_huge_integer(text, huge)) readings |= kAsHugeInteger;
  if ((possible & (kAsPoint | kAsGrouped)) != 0) {
    readings |= read_number(text, {}, number)           ? kAsPoint | kAsGrouped
                : read_number(text, {'.', ','}, number) ? kAsGrouped
                                                        : 0;
  }
  if ((possible & kAsComma) != 0 && read_number(text, {',', '.'}, number)) readings |= kAsComma;
  if ((possible & kNoPoint) != 0 && text.find('.') == std::string_view::npos) readings |= kNoPoint;
  if ((possible & kNoComma) != 0 && text.find(',') == std::string_view::npos) readings |= kNoComma;
  return readings;
}

uint64_t CellJudge::time_readings(uint64_t possible, std::string_view text) const {
  uint64_t readings = kNoClock | kNoOffset | kNoNanos;
  CellMoment moment;
  const auto keep = [&](uint64_t bit) {
    readings |= bit;
    readings &= ~((moment.has_clock ? kNoClock : 0) | (moment.offset ? kNoOffset : 0) |
                  (moment.nanos % 1000 != 0 ? kNoNanos : 0));
  };
  if ((possible & kAsClock) != 0 && read_cell_clock(text, moment) && !moment.offset) keep(kAsClock);
  if ((possible & kAsFormatted) != 0 && read_formatted_moment(timestamp_format_, text, moment))
    keep(kAsFormatted);
  for (uint64_t left = possible & kAsDate; left != 0; left &= left - 1) {
    if (dates_[std::countr_zero(left) - kFirstDateBit].read(text, moment)) keep(left & (0 - left));
  }
  return readings;
}

void CellJudge::add(CellEvidence& evidence, std::string_view text) const {
  uint64_t& possible = evidence.possible;
  if (evidence.is_text()) return;
  // Most values only bear out what is known.
  ShortNumber number;
  int32_t days = 0;
  const uint64_t open = possible & ~kNoTraits;
  if ((open & ~kAsNumber) == 0 && read_short_number(text, '.', number) &&
      (number.scale == 0 || (open & ~kAsGrouped) == kAsPoint)) {
    possible &= number.scale > 0 ? ~kNoPoint : possible;
    return;
  }
  if (open == date_bit(kIsoDateSpelling) && read_iso_date(text, days)) return;
  possible &= ~kNoCell;
  if (trims_ && (text = without_padding(text)).empty()) return;
  uint8_t flag = 0;
  uint64_t readings = (possible & kAsBoolean) != 0 && read_boolean(text, flag) ? kAsBoolean : 0;
  if ((possible & kAsNumber) != 0) readings |= number_readings(possible, text);
  if ((possible & (kAsClock | kAsFormatted | kAsDate)) != 0) readings |= time_readings(possible, text);
  possible &= readings;
}

CellFormat CellJudge::format_by_conventions(const LogicalType& type) const {
  CellFormat format{.type = type, .is_given = true};
  if (is_timestamp(type.id()) && (allowed_ & kAsFormatted) != 0) {
    format.spelling = CellFormat::Spelling::Formatted;
  } else if ((type.id() == TypeId::Date || is_timestamp(type.id())) &&
             (allowed_ & date_bit(kGivenDateSpelling)) != 0) {
    format.date_spelling = kGivenDateSpelling;
  }
  return format;
}

void CellJudge::add_unpadded(CellEvidence& evidence, std::string_view text) const {
  const std::string padded = std::string(text).append(sizeof(uint64_t), '\0');
  add(evidence, {padded.data(), text.size()});
}

bool CellJudge::is_typed(std::string_view text) const {
  CellEvidence evidence = no_evidence();
  add_unpadded(evidence, text);
  return evidence.has_values() && !evidence.is_text();
}

std::vector<CellFormat> CellJudge::choose(std::span<const CellEvidence> columns) const {
  TableHabits habits;
  for (const CellEvidence column : columns) {
    if (!column.has_values()) continue;
    const uint64_t marks = column.possible & (kAsGrouped | kAsComma);
    habits.has_points |= marks == kAsGrouped && (column.possible & kNoPoint) == 0;
    habits.has_commas |=
        marks == kAsComma && ((column.possible & kNoComma) == 0 || (allowed_ & kAsPoint) == 0);
    if (is_one_order(orders_of(column.possible))) habits.date_orders |= orders_of(column.possible);
  }
  const auto format_of = [&](uint64_t possible) -> CellFormat {
    const auto has = [&](uint64_t bits) { return (possible & bits) != 0; };
    if (has(kNoValue))
      return {.spelling = has(kNoCell) ? CellFormat::Spelling::Absent : CellFormat::Spelling::Plain};
    if (has(kAsFormatted)) return {moment_type(possible), CellFormat::Spelling::Formatted};
    if (has(kAsDate)) return date_format(possible, habits);
    if (has(kAsBoolean)) return {TypeId::Boolean};
    if (has(kAsClock)) return {has(kNoNanos) ? TypeId::Time : TypeId::TimeNs};
    return number_format(possible, habits, has_thousands_);
  };
  std::vector<CellFormat> formats;
  for (const CellEvidence column : columns) formats.push_back(format_of(column.possible));
  return formats;
}

}  // namespace thresher
