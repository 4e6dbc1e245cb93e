#include "lake/delta/delta_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "formats/files/field_names.h"
#include "lake/delta/delta_log.h"
#include "stores/http/crypto.h"
#include "stores/http/url.h"
#include "types/calendar.h"

namespace thresher::lake {

namespace {

constexpr std::string_view kReaderFeatures[] = {"columnMapping",    "deletionVectors", "timestampNtz",
                                                "typeWidening",     "v2Checkpoint",    "vacuumProtocolCheck",
                                                "variantShredding", "variantType"};

LakeField parse_delta_type(Record type, std::string_view mapping);

LakeField parse_delta_field(Record field, std::string_view mapping) {
  LakeField result = parse_delta_type(field.at("type"), mapping);
  result.name = field.at("name").text();
  const Record metadata = field["metadata"];
  const bool is_mapped = mapping == "name" || mapping == "id";
  result.stored_names = {is_mapped ? std::string(metadata.at("delta.columnMapping.physicalName").text())
                                   : result.name};
  if (mapping == "id") result.id = metadata.at("delta.columnMapping.id").integer();
  return result;
}

LakeField parse_delta_type(Record type, std::string_view mapping) {
  static const std::map<std::string_view, TypeId> primitives = {
      {"boolean", TypeId::Boolean}, {"byte", TypeId::TinyInt},          {"short", TypeId::SmallInt},
      {"integer", TypeId::Integer}, {"long", TypeId::BigInt},           {"float", TypeId::Float},
      {"double", TypeId::Double},   {"string", TypeId::Varchar},        {"binary", TypeId::Blob},
      {"date", TypeId::Date},       {"timestamp", TypeId::TimestampTz}, {"timestamp_ntz", TypeId::Timestamp},
      {"void", TypeId::Null},       {"variant", TypeId::Variant}};
  const std::string_view name = (type.is_object() ? type.at("type") : type).text();
  if (const auto found = primitives.find(name); found != primitives.end()) return {.type = found->second};
  if (const std::optional<LogicalType> decimal = parse_decimal_type(name)) return {.type = *decimal};
  if (name == "array") return make_list_field(parse_delta_type(type.at("elementType"), mapping));
  if (name == "map")
    return make_map_field(parse_delta_type(type.at("keyType"), mapping),
                          parse_delta_type(type.at("valueType"), mapping));
  if (name != "struct") fail(ErrorKind::NotImplemented, "Not supported: the Delta type {}", name);
  std::vector<LakeField> fields;
  for (const Record field : type.at("fields").items()) fields.push_back(parse_delta_field(field, mapping));
  return make_struct_field(std::move(fields));
}

std::string from_base85(std::string_view text) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  expect(text.size() % 5 == 0 && text.find_first_not_of(kDigits) == std::string_view::npos,
         "a deletion vector is not in Z85");
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    uint64_t word = 0;
    for (const char digit : text.substr(0, 5)) word = word * kDigits.size() + kDigits.find(digit);
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

/// A file is known by its path and its deletion vector together.
std::string key_of_file(Record action) {
  const Record vector = action["deletionVector"];
  std::string key = url_decode(action.at("path").text());
  if (vector)
    key +=
        fmt::format("\n{}@{}", vector["pathOrInlineDv"].text(), vector["offset"].maybe_integer().value_or(0));
  return key;
}

/// A bound that holds although writers cut strings and timestamps short, and print decimals as doubles.
Value stated_bound(Record stated, const LogicalType& type, bool is_upper) {
  constexpr int kDigitsOfDouble = 15;
  const TypeId id = type.id();
  const bool is_moment = id == TypeId::Timestamp || id == TypeId::TimestampTz;
  if (!stated || !(type.is_integer() || is_moment || id == TypeId::Date || id == TypeId::Varchar ||
                   (type.is_decimal() && type.precision() <= kDigitsOfDouble)))
    return {};
  std::string text(stated.text());
  if (id == TypeId::Varchar && is_upper) {
    // The last character may be one that a writer has put in the place of the rest.
    if (text.ends_with("\x7F") || text.ends_with("\uFFFD"))
      text.resize(text.size() - (text.ends_with("\x7F") ? 1 : 3));
    text += "\U0010FFFF\U0010FFFF";
  }
  Value bound = value_of_text(text, type);
  if (bound.is_null() || !is_moment) return bound;
  const auto widened = finite_ticks(bound.as_integer() + (is_upper ? 1000 : -1000));
  return widened ? Value::integer(type, *widened) : Value();
}

class DeltaSnapshot final : public Snapshot {
 public:
  DeltaSnapshot(const SnapshotRequest& request, FileAccess& access)
      : log_(request.path, access), segment_(log_.segment_of(request)) {
    path = request.path;
    with_latest("protocol", [&](Record protocol) { check(protocol); });
    with_latest("metaData", [&](Record metadata) {
      JsonReader reader;
      const std::string_view mapping = metadata["configuration"]["delta.columnMapping.mode"].text();
      fields = parse_delta_type(parse_record(reader, metadata.at("schemaString").text()), mapping).children;
      for (const Record name : metadata["partitionColumns"].items()) {
        const auto field =
            std::ranges::find_if(fields, [&](const auto& each) { return same_name(each.name, name.text()); });
        expect(field != fields.end(), "a partition column is not in its schema");
        partition_fields_.push_back(field - fields.begin());
      }
    });
    expect(!fields.empty(), "it has no columns");
  }

