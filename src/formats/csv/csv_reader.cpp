#include "formats/csv/csv_reader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/csv/csv_rows.h"
#include "formats/files/file_access.h"
#include "formats/text/survey.h"
#include "types/archive.h"

namespace thresher {

namespace {

std::optional<LogicalType> given_type(const ReadOptions& options, size_t place, const std::string& name) {
  if (!options.columns.empty()) return options.columns[place].type;
  if (place < options.csv.types_by_position.size()) return options.csv.types_by_position[place];
  if (const auto named = find_field(options.csv.types_by_name, name))
    return options.csv.types_by_name[*named].type;
  return options.csv.is_all_text ? std::optional(TypeId::Varchar) : std::nullopt;
}

/// The candidate that takes the place of an inferred type. Nothing if that type may stay.
std::optional<LogicalType> substitute(const LogicalType& inferred, std::span<const LogicalType> candidates) {
  if (candidates.empty() || std::ranges::count(candidates, inferred) > 0) return std::nullopt;
  const LogicalType wider = inferred.is_numeric()           ? TypeId::Double
                            : inferred.id() == TypeId::Date ? TypeId::Timestamp
                                                            : TypeId::Varchar;
  return std::ranges::count(candidates, wider) > 0 ? wider : TypeId::Varchar;
}

CellJudge::Source source_of(const std::vector<std::shared_ptr<CsvFile>>& files) {
  const auto count = [&](std::string_view separator) {
    return std::ranges::count_if(files,
                                 [&](const auto& file) { return file->dialect.separator == separator; });
  };
  return count(",") == std::ssize(files) ? CellJudge::Source::CommaSeparated
         : count(";") > 0                ? CellJudge::Source::SemicolonSeparated
                                         : CellJudge::Source::Delimited;
}

class CsvSurveyor final : public Surveyor {
 public:
  /// A row is left out if a column in `checked` has no value in it.
  CsvSurveyor(const CsvFile& file, const ReadOptions& options, const CellJudge& judge,
              const std::vector<CsvColumn>& checked)
      : evidence(file.names.size(), judge.no_evidence()),
        file_(file),
        judge_(judge),
        ignores_errors_(options.ignores_errors),
        rows_(std::in_place, file, options.csv) {
    for (const auto& [place, format] : checked)
      checks_.emplace_back(place, CellParser(format, options.conventions, true));
  }

  size_t take(const TextWindow& window) override {
    CsvRows& rows = rows_.value();
    std::vector<std::pair<std::string_view, BadRecord>> bad;
    const size_t taken = rows.take(window, [&](std::string_view record, const BadRecord& why) {
      note_surprise(why.offset);
      if (!ignores_errors_) throw why;
      bad.emplace_back(record, why);
    });
    if (const auto remark = rows.first_remark()) note_surprise(rows.offset(*remark));
    // A record that is longer than a window may have a stray quote.
    if (taken == 0) note_surprise(window.offset);
    std::array<uint32_t, kBatchCapacity> kept;
    const Array<std::string_view> cells(kBatchCapacity);
    for (size_t first = 0; first < rows.count(); first += kBatchCapacity) {
      size_t count = 0;
      for (uint32_t row = 0; row < std::min(kBatchCapacity, rows.count() - first); ++row) {
        try {
          if (ignores_errors_) check(window, rows, first + row);
          kept[count++] = row;
        } catch (const BadRecord& why) {
          bad.emplace_back(rows.text(first + row), why);
        }
      }
      constexpr size_t kSkimStride = 31;
      std::vector<uint32_t> skimmed;
      for (size_t i = kSkimStride - 1; i < count; i += kSkimStride) skimmed.push_back(kept[i]);
      for (uint32_t column = 0; column < evidence.size(); ++column) {
        if (evidence[column].is_final()) continue;
        if (evidence[column].may_be_skimmed() && !skimmed.empty()) {
          rows.cells(first, {skimmed.data(), skimmed.size()}, column, cells.data());
          if (evidence[column].add_skimmed(cells.data(), skimmed, kSkimStride)) continue;
        }
        rows.cells(first, {kept.data(), count}, column, cells.data());
        judge_.add_all(
            evidence[column], cells.data(), {kept.data(), count},
            [&](CellExample& example, uint32_t row) { example.locate(file_, rows.offset(first + row)); });
      }
    }
    std::ranges::sort(bad, {}, [](const auto& each) { return each.first.data(); });
    for (const auto& [record, why] : bad) reject(window, record, why);
    record_count += rows.count();
    return taken;
  }

