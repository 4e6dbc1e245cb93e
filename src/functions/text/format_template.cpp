#include "functions/text/format_template.h"

#include <tuple>

#include "base/error.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

class TemplateParser {
 public:
  explicit TemplateParser(std::string_view text) : text_(text), rest_(text) {}

  FormatTemplate braces() {
    while (!rest_.empty()) {
      const char byte = take();
      if ((byte != '{' && byte != '}') || accept({&byte, 1}) != 0) {
        parsed_.literals.back() += byte;
        continue;
      }
      if (byte == '}') refuse();
      const std::optional<int> position = number();
      FormatField field{position ? *position : next_argument_++};
      if (accept(":") != 0) read_braces_options(field);
      if (accept("}") == 0) refuse();
      add(std::move(field));
    }
    return std::move(parsed_);
  }

  FormatTemplate printf() {
    parsed_.is_printf = true;
    while (!rest_.empty()) {
      if (const char byte = take(); byte != '%' || accept("%") != 0) {
        parsed_.literals.back() += byte;
      } else {
        add(printf_field());
      }
    }
    return std::move(parsed_);
  }

 private:
  void read_braces_options(FormatField& field) {
    const size_t fill_size = character_bytes(rest_, 1);
    if (fill_size < rest_.size() && !rest_.starts_with('}') && is_among(rest_[fill_size], "<>^"))
      field.fill = take_character(rest_);
    field.alignment = accept("<>^");
    field.sign = accept("+ ");
    accept("-");
    field.separator = accept("t") != 0 ? take() : accept(",_'");
    field.is_alternate = accept("#") != 0;
    field.pads_with_zeros = accept("0") != 0;
    field.width = number().value_or(0);
    if (field.separator == 0) field.separator = accept(",_");
    if (accept(".") != 0 && !(field.precision = number())) refuse();
    field.type = accept("bBdeEfFgGosxX");
  }

  FormatField printf_field() {
    FormatField field{.alignment = '>'};
    const std::string_view start = rest_;
    std::optional<int> position = number();
    if (position == 0 || accept("$") == 0) std::tie(rest_, position) = std::pair(start, std::nullopt);
    while (const char flag = accept("-+ #0,_'")) {
      if (flag == '-') field.alignment = '<';
      if (flag == '+' || (flag == ' ' && field.sign == 0)) field.sign = flag;
      if (flag == '#') field.is_alternate = true;
      if (flag == '0') field.pads_with_zeros = true;
      if (is_among(flag, ",_'")) field.separator = flag;
    }
    if (accept("*") != 0) field.width_argument = next_argument_++;
    field.width = number().value_or(0);
    if (accept(".") != 0) field.precision = number().value_or(0);
    while (accept("hljztL") != 0) continue;
    field.type = accept("bcdeEfFgGiosuxX");
    if (field.type == 0) refuse();
    if (field.pads_with_zeros && field.alignment == '>') field.alignment = field.type == 's' ? '>' : 0;
    field.argument = position ? *position - 1 : next_argument_++;
    return field;
  }

  static bool is_among(char byte, std::string_view set) { return set.find(byte) != std::string_view::npos; }

  char take() {
    if (rest_.empty()) refuse();
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    return byte;
  }
  /// The next byte if it is one of these, or else 0.
  char accept(std::string_view set) { return !rest_.empty() && is_among(rest_[0], set) ? take() : '\0'; }

  std::optional<int> number() {
    constexpr int kLargest = 1'000'000;
    std::optional<int> value;
    while (const char digit = accept("0123456789")) {
      value = value.value_or(0) * 10 + (digit - '0');
      if (*value > kLargest)
        fail(ErrorKind::InvalidInput, "A number in the format '{}' is above {}", text_, kLargest);
    }
    return value;
  }

  void add(FormatField field) {
    if (static_cast<uint8_t>(field.separator) >= 0x80) refuse();
    parsed_.fields.push_back(std::move(field));
    parsed_.literals.emplace_back();
  }

  [[noreturn]] void refuse() const {
    fail(ErrorKind::InvalidInput, "The format '{}' is malformed at byte {}", text_,
         text_.size() - rest_.size());
  }

  std::string_view text_;
  std::string_view rest_;
  size_t next_argument_ = 0;
  FormatTemplate parsed_;
};

}  // namespace

FormatTemplate parse_braces_template(std::string_view text) { return TemplateParser(text).braces(); }
FormatTemplate parse_printf_template(std::string_view text) { return TemplateParser(text).printf(); }

}  // namespace thresher
