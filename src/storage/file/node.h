#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "formats/byte_cursor.h"
#include "storage/file/disk.h"

// A database file is a graph of nodes and leaves, as docs/format.md specifies. What reads them throws
// `Corruption` for bytes that are not as they were written.

namespace thresher::file {

/// Extents start on these, so that no write touches a sector that is in use.
inline constexpr uint64_t kBlockBytes = 4096;

inline uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

uint64_t checksum_of(std::string_view bytes);

/// Refers to a node or a leaf in an extent, or holds a small one itself.
struct Link {
  /// Zero if `bytes` has the contents.
  uint64_t offset = 0;
  uint64_t stored_size = 0;
  uint64_t checksum = 0;
  /// The size once decompressed, or zero if the contents are not compressed.
  uint64_t full_size = 0;
  bool is_node = false;
  /// Whether the extent has a second copy, from the next block on.
  bool has_twin = false;
  std::string bytes;

  bool is_inline() const { return offset == 0; }
  Extent extent() const { return {offset, whole_blocks(stored_size) * (has_twin ? 2 : 1)}; }

  void append_to(std::string& out) const;
  static Link parse(ByteCursor& bytes);

  auto operator<=>(const Link&) const = default;
};

/// Has links that anyone can follow, and a payload that only its reader understands.
struct Node {
  std::vector<Link> links;
  std::string payload;

  void put_number(uint64_t number);
  void put_text(std::string_view text);

  std::string encode() const;
  static Node parse(Bytes bytes);
};

/// Takes a node's links and payload in the order in which they were put.
class NodeReader {
 public:
  explicit NodeReader(Node node) : node_(std::move(node)), payload_(bytes_in(node_.payload)) {}
  NodeReader(const NodeReader&) = delete;
  NodeReader& operator=(const NodeReader&) = delete;

  Link link();
  uint64_t number() { return payload_.varint(); }
  /// A number that is at most `most`.
  uint64_t number(uint64_t most);
  std::string_view text() { return text_of(payload_.take(number())); }

 private:
  Node node_;
  size_t next_link_ = 0;
  ByteCursor payload_;
};

/// Bytes in a `Buffer`.
struct Contents {
  Buffer buffer;
  size_t size = 0;

  std::string_view text() const { return {buffer.data<char>(), size}; }
};

/// The bytes that a link refers to, checked but not decompressed. `copy` 1 is the twin.
Contents read_copy(const Disk& disk, const Link& link, unsigned copy);
/// The same from whichever copy is whole.
Contents read_stored(const Disk& disk, const Link& link);
Contents read_leaf(const Disk& disk, const Link& link);
Node read_node(const Disk& disk, const Link& link);

/// `level` is zstd's. The result is empty if it would save too little to be worth a reader's time.
Contents compress_leaf(std::string_view bytes, int level);

/// Appends the links to extents among these links and within the nodes that they hold.
void collect_extents(std::span<const Link> links, std::vector<Link>& extents);

}  // namespace thresher::file
