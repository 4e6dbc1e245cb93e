#pragma once

#include <map>
#include <mutex>

#include "storage/file/space_map.h"

namespace thresher::file {

/// How a node or a leaf is to be stored.
struct Placement {
  /// Up to so many bytes stay in the link.
  size_t most_inline_bytes = 0;
  /// For what other tables cannot be found without.
  bool has_twin = false;
  int compression_level = 1;
};

/// Writes the extents of one commit into free space. Thread-safe.
class ExtentWriter {
 public:
  ExtentWriter(Disk& disk, SpaceMap& space) : disk_(disk), space_(space) {}

  /// Whether what the link refers to is in use, so that a new node may have the link.
  bool can_link(const Link& link) const;

  /// It compresses the bytes, if that pays.
  Link put_leaf(std::string_view bytes, Placement placement);
  Link put_node(const Node& node, Placement placement);

  /// Moves the extents that the link reaches from the end of the file into its holes, and returns the link
  /// that leads to the same contents. Not thread-safe.
  Link move_forward(const Link& link);

 private:
  /// `link` lacks only the place.
  Link put(Link link, std::string_view stored, std::span<const Link> links, Placement placement);
  void write(const Link& link, std::string_view stored, std::span<const Link> links);
  Link move_below(const Link& link, uint64_t limit);

  Disk& disk_;
  /// Guarded by `mutex_`.
  SpaceMap& space_;
  mutable std::mutex mutex_;
  std::map<Link, Link> moved_;
};

}  // namespace thresher::file
