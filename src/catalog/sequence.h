#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

namespace thresher {

/// How far a sequence has come.
struct SequencePosition {
  /// Grows with every change. Of two positions, it tells the later one, whatever cycles and `setval` have
  /// done.
  uint64_t changes = 0;
  /// The last value that was handed out, if `is_used`, and otherwise the next one.
  int64_t value = 0;
  bool is_used = false;
};

/// What CREATE SEQUENCE says.
struct SequenceRules {
  int64_t start = 1;
  int64_t increment = 1;
  int64_t min = 1;
  int64_t max = INT64_MAX;
  bool cycles = false;

  /// Raises unless they fit together.
  void check() const;
  /// The value that is handed out next. Nothing if the sequence has run out.
  std::optional<int64_t> next(const SequencePosition& position) const;
};

/// The live position of a sequence, which all transactions of a process share and none rolls back.
/// Thread-safe.
class SequenceCounter {
 public:
  SequenceCounter(SequenceRules rules, SequencePosition position) : rules_(rules), position_(position) {}

  SequencePosition position() const;
  /// Fills `values` with the next ones. Raises, naming the sequence, if it runs out.
  void take(std::span<int64_t> values, std::string_view name);
  /// Raises if the value is out of the sequence's range.
  void set(int64_t value, bool is_used, std::string_view name);
  /// Moves to a position that another process has reached, if that is the later one.
  void catch_up(SequencePosition position);

 private:
  const SequenceRules rules_;
  mutable std::mutex mutex_;
  SequencePosition position_;
};

struct SequenceEntry {
  /// A sequence that has handed out nothing.
  static SequenceEntry create(SequenceRules rules);

  /// A random number that all versions of a sequence share, in any process.
  uint64_t id = 0;
  SequenceRules rules;
  /// Where the counter stood when this version was made. It covers every value in the rows of its snapshot.
  SequencePosition position;
  std::shared_ptr<SequenceCounter> counter;
};

}  // namespace thresher
