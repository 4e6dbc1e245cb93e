#include "lake/delta/delta_snapshot.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/names.h"
#include "lake/delta/delta_schema.h"
#include "stores/http/crypto.h"
#include "stores/http/url.h"

namespace thresher::lake {

namespace {

constexpr std::string_view kReaderFeatures[] = {"columnMapping",    "deletionVectors", "timestampNtz",
                                                "typeWidening",     "v2Checkpoint",    "vacuumProtocolCheck",
                                                "variantShredding", "variantType"};

/// A file is known by its path and its deletion vector together.
std::string key_of_file(Record action) {
  const Record vector = action["deletionVector"];
  std::string key = url_decode(action.at("path").text());
  if (vector)
    key +=
        fmt::format("\n{}@{}", vector["pathOrInlineDv"].text(), vector["offset"].maybe_integer().value_or(0));
  return key;
}

}  // namespace

struct DeltaSnapshot::Selection {
  const FileFilter& filter;
  /// The fields whose statistics each file keeps.
  std::vector<size_t> keys;
  JsonReader reader;
  /// Converted partition values, by their fields and texts.
  std::map<std::pair<size_t, std::string>, Value> values;
};

DeltaSnapshot::DeltaSnapshot(std::string folder, DeltaLog table_log, DeltaLog::Segment actions)
    : log(std::move(table_log)),
      segment(std::move(actions)),
      protocol(latest("protocol")),
      metadata(latest("metaData")) {
  path = std::move(folder);
  check_protocol();
  fields = parse_delta_schema(metadata["schemaString"].text(),
                              metadata["configuration"]["delta.columnMapping.mode"].text());
  expect(!fields.empty(), "it has no columns");
  for (const Tree& name : metadata["partitionColumns"].items()) {
    const auto field =
        std::ranges::find_if(fields, [&](const auto& each) { return same_name(each.name, name.text()); });
    expect(field != fields.end(), "a partition column is not in its schema");
    partition_fields.push_back(field - fields.begin());
  }
}

std::vector<DataFile> DeltaSnapshot::files(const FileFilter& filter) const {
  std::vector<std::vector<DataFile>> by_age(segment.commits.size());
  std::unordered_set<std::string> changed;
  const auto select_in_commits = [&](Selection& selection) {
    changed = for_each_in_commits(false, [&](Record add, std::string_view /*kind*/, size_t age) {
      if (std::optional<DataFile> file = select(add, selection)) by_age[age].push_back(std::move(*file));
    });
  };

  // One task at a time decodes a batch, while the others test theirs.
  std::mutex mutex;
  ActionReader reader = log.checkpointed(segment, "add");
  bool can_read = true;
  std::deque<std::vector<std::pair<std::string, DataFile>>> checkpointed;
  const auto select_in_next_batch = [&](Selection& selection) {
    std::unique_lock lock(mutex);
    // It stays false if the reader raises.
    const RecordBatch adds = std::exchange(can_read, false) ? reader.next() : RecordBatch();
    if (!adds) return false;
    can_read = true;
    auto& selected = checkpointed.emplace_back();
    lock.unlock();
    adds([&](Record add) {
      if (std::optional<DataFile> file = select(add, selection))
        selected.emplace_back(key_of_file(add), std::move(*file));
    });
    return true;
  };

  // Testing a batch takes a few times as long as decoding it, so more tasks would only wait.
  constexpr size_t kTasks = 8;
  log.access().for_each({}, segment.checkpoint.empty() ? 1 : kTasks, [&](size_t task) {
    Selection selection{filter, filter.key_fields(fields)};
    if (task == 0) select_in_commits(selection);
    while (select_in_next_batch(selection)) continue;
  });

  std::vector<DataFile> all;
  for (; !checkpointed.empty(); checkpointed.pop_front()) {
    for (auto& [key, file] : checkpointed.front()) {
      if (!changed.contains(key)) all.push_back(std::move(file));
    }
  }
  for (; !by_age.empty(); by_age.pop_back()) std::ranges::move(by_age.back(), std::back_inserter(all));
  return all;
}

std::unordered_set<std::string> DeltaSnapshot::for_each_in_commits(bool wants_removed,
                                                                   const VisitAction& visit) const {
  // From the latest commit back, the first action on a file is the one that holds.
  std::unordered_set<std::string> seen;
  for (size_t age = 0; age < segment.commits.size(); ++age) {
    for (const std::string_view kind : {"add", "remove"}) {
      for_each_action(segment.commits[age], kind, [&](Record action) {
        if (seen.insert(key_of_file(action)).second && (wants_removed || kind == "add"))
          visit(action, kind, age);
      });
    }
  }
  return seen;
}

void DeltaSnapshot::for_each_file(bool wants_removed, const VisitAction& visit) const {
  const std::unordered_set<std::string> changed = for_each_in_commits(wants_removed, visit);
  for (const std::string_view kind : {"add", "remove"}) {
    if (kind == "remove" && !wants_removed) continue;
    log.checkpointed(segment, kind).for_each([&](Record action) {
      if (changed.empty() || !changed.contains(key_of_file(action)))
        visit(action, kind, segment.commits.size());
    });
  }
}

void DeltaSnapshot::for_each_latest(std::string_view kind, std::string_view key,
                                    const VisitAction& visit) const {
  std::unordered_set<std::string> seen;
  size_t age = 0;
  const auto take = [&](Record action) {
    if (seen.emplace(action[key].text()).second) visit(action, kind, age);
  };
  for (; age < segment.commits.size(); ++age) for_each_action(segment.commits[age], kind, take);
  log.checkpointed(segment, kind).for_each(take);
}

Tree DeltaSnapshot::latest(std::string_view kind) const {
  Tree found;
  const auto take = [&](Record action) { found = Tree::of(action); };
  for (size_t i = 0; i < segment.commits.size() && !found; ++i)
    for_each_action(segment.commits[i], kind, take);
  for (ActionReader reader = log.checkpointed(segment, kind); !found;) {
    const RecordBatch batch = reader.next();
    if (!batch) throw Corruption(fmt::format("its log has no {}", kind));
    batch(take);
  }
  return found;
}

void DeltaSnapshot::check_protocol() const {
  constexpr std::string_view kPreview = "-preview";
  if (const int64_t version = protocol["minReaderVersion"].integer(); version > 3)
    fail(ErrorKind::NotImplemented, "Not supported: version {} of Delta's readers, which '{}' needs", version,
         path);
  for (const Tree& feature : protocol["readerFeatures"].items()) {
    const std::string_view name = feature.text();
    if (std::ranges::count(kReaderFeatures, name.substr(0, name.rfind(kPreview))) == 0)
      fail(ErrorKind::NotImplemented, "Not supported: the Delta feature {}, which '{}' needs", name, path);
  }
}

std::string DeltaSnapshot::locate(std::string_view uri) const {
  const std::string decoded = url_decode(uri);
  const bool is_absolute = uri.starts_with('/') || uri.starts_with("file:") || !scheme_of(uri).empty();
  return is_absolute ? without_file_scheme(decoded) : join_path(path, decoded);
}

DeletionVector DeltaSnapshot::parse_vector(Record stated) const {
  constexpr size_t kUuidDigits = 20;
  const std::string_view kind = stated.at("storageType").text();
  const std::string_view text = stated.at("pathOrInlineDv").text();
  DeletionVector vector{.offset = static_cast<uint64_t>(stated["offset"].maybe_integer().value_or(1)),
                        .count = static_cast<uint64_t>(stated.at("cardinality").integer())};
  if (kind == "i") {
    vector.inline_bytes = from_base85(text);
  } else if (kind == "p") {
    vector.path = locate(text);
  } else {
    expect(kind == "u" && text.size() >= kUuidDigits, "a deletion vector is stored in an unknown way");
    std::string uuid = to_hex_digits(from_base85(text.substr(text.size() - kUuidDigits)));
    for (const size_t dash : {20, 16, 12, 8}) uuid.insert(dash, "-");
    vector.path = join_path(join_path(path, text.substr(0, text.size() - kUuidDigits)),
                            "deletion_vector_" + uuid + ".bin");
  }
  return vector;
}

Value DeltaSnapshot::partition_value(size_t field, std::string_view text, Selection& selection) const {
  const auto [known, is_new] = selection.values.try_emplace({field, std::string(text)}, fields[field].type);
  if (is_new && !text.empty() && (known->second = value_of_text(text, fields[field].type)).is_null())
    throw Corruption(
        fmt::format("'{}' is no value of its partition column \"{}\"", text, fields[field].name));
  return known->second;
}

std::optional<DataFile> DeltaSnapshot::select(Record add, Selection& selection) const {
  const auto is_partition = [&](size_t field) { return std::ranges::count(partition_fields, field) > 0; };
  const auto constant = [&](size_t field) {
    return partition_value(field, add["partitionValues"][fields[field].stored_names[0]].text(), selection);
  };
  const auto of_partition = [&](size_t field) {
    if (!is_partition(field)) return ColumnStatistics();
    const Value value = constant(field);
    return ColumnStatistics{value, value, value.is_null() ? 1 : 0};
  };
  if (selection.filter.tests_any(partition_fields) && !selection.filter.may_match(1, of_partition))
    return std::nullopt;

  const std::string_view text = add["stats"].text();
  const std::optional<Json> json = text.empty() ? std::nullopt : selection.reader.try_read(text);
  const Record stats = json ? Record(*json) : Record();
  const std::optional<int64_t> row_count = stats["numRecords"].maybe_integer();
  const auto stated = [&](size_t index) {
    const LakeField& field = fields[index];
    if (is_partition(index) || field.type.is_nested() || field.type.id() == TypeId::Variant)
      return ColumnStatistics();
    const std::string& name = field.stored_names[0];
    return ColumnStatistics{parse_delta_bound(stats["minValues"][name], field.type, false),
                            parse_delta_bound(stats["maxValues"][name], field.type, true),
                            stats["nullCount"][name].maybe_integer()};
  };
  if (row_count && !selection.filter.may_match(*row_count, std::cref(stated))) return std::nullopt;
  DataFile file{locate(add.at("path").text())};
  file.row_count = row_count;
  for (const size_t field : partition_fields) file.constants[field] = constant(field);
  file.size = add.at("size").integer();
  if (const Record vector = add["deletionVector"]) file.deletion_vector = parse_vector(vector);
  for (const size_t key : selection.keys) file.statistics[key] = stated(key);
  return file;
}

SnapshotPtr open_delta(const SnapshotRequest& request, FileAccess& access) {
  DeltaLog log(request.path, access);
  DeltaLog::Segment segment = log.segment_of(request);
  return std::make_shared<DeltaSnapshot>(request.path, std::move(log), std::move(segment));
}

std::vector<Commit> delta_history(const SnapshotRequest& request, FileAccess& access) {
  return DeltaLog(request.path, access).history();
}

}  // namespace thresher::lake
