#pragma once

#include <deque>

#include "base/sequencer.h"
#include "formats/files/file_encoder.h"
#include "scan/table_writer.h"
#include "stores/staged_folder.h"
#include "stores/stores.h"

namespace thresher {

/// Writes the rows of one COPY. Workers encode pieces at once, and whoever brings the next one appends it.
class FileWriter final : public TableWriter {
 public:
  /// Where one of several writers puts its files, in a `StagedFolder` that someone else publishes.
  struct Share {
    std::string folder;
    /// The name of its files, without the extension.
    std::string name;
    /// Whether it writes a file even without rows, so that the folder has the columns.
    bool writes_empty_file = false;

    void serialize(auto& archive) { archive(folder, name, writes_empty_file); }
  };

  struct SharedFile {
    /// Relative to the folder.
    std::string path;
    /// The text of each partition key.
    std::vector<std::optional<std::string>> partition;

    void serialize(auto& archive) { archive(path, partition); }
  };

  /// Raises if the target cannot be written.
  FileWriter(WriteOptions options, Stores& stores);
  FileWriter(WriteOptions options, Stores& stores, Share share);

  void push(const Batch& batch, size_t most_bytes) override;
  void end() override;
  std::optional<Piece> take_piece() override;
  /// Makes the files appear.
  uint64_t finish() override;

  const std::vector<SharedFile>& shared_files() const { return files_; }
  /// The paths that its files have after `finish`.
  std::vector<std::string> written_paths() const;

 private:
  struct File {
    std::string path;
    std::unique_ptr<FileEncoder> encoder;
    std::unique_ptr<OutputFile> output;
  };
  struct CutRows : FilePiece {
    std::shared_ptr<File> file;
    size_t row_bytes = 0;
  };

  bool continues_partition(const Batch& batch, size_t row) const;
  void start_partition(const Batch& batch, size_t row);
  /// Starts the partition's next file.
  void continue_partition();
  /// Whether the open file will have about `file_bytes`, judging by the pieces that have been written so far.
  bool is_file_full() const;
  void start_file(std::string path);
  void cut(bool is_last);
  /// Returns the step that appends the bytes to their file.
  std::function<void()> encode(const CutRows& rows);

  const WriteOptions options_;
  const FileFormat& format_ = format_named(options_.format);
  const std::shared_ptr<Store> store_;
  /// Exactly one of these three is set.
  std::optional<Share> share_;
  std::optional<StagedFolder> folder_;
  std::shared_ptr<File> only_file_;
  /// The names of files in a folder, in which `{i}` and `{uuid}` are still to be filled in.
  std::string file_pattern_;
  std::vector<SharedFile> files_;

  std::vector<std::optional<std::string>> partition_;
  std::string partition_folder_;
  size_t files_in_partition_ = 0;
  /// The size in memory of the rows that have been cut for the open file.
  uint64_t file_row_bytes_ = 0;
  /// Of all appended pieces: the size of their rows in memory, and in their files.
  std::atomic<uint64_t> appended_row_bytes_{0}, appended_file_bytes_{0};
  CutRows open_;
  size_t open_rows_ = 0;
  size_t open_bytes_ = 0;
  std::deque<CutRows> pieces_;
  uint64_t taken_pieces_ = 0;
  uint64_t row_count_ = 0;
  Sequencer appends_;
};

}  // namespace thresher
