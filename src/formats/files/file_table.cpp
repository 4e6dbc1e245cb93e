#include "formats/files/file_table.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "expr/analysis.h"
#include "expr/fold.h"
#include "formats/files/hive.h"
#include "formats/files/per_file_table.h"
#include "formats/files/portable_splits.h"
#include "formats/files/wrong_guess.h"
#include "formats/label_order.h"
#include "formats/text/cell_parser.h"
#include "formats/text/text_file.h"
#include "scan/scan_needs.h"
#include "types/archive.h"
#include "types/column_zone.h"

namespace thresher {

namespace {

std::string folder_of(const FileEntry& file) {
  return file.path.substr(0, file.path.size() - file.name().size());
}

const FileFormat& detect_format(const FileEntry& file, FileAccess& access) {
  if (const FileFormat* format = format_of_path(file.path)) return *format;
  constexpr size_t kEnough = 256;
  std::string head;
  access.for_each({&file, 1}, 1,
                  [&](size_t /*index*/) { head = access.open_text(file, "")->read_text(0, kEnough); });
  return *std::ranges::find_if(file_formats(), [&](const FileFormat& each) { return each.recognizes(head); });
}

void read_morsel(const ScanPlan& splits, size_t morsel, std::span<const size_t> columns) {
  const std::unique_ptr<MorselReader> reader = splits.make_reader(columns);
  reader->open(morsel);
  Vector values;
  for (uint64_t row = 0; const auto range = reader->next_range(row, splits.morsel_rows(morsel));) {
    for (row = range->begin; row < range->end;) {
      const size_t count = std::min<uint64_t>(kBatchCapacity, range->end - row);
      for (size_t slot = 0; slot < columns.size(); ++slot)
        reader->read(slot, row, count, Rows::all(count), values);
      row += count;
    }
  }
}

}  // namespace

FileTable::FileTable(ReadOptions options, Listing listing, bool is_exact, FileAccess& access)
    : options_(std::move(options)), listing_(std::move(listing)), access_(access) {
  is_exact |= options_.samples_all || options_.ignores_errors;
  const bool lists_all = is_exact || options_.unites_by_name;
  std::vector<std::string> folders;
  const std::vector<FileEntry> files =
      lists_all ? listing_.all([](const std::string& /*folder*/) { return Listing::Verdict::All; })
                : std::vector{listing_.first([&](const std::string& folder) { folders.push_back(folder); })};
  for (const FileEntry& file : files) folders.push_back(folder_of(file));
  layout_.first_path = files[0].path;

  if (options_.format == nullptr) options_.format = &detect_format(files[0], access_);
  layout_.format = options_.format;
  layout_.unites_by_name = options_.unites_by_name;
  layout_.reader = layout_.format->make_reader();
  layout_.reader->infer({options_, files, is_exact, access_, !lists_all && !listing_.is_one_file()});
  layout_.fields = layout_.reader->fields();
  if (layout_.fields.empty() && !layout_.reader->is_guess())
    fail(ErrorKind::InvalidInput,
         "Cannot tell the columns of '{}': it is empty. The option columns gives them", name());
  if (layout_.fields.empty()) return;
  if (const auto& cache = access_.history().cache; cache && cache->is_enabled()) {
    Archive archive;
    archive.pass(std::string(layout_.format->name));
    layout_.reader->serialize(archive);
    layout_.reading = archive.take_bytes();
  }
  // The values of another file may not fit the first one's Arrow types.
  for (Field& field : layout_.fields)
    field.type = listing_.is_one_file() ? field.type : plain_with_zones(field.type);

  reads_partitions_ =
      options_.has_partitions.value_or(!listing_.is_one_file() || !options_.partition_types.empty());
  add_path_columns(folders);
  if (!filename_field_ && !find_field(layout_.fields, "filename")) {
    filename_field_ = layout_.fields.size();
    layout_.fields.push_back({"filename", TypeId::Varchar});
  }
  has_unseen_files_ = !lists_all && !listing_.is_one_file();
}

void FileTable::add_path_columns(const std::vector<std::string>& folders) {
  if (!options_.filename_column.empty()) {
    if (find_field(layout_.fields, options_.filename_column)) {
      fail(ErrorKind::Binder,
           "'{}' has a column named \"{}\" already. Choose another name, as in filename = 'source'",
           layout_.first_path, options_.filename_column);
    }
    filename_field_ = layout_.fields.size();
    layout_.fields.push_back({options_.filename_column, TypeId::Varchar});
  }
  if (!reads_partitions_) return;
  const CellJudge judge({.zone = options_.conventions.zone}, CellJudge::Source::Partition);
  std::map<std::string, CellEvidence> keys;
  std::set<std::string> with_bare_null;
  for (const std::string& folder : folders) {
    for (const auto& [key, value] : partition_values(folder)) {
      CellEvidence& evidence = keys.try_emplace(key, judge.no_evidence()).first->second;
      if (value && !value->is_bare_null) judge.add_unpadded(evidence, value->text);
      if (value && value->is_bare_null) with_bare_null.insert(key);
    }
  }
  size_t given_count = 0;
  for (const auto& [key, evidence] : keys) {
    const std::optional<size_t> given = find_field(options_.partition_types, key);
    const std::optional<size_t> stored = find_field(layout_.fields, key);
    given_count += given ? 1 : 0;
    std::optional<Partition>& partition = partitions_[key];
    if (stored && !given && options_.has_partitions != true) continue;
    CellFormat format = infer_format(evidence, judge, false);
    if (with_bare_null.contains(key) && format.surprise == CellFormat::Surprise::AnyCell)
      format.surprise = CellFormat::Surprise::AnyValue;
    if (given || !options_.guesses_partition_types)
      format = format.with_given_type(given ? options_.partition_types[*given].type : TypeId::Varchar);
    partition = {stored.value_or(layout_.fields.size()), format};
    layout_.fields.resize(std::max(layout_.fields.size(), partition->field + 1));
    layout_.fields[partition->field] = {key, format.type};
  }
  if (given_count < options_.partition_types.size())
    fail(ErrorKind::Binder, "hive_types names a key that is not in the path '{}'", layout_.first_path);
}

std::string FileTable::name() const {
  const size_t others = options_.paths.size() - 1;
  return hide_url_secrets(options_.paths[0]) + (others > 0 ? fmt::format(" and {} more", others) : "");
}

bool FileTable::has_unread_guess() const {
  return layout_.reader->is_guess() &&
         !std::ranges::all_of(scans_, [](const Scan& scan) { return scan.splits->is_finished(); });
}

bool FileTable::is_cheap_to_read() const {
  constexpr size_t kMostMorsels = TextFile::kSmallTextBytes / TextFile::kMorselBytes;
  // A filter on a path may have left out any number of files.
  const bool has_all_files =
      listing_.is_one_file() || (partitions_.empty() && options_.filename_column.empty());
  return has_all_files && std::ranges::all_of(scans_, [](const Scan& scan) {
           return !scan.splits->is_remote() && scan.splits->morsel_count() <= kMostMorsels;
         });
}

void FileTable::verify_guess() const {
  if (!is_guess()) return;
  // Without a scan, the statement failed on the guessed columns before it had read anything.
  if (scans_.empty()) throw WrongGuess();
  if (!layout_.reader->is_guess()) return;
  const FileEntry first{layout_.first_path};
  for (const auto& [splits, columns] : scans_) {
    if (splits->is_finished()) continue;
    if (!splits->is_open()) throw WrongGuess();
    access_.for_each({&first, 1}, splits->morsel_count(),
                     [&](size_t morsel) { read_morsel(*splits, morsel, columns); });
  }
}

std::shared_ptr<FileTable> FileTable::exact() const {
  return std::make_shared<FileTable>(options_, listing_, true, access_);
}

std::map<size_t, Value> FileTable::values_of_folder(const std::string& folder) const {
  std::map<size_t, Value> values;
  if (!reads_partitions_) return values;
  for (const auto& [key, text] : partition_values(folder)) {
    const auto known = partitions_.find(key);
    if (known == partitions_.end() && has_unseen_files_) throw WrongGuess();
    if (known == partitions_.end())
      fail(ErrorKind::IO, "'{}' has the partition \"{}\", which '{}' lacks", folder, key, layout_.first_path);
    if (!known->second) continue;
    const CellFormat& format = known->second->format;
    const std::optional<Value> value =
        text ? CellParser(format, {.zone = options_.conventions.zone}).value_of(text->text)
             : Value(format.type);
    const bool fits = value && (!text || !value->is_null() || text->is_bare_null);
    if (!fits && has_unseen_files_) throw WrongGuess();
    if (!fits)
      fail(ErrorKind::Conversion, "The partition \"{}\" of '{}' is not of the type {}", key, folder,
           format.type.to_string());
    values[known->second->field] = *value;
  }
  return values;
}

std::map<size_t, Value> FileTable::values_of_file(const FileEntry& file) const {
  std::map<size_t, Value> values = values_of_folder(folder_of(file));
  for (const auto& [key, partition] : partitions_) {
    if (partition) values.emplace(partition->field, Value(partition->format.type));
  }
  if (filename_field_) values[*filename_field_] = path_value(file);
  return values;
}

Listing::Verdict FileTable::judge(const std::map<size_t, Value>& known, const ScanNeeds& needs) const {
  Substitution constants;
  ColumnSet undecided;
  for (const ScanNeeds::Column& column : needs.columns) {
    if (const auto value = known.find(column.field); value != known.end()) {
      constants[column.id] = make_constant(value->second);
    } else if (const auto key = partitions_.find(layout_.fields[column.field].name);
               key != partitions_.end() && key->second) {
      undecided.insert(column.id);
    }
  }
  Listing::Verdict verdict = Listing::Verdict::All;
  for (const ExprPtr& filter : needs.filters) {
    const ExprPtr rest = constants.empty() ? filter : fold_expression(substitute(filter, constants));
    if (rest->kind == ExprKind::Constant && !rest->value.is_true()) return Listing::Verdict::None;
    if (intersects(columns_of(*rest), undecided)) verdict = Listing::Verdict::Some;
  }
  return verdict;
}

std::vector<Split> FileTable::open_splits(std::span<const FileEntry> files, const ScanNeeds& needs,
                                          bool are_portable) const {
  // An ENUM has the labels of all the files, whatever the limit.
  const bool may_stop = needs.limit && layout_.format->states_row_count && !has_enums(fields());
  std::vector<Split> splits;
  for (uint64_t rows = 0; splits.size() < files.size() && !(may_stop && rows >= *needs.limit);) {
    const size_t first = splits.size();
    splits.resize(may_stop ? std::min(files.size(), 4 * first + 1) : files.size());
    access_.for_each(files, splits.size() - first, [&](size_t i) {
      const TableFile file{files[first + i], values_of_file(files[first + i])};
      splits[first + i] = are_portable ? plan_portable_split(layout_, file, options_.encoding, needs, access_)
                                       : layout_.open(file, needs, access_);
    });
    for (const Split& split : std::span(splits).subspan(first)) {
      for (size_t morsel = 0; may_stop && morsel < split.source->morsel_count(); ++morsel)
        rows += split.source->morsel_rows(morsel);
    }
  }
  return splits;
}

ScanPlanPtr FileTable::plan_scan(const ScanNeeds& needs) const {
  std::vector<FileEntry> files =
      listing_.all([&](const std::string& folder) { return judge(values_of_folder(folder), needs); });
  std::erase_if(files, [&](const FileEntry& file) {
    return judge(values_of_file(file), needs) == Listing::Verdict::None;
  });

  const auto is_device = [](const FileEntry& file) {
    return file.kind != FileEntry::Kind::File || file.path.starts_with("/dev/");
  };
  const bool are_portable = access_.is_distributed && std::ranges::none_of(files, is_device);
  std::vector<Split> splits;
  try {
    splits = open_splits(files, needs, are_portable);
  } catch (const Error& error) {
    // A file whose columns differ may have had a say in them, had it been seen.
    if (error.kind() == ErrorKind::InvalidInput && is_guess()) throw WrongGuess();
    throw;
  }

  const std::string count =
      listing_.is_one_file() ? "" : fmt::format(" ({} file{})", splits.size(), splits.size() == 1 ? "" : "s");
  Scan& scan = scans_.emplace_back(std::make_shared<ScanPlan>(
      name() + count, fields(), std::move(splits), are_portable ? origin_of(layout_) : SplitOrigin()));
  for (const ScanNeeds::Column& column : needs.columns) scan.columns.push_back(column.field);
  return scan.splits;
}

}  // namespace thresher
