#include "formats/xlsx/xml_part.h"

#include <expat.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/corruption.h"
#include "kernels/utf8.h"

namespace thresher::xlsx {

namespace {

constexpr size_t kDeepestElement = 256;
/// Excel allows a cell 32,767 characters. expat reads an unfinished tag again with each piece of a part.
constexpr size_t kLongestToken = 16 << 20;
constexpr size_t kEscapeSize = 7;

std::string_view local_name(const char* name) {
  const char* end = name;
  for (; *end != 0; ++end) name = *end == ':' ? end + 1 : name;
  return {name, end};
}

struct PartParser {
  /// An exception cannot pass through expat.
  template <typename Action>
  static void guarded(void* data, const Action& action) {
    auto& self = *static_cast<PartParser*>(data);
    if (self.handler.is_done) return;
    try {
      action(self);
    } catch (...) {
      self.failure = std::current_exception();
      self.handler.is_done = true;
    }
    if (self.handler.is_done) XML_StopParser(self.expat.get(), XML_FALSE);
  }
  static void open(void* data, const char* name, const char** attributes) {
    guarded(data, [&](PartParser& self) {
      expect(++self.depth <= kDeepestElement, "its XML is nested too deeply");
      self.handler.open(local_name(name), Attributes(attributes));
    });
  }
  static void close(void* data, const char* name) {
    guarded(data, [&](PartParser& self) {
      --self.depth;
      self.handler.text = nullptr;
      self.handler.close(local_name(name));
    });
  }
  static void append(void* data, const char* text, int size) {
    guarded(data, [&](PartParser& self) {
      if (self.handler.text != nullptr)
        expect(self.handler.text->append(text, size).size() <= kLongestToken, "a cell has over 16 MiB");
    });
  }
  static void refuse_doctype(void* data, const char* /*name*/, const char* /*system_id*/,
                             const char* /*public_id*/, int /*has_subset*/) {
    guarded(data, [](PartParser& /*self*/) { throw_corruption("its XML declares a document type"); });
  }

  XmlHandler& handler;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat{XML_ParserCreate(nullptr), XML_ParserFree};
  size_t depth = 0;
  std::exception_ptr failure;
};

int32_t escaped_unit(std::string_view text) {
  int32_t unit = 0;
  std::from_chars(&text[2], &text[kEscapeSize - 1], unit, 16);
  return unit;
}

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return "";
}

void parse_part(ZipArchive& archive, const std::string& part, XmlHandler& handler) {
  PartParser parser{handler};
  XML_Parser expat = parser.expat.get();
  if (expat == nullptr) throw std::bad_alloc();
  XML_SetUserData(expat, &parser);
  XML_SetElementHandler(expat, PartParser::open, PartParser::close);
  XML_SetCharacterDataHandler(expat, PartParser::append);
  XML_SetStartDoctypeDeclHandler(expat, PartParser::refuse_doctype);
  int64_t given = 0;
  archive.read(part, [&](std::string_view bytes) {
    const XML_Status status =
        XML_Parse(expat, bytes.data(), static_cast<int>(bytes.size()), bytes.empty() ? XML_TRUE : XML_FALSE);
    if (parser.failure) std::rethrow_exception(parser.failure);
    if (handler.is_done) return false;
    if (status != XML_STATUS_OK)
      throw Corruption(
          fmt::format("its part {} is damaged: {}", part, XML_ErrorString(XML_GetErrorCode(expat))));
    given += std::ssize(bytes);
    expect(bytes.empty() || given - XML_GetCurrentByteIndex(expat) <= int64_t{kLongestToken},
           "an XML tag has over 16 MiB");
    return true;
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
