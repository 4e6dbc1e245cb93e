#include "lake/delta/delta_log.h"

#include <cstring>

#include "formats/parquet/parquet_table.h"
#include "stores/http/document.h"
#include "stores/http/url.h"
#include "types/value_text.h"

namespace thresher::lake {

namespace {

constexpr const char* kNoCommit = "it has no _delta_log with a commit";

}  // namespace

RecordBatch ActionReader::next() {
  while (true) {
    if (RecordBatch rows = rows_ ? rows_->next() : RecordBatch()) {
      return [kind = kind_, rows = std::move(rows)](const VisitRecord& visit) {
        rows([&](Record row) {
          if (const Record action = row[kind]) visit(action);
        });
      };
    }
    rows_.reset();
    if (opened_files_ == files_.size()) return {};
    const FileEntry& file = files_[opened_files_++];
    if (file.path.ends_with(".json")) {
      return [kind = kind_, text = read_whole(file, access_)](const VisitRecord& visit) {
        for_each_action(text, kind, visit);
      };
    }
    table_ = open_parquet(access_.open_seekable(file), {});
    rows_ = RowReader(*table_, {kind_});
  }
}

void ActionReader::for_each(const VisitRecord& visit) {
  while (const RecordBatch batch = next()) batch(visit);
}

DeltaLog::DeltaLog(std::string folder, FileAccess& access)
    : folder_(join_path(std::move(folder), "_delta_log")), access_(access) {
  constexpr size_t kVersionDigits = 20;
  // By the version and the number of parts.
  std::map<std::pair<int64_t, uint64_t>, std::vector<FileEntry>> parts;
  for (FileEntry& file : access.stores().of(folder_)->list(folder_, false)) {
    const std::vector<std::string_view> words = split_trimmed(file.name(), '.');
    const auto version =
        !words.empty() && words[0].size() == kVersionDigits ? parse_count(words[0]) : std::nullopt;
    if (!version || *version >= INT64_MAX || file.name().starts_with('.') || words.size() < 2) continue;
    const auto number = static_cast<int64_t>(*version);
    if (words.size() == 2 && words[1] == "json") commits_[number] = file;
    if (words[1] != "checkpoint" || (words.back() != "parquet" && words.back() != "json")) continue;
    if (words.size() <= 4) checkpoints_[number] = {file};
    if (words.size() == 5) parts[{number, parse_count(words[3]).value_or(0)}].push_back(file);
  }
  for (auto& [key, files] : parts) {
    if (files.size() == key.second) checkpoints_.try_emplace(key.first, std::move(files));
  }
}

std::vector<std::string> DeltaLog::read_all(std::span<const FileEntry> files) const {
  std::vector<std::string> texts(files.size());
  if (!files.empty())
    access_.for_each(files, files.size(), [&](size_t i) { texts[i] = read_whole(files[i], access_); });
  return texts;
}

Commit DeltaLog::describe_commit(int64_t version) const {
  Commit commit{version};
  for_each_action(read_whole(commits_.at(version), access_), "commitInfo", [&](Record info) {
    const Record millis = info["inCommitTimestamp"] ? info["inCommitTimestamp"] : info["timestamp"];
    if (int64_t micros = 0; millis && !__builtin_mul_overflow(millis.integer(), 1000, &micros))
      commit.time = micros;
    commit.operation = info["operation"].text();
  });
  return commit;
}

std::vector<Commit> DeltaLog::history() const {
  expect(!is_empty(), kNoCommit);
  std::vector<Commit> history;
  for (const auto& [version, file] : commits_) history.push_back({version});
  const FileEntry place{folder_};
  access_.for_each({&place, 1}, history.size(),
                   [&](size_t i) { history[i] = describe_commit(history[i].version); });
  return history;
}

int64_t DeltaLog::version_at(int64_t time) const {
  std::optional<int64_t> found;
  for (const Commit& commit : history()) {
    if (!commit.time)
      throw Corruption(fmt::format("version {} does not say when it was written", commit.version));
    if (*commit.time > time) break;
    found = commit.version;
  }
  if (!found)
    throw Corruption("its log has no version as old as " +
                     value_text(Value::integer(TypeId::TimestampTz, time)));
  return *found;
}

DeltaLog::Segment DeltaLog::segment_of(const SnapshotRequest& request) const {
  expect(!is_empty(), kNoCommit);
  const int64_t latest = std::max(commits_.empty() ? 0 : commits_.rbegin()->first,
                                  checkpoints_.empty() ? 0 : checkpoints_.rbegin()->first);
  Segment segment{request.time ? version_at(*request.time) : request.version.value_or(latest)};
  if (segment.version < 0 || segment.version > latest)
    throw Corruption(fmt::format("it has no version {}. The latest is {}", segment.version, latest));
  int64_t first = 0;
  if (const auto after = checkpoints_.upper_bound(segment.version); after != checkpoints_.begin()) {
    first = std::prev(after)->first + 1;
    segment.checkpoint = std::prev(after)->second;
  }
  std::vector<FileEntry> files;
  for (int64_t version = segment.version; version >= first; --version) {
    if (!commits_.contains(version))
      throw Corruption(
          fmt::format("version {} needs commit {}, which is not in its log", segment.version, version));
    files.push_back(commits_.at(version));
  }
  segment.commits = read_all(files);
  for (size_t i = 0; i < files.size(); ++i) {
    // Only the lines of some actions are parsed, so a line that is cut short could pass unseen.
    if (!without_blanks(segment.commits[i]).ends_with('}'))
      throw Corruption(fmt::format("its commit {} is empty or cut short", files[i].name()));
  }
  return segment;
}

ActionReader DeltaLog::checkpointed(const Segment& segment, std::string_view kind) const {
  std::vector<FileEntry> files = segment.checkpoint;
  if (kind == "add" || kind == "remove") {
    ActionReader(segment.checkpoint, "sidecar", access_).for_each([&](Record sidecar) {
      const std::string path = url_decode(sidecar.at("path").text());
      const std::string place = join_path(folder_, "_sidecars/" + path.substr(path.rfind('/') + 1));
      files.push_back(access_.stores().look_up(place));
    });
  }
  return {std::move(files), kind, access_};
}

void for_each_action(std::string_view commit, std::string_view kind,
                     const std::function<void(Record)>& visit) {
  JsonReader reader;
  const std::string key = fmt::format("\"{}\"", kind);
  // `find` would stop at every quote.
  while (const void* match = memmem(commit.data(), commit.size(), key.data(), key.size())) {
    const size_t found = static_cast<const char*>(match) - commit.data();
    const size_t start = commit.rfind('\n', found) + 1;
    const size_t end = std::min(commit.find('\n', found), commit.size());
    if (const Record action = parse_record(reader, commit.substr(start, end - start))[kind]) visit(action);
    commit.remove_prefix(end);
  }
}

}  // namespace thresher::lake