  void finish() override {
    rows_.reset();
    checks_.clear();
  }

  std::vector<CellEvidence> evidence;

 private:
  void note_surprise(uint64_t offset) {
    constexpr size_t kMostSurprises = 4;
    if (surprises.size() < kMostSurprises) surprises.push_back(offset);
  }

  void check(const TextWindow& window, CsvRows& rows, size_t row) {
    check_encoding(window, rows.text(row));
    for (const auto& [place, parser] : checks_) {
      const std::string_view cell = rows.cell(row, place);
      if (parser.parse({&cell, 1}, {identity_indices(), 1}, scratch_))
        throw BadRecord(0, parser.problem_with(cell), file_.names[place]);
    }
  }

  const CsvFile& file_;
  const CellJudge& judge_;
  bool ignores_errors_;
  std::optional<CsvRows> rows_;
  std::vector<std::pair<uint32_t, CellParser>> checks_;
  Vector scratch_;
};

class CsvReader final : public FormatReader {
 public:
  void infer(const InferenceInput& input) override {
    *options_ = input.options;
    std::vector<std::shared_ptr<CsvFile>> files(input.files.size());
    const auto sniff = [&](size_t i) {
      files[i] = sniff_csv_file(input.access.open_text(input.files[i], options_->encoding), *options_);
    };
    input.access.for_each(input.files, 1, sniff);
    if (!options_->unites_by_name && !files[0]->names.empty())
      options_->csv.has_header = files[0]->has_header;
    if (files.size() > 1)
      input.access.for_each(input.files, files.size() - 1, [&](size_t i) { sniff(i + 1); });
    for (std::vector<std::vector<uint64_t>> excerpts(files.size()); !survey_files(input, files, excerpts);)
      continue;
    first_ = files[0];
    for (const auto& file : files) files_.emplace(file->input->path(), file);
    for (const Field& typed : options_->csv.types_by_name) {
      if (!fields_.empty() && !find_field(fields_, typed.name))
        fail(ErrorKind::Binder, "The option types names the column \"{}\", which '{}' lacks", typed.name,
             first_->input->path());
    }
  }

  TablePtr open(const FileEntry& entry, FileAccess& access) const override {
    const auto known = files_.find(entry.path);
    const std::shared_ptr<const CsvFile> file =
        known != files_.end() ? known->second
                              : sniff_csv_file(access.open_text(entry, options_->encoding), *options_);
    std::vector<Field> fields;
    std::vector<CsvColumn> columns;
    std::vector<uint32_t> hidden;
    for (uint32_t place = 0; place < file->names.size(); ++place) {
      const std::optional<size_t> field = find_column(place, file->names[place]);
      if (!field && file->is_nameless[place]) {
        hidden.push_back(place);
        continue;
      }
      columns.push_back({place, field ? formats_[*field] : CellFormat()});
      fields.push_back({file->names[place], columns.back().format.type});
    }
    return make_text_file_table(file, std::move(fields), is_guess_,
                                [file, columns, hidden, options = options_](std::span<const size_t> wanted) {
                                  std::vector<CsvColumn> chosen;
                                  for (const size_t column : wanted) chosen.push_back(columns[column]);
                                  return make_csv_parser(*file, *options, chosen, hidden);
                                });
  }

  void serialize(Archive& archive) override { archive(fields_, is_guess_, *options_, formats_); }

  std::string serialize_file(const FileEntry& entry) const override {
    const auto known = files_.find(entry.path);
    return known == files_.end() ? "" : to_bytes(*known->second);
  }

