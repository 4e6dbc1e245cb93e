#include "script.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace thresher::sqllogictest {
namespace {

Record parse_record(const std::vector<std::string>& lines, size_t first_line) {
  Record record{.line = first_line};
  const auto divider = std::ranges::find(lines, "----");
  for (auto line = lines.begin() + 1; line < divider; ++line) record.sql += *line + "\n";
  if (divider != lines.end()) record.expected.assign(divider + 1, lines.end());

  std::istringstream head(lines[0]);
  std::string word, order;
  head >> word >> record.column_types >> order;
  record.sorts_rows = order == "rowsort";
  if (lines[0] == "statement error") {
    record.kind = Record::Kind::Error;
  } else if (word == "query" && divider != lines.end() && (order.empty() || record.sorts_rows)) {
    record.kind = Record::Kind::Query;
  } else if (lines[0] != "statement ok" || divider != lines.end()) {
    record.sql.clear();
  }
  if (record.sql.empty()) fail(ErrorKind::InvalidInput, "the record at line {} is malformed", first_line);
  return record;
}

}  // namespace

Script read_script(const std::filesystem::path& path) {
  constexpr std::string_view kSkip = "# skip: ";
  std::ifstream file(path);
  Script script;
  std::vector<std::string> block;
  for (size_t number = 1; file; ++number) {
    std::string line;
    std::getline(file, line);
    if (line.empty()) {
      if (!block.empty()) script.records.push_back(parse_record(block, number - block.size()));
      block.clear();
    } else if (line.starts_with(kSkip)) {
      script.skipped_settings.push_back(line.substr(kSkip.size()));
    } else if (!block.empty() || !line.starts_with('#')) {
      block.push_back(line);
    }
  }
  if (script.records.empty()) fail(ErrorKind::InvalidInput, "the file is unreadable or has no records");
  return script;
}

}  // namespace thresher::sqllogictest
