#include "formats/xlsx/workbook.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/names.h"
#include "formats/corruption.h"
#include "formats/xlsx/xml_part.h"
#include "functions/text/text_kernel.h"

namespace thresher::xlsx {

namespace {

struct Relationship {
  std::string id;
  /// The last word of its type, which is the same in the strict and the transitional format.
  std::string kind;
  std::string part;
};

/// Those of a part, or of the package if `part` is empty.
std::vector<Relationship> relationships_of(ZipArchive& archive, const std::filesystem::path& part) {
  std::vector<Relationship> found;
  const std::string listing = part.parent_path() / "_rels" / (part.filename().string() + ".rels");
  if (!archive.has(listing)) return found;
  for_each_element(archive, listing, [&](std::string_view name, Attributes attributes) {
    if (name != "Relationship") return;
    const std::string_view type = attributes["Type"];
    found.push_back({std::string(attributes["Id"]), std::string(type.substr(type.rfind('/') + 1)),
                     (part.parent_path() / attributes["Target"]).lexically_normal().relative_path()});
  });
  return found;
}

/// Looks at the format for positive numbers, without its literal text, colours and locale.
CellType type_of_format(const std::string& code) {
  std::string fields;
  for (size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      const size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      const std::string inside = code.substr(i + 1, end - i - 1);
      if (code[i] == '[' && !inside.empty() && inside.find_first_not_of("hms") == std::string::npos)
        return CellType::Duration;
      i = end;
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      fields += code[i];
    }
  }
  const auto has = [&](const char* letters) { return fields.find_first_of(letters) != std::string::npos; };
  if (has("0#?") && !has(":")) return CellType::Fraction;
  if (has("hs")) return has("yd") ? CellType::Timestamp : CellType::Time;
  return has("ymd") ? CellType::Date : CellType::Fraction;
}

/// The formats that ECMA-376 numbers in 18.8.30, with those for East Asia and Thailand.
CellType type_of_built_in_format(int id) {
  const auto is_within = [id](int first, int last) { return id >= first && id <= last; };
  if (id == 22 || id == 77) return CellType::Timestamp;
  if (id == 46 || id == 79) return CellType::Duration;
  if (is_within(18, 21) || is_within(32, 33) || is_within(45, 47) || is_within(75, 80)) return CellType::Time;
  return is_within(14, 17) || is_within(27, 36) || is_within(50, 58) || is_within(71, 81)
             ? CellType::Date
             : CellType::Fraction;
}

class StyleParser final : public XmlHandler {
 public:
  void open(std::string_view name, Attributes attributes) override {
    const int id = static_cast<int>(std::strtol(std::string(attributes["numFmtId"]).c_str(), nullptr, 10));
    if (name == "numFmt") custom_[id] = type_of_format(fold_case(attributes["formatCode"]));
    is_in_cell_styles_ = is_in_cell_styles_ || name == "cellXfs";
    if (name == "xf" && is_in_cell_styles_)
      styles.push_back(custom_.contains(id) ? custom_[id] : type_of_built_in_format(id));
  }
  void close(std::string_view name) override { is_in_cell_styles_ = is_in_cell_styles_ && name != "cellXfs"; }

  std::vector<CellType> styles;

 private:
  std::map<int, CellType> custom_;
  bool is_in_cell_styles_ = false;
};

class SharedStringParser final : public XmlHandler {
 public:
  void open(std::string_view name, Attributes /*attributes*/) override { text = runs_.open(name, string_); }
  void close(std::string_view name) override {
    runs_.close(name);
    if (name != "si") return;
    replace_escapes(string_);
    strings.add([&](TextBuffer& out) { out += string_; });
    string_.clear();
  }

  TextColumn strings{TypeId::Varchar};

 private:
  RichText runs_;
  std::string string_;
};

}  // namespace

Workbook::Workbook(ZipArchive& archive) {
  const std::vector<Relationship> documents = relationships_of(archive, "");
  const auto main = std::ranges::find(documents, "officeDocument", &Relationship::kind);
  expect(main != documents.end(), "it is a zip archive, but not an Excel workbook");
  expect(!main->part.ends_with(".bin"), "it is a binary workbook. Save it as .xlsx");

  std::map<std::string, std::string, std::less<>> sheet_parts;
  SharedStringParser shared;
  StyleParser style_parser;
  for (const auto& [id, kind, part] : relationships_of(archive, main->part)) {
    if (kind == "worksheet") sheet_parts[id] = part;
    if (kind == "sharedStrings" && archive.has(part)) parse_part(archive, part, shared);
    if (kind == "styles") parse_part(archive, part, style_parser);
  }
  shared_strings = shared.strings.finish();
  styles = std::move(style_parser.styles);

  for_each_element(archive, main->part, [&](std::string_view name, Attributes attributes) {
    if (name == "fileVersion") is_ours = attributes["appName"] == kApplicationName;
    counts_from_1904 = counts_from_1904 || attributes["date1904"] == "1" || attributes["date1904"] == "true";
    if (const auto part = sheet_parts.find(attributes["id"]); name == "sheet" && part != sheet_parts.end()) {
      sheets.push_back(
          {std::string(attributes["name"]), part->second, attributes["state"].ends_with("idden")});
      replace_escapes(sheets.back().name);
    }
  });
  expect(!sheets.empty(), "it has no worksheet");
}

const Workbook::Sheet& Workbook::sheet(const std::optional<std::string>& name) const {
  std::vector<std::string_view> names;
  for (const Sheet& each : sheets) {
    if (name ? same_name(each.name, *name) : !each.is_hidden) return each;
    names.push_back(each.name);
  }
  if (!name) return sheets[0];
  throw Corruption(fmt::format("it has no sheet named '{}', only '{}'", *name, fmt::join(names, "', '")));
}

}  // namespace thresher::xlsx