  void deserialize_file(const FileEntry& entry, std::string_view bytes, FileAccess& access) override {
    const std::shared_ptr<CsvFile> file =
        sniff_csv_file(access.open_text(entry, options_->encoding), *options_);
    Archive archive(bytes);
    archive(*file);
    files_.emplace(entry.path, file);
  }

  const CsvFile& first_file() const { return *first_; }
  const std::vector<CellFormat>& formats() const { return formats_; }

 private:
  std::optional<size_t> find_column(size_t place, const std::string& name) const {
    return place < fields_.size() && fields_[place].name == name ? place : find_field(fields_, name);
  }

  /// With `ignore_errors`, the columns whose types are given.
  std::vector<CsvColumn> columns_to_check(const CsvFile& file) const {
    std::vector<CsvColumn> checked;
    for (uint32_t place = 0; place < file.names.size() && options_->ignores_errors; ++place) {
      const std::optional<LogicalType> type = given_type(*options_, place, file.names[place]);
      if (type && type->id() != TypeId::Varchar)
        checked.push_back({place, format_by_conventions(*type, options_->conventions)});
    }
    return checked;
  }

  /// Guesses again how a file is written, with the records that surprised a survey among the evidence.
  /// `excerpts` has those of earlier surveys. Returns whether the guess has changed.
  bool revise(std::shared_ptr<CsvFile>& file, std::vector<uint64_t>& excerpts,
              std::span<const uint64_t> surprises) const {
    // Each revision costs a survey, and a dialect has only so many parts.
    constexpr size_t kExcerptsPerRevision = 4;
    constexpr size_t kMostRevisions = 4;
    if (excerpts.size() >= kMostRevisions * kExcerptsPerRevision) return false;
    for (size_t i = 0; i < kExcerptsPerRevision; ++i)
      excerpts.push_back(surprises[std::min(i, surprises.size() - 1)]);
    std::ranges::sort(excerpts);
    std::shared_ptr<CsvFile> revised = sniff_csv_file(file->input, *options_, excerpts);
    if (revised->dialect == file->dialect && revised->records.begin == file->records.begin) return false;
    file = std::move(revised);
    return true;
  }

  /// Surveys the files and infers the columns, unless that leads to a revision of any.
  bool survey_files(const InferenceInput& input, std::vector<std::shared_ptr<CsvFile>>& files,
                    std::vector<std::vector<uint64_t>>& excerpts) {
    const CellJudge judge(options_->conventions, source_of(files));
    // A file that is revised must outlive the survey.
    const std::vector<std::shared_ptr<CsvFile>> surveyed = files;
    std::vector<TextFile*> texts;
    for (const auto& file : files) texts.push_back(file.get());
    const auto surveyors = survey(
        input, texts,
        [&](size_t i) {
          return std::make_unique<CsvSurveyor>(*surveyed[i], *options_, judge,
                                               columns_to_check(*surveyed[i]));
        },
        [&](size_t i, std::span<const uint64_t> surprises) {
          return revise(files[i], excerpts[i], surprises);
        });
    if (surveyors.empty()) return false;

    std::vector<CellEvidence> evidence;
    std::vector<std::optional<LogicalType>> given;
    for (size_t i = 0; i < files.size(); ++i) {
      const CsvFile& file = *files[i];
      const bool is_first = fields_.empty();
      for (size_t place = 0; place < file.names.size(); ++place) {
        CellEvidence seen = judge.no_evidence();
        for (const auto& part : surveyors[i])
          seen.add(static_cast<const CsvSurveyor&>(*part).evidence[place]);
        if (const auto field = is_first ? std::nullopt : find_column(place, file.names[place])) {
          evidence[*field].add(seen);
        } else if (file.is_nameless[place] ? seen.has(CellEvidence::Content | CellEvidence::Marker)
                                           : is_first || options_->unites_by_name) {
          fields_.push_back({file.names[place]});
          evidence.push_back(seen);
          given.push_back(given_type(*options_, place, file.names[place]));
        }
      }
    }
    is_guess_ = input.has_more_files || !std::ranges::all_of(files, &CsvFile::is_surveyed);
    formats_ = infer_formats(evidence, judge, is_guess_);
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (const auto type =
              given[i] ? given[i] : substitute(formats_[i].type, options_->csv.candidate_types)) {
        // As an integer, "1,250" can be neither a list nor a fraction.
        if (type->is_integer() && formats_[i].seems_numeric && evidence[i].allows(CellEvidence::AsGrouped))
          formats_[i] = {TypeId::BigInt, CellFormat::Spelling::Grouped};
        const bool is_evident = !options_->ignores_errors && formats_[i].type.id() != TypeId::Varchar;
        formats_[i] = is_evident ? formats_[i].with_given_type(*type)
                                 : format_by_conventions(*type, options_->conventions);
      }
      fields_[i].type = formats_[i].type;
      if (formats_[i].seems_numeric)
        numeric_texts_.push_back(NumericText::of_numbers({fields_[i].name}, evidence[i], false));
    }
    note_dates_left_as_text(*files[0]);
    return true;
  }

