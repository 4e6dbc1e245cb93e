#include "lake/snapshot.h"

#include <algorithm>

#include "formats/files/spool.h"
#include "functions/cast.h"
#include "scan/pruning.h"
#include "stores/http/document.h"
#include "stores/http/url.h"

namespace thresher::lake {

LakeField make_struct_field(std::vector<LakeField> fields) {
  std::vector<Field> plain;
  for (const LakeField& field : fields) plain.push_back({field.name, field.type});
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

FileFilter::FileFilter(const ScanNeeds& needs, size_t field_count) : filters_(needs.filters) {
  for (const ScanNeeds::Column& column : needs.columns) {
    if (column.field < field_count) fields_[column.id] = column.field;
  }
}

bool FileFilter::may_match(uint64_t row_count,
                           const std::function<ColumnStatistics(size_t)>& statistics_of) const {
  return std::ranges::all_of(filters_, [&](const ExprPtr& filter) {
    return thresher::may_match(*filter, row_count, [&](ColumnId column) {
      const auto field = fields_.find(column);
      return field != fields_.end() ? statistics_of(field->second) : ColumnStatistics();
    });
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
  Vector input;
  *input.reset<StringView>(TypeId::Varchar, 1) = StringView(text);
  Vector result(type);
  bind_cast(TypeId::Varchar, type, true, TimeZone()).kernel({&input, 1}, 1, result);
  return result.value_at(0);
}

}  // namespace thresher::lake
