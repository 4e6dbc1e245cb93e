#include "lake/deleted_positions.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "base/interrupt.h"
#include "formats/byte_cursor.h"
#include "formats/files/field_names.h"
#include "formats/parquet/parquet_table.h"
#include "kernels/take.h"
#include "scan/table_scan.h"
#include "vector/bitmap.h"

namespace thresher::lake {

namespace {

constexpr uint32_t kVectorMagic = 1'681'511'377;
constexpr uint32_t kCookieWithoutRuns = 12346;
constexpr size_t kLargestArray = 4096;

template <typename T>
void put(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

/// Cuts ascending positions where their bits above `shift` change.
std::vector<std::span<const uint64_t>> split_by_high_bits(std::span<const uint64_t> positions, int shift) {
  std::vector<std::span<const uint64_t>> parts;
  for (; !positions.empty(); positions = positions.subspan(parts.back().size())) {
    const uint64_t next = ((positions[0] >> shift) + 1) << shift;
    parts.emplace_back(positions.begin(), std::ranges::lower_bound(positions, next));
  }
  return parts;
}

/// The low halves of the positions in Roaring's portable format, without runs.
void encode_roaring(std::span<const uint64_t> positions, std::string& out) {
  using Words = std::array<uint64_t, 1024>;
  const std::vector containers = split_by_high_bits(positions, 16);
  put(kCookieWithoutRuns, out);
  put(static_cast<uint32_t>(containers.size()), out);
  for (const std::span members : containers) {
    put(static_cast<uint16_t>(members[0] >> 16), out);
    put(static_cast<uint16_t>(members.size() - 1), out);
  }
  for (size_t offset = 8 + 8 * containers.size(); const std::span members : containers) {
    put(static_cast<uint32_t>(offset), out);
    offset += members.size() <= kLargestArray ? 2 * members.size() : sizeof(Words);
  }
  for (const std::span members : containers) {
    if (members.size() <= kLargestArray) {
      for (const uint64_t member : members) put(static_cast<uint16_t>(member), out);
      continue;
    }
    Words words{};
    for (const uint64_t member : members) set_bit(words.data(), member & 0xFFFF);
    put(words, out);
  }
}

template <typename T>
T take(ByteCursor& input) {
  return load_unaligned<T>(input.take(sizeof(T)).data());
}

/// Decodes a 32-bit bitmap in Roaring's portable format, calling `add` with each member.
template <typename Add>
void decode_roaring(ByteCursor& input, const Add& add) {
  constexpr uint32_t kCookieWithRuns = 12347;
  const auto cookie = take<uint32_t>(input);
  const bool has_runs = (cookie & 0xFFFF) == kCookieWithRuns;
  expect(has_runs || cookie == kCookieWithoutRuns, "a deletion vector is not a Roaring bitmap");
  const size_t count = has_runs ? (cookie >> 16) + 1 : take<uint32_t>(input);
  const Bytes run_flags = input.take(has_runs ? (count + 7) / 8 : 0);
  ByteCursor headers(input.take(4 * count));
  if (!has_runs || count >= 4) input.take(4 * count);
  for (size_t container = 0; container < count; ++container) {
    const uint64_t base = uint64_t{take<uint16_t>(headers)} << 16;
    const size_t size = take<uint16_t>(headers) + size_t{1};
    if (has_runs && (run_flags[container / 8] >> (container % 8) & 1) != 0) {
      for (auto runs = take<uint16_t>(input); runs > 0; --runs) {
        const uint64_t first = base + take<uint16_t>(input);
        for (uint64_t member = first, last = first + take<uint16_t>(input); member <= last; ++member)
          add(member);
      }
    } else if (size <= kLargestArray) {
      for (size_t i = 0; i < size; ++i) add(base + take<uint16_t>(input));
    } else {
      for (uint64_t first = base; first < base + 0x10000; first += 64) {
        for (auto word = take<uint64_t>(input); word != 0; word &= word - 1)
          add(first + std::countr_zero(word));
      }
    }
  }
}

/// In a file, a bitmap lies between its size and its checksum, both big-endian.
std::string stored_bitmap(const DeletionVector& vector, FileAccess& access) {
  const InputFilePtr file = access.open(access.stores().look_up(vector.path));
  const std::string head = file->read_text(std::min(vector.offset, file->size()), sizeof(uint32_t));
  ByteCursor header(bytes_in(head));
  const size_t size = __builtin_bswap32(take<uint32_t>(header));
  std::string bytes = file->read_text(vector.offset + sizeof(uint32_t), size + sizeof(uint32_t));
  ByteCursor input(bytes_in(bytes));
  const uint32_t checksum = libdeflate_crc32(0, input.take(size).data(), size);
  expect(checksum == __builtin_bswap32(take<uint32_t>(input)), "a deletion vector's checksum is wrong");
  bytes.resize(size);
  return bytes;
}

using FileNumbers = std::unordered_map<std::string_view, size_t>;
using PositionsByFile = std::map<size_t, Array<uint64_t>>;

/// Scans one morsel of paths and positions, and keeps those in the wanted files.
PositionsByFile read_positions(const ScanRequest& request, size_t morsel, const FileNumbers& wanted) {
  PositionsByFile found;
  TableScan scan(request);
  scan.open(morsel);
  for (Batch batch; scan.next(batch); check_interrupt()) {
    batch = materialize(std::move(batch));
    if (batch.row_count == 0) continue;
    for (const Vector& column : batch.columns) {
      for (size_t row = 0; column.may_have_nulls() && row < batch.row_count; ++row)
        expect(!column.is_null(row), "a position delete has a NULL");
    }
    const auto* paths = batch.columns[0].values<StringView>();
    const auto* positions = batch.columns[1].values<uint64_t>();
    for (size_t first = 0, end = 0; first < batch.row_count; first = end) {
      // The rows of one path mostly refer to the same bytes, so a run's text is read only once.
      while (end < batch.row_count && std::memcmp(paths + end, paths + first, sizeof(StringView)) == 0) ++end;
      const auto target = wanted.find(paths[first].text());
      if (target == wanted.end()) continue;
      Array<uint64_t>& out = found[target->second];
      for (size_t row = first; row < end; ++row) out.push_back(positions[row]);
    }
  }
  return found;
}

}  // namespace

Array<uint64_t> decode_deletion_vector(std::string_view bitmap, uint64_t row_count) {
  ByteCursor input(bytes_in(bitmap));
  expect(take<uint32_t>(input) == kVectorMagic, "a deletion vector has an unknown format");
  Array<uint64_t> positions;
  for (auto bitmaps = take<uint64_t>(input); bitmaps > 0; --bitmaps) {
    const uint64_t base = uint64_t{take<uint32_t>(input)} << 32;
    decode_roaring(input, [&](uint64_t member) {
      expect(base + member < row_count && (positions.empty() || base + member > positions.end()[-1]),
             "a deletion vector's positions are out of order, or past the end of its file");
      positions.push_back(base + member);
    });
  }
  return positions;
}

Array<uint64_t> read_deletion_vector(const DeletionVector& vector, uint64_t row_count, FileAccess& access) {
  Array<uint64_t> positions = decode_deletion_vector(
      vector.path.empty() ? vector.inline_bytes : stored_bitmap(vector, access), row_count);
  expect(positions.size() == vector.count, "a deletion vector does not have the stated number of rows");
  return positions;
}

std::string encode_deletion_vector(std::span<const uint64_t> positions) {
  const std::vector bitmaps = split_by_high_bits(positions, 32);
  std::string bytes;
  put(kVectorMagic, bytes);
  put(uint64_t{bitmaps.size()}, bytes);
  for (const std::span members : bitmaps) {
    put(static_cast<uint32_t>(members[0] >> 32), bytes);
    encode_roaring(members, bytes);
  }
  return bytes;
}

std::string framed_deletion_vector(std::string_view bitmap) {
  std::string bytes;
  put(__builtin_bswap32(static_cast<uint32_t>(bitmap.size())), bytes);
  bytes += bitmap;
  put(__builtin_bswap32(libdeflate_crc32(0, bitmap.data(), bitmap.size())), bytes);
  return bytes;
}

std::vector<Array<uint64_t>> read_position_deletes(std::span<const DataFile> files, FileAccess& access) {
  // For each file of deletes, the data files that it applies to.
  std::map<const DataFile*, FileNumbers> targets;
  for (size_t i = 0; i < files.size(); ++i) {
    for (const auto& deletes : files[i].position_deletes)
      targets[deletes.get()].emplace(files[i].path_as_stated(), i);
  }
  std::vector<const DataFile*> sources;
  for (const auto& [source, paths] : targets) sources.push_back(source);
  std::vector<Array<uint64_t>> positions(files.size());
  if (sources.empty()) return positions;

  const FileEntry place{sources[0]->path};
  std::vector<ScanPlanPtr> plans(sources.size());
  std::vector<std::vector<size_t>> columns(sources.size());
  access.for_each({&place, 1}, sources.size(), [&](size_t source) {
    const TablePtr table =
        open_parquet(access.open_seekable(access.stores().look_up(sources[source]->path)), {});
    ScanNeeds needs;
    for (const Field& wanted : {Field{"file_path", TypeId::Varchar}, Field{"pos", TypeId::BigInt}}) {
      const std::optional<size_t> found = find_field(table->fields(), wanted.name);
      expect(found && table->fields()[*found].type.plain() == wanted.type,
             "a file of position deletes lacks its columns");
      needs.columns.push_back({columns[source].emplace_back(found.value()), 0, {.is_whole = true}});
    }
    plans[source] = table->plan_scan(needs);
  });
  std::vector<std::pair<size_t, size_t>> morsels;
  for (size_t source = 0; source < sources.size(); ++source) {
    for (size_t morsel = 0; morsel < plans[source]->morsel_count(); ++morsel)
      morsels.emplace_back(source, morsel);
  }
  std::vector<PositionsByFile> found(morsels.size());
  access.for_each({&place, 1}, morsels.size(), [&](size_t i) {
    const auto [source, morsel] = morsels[i];
    found[i] = read_positions({.source = plans[source], .fields = columns[source], .output = {0, 1}}, morsel,
                              targets.at(sources[source]));
  });
  for (PositionsByFile& some : found) {
    for (const auto& [file, more] : std::exchange(some, {})) {
      positions[file].resize(positions[file].size() + more.size());
      std::ranges::copy(more, positions[file].end() - more.size());
    }
  }
  for (Array<uint64_t>& each : positions) {
    if (!std::ranges::is_sorted(each)) std::ranges::sort(each);
    each.resize(std::ranges::unique(each).begin() - each.begin());
  }
  return positions;
}

}  // namespace thresher::lake
