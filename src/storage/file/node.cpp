#include "storage/file/node.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include "formats/codecs/block_decompressor.h"

namespace thresher::file {

namespace {

// The flags of a link.
constexpr uint8_t kInExtent = 1;
constexpr uint8_t kIsNode = 2;
constexpr uint8_t kCompressed = 4;
constexpr uint8_t kHasTwin = 8;
constexpr uint8_t kAllFlags = 15;

/// No offset or size of a real file comes near it, and sums of two do not overflow.
constexpr uint64_t kLargestOffset = uint64_t{1} << 60;

void append_number(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

}  // namespace

uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void Link::append_to(std::string& out) const {
  out += static_cast<char>((is_inline() ? 0 : kInExtent) | (is_node ? kIsNode : 0) |
                           (full_size > 0 ? kCompressed : 0) | (has_twin ? kHasTwin : 0));
  if (full_size > 0) append_number(full_size, out);
  append_number(stored_size, out);
  if (is_inline()) {
    out += bytes;
    return;
  }
  append_number(offset / kBlockBytes, out);
  out.append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
}

Link Link::parse(ByteCursor& bytes) {
  const uint8_t flags = bytes.byte();
  expect(flags <= kAllFlags, "a link has unknown flags");
  Link link{.is_node = (flags & kIsNode) != 0, .has_twin = (flags & kHasTwin) != 0};
  if ((flags & kCompressed) != 0) link.full_size = bytes.varint();
  link.stored_size = bytes.varint();
  if ((flags & kInExtent) == 0) {
    link.bytes = text_of(bytes.take(link.stored_size));
    return link;
  }
  const uint64_t block = bytes.varint();
  expect(block >= 2 && block < kLargestOffset / kBlockBytes && link.stored_size < kLargestOffset,
         "a link points outside the file");
  link.offset = block * kBlockBytes;
  link.checksum = load_unaligned<uint64_t>(bytes.take(sizeof(uint64_t)).data());
  return link;
}

void Node::put_number(uint64_t number) { append_number(number, payload); }

void Node::put_text(std::string_view text) {
  put_number(text.size());
  payload += text;
}

std::string Node::encode() const {
  std::string bytes;
  append_number(links.size(), bytes);
  for (const Link& link : links) link.append_to(bytes);
  return bytes += payload;
}

Node Node::parse(Bytes bytes) {
  ByteCursor cursor(bytes);
  Node node;
  for (uint64_t count = cursor.varint(); count > 0; --count) node.links.push_back(Link::parse(cursor));
  node.payload = text_of(cursor.rest());
  return node;
}

Link NodeReader::link() {
  expect(next_link_ < node_.links.size(), "a node has too few links");
  return std::move(node_.links[next_link_++]);
}

uint64_t NodeReader::number(uint64_t most) {
  const uint64_t value = number();
  expect(value <= most, "a number is out of range");
  return value;
}

Contents read_copy(const Disk& disk, const Link& link, unsigned copy) {
  Contents stored{Buffer(link.stored_size), link.stored_size};
  if (link.is_inline()) {
    std::ranges::copy(link.bytes, stored.buffer.data<char>());
    return stored;
  }
  const uint64_t offset = link.offset + copy * whole_blocks(link.stored_size);
  if (disk.read(offset, stored.size, stored.buffer.data()) < stored.size)
    throw Corruption(fmt::format("the file ends within the {} bytes at offset {}", stored.size, offset));
  if (checksum_of(stored.text()) != link.checksum)
    throw Corruption(
        fmt::format("the {} bytes at offset {} do not match their checksum", stored.size, offset));
  return stored;
}

Contents read_stored(const Disk& disk, const Link& link) {
  try {
    return read_copy(disk, link, 0);
  } catch (const Corruption&) {
    if (!link.has_twin) throw;
    return read_copy(disk, link, 1);
  }
}

Contents read_leaf(const Disk& disk, const Link& link) {
  expect(!link.is_node, "a node is where a leaf should be");
  Contents stored = read_stored(disk, link);
  if (link.full_size == 0) return stored;
  thread_local BlockDecompressor decompressor;
  return {decompressor.decompress(BlockCodec::Zstd, bytes_in(stored.text()), link.full_size), link.full_size};
}

Node read_node(const Disk& disk, const Link& link) {
  expect(link.is_node, "a leaf is where a node should be");
  return Node::parse(bytes_in(link.is_inline() ? link.bytes : read_stored(disk, link).text()));
}

Contents compress_leaf(std::string_view bytes, int level) {
  constexpr size_t kFewestBytes = 200;
  constexpr size_t kBytesPerSavedByte = 8;
  if (bytes.size() < kFewestBytes) return {};
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  // zstd gives up once its output is full.
  const size_t most_bytes = bytes.size() - bytes.size() / kBytesPerSavedByte;
  Buffer out(most_bytes);
  const size_t size =
      ZSTD_compressCCtx(context.get(), out.data(), most_bytes, bytes.data(), bytes.size(), level);
  return ZSTD_isError(size) != 0 ? Contents() : Contents{std::move(out), size};
}

void collect_extents(std::span<const Link> links, std::vector<Link>& extents) {
  for (const Link& link : links) {
    if (!link.is_inline()) {
      extents.push_back(link);
    } else if (link.is_node) {
      collect_extents(Node::parse(bytes_in(link.bytes)).links, extents);
    }
  }
}

}  // namespace thresher::file
