#pragma once

#include "cluster/cluster.h"
#include "cluster/routing.h"
#include "exec/options.h"
#include "exec/running_query.h"
#include "formats/files/file_writer.h"
#include "scan/split.h"

namespace thresher {

/// The settings that a task runs under.
struct TaskSettings {
  ExecutionOptions execution;
  size_t threads = 1;
  size_t memory_limit = 0;
  std::optional<std::string> temp_directory;
  size_t max_temp_directory_size = 0;
  bool force_spilling = false;

  void serialize(Archive& archive) {
    archive.plain(execution);
    archive(threads, memory_limit, temp_directory, max_temp_directory_size, force_spilling);
  }
};

/// The files that a task writes in place of giving rows.
struct WriteOrder {
  WriteOptions options;
  /// Without a share, the task writes the target itself.
  std::optional<FileWriter::Share> share;
  /// A folder that the driver keeps while it waits. A node that does not see it has another file system.
  std::string marker;

  void serialize(Archive& archive) { archive(options, share, marker); }
};

/// All that a node needs in order to run its part of a stage.
struct TaskSpec {
  /// What one scan of the plan reads: splits of a table, or if those have no origin some of the task's input
  /// blocks.
  struct Scan {
    SplitAssignment splits;
    std::vector<size_t> blocks;

    void serialize(Archive& archive) { archive(splits, blocks); }
  };

  std::string plan;
  std::vector<Scan> scans;
  /// The plan's names for the task's functions.
  std::vector<std::string> functions;
  Routing routing;
  std::optional<WriteOrder> write;
  TaskSettings settings;
  StoreAccess access;

  void serialize(Archive& archive) { archive(plan, scans, functions, routing, write, settings, access); }
};

struct TaskReport {
  struct Output {
    uint64_t rows = 0;
    uint64_t bytes = 0;

    void serialize(Archive& archive) { archive(rows, bytes); }
  };

  /// Whether the task has met a `WrongGuess`. Nothing else in the report then counts.
  bool has_wrong_guess = false;
  std::vector<Output> outputs;
  uint64_t written_rows = 0;
  std::vector<FileWriter::SharedFile> written_files;
  /// If the task is profiled: what was measured at each node, and the task's memory and wall time.
  QueryProfile profile;
  /// When the task started, in milliseconds by its node's clock.
  double start = 0;

  void serialize(Archive& archive);
};

/// The time of day in milliseconds, which nodes roughly agree on.
double wall_clock_now();

/// Runs the bytes of a `TaskSpec` on threads of its own, which have ended when it returns or raises. Gives
/// the bytes of a `TaskReport`, and then a block for each output.
std::vector<Block> run_task(std::string_view spec_bytes, const std::vector<Block>& inputs,
                            const std::vector<HostFunctionPtr>& functions, const InterruptCheck& check);

}  // namespace thresher
