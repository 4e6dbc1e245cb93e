#include "formats/json/json_reader.h"

#include "formats/files/file_access.h"
#include "formats/json/json_parser.h"
#include "formats/text/survey.h"
#include "types/archive.h"

namespace thresher {

namespace {

class JsonSurveyor final : public Surveyor {
 public:
  /// `given` is null unless the user has chosen the columns.
  JsonSurveyor(const JsonFile& file, const ReadOptions& options, const JsonRules& rules,
               const JsonColumn* given)
      : shape(rules), file_(file), ignores_errors_(options.ignores_errors), is_given_(given != nullptr) {
    if (given != nullptr && ignores_errors_) builder_.emplace(*given, "", options.conventions);
  }

  size_t take(const TextWindow& window) override {
    JsonCursor cursor(window);
    // A record adds to the shape once it is whole: the 1 that a window ends with may be the start of 1.5.
    std::string_view record;
    const auto find = [&] { record = ignores_errors_ ? checked_record(window, cursor) : cursor.value(); };
    const auto learn = [&] {
      if (record.empty() || is_given_) return;
      const char* next = cursor.position();
      cursor.move_to(record.data());
      shape.add(cursor);
      cursor.move_to(next);
    };
    return file_.take_records(window, cursor, find, [&] {
      if (why_) reject(window, bad_record_, *std::exchange(why_, std::nullopt));
      learn();
      ++record_count;
    });
  }

  void finish() override { builder_.reset(); }

  JsonShape shape;

 private:
  /// Empty if the record is to be left out.
  std::string_view checked_record(const TextWindow& window, JsonCursor& cursor) {
    const std::string_view rest = window.text().substr(cursor.position() - window.text().data());
    std::string_view record;
    why_.reset();
    try {
      record = cursor.value();
      check_encoding(window, record);
      if (builder_) {
        Vector row;
        cursor.move_to(record.data());
        builder_->clear();
        builder_->add(cursor, 0);
        builder_->read_all(window, cursor, 1, row);
      }
      return record;
    } catch (const BadRecord& why) {
      // After a malformed record, only a line break says where the next one starts.
      if (record.empty() && file_.is_array()) throw;
      bad_record_ = record.empty() ? rest.substr(0, rest.find('\n')) : record;
      why_ = why;
      cursor.move_to(bad_record_.data() + bad_record_.size());
      if (const size_t comma = rest.find_first_not_of(" \t\r\n", bad_record_.size());
          file_.is_array() && comma < rest.size() && rest[comma] == ',')
        bad_record_ = rest.substr(0, comma + 1);
      return {};
    }
  }

  const JsonFile& file_;
  bool ignores_errors_;
  bool is_given_;
  std::optional<JsonBuilder> builder_;
  /// Of the record that has just been found bad.
  std::optional<BadRecord> why_;
  std::string_view bad_record_;
};

class JsonFileReader final : public FormatReader {
 public:
  void infer(const InferenceInput& input) override {
    const ReadOptions& options = reading_->options = input.options;
    std::vector<std::shared_ptr<JsonFile>> files(input.files.size());
    input.access.for_each(input.files, files.size(),
                          [&](size_t i) { files[i] = open_file(input.files[i], input.access); });
    std::vector<TextFile*> texts;
    for (const auto& file : files) texts.push_back(file.get());

    const JsonRules rules(options);
    JsonColumn& root = reading_->root;
    const bool is_given = !options.columns.empty();
    const bool is_whole_value = options.columns.size() == 1 && options.json.has_records == false;
    if (is_given) {
      const LogicalType type =
          is_whole_value ? options.columns[0].type : LogicalType::structure(options.columns);
      root = JsonColumn::of_type("", type, options.conventions);
    }
    JsonShape shape(rules);
    const auto make_surveyor = [&](size_t i) {
      return std::make_unique<JsonSurveyor>(*files[i], options, rules, is_given ? &root : nullptr);
    };
    for (const auto& parts : survey(input, texts, make_surveyor)) {
      for (const auto& part : parts) shape.add(static_cast<const JsonSurveyor&>(*part).shape);
    }
    for (const auto& file : files) {
      is_guess_ |= !file->is_surveyed();
      files_.emplace(file->input->path(), file);
    }
    is_guess_ |= input.has_more_files;
    const bool has_rejects =
        std::ranges::any_of(files, [](const auto& file) { return !file->holes.empty(); });
    // Other records may have columns. If there are none, the one column has no values.
    if (!is_given && shape.is_empty() && (is_guess_ || has_rejects)) return;
    if (!is_given) root = shape.column("", is_guess_, {}, numeric_texts_);

    const bool is_struct = root.type.id() == TypeId::Struct;
    if (options.json.has_records == true && !is_struct && !shape.is_empty())
      fail(ErrorKind::InvalidInput, "The records of '{}' are not all objects with keys. Use records = false",
           input.files[0].path);
    reading_->has_records = is_struct && options.json.has_records != false;
    fields_ = reading_->has_records
                  ? std::vector(root.type.children().begin(), root.type.children().end())
                  : std::vector<Field>{{is_whole_value ? options.columns[0].name : "json", root.type}};
    for (NumericText& text : numeric_texts_) {
      if (!reading_->has_records) text.path.insert(text.path.begin(), "json");
    }
  }

  TablePtr open(const FileEntry& entry, FileAccess& access) const override {
    const auto known = files_.find(entry.path);
    const std::shared_ptr<const JsonFile> file =
        known != files_.end() ? known->second : open_file(entry, access);
    return make_text_file_table(file, fields_, is_guess_,
                                [file, reading = reading_](std::span<const size_t> columns) {
                                  return make_json_parser(*file, reading->root, reading->has_records, columns,
                                                          reading->options.conventions);
                                });
  }

  void serialize(Archive& archive) override {
    archive(fields_, is_guess_, reading_->options, reading_->root, reading_->has_records);
  }

  std::string serialize_file(const FileEntry& entry) const override {
    const auto known = files_.find(entry.path);
    return known == files_.end() ? "" : to_bytes(*known->second);
  }

  void deserialize_file(const FileEntry& entry, std::string_view bytes, FileAccess& access) override {
    const std::shared_ptr<JsonFile> file = open_file(entry, access);
    Archive archive(bytes);
    archive(*file);
    files_.emplace(entry.path, file);
  }

 private:
  struct Reading {
    ReadOptions options;
    JsonColumn root;
    bool has_records = false;
  };

  std::shared_ptr<JsonFile> open_file(const FileEntry& entry, FileAccess& access) const {
    return std::make_shared<JsonFile>(access.open_text(entry, reading_->options.encoding), reading_->options);
  }

  const std::shared_ptr<Reading> reading_ = std::make_shared<Reading>();
  std::map<std::string, std::shared_ptr<const JsonFile>> files_;
};

}  // namespace

std::unique_ptr<FormatReader> make_json_reader() { return std::make_unique<JsonFileReader>(); }

}  // namespace thresher
