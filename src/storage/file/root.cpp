#include "storage/file/root.h"

#include "base/error.h"

namespace thresher::file {

namespace {

constexpr std::string_view kMagic = "THRESHER";
constexpr uint32_t kFormatVersion = 1;

/// Every version starts with these fields up to `features`, so that an older engine can tell why it must
/// stop.
struct RootHeader {
  std::array<char, 8> magic;
  /// Of the bytes from `size` on.
  uint64_t checksum;
  /// With the link that follows the header.
  uint32_t size;
  uint32_t version;
  /// A bit for each addition that a reader must know. There are none yet.
  uint64_t features;
  uint64_t generation;
  uint64_t offset;
  uint64_t end;
};

static_assert(sizeof(RootHeader) == 56);
constexpr size_t kCheckedFrom = offsetof(RootHeader, size);

}  // namespace

std::string Root::encode() const {
  std::string block(sizeof(RootHeader), '\0');
  catalog.append_to(block);
  RootHeader header{.size = static_cast<uint32_t>(block.size()),
                    .version = kFormatVersion,
                    .generation = generation,
                    .offset = offset,
                    .end = end};
  std::ranges::copy(kMagic, header.magic.begin());
  std::memcpy(block.data(), &header, sizeof(header));
  header.checksum = checksum_of(std::string_view(block).substr(kCheckedFrom));
  std::memcpy(block.data(), &header, sizeof(header));
  block.resize(kBlockBytes);
  return block;
}

std::optional<Root> Root::parse(std::string_view block, const std::string& path) {
  if (block.size() < sizeof(RootHeader) || !block.starts_with(kMagic)) return std::nullopt;
  const auto header = load_unaligned<RootHeader>(block.data());
  if (header.size < sizeof(header) || header.size > block.size()) return std::nullopt;
  block = block.substr(0, header.size);
  if (checksum_of(block.substr(kCheckedFrom)) != header.checksum) return std::nullopt;
  if (header.version != kFormatVersion || header.features != 0) {
    fail(
        ErrorKind::IO,
        "The database '{}' needs a newer version of Thresher: it has format {} with features {:#x}, and this "
        "version reads format {}",
        path, header.version, header.features, kFormatVersion);
  }
  try {
    ByteCursor link(bytes_in(block.substr(sizeof(header))));
    return Root{header.generation, header.offset, header.end, Link::parse(link)};
  } catch (const Corruption&) {
    return std::nullopt;
  }
}

Slots Slots::read(const Disk& disk) {
  std::array<char, kBytes + 1> buffer;
  const std::string_view start(buffer.data(), disk.read(0, buffer.size(), buffer.data()));
  Slots slots{.is_blank = start.size() <= kBytes && start.find_first_not_of('\0') == start.npos};
  for (size_t slot = 0; slot < 2 && slot * kBlockBytes < start.size(); ++slot) {
    const std::string_view block = start.substr(slot * kBlockBytes, kBlockBytes);
    slots.has_magic |= block.starts_with(kMagic);
    slots.roots[slot] = Root::parse(block, disk.path());
  }
  return slots;
}

size_t Slots::newest(const Disk& disk) const {
  if (roots[0] || roots[1])
    return !roots[0] || (roots[1] && roots[1]->generation > roots[0]->generation) ? 1 : 0;
  if (!has_magic) {
    fail(ErrorKind::IO, "'{}' is not a Thresher database{}", disk.path(),
         disk.size() == 0 ? ": it is empty" : "");
  }
  if (disk.size() < kBytes) fail(ErrorKind::IO, "The database '{}' is cut short", disk.path());
  fail(ErrorKind::IO, "The database '{}' is damaged: neither copy of its root is whole", disk.path());
}

}  // namespace thresher::file
