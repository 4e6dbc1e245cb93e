#include "lake/new_files.h"

#include <chrono>
#include <set>

#include "formats/parquet/parquet_encoder.h"
#include "stores/process.h"

namespace thresher::lake {

int64_t TableEdit::random_id() {
  return static_cast<int64_t>(std::stoull(unique_name(), nullptr, 16) >> 1 | 1);
}

std::string unique_path(std::string_view folder, std::string_view suffix) {
  return join_path(folder, fmt::format("{}{}{}", kFilePrefix, unique_uuid(), suffix));
}

int64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

NewFiles::~NewFiles() {
  if (is_kept_ || paths_.empty()) return;
  clean_up(std::chrono::seconds(5), [&] {
    for (const std::string& path : paths_) access_.stores().of(path)->remove({path, FileEntry::Kind::File});
  });
}

void NewFiles::add(std::string path) {
  const std::lock_guard lock(mutex_);
  paths_.push_back(std::move(path));
}

void NewFiles::write(const std::string& path, std::string_view bytes) {
  const std::shared_ptr<Store> store = access_.stores().of(path);
  store->make_folder(path.substr(0, path.rfind('/')));
  add(path);
  const std::unique_ptr<OutputFile> file = store->create(path);
  file->write(bytes);
  file->commit_unsynced();
}

void NewFiles::sync() const {
  std::set<std::string> all;
  for (const std::string& path : paths_) {
    if (!scheme_of(path).empty()) continue;
    // Any folder above it may be new.
    for (std::string part = path; all.insert(part).second && !part.empty();)
      part.resize(part.find('/') == std::string::npos ? 0 : part.rfind('/'));
  }
  const std::vector<std::string> paths(all.begin(), all.end());
  parallel_for_io(paths.size(), [&](size_t i) { local_store()->sync(paths[i]); });
}

std::string encode_parquet(std::vector<Field> fields, std::vector<std::optional<int32_t>> ids,
                           std::span<const Batch> rows) {
  constexpr size_t kBatchesPerGroup = 32;
  struct Bytes final : OutputFile {
    void write(std::string_view more) override { all += more; }
    void commit() override {}
    std::string all;
  } file;
  const WriteOptions options{
      .compression = "snappy", .fields = std::move(fields), .field_ids = std::move(ids)};
  const std::unique_ptr<FileEncoder> encoder = make_parquet_encoder(options);
  for (bool is_first = true; is_first || !rows.empty(); is_first = false) {
    const std::span group = rows.first(std::min(rows.size(), kBatchesPerGroup));
    rows = rows.subspan(group.size());
    encoder->encode({{group.begin(), group.end()}, is_first, rows.empty()})(file);
  }
  return std::move(file.all);
}

void require_unused_folder(const std::string& folder, FileAccess& access) {
  for (const FileEntry& entry : access.stores().of(folder)->list(folder, true)) {
    const std::string_view name = entry.name();
    if (entry.kind == FileEntry::Kind::Folder || name.starts_with(kFilePrefix) || name.starts_with('.') ||
        name == "version-hint.text")
      continue;
    fail(ErrorKind::IO, "Cannot make a table in '{}', which has other files, such as '{}'", folder,
         entry.path);
  }
}

}  // namespace thresher::lake
