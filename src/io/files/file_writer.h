#pragma once

#include <deque>

#include "io/files/file_encoder.h"
#include "io/files/staged_folder.h"

namespace thresher {

/// Writes the rows of one COPY: cuts them into pieces, which workers encode at once and append in order.
/// Nothing of it is seen before `publish`.
class FileWriter {
 public:
  struct File {
    std::string path;
    std::unique_ptr<FileEncoder> encoder;
    std::unique_ptr<OutputFile> output;
  };
  struct Piece : FilePiece {
    std::shared_ptr<File> file;
  };

  /// The part that one of several writers has in a `StagedFolder` of someone else's.
  struct Share {
    std::string folder;
    /// Of its files, without the extension.
    std::string name;
    /// Whether it writes a file even without rows, so that the folder has the columns.
    bool writes_empty_file = false;

    void describe(auto& archive) { archive(folder, name, writes_empty_file); }
  };

  /// Raises if the target cannot be written.
  explicit FileWriter(WriteOptions options);
  FileWriter(WriteOptions options, Share share);

  // One thread at a time calls these.
  /// The next rows, flat and without a selection. A piece ends early when it holds `most_bytes`.
  void push(const Batch& batch, size_t most_bytes);
  void end();
  std::optional<Piece> take_piece();

  /// Thread-safe. What it returns is to be called for one piece after another, in order.
  std::function<void()> encode(const Piece& piece);

  /// Call last. Returns the number of rows.
  uint64_t publish();
  /// What it has written of a share, within the folder.
  const std::vector<std::string>& shared_files() const { return shared_files_; }

 private:
  bool continues_partition(const Batch& batch, size_t row) const;
  void start_partition(const Batch& batch, size_t row);
  void start_file(std::string path);
  void cut(bool is_last);

  const WriteOptions options_;
  const std::shared_ptr<Storage> storage_;
  /// One of these three.
  std::optional<Share> share_;
  std::optional<StagedFolder> folder_;
  std::shared_ptr<File> only_file_;
  std::string file_name_;
  std::vector<std::string> shared_files_;

  std::vector<std::optional<std::string>> partition_;
  Piece open_;
  size_t open_rows_ = 0;
  size_t open_bytes_ = 0;
  std::deque<Piece> pieces_;
  uint64_t row_count_ = 0;
};

}  // namespace thresher
