#include "io/files/file_recipe.h"

#include <algorithm>

#include "base/error.h"
#include "io/files/file_access.h"
#include "io/files/spool.h"
#include "io/recipe.h"
#include "types/archive.h"

namespace thresher {
namespace {

/// Some of a file, for another process to read.
struct FilePart {
  ChosenFile file;
  std::string findings;
  /// By these, a reader tells that the file is not the one that was planned for.
  uint64_t size = 0;
  size_t morsel_count = 0;
  /// Absent for the whole file.
  std::optional<std::vector<size_t>> morsels;

  void describe(Archive& archive) {
    archive(file.entry, file.path_values, findings, size, morsel_count, morsels);
  }
};

struct FileRecipe {
  std::string name;
  FileLayout layout;
  std::vector<FilePart> parts;

  void describe(Archive& archive) { archive(name, layout, parts); }
};

/// Has the place of a file in a plan, and a guess at its rows.
class UnopenedFile final : public TableSource {
 public:
  UnopenedFile(std::string path, uint64_t size, std::vector<Field> fields)
      : path_(std::move(path)), size_(size), fields_(std::move(fields)) {}

  std::string name() const override { return path_; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return 1; }
  uint64_t morsel_rows(size_t /*morsel*/) const override {
    constexpr uint64_t kCompressedBytesPerValue = 3;
    return size_ / (kCompressedBytesPerValue * fields_.size()) + 1;
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> /*columns*/) const override {
    fail(ErrorKind::Internal, "'{}' is for another process to read", path_);
  }

 private:
  std::string path_;
  uint64_t size_;
  std::vector<Field> fields_;
};

class DivisibleFiles final : public FileUnion {
 public:
  /// `whole` has a part for each member.
  DivisibleFiles(FileRecipe whole, std::vector<UnionMember> members)
      : FileUnion(whole.name, whole.layout.fields, std::move(members)), whole_(std::move(whole)) {}

  bool has_recipe() const override { return true; }
  bool is_readable_here() const override {
    return std::ranges::all_of(whole_.parts, [](const FilePart& part) { return part.morsels.has_value(); });
  }

  std::string recipe(std::span<const size_t> morsels) const override {
    FileRecipe recipe{whole_.name, whole_.layout};
    size_t last_member = SIZE_MAX;
    for (const size_t morsel : morsels) {
      const auto [member, place] = locate(morsel);
      if (std::exchange(last_member, member) != member) recipe.parts.push_back(whole_.parts[member]);
      if (auto& chosen = recipe.parts.back().morsels) chosen->push_back(place);
    }
    return to_bytes(RecipeKind::Files) + to_bytes(recipe);
  }

 private:
  FileRecipe whole_;
};

/// Opens its files when it is narrowed.
class FollowedRecipe final : public TableSource {
 public:
  FollowedRecipe(Archive& archive, FileAccess& access) : access_(access) { archive(recipe_); }

  std::string name() const override { return recipe_.name; }
  const std::vector<Field>& fields() const override { return recipe_.layout.fields; }
  size_t morsel_count() const override { return 0; }
  uint64_t morsel_rows(size_t /*morsel*/) const override { return 0; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> /*columns*/) const override {
    fail(ErrorKind::Internal, "'{}' is scanned before its files are opened", name());
  }

  TableSourcePtr narrowed(const ScanNeeds& needs) const override {
    const std::vector<FilePart>& parts = recipe_.parts;
    std::vector<UnionMember> members(parts.size());
    if (!parts.empty()) {
      const std::span first(&parts[0].file.entry, 1);
      access_.for_each(first, 1, [&](size_t /*index*/) {
        for (const FilePart& part : parts) {
          if (!part.findings.empty())
            recipe_.layout.format->adopt_findings(part.file.entry, part.findings, access_);
        }
      });
      access_.for_each(first, parts.size(), [&](size_t i) { members[i] = open(parts[i], needs); });
    }
    return std::make_shared<FileUnion>(name(), fields(), std::move(members));
  }

 private:
  UnionMember open(const FilePart& part, const ScanNeeds& needs) const {
    UnionMember member = recipe_.layout.open(part.file.entry, part.file.path_values, needs, access_);
    const size_t count = member.source->morsel_count();
    if (access_.open(part.file.entry)->size() != part.size || (part.morsels && count != part.morsel_count)) {
      fail(ErrorKind::IO,
           "Cannot read '{}': it has changed since the query started, or is another file on this node",
           part.file.entry.path);
    }
    member.morsels = part.morsels;
    if (part.morsels && part.morsels->back() + 1 < count)
      member.source->stop_before(part.morsels->back() + 1);
    return member;
  }

  FileRecipe recipe_;
  FileAccess& access_;
};

}  // namespace

std::shared_ptr<const FileUnion> open_for_recipes(std::string name, const FileLayout& layout,
                                                  std::vector<ChosenFile> files, const std::string& encoding,
                                                  const ScanNeeds& needs, FileAccess& access) {
  const bool is_text = layout.kind == FileKind::Csv || layout.kind == FileKind::Json;
  FileRecipe whole{std::move(name), layout, std::vector<FilePart>(files.size())};
  std::vector<UnionMember> members(files.size());
  const auto open = [&](size_t i) {
    const auto& [entry, path_values] = files[i];
    const InputFilePtr input = access.open(entry);
    whole.parts[i] = {files[i], layout.format->findings(entry), input->size()};
    if (is_text && (!encoding.empty() || is_compressed(*input))) {
      members[i].source = std::make_shared<UnopenedFile>(entry.path, input->size(), layout.fields);
      for (size_t field = 0; field < layout.fields.size(); ++field) members[i].columns.emplace_back(field);
      return;
    }
    members[i] = layout.open(entry, path_values, needs, access);
    whole.parts[i].morsel_count = members[i].source->morsel_count();
    whole.parts[i].morsels.emplace();
  };
  if (!files.empty()) access.for_each({&files[0].entry, 1}, files.size(), open);
  return std::make_shared<DivisibleFiles>(std::move(whole), std::move(members));
}

TableSourcePtr follow_file_recipe(Archive& archive, FileAccess& access) {
  return std::make_shared<FollowedRecipe>(archive, access);
}

}  // namespace thresher
