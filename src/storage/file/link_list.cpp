#include "storage/file/link_list.h"

namespace thresher::file {

namespace {

constexpr size_t kUsualFanOut = 32;
constexpr size_t kLargestFanOut = 4 * kUsualFanOut;
constexpr uint64_t kMostListLevels = 40;

Node list_node(std::span<const Link> links, uint64_t level) {
  Node node{{links.begin(), links.end()}};
  node.put_number(level);
  return node;
}

bool ends_node(const Link& link, size_t links_so_far) {
  const uint64_t hash = link.is_inline() ? checksum_of(link.bytes) : link.checksum;
  return links_so_far == kLargestFanOut || (links_so_far > 1 && hash % kUsualFanOut == 0);
}

}  // namespace

LinkList LinkList::read(const Disk& disk, const Link& link) {
  LinkList list;
  list.link_ = link;
  list.read_level(disk, link, std::nullopt);
  return list;
}

void LinkList::read_level(const Disk& disk, const Link& link, std::optional<uint64_t> level) {
  Node node = read_node(disk, link);
  const uint64_t stated = ByteCursor(bytes_in(node.payload)).varint();
  expect(stated == level.value_or(stated) && stated < kMostListLevels, "a list's node has the wrong level");
  if (level) nodes_.emplace(node.encode(), link);
  for (Link& child : node.links) {
    if (stated == 0) {
      items_.push_back(std::move(child));
    } else {
      read_level(disk, child, stated - 1);
    }
  }
}

LinkList LinkList::write(ExtentWriter& writer, std::vector<Link> items, const LinkList& previous,
                         Placement placement) {
  LinkList list;
  list.items_ = std::move(items);
  std::span<const Link> links = list.items_;
  std::vector<Link> upper;
  uint64_t level = 0;
  for (; links.size() > kUsualFanOut; ++level) {
    std::vector<Link> parents;
    for (size_t first = 0, end = 1; first < links.size(); ++end) {
      if (end < links.size() && !ends_node(links[end - 1], end - first)) continue;
      const Node node = list_node(links.subspan(first, end - first), level);
      std::string bytes = node.encode();
      const auto known = previous.nodes_.find(bytes);
      parents.push_back(known != previous.nodes_.end() && writer.can_link(known->second)
                            ? known->second
                            : writer.put_node(node, {.has_twin = placement.has_twin}));
      list.nodes_.emplace(std::move(bytes), parents.back());
      first = end;
    }
    upper = std::move(parents);
    links = upper;
  }
  list.link_ = writer.put_node(list_node(links, level), placement);
  return list;
}

}  // namespace thresher::file