  void note_dates_left_as_text(const CsvFile& file) {
    for (const auto& [name, example] : file.unordered_dates) {
      const std::optional<size_t> field = find_field(fields_, name);
      if (field && fields_[*field].type.id() == TypeId::Varchar && !formats_[*field].is_given)
        numeric_texts_.push_back(NumericText::of_dates(name, file.input->path(), example));
    }
  }

  const std::shared_ptr<ReadOptions> options_ = std::make_shared<ReadOptions>();
  std::vector<CellFormat> formats_;
  std::shared_ptr<const CsvFile> first_;
  std::map<std::string, std::shared_ptr<const CsvFile>> files_;
};

}  // namespace

std::unique_ptr<FormatReader> make_csv_reader() { return std::make_unique<CsvReader>(); }

std::vector<std::pair<std::string, Value>> sniff_csv(const InferenceInput& input) {
  CsvReader reader;
  reader.infer(input);
  const CsvFile& file = reader.first_file();
  const auto character = [](char byte) {
    return Value::string(byte == 0 ? "(empty)" : std::string(1, byte));
  };
  const auto optional_text = [](const std::string& text) {
    return text.empty() ? Value(TypeId::Varchar) : Value::string(text);
  };

  const LogicalType column_type =
      LogicalType::structure({{"name", TypeId::Varchar}, {"type", TypeId::Varchar}});
  std::vector<Value> columns;
  std::string date_format;
  std::string decimal_separator = ".";
  for (const Field& field : reader.fields()) {
    const CellFormat& cells = reader.formats()[columns.size()];
    columns.push_back(
        Value::nested(column_type, {Value::string(field.name), Value::string(field.type.to_string())}));
    if (cells.spelling == CellFormat::Spelling::Comma) decimal_separator = ",";
    const bool is_iso = cells.date_spellings == 1 << kIsoDateSpelling;
    if (cells.date_spellings == 1 << kGivenDateSpelling) {
      date_format = input.options.conventions.date_format;
    } else if (!std::has_single_bit(cells.date_spellings) ||
               (date_format.empty() && (!is_iso || field.type.id() == TypeId::Date))) {
      date_format = fmt::format("{}", fmt::join(date_formats(cells.date_spellings), " or "));
    }
  }
  return {{"Delimiter", Value::string(file.dialect.separator)},
          {"Quote", character(file.dialect.quote)},
          {"Escape", character(file.dialect.escape)},
          {"NewLineDelimiter", Value::string(file.line_break == "\n"   ? "\\n"
                                             : file.line_break == "\r" ? "\\r"
                                                                       : "\\r\\n")},
          {"Comment", character(file.dialect.comment)},
          {"SkipRows", Value::integer(TypeId::UInteger, file.skipped_lines)},
          {"HasHeader", Value::boolean(file.has_header)},
          {"Columns", Value::nested(LogicalType::list(column_type), std::move(columns))},
          {"DateFormat", optional_text(date_format)},
          {"TimestampFormat", optional_text(input.options.conventions.timestamp_format)},
          {"DecimalSeparator", Value::string(decimal_separator)},
          {"Trim", Value::boolean(file.dialect.trims)}};
}

}  // namespace thresher
