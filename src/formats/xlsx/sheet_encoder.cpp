#include "formats/xlsx/sheet_encoder.h"

#include <algorithm>
#include <charconv>

#include <cmath>
#include "base/error.h"
#include "formats/xlsx/cell.h"
#include "formats/xlsx/xml_part.h"
#include "formats/xlsx/zip_writer.h"
#include "functions/cast.h"
#include "kernels/utf8.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/value_text.h"

namespace thresher::xlsx {

namespace {

constexpr size_t kCellCharacters = 32'767;
constexpr size_t kExactDigits = 15;
constexpr std::string_view kDeclaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";

/// The parts besides the sheet, as formats of `kSchemas`, the sheet's name and the application's.
constexpr std::pair<std::string_view, std::string_view> kFixedParts[] = {
    {"[Content_Types].xml",
     R"(<Types xmlns="{0}/package/2006/content-types">)"
     R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
     R"(<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>)"
     R"(<Override PartName="/xl/worksheets/sheet1.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>)"
     R"(<Override PartName="/xl/styles.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/></Types>)"},
    {"_rels/.rels",
     R"(<Relationships xmlns="{0}/package/2006/relationships"><Relationship Id="rId1" )"
     R"(Type="{0}/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>)"},
    {"xl/workbook.xml",
     R"(<workbook xmlns="{0}/spreadsheetml/2006/main" xmlns:r="{0}/officeDocument/2006/relationships">)"
     R"(<fileVersion appName="{2}"/><sheets><sheet name="{1}" sheetId="1" r:id="rId1"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships xmlns="{0}/package/2006/relationships"><Relationship Id="rId1" )"
     R"(Type="{0}/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/>)"
     R"(<Relationship Id="rId2" Type="{0}/officeDocument/2006/relationships/styles" Target="styles.xml"/>)"
     R"(</Relationships>)"},
    // Styles 1 to 3 are for dates, timestamps and times. Style 4 keeps text as text when it is edited.
    {"xl/styles.xml",
     R"(<styleSheet xmlns="{0}/spreadsheetml/2006/main"><numFmts count="2">)"
     R"(<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>)"
     R"(<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>)"
     R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">)"
     R"(<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
     R"(<borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0"/></cellStyleXfs>)"
     R"(<cellXfs count="5"><xf numFmtId="0" xfId="0"/><xf numFmtId="164" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="165" xfId="0" applyNumberFormat="1"/><xf numFmtId="21" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="0" xfId="0" quotePrefix="1"/></cellXfs>)"
     R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)"},
};

void append_escaped(std::string_view text, TextBuffer& out) {
  for (; !text.empty(); text.remove_prefix(1)) {
    const auto byte = static_cast<uint8_t>(text[0]);
    if (byte == '<' || byte == '>' || byte == '&' || byte == '"') {
      out += byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : byte == '&' ? "&amp;" : "&quot;";
    } else if ((byte < ' ' && byte != '\t' && byte != '\n') || (byte == '_' && starts_with_escape(text))) {
      out += fmt::format("_x{:04X}_", byte);
    } else if (byte == 0xEF && (text.starts_with("\uFFFE") || text.starts_with("\uFFFF"))) {
      out += fmt::format("_x{:04X}_", code_point(text));
      text.remove_prefix(2);
    } else {
      out += text[0];
    }
  }
}

void append_text_cell(std::string_view text, const std::string& column, TextBuffer& out) {
  const auto is_pair = [](char byte) { return static_cast<uint8_t>(byte) >= 0xF0; };
  if (text.size() > kCellCharacters &&
      count_characters(text) + std::ranges::count_if(text, is_pair) > kCellCharacters) {
    fail(ErrorKind::OutOfRange, "The column \"{}\" has a text of over {} characters, which no cell holds",
         column, kCellCharacters);
  }
  const bool seems_formula =
      !text.empty() && std::string_view("=+-@").find(text[0]) != std::string_view::npos;
  out += seems_formula ? R"(<c s="4" t="inlineStr"><is>)" : R"(<c t="inlineStr"><is>)";
  out += text.find_first_of(" \t\n") == std::string_view::npos ? "<t>" : R"(<t xml:space="preserve">)";
  append_escaped(text, out);
  out += "</t></is></c>";
}

/// Whether a cell keeps all the digits of this integer or decimal.
bool is_exact_in_cell(std::string_view number) {
  const size_t first = std::min(number.find_first_not_of("-0."), number.size());
  const std::string_view digits = number.substr(first, number.find_last_not_of("0.") + 1 - first);
  return digits.size() - std::ranges::count(digits, '.') <= kExactDigits;
}

/// Nothing before March 1900, where programs disagree, nor after the year 9999.
std::optional<double> serial_of(const Vector& column, size_t row) {
  const TypeId type = column.type().id();
  const double days = type == TypeId::Date ? column.at<int32_t>(row)
                                           : static_cast<double>(column.at<int64_t>(row)) / kMicrosPerDay;
  if (type == TypeId::Time) return days;
  const double serial = days + kSerialOf1970;
  return serial >= kSerialOfMarch1900 && serial < kSerialOfYear10000 ? std::optional(serial) : std::nullopt;
}

