#include "formats/files/file_writer.h"

#include "base/error.h"
#include "formats/files/hive.h"
#include "formats/files/lake_tables.h"
#include "kernels/column_codec.h"

namespace thresher {

namespace {

/// The text of so many bytes of rows is still in a cache when it is written.
constexpr size_t kTextPieceBytes = 2 << 20;

std::string file_extension(const WriteOptions& options) {
  if (!options.file_extension.empty()) return "." + options.file_extension;
  const FileFormat& format = format_named(options.format);
  std::string extension(format.extensions[0]);
  if (!format.is_text || options.compression.empty()) return extension;
  return extension + (options.compression == "gzip" ? ".gz" : ".zst");
}

/// A pattern whose names differ within a folder, and with APPEND from those of earlier statements.
std::string file_pattern(const WriteOptions& options) {
  const bool appends = options.existing == ExistingFiles::Append;
  std::string pattern = !options.file_pattern.empty() ? options.file_pattern
                        : appends                     ? "data_{uuid}"
                                                      : "data_{i}";
  if (pattern.find("{uuid") != std::string::npos) return pattern;
  if (appends)
    fail(ErrorKind::Binder, "With APPEND, FILENAME_PATTERN needs {{uuid}}, or it would replace files");
  return pattern.find("{i}") != std::string::npos ? pattern : pattern + "{i}";
}

std::string file_name(std::string pattern, size_t number) {
  const std::string uuid = unique_uuid();
  for (const auto& [field, text] : {std::pair<std::string_view, std::string>{"{i}", std::to_string(number)},
                                    {"{uuid}", uuid},
                                    {"{uuidv4}", uuid}}) {
    for (size_t at = 0; (at = pattern.find(field)) != std::string::npos;)
      pattern.replace(at, field.size(), text);
  }
  if (pattern.find("{uuid") != std::string::npos)
    fail(ErrorKind::NotImplemented, "Not supported: this FILENAME_PATTERN; it has {{i}} and {{uuid}}");
  return pattern;
}

/// Counts the bytes that pass through it.
class CountedOutput final : public OutputFile {
 public:
  CountedOutput(OutputFile& file, std::atomic<uint64_t>& count) : file_(file), count_(count) {}

  void write(std::string_view bytes) override {
    file_.write(bytes);
    count_ += bytes.size();
  }
  void commit() override { file_.commit(); }

