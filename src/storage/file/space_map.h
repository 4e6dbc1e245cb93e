#pragma once

#include <map>
#include <utility>

#include "storage/file/root.h"

namespace thresher::file {

/// Which parts of the file a writer may use: those that none of the roots it holds can reach. The file has no
/// list of them, so none can leak. A writer learns them by following the links from each root once, and from
/// then on counts references. If any call throws, the map is of no further use.
class SpaceMap {
 public:
  /// Holds exactly these roots from now on. It reads the nodes that it has not seen.
  void hold(const Disk& disk, std::span<const Root> roots);
  size_t root_count() const { return roots_.size(); }

  /// Where the extents end that the link reaches, or nothing unless they are all in use.
  std::optional<uint64_t> reach(const Link& link) const;
  /// Takes whole blocks, as near to the start of the file as it can. Nothing if they would start past
  /// `limit`.
  std::optional<uint64_t> allocate(uint64_t bytes, uint64_t limit = UINT64_MAX);
  /// Notes an extent that has been allocated, and the links of its node, which are all in use.
  void add(const Link& link, std::span<const Link> links);
  /// Holds a root that has been allocated too, and frees the added extents that it does not reach.
  void add_root(const Root& root);

  /// Where the last extent in use ends.
  uint64_t end() const { return end_; }
  const ExtentSet& holes() const { return holes_; }
  /// The bytes that have become free since the last call. On the first, a previous writer may have left any.
  uint64_t take_freed_bytes() { return std::exchange(freed_bytes_, 0); }

 private:
  /// An offset and a checksum. The offset alone is not enough, since other writers reuse it.
  using Key = std::pair<uint64_t, uint64_t>;
  struct Use {
    uint64_t bytes = 0;
    uint64_t reach = 0;
    uint32_t references = 0;
    /// Whether its links cannot be read. Any part of the file may then be in use.
    bool is_damaged = false;
    std::vector<Key> children;
  };

  static Key key_of(const Root& root) { return {root.offset, root.generation}; }
  /// Notes an extent with these links. With a `disk`, it reads the nodes among them that are unknown.
  Use& insert(Key key, uint64_t bytes, std::span<const Link> links, const Disk* disk, int depth = 0);
  Use& find_or_read(const Link& link, const Disk* disk, int depth);
  void release(const Key& key, bool frees_space);
  /// Derives the holes from the extents in use, which may overlap.
  void find_holes(uint64_t file_size);

  std::map<Key, Use> uses_;
  /// For each root, whether this map has seen it being written. Another may be the leftover of a reader that
  /// is about to retry, with extents that have since been reused.
  std::map<Key, bool> roots_;
  std::vector<Key> added_;
  size_t damaged_count_ = 0;
  ExtentSet holes_;
  uint64_t end_ = Slots::kBytes;
  uint64_t freed_bytes_ = uint64_t{1} << 62;
};

}  // namespace thresher::file
