#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <random>

#include "base/error.h"
#include "storage/file/disk.h"

namespace thresher {

/// One file as a disk and the system's cache hold it.
struct Medium {
  struct Change {
    enum class Kind : uint8_t { Write, Truncate };
    Kind kind;
    uint64_t offset;
    std::string bytes;

    void apply_to(std::string& file) const {
      if (kind == Kind::Truncate || file.size() < offset + bytes.size()) file.resize(offset + bytes.size());
      file.replace(offset, bytes.size(), bytes);
    }
  };

  static Medium holding(const std::string& bytes) { return {bytes, bytes}; }

  /// What a power cut leaves. Each unsynced sector is written, lost or garbled, in any order.
  Medium after_power_cut(std::mt19937_64& random) const {
    constexpr size_t kSector = 512;
    const uint64_t lost_share = random() % 5;
    // Garbage in a file that has never had a root cannot be told from a file of another kind.
    const bool has_been_created = durable.find_first_not_of('\0') != durable.npos;
    std::vector<Change> survivors;
    for (const Change& change : unsynced) {
      if (change.kind == Change::Kind::Truncate && random() % 2 == 0) survivors.push_back(change);
      for (size_t start = 0; start < change.bytes.size(); start += kSector) {
        if (random() % 4 < lost_share) continue;
        Change& sector =
            survivors.emplace_back(change.kind, change.offset + start, change.bytes.substr(start, kSector));
        if (lost_share > 0 && has_been_created && random() % 8 == 0)
          std::generate(sector.bytes.begin() + static_cast<int>(random() % sector.bytes.size()),
                        sector.bytes.end(), std::ref(random));
      }
    }
    std::ranges::shuffle(survivors, random);
    std::string file = durable;
    for (const Change& change : survivors) change.apply_to(file);
    return holding(file);
  }

  std::string durable;
  std::string cached;
  std::vector<Change> unsynced;
};

/// One process's view of a `Medium`, which it has to itself.
class SimulatedDisk final : public file::Disk {
 public:
  explicit SimulatedDisk(Medium medium) : medium_(std::move(medium)) {}

  /// Called before each change and each sync. If it returns false, that fails.
  std::function<bool(const Medium&)> before_step = [](const Medium& /*medium*/) { return true; };

  Medium medium() const {
    const std::lock_guard lock(mutex_);
    return medium_;
  }

  const std::string& path() const override { return path_; }
  uint64_t size() const override {
    const std::lock_guard lock(mutex_);
    return medium_.cached.size();
  }
  size_t read(uint64_t offset, size_t bytes, void* out) const override {
    const std::lock_guard lock(mutex_);
    return offset < medium_.cached.size() ? medium_.cached.copy(static_cast<char*>(out), bytes, offset) : 0;
  }

  void write(uint64_t offset, std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    const bool succeeds = before_step(medium_);
    apply({Medium::Change::Kind::Write, offset,
           std::string(succeeds ? bytes : bytes.substr(0, bytes.size() / 2))});
    if (!succeeds) fail(ErrorKind::IO, "Cannot write '{}': No space left on device", path_);
  }
  void truncate(uint64_t size) override {
    const std::lock_guard lock(mutex_);
    if (!before_step(medium_)) fail(ErrorKind::IO, "Cannot shorten '{}': Input/output error", path_);
    apply({Medium::Change::Kind::Truncate, size});
  }
  void punch(Extent extent) override {
    const std::lock_guard lock(mutex_);
    if (before_step(medium_))
      apply({Medium::Change::Kind::Write, extent.offset, std::string(extent.size, '\0')});
  }
  /// As on Linux, what a failed sync has not written stays in the cache, and no later sync writes it.
  void sync() override {
    const std::lock_guard lock(mutex_);
    const bool succeeds = before_step(medium_);
    for (const Medium::Change& change : std::exchange(medium_.unsynced, {})) {
      if (succeeds) change.apply_to(medium_.durable);
    }
    if (!succeeds) fail(ErrorKind::IO, "Cannot sync '{}': Input/output error", path_);
  }
  void sync_name() override {}

  bool try_lock(uint64_t /*offset*/, Lock /*lock*/) override { return true; }
  void unlock(uint64_t /*offset*/) noexcept override {}
  std::optional<uint64_t> find_lock(Extent /*range*/) const override { return std::nullopt; }

 private:
  void apply(Medium::Change change) {
    change.apply_to(medium_.cached);
    medium_.unsynced.push_back(std::move(change));
  }

  const std::string path_ = "simulated";
  mutable std::mutex mutex_;
  Medium medium_;
};

}  // namespace thresher
