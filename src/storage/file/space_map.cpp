#include "storage/file/space_map.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace thresher::file {

void SpaceMap::hold(const Disk& disk, std::span<const Root> roots) {
  const bool had_damage = damaged_count_ > 0;
  bool is_exact = !had_damage;
  for (const Root& root : roots) {
    if (root.offset == 0 || !roots_.emplace(key_of(root), false).second) continue;
    ++insert(key_of(root), kBlockBytes, {&root.catalog, 1}, &disk).references;
    is_exact = false;
  }
  const auto is_kept = [&](const Key& key) { return std::ranges::count(roots, key, key_of) > 0; };
  for (const auto& [key, is_known] : roots_) is_exact &= is_known;
  std::erase_if(roots_, [&](const auto& root) {
    if (is_kept(root.first)) return false;
    release(root.first, is_exact);
    return true;
  });
  if (!is_exact) find_holes(disk.size());
  if (const std::optional<Extent> last = holes_.take_last(); last && last->offset + last->size == end_) {
    end_ = last->offset;
  } else if (last) {
    holes_.add(*last);
  }
}

SpaceMap::Use& SpaceMap::insert(Key key, uint64_t bytes, std::span<const Link> links, const Disk* disk,
                                int depth) {
  std::vector<Link> children;
  collect_extents(links, children);
  Use use{bytes, key.first + bytes};
  for (const Link& link : children) {
    Use& child = find_or_read(link, disk, depth + 1);
    ++child.references;
    use.reach = std::max(use.reach, child.reach);
    use.children.emplace_back(link.offset, link.checksum);
  }
  return uses_[key] = std::move(use);
}

SpaceMap::Use& SpaceMap::find_or_read(const Link& link, const Disk* disk, int depth) {
  constexpr int kMostLevels = 64;
  const Key key{link.offset, link.checksum};
  if (const auto known = uses_.find(key); known != uses_.end()) return known->second;
  if (disk == nullptr)
    fail(ErrorKind::Internal, "the extent at {} is referred to, but not in use", link.offset);
  if (!link.is_node) return insert(key, link.extent().size, {}, disk);
  try {
    expect(depth < kMostLevels, "nodes are nested too deeply");
    return insert(key, link.extent().size, read_node(*disk, link).links, disk, depth);
  } catch (const Corruption&) {
    Use& use = insert(key, link.extent().size, {}, disk);
    use.is_damaged = true;
    ++damaged_count_;
    return use;
  }
}

void SpaceMap::release(const Key& key, bool frees_space) {
  const auto found = uses_.find(key);
  if (--found->second.references > 0) return;
  const Use use = std::move(found->second);
  uses_.erase(found);
  damaged_count_ -= use.is_damaged ? 1 : 0;
  freed_bytes_ += use.bytes;
  if (frees_space) holes_.add({key.first, use.bytes});
  for (const Key& child : use.children) release(child, frees_space);
}

void SpaceMap::find_holes(uint64_t file_size) {
  holes_ = {};
  end_ = damaged_count_ > 0 ? std::max(whole_blocks(file_size), Slots::kBytes) : Slots::kBytes;
  for (const auto& [key, use] : uses_) {
    if (key.first > end_) holes_.add({end_, key.first - end_});
    end_ = std::max(end_, key.first + use.bytes);
  }
}

std::optional<uint64_t> SpaceMap::reach(const Link& link) const {
  std::vector<Link> extents;
  collect_extents({&link, 1}, extents);
  uint64_t end = 0;
  for (const Link& extent : extents) {
    const auto found = uses_.find({extent.offset, extent.checksum});
    if (found == uses_.end()) return std::nullopt;
    end = std::max(end, found->second.reach);
  }
  return end;
}

std::optional<uint64_t> SpaceMap::allocate(uint64_t bytes, uint64_t limit) {
  if (const std::optional<Extent> hole = holes_.take(bytes)) {
    if (hole->offset <= limit) return hole->offset;
    holes_.add(*hole);
  }
  if (end_ > limit) return std::nullopt;
  return std::exchange(end_, end_ + bytes);
}

void SpaceMap::add(const Link& link, std::span<const Link> links) {
  added_.emplace_back(link.offset, link.checksum);
  ++insert(added_.back(), link.extent().size, links, nullptr).references;
}

void SpaceMap::add_root(const Root& root) {
  ++insert(key_of(root), kBlockBytes, {&root.catalog, 1}, nullptr).references;
  roots_.emplace(key_of(root), true);
  for (const Key& key : std::exchange(added_, {})) release(key, true);
}

}  // namespace thresher::file