class SheetEncoder final : public FileEncoder {
 public:
  explicit SheetEncoder(const WriteOptions& options) : options_(options) {
    if (options.fields.size() > kSheetColumns)
      fail(ErrorKind::OutOfRange, "A sheet cannot have over {} columns", kSheetColumns);
  }

  Append encode(const FilePiece& piece) override {
    TextBuffer text;
    size_t rows = piece.is_first ? append_start(text) : 0;
    for (const Batch& batch : piece.batches) {
      rows += batch.row_count;
      for (size_t row = 0; row < batch.row_count; ++row) {
        text += "<row>";
        for (size_t i = 0; i < batch.columns.size(); ++i)
          append_cell(batch.columns[i], row, options_.fields[i].name, text);
        text += "</row>";
      }
    }
    if (piece.is_last) text += "</sheetData></worksheet>";
    return [this, rows, deflated = DeflatedPiece(text.text()), is_first = piece.is_first,
            is_last = piece.is_last](OutputFile& file) {
      if ((row_count_ += rows) > kSheetRows)
        fail(ErrorKind::OutOfRange, "A sheet cannot have over {} rows, counting its header", kSheetRows);
      if (is_first) start_archive(file);
      archive_.append(deflated, file);
      if (!is_last) return;
      archive_.end_part(file);
      archive_.finish(file);
    };
  }

 private:
  void start_archive(OutputFile& file) {
    TextBuffer sheet;
    append_escaped(options_.sheet, sheet);
    for (const auto& [name, format] : kFixedParts) {
      archive_.start_part(std::string(name), file);
      archive_.append(DeflatedPiece(std::string(kDeclaration) + fmt::format(fmt::runtime(format), kSchemas,
                                                                            sheet.text(), kApplicationName)),
                      file);
      archive_.end_part(file);
    }
    archive_.start_part("xl/worksheets/sheet1.xml", file);
  }

  /// Returns the number of rows that it has written. A date that is wider than its column shows as ####.
  size_t append_start(TextBuffer& out) const {
    out += fmt::format(R"({}<worksheet xmlns="{}/spreadsheetml/2006/main"><cols>)", kDeclaration, kSchemas);
    for (size_t i = 0; i < options_.fields.size(); ++i) {
      const auto& [name, type] = options_.fields[i];
      const size_t width = std::clamp<size_t>(name.size() + 2, type.id() == TypeId::Timestamp ? 20 : 12, 60);
      out += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", i + 1, width);
    }
    out += "</cols><sheetData>";
    if (!options_.has_header) return 0;
    out += "<row>";
    for (const Field& field : options_.fields) append_text_cell(field.name, field.name, out);
    out += "</row>";
    return 1;
  }

  static void append_cell(const Vector& column, size_t row, const std::string& name, TextBuffer& out) {
    const auto append_number = [&](std::string_view start, auto number) {
      std::array<char, 32> digits;
      ((out += start) += {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr}) +=
          "</v></c>";
    };
    const auto append_if_finite = [&](auto number) {
      if (std::isfinite(number)) append_number("<c><v>", number);
      return std::isfinite(number);
    };
    if (column.is_null(row)) {
      out += "<c/>";
      return;
    }
    const TypeId type = column.type().id();
    if (type == TypeId::Varchar) return append_text_cell(column.at<StringView>(row).text(), name, out);
    if (type == TypeId::Boolean) return append_number(R"(<c t="b"><v>)", int{column.at<uint8_t>(row)});
    if (type == TypeId::Double && append_if_finite(column.at<double>(row))) return;
    if (type == TypeId::Float && append_if_finite(column.at<float>(row))) return;
    if (type == TypeId::BigInt && column.at<int64_t>(row) / 1'000'000'000'000'000 == 0)
      return append_number("<c><v>", column.at<int64_t>(row));
    const bool is_moment = type == TypeId::Date || type == TypeId::Time || type == TypeId::Timestamp;
    if (const std::optional<double> serial = is_moment ? serial_of(column, row) : std::nullopt) {
      return append_number(type == TypeId::Date        ? R"(<c s="1"><v>)"
                           : type == TypeId::Timestamp ? R"(<c s="2"><v>)"
                                                       : R"(<c s="3"><v>)",
                           *serial);
    }
    std::string text;
    if (type == TypeId::Decimal && column.type().physical() == PhysicalType::Int64) {
      append_integer_text(column.type(), column.at<int64_t>(row), text);
    } else {
      text = value_text(column.value_at(row));
    }
    if (is_moment || column.type().is_floating() || !is_exact_in_cell(text))
      return append_text_cell(text, name, out);
    ((out += "<c><v>") += text) += "</v></c>";
  }

  const WriteOptions& options_;
  ZipWriter archive_;
  size_t row_count_ = 0;
};

}  // namespace

LogicalType cell_type_for(const LogicalType& type) {
  const TypeId id = type.id();
  if (is_timestamp(id)) return TypeId::Timestamp;
  if (is_time(id)) return TypeId::Time;
  if (type.is_integer() && type.width() < sizeof(int64_t)) return TypeId::BigInt;
  return type.is_numeric() || id == TypeId::Boolean || id == TypeId::Date ? type : TypeId::Varchar;
}

std::unique_ptr<FileEncoder> make_sheet_encoder(const WriteOptions& options) {
  return std::make_unique<SheetEncoder>(options);
}

}  // namespace thresher::xlsx