  std::vector<DataFile> files(const FileFilter& filter) const override {
    // From the latest commit back, the first action on a file is the one that holds.
    std::unordered_set<std::string> seen;
    std::vector<std::vector<DataFile>> by_commit;
    Selection selection{filter};
    for (const std::string& commit : segment_.commits) {
      by_commit.emplace_back();
      for_each_action(commit, "add", [&](Record add) {
        if (seen.insert(key_of_file(add)).second) select(add, selection, by_commit.back());
      });
      for_each_action(commit, "remove", [&](Record remove) { seen.insert(key_of_file(remove)); });
    }
    std::vector<DataFile> all;
    log_.for_each_in_checkpoint(segment_, "add", [&](Record add) {
      if (seen.empty() || !seen.contains(key_of_file(add))) select(add, selection, all);
    });
    for (auto added = by_commit.rbegin(); added != by_commit.rend(); ++added)
      std::ranges::move(*added, std::back_inserter(all));
    return all;
  }

 private:
  struct Selection {
    const FileFilter& filter;
    JsonReader reader;
    /// Converted partition values, by their fields and texts.
    std::map<std::pair<size_t, std::string>, Value> values;
  };

  void with_latest(std::string_view kind, const std::function<void(Record)>& visit) const {
    bool is_found = false;
    const auto take = [&](Record action) {
      is_found = true;
      visit(action);
    };
    for (size_t i = 0; i < segment_.commits.size() && !is_found; ++i)
      for_each_action(segment_.commits[i], kind, take);
    if (!is_found) log_.for_each_in_checkpoint(segment_, kind, take);
    if (!is_found) throw Corruption(fmt::format("its log has no {}", kind));
  }

  void check(Record protocol) const {
    constexpr std::string_view kPreview = "-preview";
    if (const int64_t version = protocol.at("minReaderVersion").integer(); version > 3)
      fail(ErrorKind::NotImplemented, "Not supported: version {} of Delta's readers, which '{}' needs",
           version, path);
    for (const Record feature : protocol["readerFeatures"].items()) {
      const std::string_view name = feature.text();
      if (std::ranges::count(kReaderFeatures, name.substr(0, name.rfind(kPreview))) == 0)
        fail(ErrorKind::NotImplemented, "Not supported: the Delta feature {}, which '{}' needs", name, path);
    }
  }

  std::string locate(std::string_view uri) const {
    const std::string decoded = url_decode(uri);
    const bool is_absolute = uri.starts_with('/') || uri.starts_with("file:") || !scheme_of(uri).empty();
    return is_absolute ? without_file_scheme(decoded) : join_path(path, decoded);
  }

  DeletionVector parse_vector(Record stated) const {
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

  Value partition_value(size_t field, std::string_view text, Selection& selection) const {
    const auto [known, is_new] = selection.values.try_emplace({field, std::string(text)}, fields[field].type);
    if (is_new && !text.empty() && (known->second = value_of_text(text, fields[field].type)).is_null())
      throw Corruption(
          fmt::format("'{}' is no value of its partition column \"{}\"", text, fields[field].name));
    return known->second;
  }

  /// Appends the file unless the filter rules it out.
  void select(Record add, Selection& selection, std::vector<DataFile>& out) const {
    DataFile file;
    for (const size_t field : partition_fields_)
      file.constants[field] =
          partition_value(field, add["partitionValues"][fields[field].stored_names[0]].text(), selection);
    const auto of_partition = [&](size_t field) {
      const auto value = file.constants.find(field);
      if (value == file.constants.end()) return ColumnStatistics();
      return ColumnStatistics{value->second, value->second, value->second.is_null() ? 1 : 0};
    };
    if (!selection.filter.may_match(1, of_partition)) return;

    const std::string_view text = add["stats"].text();
    const std::optional<Json> json = text.empty() ? std::nullopt : selection.reader.try_read(text);
    const Record stats = json ? Record(*json) : Record();
    file.row_count = stats["numRecords"].maybe_integer();
    const auto stated = [&](size_t index) {
      const LakeField& field = fields[index];
      if (file.constants.contains(index) || field.type.is_nested() || field.type.id() == TypeId::Variant)
        return ColumnStatistics();
      const std::string& name = field.stored_names[0];
      return ColumnStatistics{stated_bound(stats["minValues"][name], field.type, false),
                              stated_bound(stats["maxValues"][name], field.type, true),
                              stats["nullCount"][name].maybe_integer()};
    };
    if (file.row_count && !selection.filter.may_match(*file.row_count, stated)) return;
    file.path = locate(add.at("path").text());
    file.size = add.at("size").integer();
    if (const Record vector = add["deletionVector"]) file.deletion_vector = parse_vector(vector);
    out.push_back(std::move(file));
  }

  const DeltaLog log_;
  const DeltaLog::Segment segment_;
  std::vector<size_t> partition_fields_;
};

}  // namespace

SnapshotPtr open_delta(const SnapshotRequest& request, FileAccess& access) {
  return std::make_shared<DeltaSnapshot>(request, access);
}

std::vector<Commit> delta_history(const SnapshotRequest& request, FileAccess& access) {
  return DeltaLog(request.path, access).history();
}

}  // namespace thresher::lake
