#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace thresher {

class MemoryBudget;
class Timeline;
struct OperatorProfile;
struct Plan;
struct PlanNode;

/// What running a query measured, as plain data. Times are in milliseconds, and sizes in bytes.
struct QueryProfile {
  struct Memory {
    size_t peak = 0;
    size_t spilled = 0;
  };

  struct Node {
    std::string title;
    /// What the plan says of it, and what it decided and counted while it ran.
    std::vector<std::string> details, decisions;
    /// Negative if there is no estimate.
    double estimated_rows = -1;
    /// Absent, as are all measurements, inside a recursion.
    std::optional<uint64_t> rows;
    /// Summed over the workers.
    double time = 0;
    Memory memory;
    /// Places in `nodes`.
    std::vector<size_t> inputs;
  };

  /// A worker ran the pipeline between two of the `nodes`, or the closing work of one.
  struct Span {
    static constexpr size_t kNoNode = SIZE_MAX;

    size_t worker;
    /// A pipeline that ends in the result has no node there, and the work that starts pipelines has none at
    /// all.
    size_t from, to;
    double start, end;
  };

  /// The root is the first.
  std::vector<Node> nodes;
  std::vector<Span> spans;
  size_t workers = 0;
  double wall_time = 0;
  /// The part of the wall time in which fewer than two workers were busy.
  double serial_time = 0;
  Memory memory;
};

using ProfilesByNode = std::unordered_map<const PlanNode*, std::vector<std::shared_ptr<OperatorProfile>>>;

/// Of a query that has ended.
QueryProfile make_profile(const Plan& plan, const ProfilesByNode& operators, const Timeline& timeline,
                          const MemoryBudget& budget);

/// The nodes alone, as an indented tree.
std::string tree_text(const QueryProfile& profile);
/// As EXPLAIN ANALYZE shows it.
std::string profile_text(const QueryProfile& profile);

}  // namespace thresher
