#include "storage/file/extent_writer.h"

#include "base/interrupt.h"

namespace thresher::file {

bool ExtentWriter::can_link(const Link& link) const {
  const std::lock_guard lock(mutex_);
  return space_.reach(link).has_value();
}

Link ExtentWriter::put_leaf(std::string_view bytes, Placement placement) {
  const Contents compressed = compress_leaf(bytes, placement.compression_level);
  return compressed.buffer ? put({.full_size = bytes.size()}, compressed.text(), {}, placement)
                           : put({}, bytes, {}, placement);
}

Link ExtentWriter::put_node(const Node& node, Placement placement) {
  return put({.is_node = true}, node.encode(), node.links, placement);
}

Link ExtentWriter::put(Link link, std::string_view stored, std::span<const Link> links, Placement placement) {
  link.stored_size = stored.size();
  if (stored.size() <= placement.most_inline_bytes) {
    link.bytes = stored;
    return link;
  }
  link.has_twin = placement.has_twin;
  link.checksum = checksum_of(stored);
  std::unique_lock lock(mutex_);
  link.offset = space_.allocate(link.extent().size).value_or(0);
  lock.unlock();
  write(link, stored, links);
  return link;
}

void ExtentWriter::write(const Link& link, std::string_view stored, std::span<const Link> links) {
  // A block that is written in part would first be read.
  const size_t whole = stored.size() / kBlockBytes * kBlockBytes;
  std::string last(stored.substr(whole));
  last.resize(whole_blocks(last.size()));
  const Extent extent = link.extent();
  for (uint64_t start = extent.offset; start < extent.offset + extent.size; start += whole + last.size()) {
    if (whole > 0) disk_.write(start, stored.substr(0, whole));
    if (!last.empty()) disk_.write(start + whole, last);
  }
  const std::lock_guard lock(mutex_);
  space_.add(link, links);
}

Link ExtentWriter::move_forward(const Link& link) {
  return move_below(link, space_.end() - space_.holes().bytes());
}

Link ExtentWriter::move_below(const Link& link, uint64_t limit) {
  if (space_.reach(link) <= limit) return link;
  if (const auto known = moved_.find(link); known != moved_.end()) return known->second;
  check_interrupt();
  Node node;
  if (link.is_node) {
    node = read_node(disk_, link);
    bool has_changed = false;
    for (Link& child : node.links) {
      Link moved = move_below(child, limit);
      has_changed |= moved != child;
      child = std::move(moved);
    }
    // Lower offsets take no more bytes, but a node that had to be written again may have a higher one.
    constexpr size_t kGrowth = 64;
    if (has_changed)
      return moved_[link] = put_node(
                 node, link.is_inline()
                           ? Placement{std::min(link.stored_size + kGrowth, Root::kMostInlineBytes), true}
                           : Placement{0, link.has_twin});
  }
  Link moved = link;
  if (!link.is_inline() && link.offset + link.extent().size > limit) {
    moved.offset = space_.allocate(link.extent().size, link.offset).value_or(link.offset);
    if (moved.offset != link.offset) write(moved, read_stored(disk_, link).text(), node.links);
  }
  return moved_[link] = moved;
}

}  // namespace thresher::file
