#include "formats/xlsx/xml_part.h"

#include <algorithm>
#include <charconv>

#include "formats/corruption.h"
#include "kernels/utf8.h"

namespace thresher::xlsx {

namespace {

constexpr size_t kDeepestElement = 256;
/// Excel allows a cell 32,767 characters. An unfinished tag is read again with each piece of a part.
constexpr size_t kLongestToken = 16 << 20;
constexpr size_t kEscapeSize = 7;

constexpr const char* kDamagedXml = "its XML is damaged";

constexpr bool is_xml_space(char byte) { return static_cast<uint8_t>(byte) <= ' '; }

/// Replaces references and line ends where the text lies, which never makes it longer.
std::string_view decode_in_place(char* begin, char* end) {
  constexpr std::pair<std::string_view, char> kEntities[] = {
      {"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
  char* out = std::find_if(begin, end, [](char byte) { return byte == '&' || byte == '\r'; });
  for (char* next = out; next != end; ++next) {
    if (*next == '\r' && next + 1 != end && next[1] == '\n') continue;
    if (*next != '&') {
      *out++ = *next == '\r' ? '\n' : *next;
      continue;
    }
    const std::string_view name(next + 1, std::find(next, end, ';'));
    expect(name.end() != end, kDamagedXml);
    std::string character;
    if (const auto* entity = std::ranges::find(kEntities, name, [](const auto& each) { return each.first; });
        entity != std::end(kEntities)) {
      character = entity->second;
    } else {
      const bool is_hex = name.starts_with("#x");
      int32_t code = 0;
      expect(name.starts_with('#') &&
                 std::from_chars(name.begin() + (is_hex ? 2 : 1), name.end(), code, is_hex ? 16 : 10).ptr ==
                     name.end() &&
                 code > 0 && append_character(code, character),
             kDamagedXml);
    }
    next += name.size() + 1;
    out = std::ranges::copy(character, out).out;
  }
  return {begin, out};
}

/// Cuts XML into tags and text. A general parser takes three times as long as all else in reading a sheet.
class XmlScanner {
 public:
  explicit XmlScanner(XmlHandler& handler) : handler_(handler) {}

  void push(std::string_view bytes) {
    pending_ += bytes;
    // What follows the last '>' is unfinished, so every search for that byte before it succeeds.
    const size_t whole = pending_.rfind('>') + 1;
    expect(is_valid_utf8({pending_.data(), whole}), "its XML is not in UTF-8");
    char* next = pending_.data();
    char* const end = next + whole;
    while (!handler_.is_done) {
      char* const tag = std::find(next, end, '<');
      if (tag == end) break;
      if (handler_.text != nullptr) append(decode_in_place(next, tag));
      next = tag;
      char* const after = tag[1] == '!' || tag[1] == '?' ? take_markup({tag, end}) : take_tag(tag + 1, end);
      if (after == nullptr) break;
      next = after;
    }
    pending_.erase(0, next - pending_.data());
    expect(pending_.size() <= kLongestToken, "a tag or a text has over 16 MiB");
    if (bytes.empty() && !handler_.is_done)
      expect(depth_ == 0 && pending_.find('<') == std::string::npos, kDamagedXml);
  }

 private:
  void append(std::string_view text) const {
    expect(handler_.text->append(text).size() <= kLongestToken, "a cell has over 16 MiB");
  }

  /// Moves past a name, and returns it without its prefix.
  static std::string_view take_name(char*& next) {
    const char* start = next;
    for (; !is_xml_space(*next) && *next != '>' && *next != '/' && *next != '='; ++next)
      start = *next == ':' ? next + 1 : start;
    return {start, next};
  }

  // These return the byte after what they have taken, or null if its end has not come yet.

  char* take_markup(std::span<char> rest) const {
    constexpr std::string_view kSection = "<![CDATA[";
    const std::string_view text(rest.data(), rest.size());
    const bool is_section = text.starts_with(kSection);
    expect(is_section || text[1] == '?' || text.starts_with("<!--"), "its XML declares a document type");
    const std::string_view closer = is_section ? "]]>" : text[1] == '?' ? "?>" : "-->";
    const size_t close = text.find(closer);
    if (close == std::string_view::npos) return nullptr;
    if (is_section && handler_.text != nullptr) append(text.substr(kSection.size(), close - kSection.size()));
    return rest.data() + close + closer.size();
  }

  char* take_tag(char* next, char* end) {
    const bool is_end_tag = *next == '/';
    const std::string_view name = take_name(next += is_end_tag ? 1 : 0);
    attributes_.clear();
    while (true) {
      while (is_xml_space(*next)) ++next;
      if (*next == '>' || *next == '/') break;
      const std::string_view key = take_name(next);
      while (is_xml_space(*next) || *next == '=') ++next;
      expect(*next == '"' || *next == '\'', kDamagedXml);
      char* const close = std::find(next + 1, end, *next);
      if (close == end) return nullptr;
      attributes_.push_back({key, {next + 1, close}});
      next = close + 1;
    }
    const bool is_empty = *next == '/';
    expect(next[is_empty ? 1 : 0] == '>', kDamagedXml);
    if (!is_end_tag) {
      for (auto& [key, value] : attributes_)
        value = decode_in_place(const_cast<char*>(value.begin()), const_cast<char*>(value.end()));
      expect(++depth_ <= kDeepestElement, "its XML is nested too deeply");
      handler_.open(name, Attributes(attributes_));
    }
    if ((is_end_tag || is_empty) && !handler_.is_done) {
      expect(depth_-- > 0, kDamagedXml);
      handler_.text = nullptr;
      handler_.close(name);
    }
    return next + (is_empty ? 2 : 1);
  }

  XmlHandler& handler_;
  std::string pending_;
  std::vector<Attributes::Attribute> attributes_;
  size_t depth_ = 0;
};

int32_t escaped_unit(std::string_view text) {
  int32_t unit = 0;
  std::from_chars(&text[2], &text[kEscapeSize - 1], unit, 16);
  return unit;
}

}  // namespace

void parse_part(ZipArchive& archive, const std::string& part, XmlHandler& handler) {
  XmlScanner scanner(handler);
  archive.read(part, [&](std::string_view bytes) {
    scanner.push(bytes);
    return !handler.is_done;
  });
}

void for_each_element(ZipArchive& archive, const std::string& part,
                      const std::function<void(std::string_view name, Attributes attributes)>& visit) {
  struct Visitor final : XmlHandler {
    void open(std::string_view name, Attributes attributes) override { visit(name, attributes); }
    std::function<void(std::string_view, Attributes)> visit;
  } visitor;
  visitor.visit = visit;
  parse_part(archive, part, visitor);
}

bool starts_with_escape(std::string_view text) {
  return text.size() >= kEscapeSize && text.starts_with("_x") && text[kEscapeSize - 1] == '_' &&
         std::ranges::all_of(text.substr(2, 4),
                             [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

void replace_escapes(std::string& text) {
  if (text.find("_x") == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    size_t size = kEscapeSize;
    int32_t code = starts_with_escape(rest) ? escaped_unit(rest) : -1;
    if (code >> 10 == 0xD800 >> 10 && starts_with_escape(rest.substr(size))) {
      const int32_t low = escaped_unit(rest.substr(size));
      code = low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF) : -1;
      size += kEscapeSize;
    }
    if (code < 0 || !append_character(code, plain)) {
      plain += rest[0];
      size = 1;
    }
    rest.remove_prefix(size);
  }
  text = std::move(plain);
}

}  // namespace thresher::xlsx
