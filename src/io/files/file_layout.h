#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/files/file_format.h"
#include "io/files/file_union.h"

namespace thresher {

/// How the files of one table become its columns.
struct FileLayout {
  FileKind kind = FileKind::Parquet;
  std::shared_ptr<FileFormat> format;
  /// Those of the format, and then those that come from paths.
  std::vector<Field> fields;
  /// The file that the others are compared with, unless they are united by name.
  std::string first_path;
  bool unites_by_name = false;

  /// `path_values` are by field. Raises if the file's columns differ from the table's, and may not.
  UnionMember open(const FileEntry& file, const std::map<size_t, Value>& path_values, const ScanNeeds& needs,
                   FileAccess& access) const;

  void describe(Archive& archive);
};

}  // namespace thresher
