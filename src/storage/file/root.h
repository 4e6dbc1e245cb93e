#pragma once

#include <array>

#include "storage/file/node.h"

namespace thresher::file {

/// One committed state of the database. It is written to a block of its own, by whose offset readers pin it,
/// and to both slots at the start of the file.
struct Root {
  /// A root holds a catalog of up to so many bytes itself.
  static constexpr size_t kMostInlineBytes = 4000;

  uint64_t generation = 0;
  /// Zero for the root of a new file, which has no block and reaches nothing.
  uint64_t offset = 0;
  /// Where the last extent that it reaches ends.
  uint64_t end = 0;
  Link catalog;

  /// Fills a block.
  std::string encode() const;
  /// Nothing unless the block starts with a whole root. Raises if that needs a newer version of the engine.
  static std::optional<Root> parse(std::string_view block, const std::string& path);

  bool operator==(const Root&) const = default;
};

/// The first two blocks of the file.
struct Slots {
  static constexpr uint64_t kBytes = 2 * kBlockBytes;

  static Slots read(const Disk& disk);

  bool agree() const { return roots[0] == roots[1]; }
  /// The slot with the higher generation, or the first. Raises an error that says why if neither is whole.
  size_t newest(const Disk& disk) const;

  std::array<std::optional<Root>, 2> roots;
  /// Whether either starts as a root does.
  bool has_magic = false;
  /// Whether the file has nothing but zeros, and no more than these blocks: its creation never finished.
  bool is_blank = false;
};

}  // namespace thresher::file
