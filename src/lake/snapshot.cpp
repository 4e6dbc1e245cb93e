#include "lake/snapshot.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "expr/analysis.h"
#include "formats/files/spool.h"
#include "functions/cast.h"
#include "scan/pruning.h"
#include "stores/http/document.h"
#include "stores/http/url.h"
#include "types/text_parse.h"

namespace thresher::lake {

std::vector<Field> plain_fields(std::span<const LakeField> fields) {
  std::vector<Field> plain;
  for (const LakeField& field : fields) plain.push_back({field.name, field.type});
  return plain;
}

LakeField make_struct_field(std::vector<LakeField> fields) {
  std::vector<Field> plain = plain_fields(fields);
  return {.type = plain.empty() ? TypeId::Null : LogicalType::structure(std::move(plain)),
          .children = std::move(fields)};
}

LakeField make_list_field(LakeField item) {
  return {.type = LogicalType::list(item.type), .children = {std::move(item)}};
}

LakeField make_map_field(LakeField key, LakeField value) {
  const LogicalType type = LogicalType::map(key.type, value.type);
  key.name = "key";
  value.name = "value";
  LakeField entry = make_struct_field({std::move(key), std::move(value)});
  entry.is_map_entry = true;
  return {.type = type, .children = {std::move(entry)}};
}

std::optional<LogicalType> parse_decimal_type(std::string_view name) {
  constexpr std::string_view kStart = "decimal(";
  if (!name.starts_with(kStart) || !name.ends_with(')')) return std::nullopt;
  const auto numbers = split_trimmed(name.substr(kStart.size(), name.size() - kStart.size() - 1), ',');
  const uint64_t precision = numbers.size() == 2 ? parse_count(numbers[0]).value_or(0) : 0;
  const uint64_t scale = numbers.size() == 2 ? parse_count(numbers[1]).value_or(UINT64_MAX) : 0;
  if (precision == 0 || precision > 38 || scale > precision) return std::nullopt;
  return LogicalType::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

std::string DataFile::identity() const {
  std::string text = path;
  if (const auto& vector = deletion_vector)
    text += fmt::format("\n{}\n{}\n{}", vector->path, vector->offset, vector->inline_bytes);
  std::set<std::string> paths;
  for (const auto& deletes : position_deletes) paths.insert(deletes->path);
  for (const std::string& each : paths) text += '\n' + each;
  return text;
}

FileFilter::FileFilter(const ScanNeeds& needs, size_t field_count) : filters_(needs.filters) {
  for (const ScanNeeds::Column& column : needs.columns) {
    if (column.field < field_count) fields_[column.id] = column.field;
  }
  ColumnSet tested;
  for (const ExprPtr& filter : filters_) collect_columns(*filter, tested);
  for (const auto [column, field] : fields_) {
    if (tested.contains(column)) tested_fields_.insert(field);
  }
}

bool FileFilter::tests_any(std::span<const size_t> fields) const {
  return std::ranges::any_of(fields, [&](size_t field) { return tested_fields_.contains(field); });
}

bool FileFilter::may_match(uint64_t row_count,
                           const std::function<ColumnStatistics(size_t)>& statistics_of) const {
  // Terms on one column mostly follow one another, as the two of BETWEEN do.
  std::optional<ColumnId> last_column;
  ColumnStatistics last;
  const auto of_column = [&](ColumnId column) {
    if (std::exchange(last_column, column) == column) return last;
    const auto field = fields_.find(column);
    return last = field != fields_.end() ? statistics_of(field->second) : ColumnStatistics();
  };
  return std::ranges::all_of(filters_, [&](const ExprPtr& filter) {
    return thresher::may_match(*filter, row_count, std::cref(of_column));
  });
}

std::optional<std::vector<Value>> FileFilter::required_values(size_t field) const {
  for (const ExprPtr& filter : filters_) {
    if (filter->kind != ExprKind::In &&
        (filter->kind != ExprKind::Compare || filter->comparison != Comparison::Equal))
      continue;
    const Expr& tested = *filter->children[0];
    const auto found = tested.kind == ExprKind::Column ? fields_.find(tested.column) : fields_.end();
    if (found == fields_.end() || found->second != field) continue;
    std::vector<Value> values;
    for (const ExprPtr& candidate : std::span(filter->children).subspan(1)) {
      if (candidate->kind == ExprKind::Constant && !candidate->value.is_null())
        values.push_back(candidate->value);
    }
    if (values.size() + 1 == filter->children.size()) return values;
  }
  return std::nullopt;
}

std::vector<size_t> FileFilter::key_fields(std::span<const LakeField> fields) const {
  std::vector<size_t> keys;
  for (const auto& [column, field] : fields_) {
    if (fields[field].type.fits_int64() && !fields[field].type.is_decimal()) keys.push_back(field);
  }
  return keys;
}

void ScanLog::note(const FileFilter& filter) {
  const std::lock_guard lock(mutex_);
  filters_.push_back(filter);
}

std::vector<FileFilter> ScanLog::filters() const {
  const std::lock_guard lock(mutex_);
  return filters_;
}

void ScanLog::number(std::span<DataFile> files) {
  const std::lock_guard lock(mutex_);
  for (DataFile& file : files) {
    expect(file.row_count.value_or(0) >> kPositionBits == 0, "a file has too many rows");
    const auto [known, is_new] = numbers_.try_emplace(file.path, files_.size());
    if (is_new) files_.push_back(file);
    file.number = known->second;
  }
}

DataFile ScanLog::numbered_file(uint64_t number) const {
  const std::lock_guard lock(mutex_);
  return files_.at(number);
}

SnapshotPtr snapshot_of_files(const Snapshot& whole, std::vector<DataFile> files) {
  struct Part final : Snapshot {
    std::vector<DataFile> files(const FileFilter& /*filter*/) const override { return all; }
    std::vector<DataFile> all;
  };
  const auto part = std::make_shared<Part>();
  part->path = whole.path;
  part->fields = whole.fields;
  part->deleted_keys = whole.deleted_keys;
  part->all = std::move(files);
  return part;
}

std::string table_path(const std::string& written) {
  std::string path = expand_path(written);
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::string absolute_path(const std::string& path) {
  if (!scheme_of(path).empty()) return path;
  return table_path(std::filesystem::absolute(path.empty() ? "." : path).lexically_normal());
}

std::string read_whole(const FileEntry& file, FileAccess& access) {
  const InputFilePtr input = decompressed(access.stores().of(file.path)->open(file));
  return input->read_text(0, input->size());
}

std::string without_file_scheme(std::string_view path) {
  constexpr std::string_view kScheme = "file:";
  if (path.starts_with(kScheme)) path.remove_prefix(kScheme.size() + (path.starts_with("file://") ? 2 : 0));
  return std::string(path);
}

Value value_of_text(std::string_view text, const LogicalType& type) {
  if (type.is_string() && type.id() != TypeId::Variant) return Value::string(std::string(text), type);
  // Binding a cast would take most of the time of planning by the commonest types.
  if (int64_t number = 0; type.id() == TypeId::BigInt || type.id() == TypeId::Integer) {
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    if (problem == std::errc() && end == text.end() &&
        (type.id() == TypeId::BigInt || std::in_range<int32_t>(number)))
      return Value::integer(type, number);
  } else if (type.id() == TypeId::Date || type.id() == TypeId::Timestamp ||
             type.id() == TypeId::TimestampTz) {
    if (const auto ticks = parse_temporal(text, type.id())) return Value::integer(type, *ticks);
  }
  Vector input;
  *input.reset<StringView>(TypeId::Varchar, 1) = StringView(text);
  Vector result(type);
  bind_cast(TypeId::Varchar, type, true, TimeZone()).kernel({&input, 1}, 1, result);
  return result.value_at(0);
}

}  // namespace thresher::lake
