// Reads damaged copies of files in binary formats, and of deletion vectors: file_fuzzer ROUNDS SEED FOLDER...
//
// Each copy must give values, or an error that names it. The sanitizers see the rest. A copy is made from the
// seed, the file's name and the round alone, so the same command reproduces a failure.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "base/error.h"
#include "base/memory_budget.h"
#include "base/memory_manager.h"
#include "formats/arrow/ipc_table.h"
#include "formats/avro/avro_table.h"
#include "formats/files/spool.h"
#include "formats/parquet/footer_tables.h"
#include "formats/parquet/parquet_table.h"
#include "lake/deleted_positions.h"
#include "scan/scan_needs.h"
#include "types/value_text.h"

namespace thresher {
namespace {

using Random = std::mt19937_64;

class FileInMemory final : public InputFile {
 public:
  FileInMemory(std::string path, std::string bytes)
      : InputFile(std::move(path), bytes.size()), bytes_(std::move(bytes)) {}

  void read(uint64_t offset, size_t count, void* out) const override {
    if (offset > size_ || count > size_ - offset)
      fail(ErrorKind::IO, "Cannot read '{}': it is truncated", path_);
    if (count > 0) std::memcpy(out, &bytes_[offset], count);
  }

 private:
  std::string bytes_;
};

std::string damaged(std::string bytes, Random& random) {
  constexpr std::string_view kTelling("\x00\x01\x02\x03\x04\x08\x10\x15\x19\x1C\x7F\x80\xFE\xFF", 14);
  // Metadata is at one end of a file or the other, and a change there reaches the most code.
  const size_t reach = random() % 2 == 0 ? bytes.size() : 1 + random() % bytes.size();
  const bool is_from_end = random() % 2 == 0;
  for (size_t left = 1 + random() % 3; left > 0; --left) {
    const size_t place = is_from_end ? bytes.size() - 1 - random() % reach : random() % reach;
    const size_t run = std::min<size_t>(1 + random() % 8, bytes.size() - place);
    char& byte = bytes[place];
    switch (random() % 8) {
      case 0: byte = static_cast<char>(random()); break;
      case 1: byte = static_cast<char>(byte ^ 1 << random() % 8); break;
      case 2: byte = static_cast<char>(byte + 1); break;
      case 3: byte = static_cast<char>(byte - 2); break;
      case 4: std::fill_n(&byte, run, kTelling[random() % kTelling.size()]); break;
      case 5: std::memmove(&byte, &bytes[random() % (bytes.size() - run + 1)], run); break;
      default: byte = kTelling[random() % kTelling.size()];
    }
  }
  if (random() % 32 == 0) bytes.resize(random() % bytes.size());
  return bytes;
}

/// Looks at every byte that a value refers to, but only at the ends of a long list.
void touch(const Vector& values, size_t row) {
  constexpr size_t kMostItems = 16;
  if (values.is_null(row)) return;
  if (!values.type().is_nested()) {
    value_text(values.value_at(row));
    return;
  }
  const NestedEntry entry = values.at<NestedEntry>(row);
  if (values.type().id() == TypeId::Union) return touch(values.children()[entry.member], entry.row);
  if (values.type().id() == TypeId::Struct) {
    for (const Vector& field : values.children()) touch(field, entry.row);
    return;
  }
  for (size_t item = 0; item < std::min<size_t>(entry.length, kMostItems); ++item)
    touch(values.children()[0], entry.row + (item % 2 == 0 ? item / 2 : entry.length - 1 - item / 2));
}

/// Reads one row in `stride`. A file may claim any number of rows that take no bytes, so it stops early.
void read_rows(const MorselSource& source, size_t column_count, size_t stride) {
  constexpr size_t kMostWindows = 64;
  const size_t window = stride == 1 ? kBatchCapacity : 100;
  std::vector<size_t> columns;
  while (columns.size() < column_count) columns.push_back(columns.size());
  const std::unique_ptr<MorselReader> reader = source.make_reader(columns);
  Vector values;
  for (size_t morsel = 0, windows = 0; morsel < source.morsel_count() && windows < kMostWindows; ++morsel) {
    for (const size_t column : columns) source.statistics(morsel, column);
    reader->open(morsel);
    for (uint64_t row = 0; const auto range = reader->next_range(row, source.morsel_rows(morsel));) {
      for (row = range->begin; row < range->end;) {
        if (++windows > kMostWindows) return;
        const size_t count = std::min<uint64_t>(window, range->end - row);
        std::vector<uint32_t> wanted;
        for (size_t position = (count - 1) % stride; position < count; position += stride)
          wanted.push_back(position);
        const size_t wanted_count = wanted.size();
        wanted.resize(wanted_count + Buffer::kPadding);
        for (size_t slot = 0; slot < column_count; ++slot) {
          reader->read(slot, row, count, {wanted.data(), wanted_count}, values);
          for (size_t i = 0; i < wanted_count; ++i) touch(values, wanted[i]);
        }
        row += count;
      }
    }
  }
}

/// A filter on the first column makes a scan of Parquet consult the Bloom filters and the page indexes.
void scan(const Table& table, bool is_filtered, size_t stride) {
  ScanNeeds needs = ScanNeeds::all_of(table.fields().size());
  if (const LogicalType& type = table.fields()[0].type; is_filtered && type.is_integer()) {
    needs.columns[0].id = 1;
    needs.filters = {
        make_compare(Comparison::Equal, make_column(1, type), make_constant(Value::integer(type, 77)))};
  }
  read_rows(*table.plan_scan(needs), table.fields().size(), stride);
}

void read_file(const InputFilePtr& file, size_t round) {
  const size_t stride = round % 2 == 0 ? 1 : 41;
  if (file->path().ends_with(".parquet")) {
    for (const PerFileRows& rows :
         {parquet_footer_rows("parquet_schema"), parquet_footer_rows("parquet_metadata"),
          parquet_footer_rows("parquet_kv_metadata"), parquet_footer_rows("parquet_file_metadata")}) {
      if (round % 5 == 0) read_rows(*rows.open(file), rows.fields.size(), 1);
    }
    scan(*open_parquet(file, {.numbers_rows = true}), round % 3 == 2, stride);
  } else if (file->path().ends_with(".gz") || file->path().ends_with(".zst")) {
    const InputFilePtr text = decompressed(file);
    text->read_text(0, text->size());
  } else if (file->path().ends_with(".avro")) {
    scan(*open_avro(file).table, false, stride);
  } else if (file->path().ends_with(".bitmap")) {
    constexpr uint64_t kRowCount = 1 << 20;
    lake::naming_table(file->path(),
                       [&] { lake::decode_deletion_vector(file->read_text(0, file->size()), kRowCount); });
  } else {
    scan(*open_arrow_ipc(file), false, stride);
  }
}

/// Returns how many of the copies were refused. The first is not damaged, and must be read.
size_t fuzz(const std::filesystem::path& path, size_t rounds, const std::string& seed) {
  std::ostringstream whole;
  whole << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string name = path.filename();
  size_t refused = 0;
  for (size_t round = 0; round < rounds; ++round) {
    Random random(std::hash<std::string>()(fmt::format("{} {} {}", seed, name, round)));
    try {
      read_file(std::make_shared<FileInMemory>(name, round == 0 ? whole.str() : damaged(whole.str(), random)),
                round);
    } catch (const Error& error) {
      const bool is_clear = error.kind() == ErrorKind::OutOfMemory ||
                            std::string_view(error.what()).find(name) != std::string_view::npos;
      if (round == 0 || error.kind() == ErrorKind::Internal || !is_clear)
        throw std::runtime_error(fmt::format("round {}: {}", round, error.what()));
      ++refused;
    }
  }
  return refused;
}

int run(std::span<char*> arguments) {
  constexpr size_t kMemoryLimit = 200 << 20;
  const auto database = std::make_shared<MemoryBudget>();
  database->manager().set_limit(kMemoryLimit);
  const MemoryBudget::Scope scope(std::make_shared<MemoryBudget>(database));
  const size_t rounds = std::stoul(arguments[0]);
  size_t files = 0;
  size_t refused = 0;
  size_t failures = 0;
  for (const char* folder : arguments.subspan(2)) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      ++files;
      try {
        refused += fuzz(entry.path(), rounds, arguments[1]);
      } catch (const std::exception& failure) {
        fmt::print("{}: {}\n", entry.path().native(), failure.what());
        ++failures;
      }
    }
  }
  fmt::print("{} copies of {} files: {} were refused, and {} files failed\n", files * rounds, files, refused,
             failures);
  return failures == 0 && refused > 0 ? 0 : 1;
}

}  // namespace
}  // namespace thresher

int main(int count, char** arguments) {
  if (count >= 4) return thresher::run({arguments + 1, arguments + count});
  fmt::print(stderr, "Usage: file_fuzzer ROUNDS SEED FOLDER...\n");
  return 2;
}
