#pragma once

#include "formats/files/file_access.h"
#include "formats/files/file_layout.h"
#include "formats/files/listing.h"
#include "formats/text/cell_format.h"

namespace thresher {

/// The files that some paths match, as a table: their columns, then their paths, then their partitions. It
/// looks at as few files as it can until a scan is planned, which lists and opens those that the filters
/// leave. It belongs to one statement, and is not thread-safe.
class FileTable final : public Table {
 public:
  /// With `is_exact`, it reads whatever its columns could depend on. `access` must outlive the last call of
  /// any method.
  FileTable(ReadOptions options, Listing listing, bool is_exact, FileAccess& access);

  std::string name() const override;
  const std::vector<Field>& fields() const override { return layout_.fields; }
  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override;
  const std::vector<NumericText>& numeric_texts() const { return layout_.reader->numeric_texts(); }

  /// Whether the last field is the path, which no option has asked for, and which `*` is to leave out.
  bool has_implicit_filename() const { return filename_field_ && options_.filename_column.empty(); }
  /// Whether looking at all the rows of all the files could give other columns.
  bool is_guess() const { return layout_.reader->is_guess() || has_unseen_files_; }
  /// Whether a scan has yet to reach rows that could prove the guess wrong.
  bool has_unread_guess() const;
  /// Whether its scans have shown its files to be few, small and local.
  bool is_cheap_to_read() const;
  /// Raises `WrongGuess` unless the guess holds for all that the planned scans would read.
  void verify_guess() const;
  /// The same table, with columns that are inferred from all its rows.
  std::shared_ptr<FileTable> exact() const;

 private:
  struct Partition {
    size_t field;
    CellFormat format;
  };

  struct Scan {
    ScanPlanPtr splits;
    std::vector<size_t> columns;
  };

  void add_path_columns(const std::vector<std::string>& folders);
  /// The constant columns that a folder gives the files below it.
  std::map<size_t, Value> values_of_folder(const std::string& folder) const;
  std::map<size_t, Value> values_of_file(const FileEntry& file) const;
  Listing::Verdict judge(const std::map<size_t, Value>& known, const ScanNeeds& needs) const;
  std::vector<Split> open_splits(std::span<const FileEntry> files, const ScanNeeds& needs,
                                 bool are_portable) const;

  ReadOptions options_;
  mutable Listing listing_;
  FileAccess& access_;
  FileLayout layout_;
  bool reads_partitions_ = false;
  /// By their keys. Absent where the files have a column of that name.
  std::map<std::string, std::optional<Partition>> partitions_;
  std::optional<size_t> filename_field_;
  /// Files that have not been listed yet may have other partitions, or other labels of an ENUM.
  bool has_unseen_files_ = false;
  mutable std::vector<Scan> scans_;
};

}  // namespace thresher
