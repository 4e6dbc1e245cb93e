#pragma once

#include <unordered_map>

#include "storage/file/extent_writer.h"

namespace thresher::file {

/// A sequence of links, stored as a tree whose nodes end where the hash of a link says. So a version that
/// replaces, adds or removes a few links shares all but a path or two with the version before.
class LinkList {
 public:
  LinkList() = default;
  static LinkList read(const Disk& disk, const Link& link);
  /// Writes only the nodes that `previous` lacks. `placement` is that of the top node.
  static LinkList write(ExtentWriter& writer, std::vector<Link> items, const LinkList& previous,
                        Placement placement);

  const Link& link() const { return link_; }
  const std::vector<Link>& items() const { return items_; }

 private:
  /// `level` is absent for the top node.
  void read_level(const Disk& disk, const Link& link, std::optional<uint64_t> level);

  Link link_;
  std::vector<Link> items_;
  /// The nodes below the top, by their bytes.
  std::unordered_map<std::string, Link> nodes_;
};

}  // namespace thresher::file
