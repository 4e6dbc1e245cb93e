// Paths as lists of their parts.

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/text/text_kernel.h"

namespace thresher {
namespace {

/// Calls `visit` with each part that is not empty.
template <typename Visit>
void for_each_part(Text path, Text separators, const Visit& visit) {
  while (!path.empty()) {
    const size_t length = std::min(path.find_first_of(separators), path.size());
    if (length > 0) visit(path.substr(0, length));
    path.remove_prefix(std::min(length + 1, path.size()));
  }
}

/// A separator at the start is a part of its own.
void path_parts_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ListBuilder<StringView> lists(result, count);
  for (size_t row = 0; row < count; ++row) {
    const Text style = arguments.size() > 1 ? arguments[1].at<StringView>(row).text() : "";
    const Text separators = style == "backslash"                            ? "\\"
                            : style == "system" || style == "forward_slash" ? "/"
                                                                            : "/\\";
    const Text path = arguments[0].at<StringView>(row).text();
    if (path.find_first_of(separators) == 0) lists.add(row, StringView(path.substr(0, 1)));
    for_each_part(path, separators, [&](Text part) { lists.add(row, StringView(part)); });
  }
  Vector parts = lists.items();
  parts.keep_strings_of(arguments[0]);
  lists.set_items(std::move(parts));
}

bool bind_path_parts(ScalarFunction& call) {
  call.result_type = LogicalType::list(TypeId::Varchar);
  call.kernel = path_parts_kernel;
  return match_parameters(call, {TypeId::Varchar}) ||
         match_parameters(call, {TypeId::Varchar, TypeId::Varchar});
}

/// What makes a path absolute: a slash, or a URL's scheme and host. Empty for a relative path.
Text root_of_path(Text path) {
  if (const size_t scheme = path.find("://"); scheme != Text::npos && scheme == path.find('/') - 1)
    return path.substr(0, path.find('/', scheme + 3));
  return path.substr(0, path.starts_with('/') ? 1 : 0);
}

void append_joined_path(std::span<const Vector> arguments, size_t row, TextBuffer& out) {
  const Text root = root_of_path(arguments[0].at<StringView>(row).text());
  std::vector<Text> parts;
  for (const Vector& argument : arguments) {
    Text path = argument.at<StringView>(row).text();
    if (&argument == arguments.data()) {
      path.remove_prefix(root.size());
    } else if (!root_of_path(path).empty()) {
      fail(ErrorKind::InvalidInput, "The absolute path '{}' cannot follow another", path);
    }
    for_each_part(path, "/\\", [&](Text part) {
      if (part == ".." && !parts.empty() && parts.back() != "..") {
        parts.pop_back();
      } else if (part != "." && (part != ".." || root.empty())) {
        parts.push_back(part);
      }
    });
  }
  out += root;
  if (!root.empty() && !root.ends_with('/')) out += '/';
  for (const Text& part : parts) (&part == parts.data() ? out : out += '/') += part;
  if (out.size() == 0) out += '.';
}

bool bind_path_join(ScalarFunction& call) {
  call.result_type = TypeId::Varchar;
  call.can_fail = true;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    write_texts(count, result, [&](size_t row, TextBuffer& out) { append_joined_path(arguments, row, out); });
  };
  return !call.arguments.empty() &&
         match_parameters(call, std::vector<LogicalType>(call.arguments.size(), TypeId::Varchar));
}

}  // namespace

void add_path_functions(FunctionTable& table) {
  table.add({"parse_path"}, bind_path_parts)
      .doc("path [, 'forward_slash' or 'backslash']", "The parts of a path.", "parse_path('/data/oats.csv')",
           "[/, data, oats.csv]");
  table.add({"path_join"}, bind_path_join)
      .doc("path, ...", "The paths as one, with `.` and `..` resolved.",
           "path_join('data/', '../old', 'oats.csv')", "old/oats.csv");
}

}  // namespace thresher
