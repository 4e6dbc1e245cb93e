#include "base/memory_manager.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/memory_size.h"

namespace thresher {

namespace {

/// Enough that a spill is a few full-sized writes.
constexpr size_t kBytesPerSpill = size_t{8} << 20;
/// What is never granted is for batches in flight and pages being decoded.
constexpr double kShareOfWorkers = 0.75;
/// Whole inputs leave some of that for the workers of the operators after them.
constexpr double kShareOfWholeInputs = 0.6;
constexpr size_t kSmallestShare = size_t{256} << 10;

/// What writing allocates is small and brief, and must not start another spill.
thread_local bool is_spilling = false;

size_t fraction(double part, size_t whole) { return static_cast<size_t>(part * static_cast<double>(whole)); }

}  // namespace

void MemoryManager::offer(const std::shared_ptr<Spillable>& data) {
  if (is_forced() && directory_->allows_spilling()) return spill({data});
  const std::lock_guard lock(mutex_);
  in_memory_.push_back(data);
  if (in_memory_.size() < 2 * size_after_sweep_ + 64) return;
  std::erase_if(in_memory_, [](const auto& each) { return each.expired(); });
  size_after_sweep_ = in_memory_.size();
}

bool MemoryManager::could_grant(size_t bytes) const {
  return !is_forced() && granted_ + bytes <= fraction(kShareOfWholeInputs, limit());
}

std::optional<Grant> MemoryManager::try_grant(size_t bytes) {
  const std::lock_guard lock(mutex_);
  return could_grant(bytes) ? std::optional(grant(bytes)) : std::nullopt;
}

size_t MemoryManager::share(size_t threads) const {
  const size_t all = fraction(kShareOfWorkers, limit());
  return std::max((all - std::min<size_t>(granted_, all)) / (threads + 1), kSmallestShare);
}

Grant MemoryManager::grant(size_t bytes) {
  Grant grant;
  grant.granted_ = {&granted_, {bytes, shared_from_this()}};
  granted_ += bytes;
  return grant;
}

void MemoryManager::add_droppable(std::weak_ptr<Droppable> holder) {
  const std::lock_guard lock(mutex_);
  std::erase_if(droppables_, [](const auto& each) { return each.expired(); });
  droppables_.push_back(std::move(holder));
}

void MemoryManager::make_room(size_t request) {
  if (is_spilling) return;
  // Other threads allocate and fill caches meanwhile, so each round tries everything again.
  while (excess() > 0) {
    // A spill can end between the two, and leave room.
    if (!drop_some() && !spill_some() && excess() > 0) fail_to_allocate(request);
  }
}

bool MemoryManager::drop_some() {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Droppable>> holders = droppables_;
  lock.unlock();
  const std::lock_guard dropping(dropping_mutex_);
  bool has_dropped = false;
  for (const auto& each : holders) {
    const std::shared_ptr<Droppable> holder = each.lock();
    for (; holder; has_dropped = true) {
      if (excess() <= 0) return true;
      if (!holder->drop_some()) break;
    }
  }
  return has_dropped;
}

bool MemoryManager::spill_some() {
  if (!directory_->allows_spilling()) return false;
  std::unique_lock lock(mutex_);
  Victims victims = take_oldest();
  if (victims.empty()) {
    if (spills_under_way_ == 0) return false;
    spill_ended_.wait(lock);
    return true;
  }
  ++spills_under_way_;
  lock.unlock();
  std::exception_ptr error;
  try {
    spill(victims);
  } catch (...) {
    error = std::current_exception();
    const std::lock_guard returning(mutex_);
    in_memory_.insert(in_memory_.begin(), victims.begin(), victims.end());
  }
  victims.clear();
  lock.lock();
  --spills_under_way_;
  spill_ended_.notify_all();
  if (error) std::rethrow_exception(error);
  return true;
}

MemoryManager::Victims MemoryManager::take_oldest() {
  Victims victims;
  for (size_t bytes = 0; bytes < std::min(kBytesPerSpill, limit() / 16 + 1) && !in_memory_.empty();
       in_memory_.pop_front()) {
    if (std::shared_ptr<Spillable> victim = in_memory_.front().lock())
      bytes += victims.emplace_back(std::move(victim))->bytes();
  }
  return victims;
}

void MemoryManager::spill(const Victims& victims) {
  struct Spilling {
    Spilling() { is_spilling = true; }
    ~Spilling() { is_spilling = false; }
  } const spilling;

  // A query's pages may be tiny and die together, so they share writes. A table's page must not keep the
  // space of another table's.
  std::map<SpillFiles*, std::shared_ptr<SpilledBytes>> shared;
  std::vector<std::shared_ptr<SpilledBytes>> outputs;
  std::vector<size_t> sizes;
  for (const auto& victim : victims) {
    SpillFiles& files = victim->owner_->spill_files();
    std::shared_ptr<SpilledBytes>& out = shared[&files];
    if (!out) out = std::make_shared<SpilledBytes>(files.for_this_thread());
    const uint64_t start = out->size();
    victim->write(*out);
    sizes.push_back(out->size() - start);
    outputs.push_back(out);
    if (files.owner() == SpillOwner::Tables) std::exchange(out, nullptr)->flush();
  }
  for (const auto& [files, out] : shared) {
    if (out) out->flush();
  }
  for (size_t i = 0; i < victims.size(); ++i) {
    victims[i]->leave_memory(std::move(outputs[i]));
    victims[i]->owner_->count_spilled(sizes[i]);
  }
}

void MemoryManager::fail_to_allocate(size_t request) const {
  fail(ErrorKind::OutOfMemory, "Could not allocate {} within a memory_limit of {}. Raise memory_limit or {}",
       memory_size_text(request), memory_size_text(limit()),
       directory_->allows_spilling() ? "lower threads" : "set temp_directory");
}

}  // namespace thresher