 private:
  OutputFile& file_;
  std::atomic<uint64_t>& count_;
};

}  // namespace

FileWriter::FileWriter(WriteOptions options, Stores& stores)
    : options_(std::move(options)), store_(stores.of(options_.path)) {
  if (!options_.partition_keys.empty() || options_.is_folder) {
    file_pattern_ = file_pattern(options_) + file_extension(options_);
    refuse_plain_files_in(*store_, options_.path);
    folder_.emplace(store_, options_.path, options_.existing);
    if (options_.partition_keys.empty()) start_partition({}, 0);
    return;
  }
  start_file(options_.path);
  only_file_ = open_.file;
  only_file_->output = store_->create(options_.path);
}

FileWriter::FileWriter(WriteOptions options, Stores& stores, Share share)
    : options_(std::move(options)),
      store_(stores.of(options_.path)),
      share_(std::move(share)),
      file_pattern_(share_->name + file_extension(options_)) {
  if (share_->writes_empty_file && options_.partition_keys.empty()) start_partition({}, 0);
}

void FileWriter::start_file(std::string path) {
  open_ = {{.is_first = true}, std::make_shared<File>(File{std::move(path), format_.make_encoder(options_)})};
}

void FileWriter::cut(bool is_last) {
  open_.is_last = is_last;
  open_.row_bytes = open_bytes_;
  file_row_bytes_ = is_last ? 0 : file_row_bytes_ + open_bytes_;
  pieces_.push_back(std::exchange(open_, {{}, is_last ? nullptr : open_.file}));
  open_rows_ = open_bytes_ = 0;
}

bool FileWriter::continues_partition(const Batch& batch, size_t row) const {
  for (size_t key = 0; key < partition_.size(); ++key) {
    const Vector& texts = batch.columns[options_.fields.size() + key];
    if (texts.is_null(row) ? partition_[key].has_value()
                           : partition_[key] != texts.at<StringView>(row).text())
      return false;
  }
  return open_.file != nullptr;
}

void FileWriter::start_partition(const Batch& batch, size_t row) {
  partition_.clear();
  std::string folder;
  for (const std::string& key : options_.partition_keys) {
    const Vector& texts = batch.columns[options_.fields.size() + partition_.size()];
    partition_.push_back(texts.is_null(row) ? std::nullopt
                                            : std::optional<std::string>(texts.at<StringView>(row).text()));
    folder = join_path(folder, partition_folder(key, partition_.back()));
  }
  partition_folder_ = std::move(folder);
  files_in_partition_ = 0;
  continue_partition();
}

void FileWriter::continue_partition() {
  if (open_.file) cut(true);
  const std::string path = join_path(partition_folder_, file_name(file_pattern_, files_in_partition_++));
  files_.push_back({path, partition_});
  start_file(share_ ? join_path(share_->folder, path) : folder_.value().add(path));
}

bool FileWriter::is_file_full() const {
  const uint64_t measured = appended_row_bytes_;
  const double ratio =
      measured > 0 ? static_cast<double>(appended_file_bytes_) / static_cast<double>(measured) : 1;
  return options_.file_bytes > 0 && ratio * static_cast<double>(file_row_bytes_ + open_bytes_) >=
                                        static_cast<double>(options_.file_bytes);
}

std::vector<std::string> FileWriter::written_paths() const {
  std::vector<std::string> paths(only_file_ ? 1 : 0, options_.path);
  for (const SharedFile& file : files_) paths.push_back(join_path(options_.path, file.path));
  return paths;
}

void FileWriter::push(const Batch& batch, size_t most_bytes) {
  const std::span columns(batch.columns.data(), options_.fields.size());
  const size_t row_bytes = bytes_of(columns, batch.row_count) / batch.row_count;
  const size_t most_rows = format_.is_text ? SIZE_MAX : options_.group_rows;
  most_bytes = std::min(most_bytes, format_.is_text ? kTextPieceBytes : options_.group_bytes);
  if (format_.is_text && options_.file_bytes > 0)
    most_bytes = std::min<size_t>(most_bytes, options_.file_bytes / 4 + 1);
  for (size_t first = 0, end = 0; first < batch.row_count; first = end) {
    if (!continues_partition(batch, first)) start_partition(batch, first);
    if (open_rows_ == most_rows || open_bytes_ >= most_bytes)
      is_file_full() ? continue_partition() : cut(false);
    const size_t last = first + std::min(batch.row_count - first, most_rows - open_rows_);
    end = continues_partition(batch, last - 1) ? last : first + 1;
    while (end < last && continues_partition(batch, end)) ++end;
    open_.batches.push_back(window_of(columns, first, end - first));
    open_rows_ += end - first;
    open_bytes_ += (end - first) * row_bytes;
  }
  row_count_ += batch.row_count;
}

void FileWriter::end() {
  if (open_.file) cut(true);
}

std::optional<FileWriter::Piece> FileWriter::take_piece() {
  if (pieces_.empty()) return std::nullopt;
  const auto rows = std::make_shared<CutRows>(std::move(pieces_.front()));
  pieces_.pop_front();
  return Piece{[this, rows, number = taken_pieces_++](const Ticket& ticket) {
    std::function<void()> append = encode(*rows);
    *rows = {};
    appends_.run_in_turn(number, [append = std::move(append), ticket] { append(); });
  }};
}

std::function<void()> FileWriter::encode(const CutRows& rows) {
  auto write = [this, file = rows.file, append = rows.file->encoder->encode(rows), is_last = rows.is_last,
                row_bytes = rows.row_bytes] {
    if (!file->output) {
      store_->make_folder(file->path.substr(0, file->path.rfind('/')));
      file->output = store_->create(file->path);
    }
    CountedOutput output(*file->output, appended_file_bytes_);
    append(output);
    appended_row_bytes_ += row_bytes;
    if (is_last && !only_file_) file->output->commit_unsynced();
  };
  if (!rows.is_first || !rows.is_last) return write;
  // A whole file need not wait for its turn.
  write();
  return [] {};
}

uint64_t FileWriter::finish() {
  if (folder_) folder_->publish();
  if (only_file_) only_file_->output->commit();
  return row_count_;
}

}  // namespace thresher
