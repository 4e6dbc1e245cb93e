#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace thresher::sqllogictest {

/// One of these, up to the next blank line:
///
///     statement ok        statement error             query ITR [rowsort]
///     SQL                 SQL                         SQL
///                         ----                        ----
///                         [parts of the message]      rows, with tabs between their values
///
/// A column of type I holds integers, R other numbers, and T anything else.
struct Record {
  enum class Kind : uint8_t { Ok, Error, Query };

  Kind kind = Kind::Ok;
  size_t line = 0;
  std::string sql;
  std::string column_types;
  bool sorts_rows = false;
  std::vector<std::string> expected;
};

struct Script {
  std::vector<Record> records;
  /// From comments of the form "# skip: SETTING", for a script that is too large to run under that setting.
  std::vector<std::string> skipped_settings;
};

/// Throws if the file is unreadable, malformed or has no records.
Script read_script(const std::filesystem::path& path);

}  // namespace thresher::sqllogictest
