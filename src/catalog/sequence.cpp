#include "catalog/sequence.h"

#include <random>

#include "base/error.h"

namespace thresher {

void SequenceRules::check() const {
  if (increment == 0) fail(ErrorKind::InvalidInput, "The INCREMENT of a sequence cannot be 0");
  if (min >= max) fail(ErrorKind::InvalidInput, "MINVALUE ({}) must be less than MAXVALUE ({})", min, max);
  if (start < min || start > max)
    fail(ErrorKind::InvalidInput, "START ({}) must be from MINVALUE ({}) to MAXVALUE ({})", start, min, max);
}

std::optional<int64_t> SequenceRules::next(const SequencePosition& position) const {
  int64_t value = position.value;
  if (!position.is_used ||
      (!__builtin_add_overflow(value, increment, &value) && value >= min && value <= max))
    return value;
  return cycles ? std::optional(increment > 0 ? min : max) : std::nullopt;
}

SequencePosition SequenceCounter::position() const {
  const std::lock_guard lock(mutex_);
  return position_;
}

void SequenceCounter::take(std::span<int64_t> values, std::string_view name) {
  const bool ascends = rules_.increment > 0;
  const std::lock_guard lock(mutex_);
  for (int64_t& value : values) {
    const std::optional<int64_t> next = rules_.next(position_);
    if (!next) {
      fail(ErrorKind::OutOfRange, "The sequence \"{}\" has reached its {} value, {}", name,
           ascends ? "maximum" : "minimum", ascends ? rules_.max : rules_.min);
    }
    value = *next;
    position_ = {position_.changes + 1, value, true};
  }
}

void SequenceCounter::set(int64_t value, bool is_used, std::string_view name) {
  if (value < rules_.min || value > rules_.max) {
    fail(ErrorKind::OutOfRange, "The sequence \"{}\" runs from {} to {}, and cannot be set to {}", name,
         rules_.min, rules_.max, value);
  }
  const std::lock_guard lock(mutex_);
  position_ = {position_.changes + 1, value, is_used};
}

void SequenceCounter::catch_up(SequencePosition position) {
  const std::lock_guard lock(mutex_);
  if (position.changes > position_.changes) position_ = position;
}

SequenceEntry SequenceEntry::create(SequenceRules rules) {
  rules.check();
  std::random_device device;
  const SequencePosition position{.value = rules.start};
  return {std::uniform_int_distribution<uint64_t>()(device), rules, position,
          std::make_shared<SequenceCounter>(rules, position)};
}

}  // namespace thresher
