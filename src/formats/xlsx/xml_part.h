#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/xlsx/zip_archive.h"

namespace thresher::xlsx {

/// The attributes of one element.
class Attributes {
 public:
  struct Attribute {
    std::string_view name;
    std::string_view value;
  };

  explicit Attributes(std::span<const Attribute> all) : all_(all) {}
  /// By its name without a prefix. Empty if the element lacks it.
  std::string_view operator[](std::string_view name) const {
    for (const Attribute& attribute : all_) {
      if (attribute.name == name) return attribute.value;
    }
    return "";
  }

 private:
  std::span<const Attribute> all_;
};

/// Receives the elements of a part in order, by their names without prefixes.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void open(std::string_view name, Attributes attributes) = 0;
  virtual void close(std::string_view /*name*/) {}

  /// Character data is appended to this, unless it is null.
  std::string* text = nullptr;
  /// Set to leave the rest of the part unread.
  bool is_done = false;
};

/// Raises `Corruption` unless the part is XML in UTF-8, without a document type. The archive's checksum
/// guards against damage, so the names in end tags are not compared.
void parse_part(ZipArchive& archive, const std::string& part, XmlHandler& handler);
void for_each_element(ZipArchive& archive, const std::string& part,
                      const std::function<void(std::string_view name, Attributes attributes)>& visit);

/// Gathers a string, whose runs are `t` elements. Those inside `rPh` only tell how to pronounce it.
class RichText {
 public:
  /// Where the character data of an element that opens belongs, if it is part of the string.
  std::string* open(std::string_view name, std::string& text) {
    is_phonetic_ = is_phonetic_ || name == "rPh";
    return name == "t" && !is_phonetic_ ? &text : nullptr;
  }
  void close(std::string_view name) { is_phonetic_ = is_phonetic_ && name != "rPh"; }

 private:
  bool is_phonetic_ = false;
};

/// Whether the text starts as `_x000D_` does, which is how a workbook holds the characters that XML cannot.
bool starts_with_escape(std::string_view text);
void replace_escapes(std::string& text);

}  // namespace thresher::xlsx
