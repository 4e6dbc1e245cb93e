#include "formats/files/stated_schema_reader.h"

#include <algorithm>

#include "base/error.h"
#include "formats/files/file_access.h"
#include "formats/label_order.h"
#include "functions/cast.h"
#include "types/archive.h"
#include "types/column_zone.h"

namespace thresher {

namespace {

std::optional<LogicalType> widened(const LogicalType& left, const LogicalType& right, std::string_view name);

/// Adds fields by name, and widens those that are there. Returns one that no type can hold, if there is one.
const Field* unite(std::vector<Field>& all, std::span<const Field> more) {
  for (size_t i = 0; i < more.size(); ++i) {
    const auto place = i < all.size() && all[i].name == more[i].name ? i : find_field(all, more[i].name);
    if (!place) {
      all.push_back(more[i]);
    } else if (const auto type = widened(all[*place].type, more[i].type, more[i].name)) {
      all[*place].type = *type;
    } else {
      return &more[i];
    }
  }
  return nullptr;
}

std::optional<LogicalType> widened(const LogicalType& left, const LogicalType& right, std::string_view name) {
  if (left.plain() == right.plain() || right.id() == TypeId::Null) return plain_with_zones(left);
  if (left.id() == TypeId::Null) return plain_with_zones(right);
  if (left.id() == TypeId::Enum && right.id() == TypeId::Enum) {
    const LabelOrder orders[] = {{left.labels().begin(), left.labels().end()},
                                 {right.labels().begin(), right.labels().end()}};
    return merge_label_orders(orders, fmt::format("The files with the column \"{}\"", name));
  }
  if (left.is_nested() || right.is_nested()) {
    if (left.id() != right.id()) return std::nullopt;
    std::vector<Field> children(left.children().begin(), left.children().end());
    return unite(children, right.children()) == nullptr
               ? std::optional(left.with_children(std::move(children)))
               : std::nullopt;
  }
  const LogicalType common = common_type({left}, {right}).value_or(TypeId::Varchar);
  // A FLOAT would round integers of over seven digits.
  return common.id() == TypeId::Float ? TypeId::Double : common.plain();
}

class StatedSchemaReader final : public FormatReader {
 public:
  StatedSchemaReader(OpenFile open_file, FindNumericTexts find_texts)
      : open_file_(open_file), find_texts_(find_texts) {}

  void infer(const InferenceInput& input) override {
    options_ = input.options;
    std::vector<TablePtr> sources(input.files.size());
    const auto open_from = [&](size_t first, size_t end) {
      input.access.for_each(input.files, end - first, [&](size_t i) {
        sources[first + i] = open(input.files[first + i], input.access);
      });
    };
    open_from(0, 1);
    fields_ = sources[0]->fields();
    // Each file has only the labels that its writer saw.
    if (!input.options.unites_by_name && !has_enums(fields_)) sources.resize(1);
    if (sources.size() > 1) open_from(1, sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
      const std::string& path = input.files[i].path;
      if (i > 0 && input.options.unites_by_name) unite_with(sources[i]->fields(), path);
      if (i > 0 && !input.options.unites_by_name) merge_labels(sources[i]->fields());
      opened_.emplace(path, sources[i]);
      if (find_texts_ != nullptr)
        std::ranges::copy(find_texts_(*sources[i]), std::back_inserter(numeric_texts_));
    }
    const auto first_end = fields_.begin() + std::ssize(sources[0]->fields());
    std::rotate(first_end - static_cast<ptrdiff_t>(options_.added_columns), first_end, fields_.end());
  }

  TablePtr open(const FileEntry& file, FileAccess& access) const override {
    if (const auto known = opened_.find(file.path); known != opened_.end()) return known->second;
    return open_file_(file, options_, access);
  }

  void serialize(Archive& archive) override { archive(fields_, options_); }

 private:
  void unite_with(std::span<const Field> more, const std::string& path) {
    if (const Field* odd = unite(fields_, more)) {
      fail(ErrorKind::InvalidInput,
           "Column \"{}\" is {} in '{}' and {} in the files before it, and no type holds both", odd->name,
           odd->type.to_string(), path, fields_[find_field(fields_, odd->name).value()].type.to_string());
    }
  }

  void merge_labels(std::span<const Field> more) {
    for (const auto& [name, type] : more) {
      const std::optional<size_t> place = find_field(fields_, name);
      if (!place || with_enums_as_text(fields_[*place].type) != with_enums_as_text(type)) continue;
      fields_[*place].type = widened(fields_[*place].type, type, name).value();
    }
  }

  OpenFile open_file_;
  FindNumericTexts find_texts_;
  ReadOptions options_;
  std::map<std::string, TablePtr> opened_;
};

}  // namespace

std::unique_ptr<FormatReader> make_stated_schema_reader(OpenFile open_file, FindNumericTexts find_texts) {
  return std::make_unique<StatedSchemaReader>(open_file, find_texts);
}

}  // namespace thresher
