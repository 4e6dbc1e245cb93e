#include "cluster/task.h"

#include "base/error.h"
#include "base/memory_manager.h"
#include "base/thread_pool.h"
#include "cluster/assigned_table.h"
#include "cluster/block_sink.h"
#include "cluster/block_table.h"
#include "exec/query.h"
#include "formats/files/file_access.h"
#include "formats/files/wrong_guess.h"
#include "functions/shortcuts.h"
#include "optimizer/passes.h"
#include "plan/serialize.h"

namespace thresher {

namespace {

void check_marker(const WriteOrder& write) {
  if (write.marker.empty() || local_store()->look_up(write.marker).kind == FileEntry::Kind::Folder) return;
  fail(ErrorKind::IO,
       "Cannot write '{}': a node does not see the driver's files there. Write to a file system that all "
       "nodes share, or to an object store",
       write.options.path);
}

class TaskRun {
 public:
  TaskRun(TaskSpec spec, const InterruptCheck& check)
      : spec_(std::move(spec)),
        check_(check),
        pool_(std::make_shared<ThreadPool>(
            workers_within(spec_.settings.memory_limit, spec_.settings.threads))) {
    MemoryManager& memory = budget_->manager();
    memory.set_limit(spec_.settings.memory_limit);
    memory.directory()->configure(spec_.settings.temp_directory, spec_.settings.max_temp_directory_size);
    memory.force_spilling(spec_.settings.force_spilling);
  }

  std::vector<Block> run(const std::vector<Block>& inputs, const std::vector<HostFunctionPtr>& functions) {
    const MemoryBudget::Scope scope(budget_);
    const InterruptScope interruptible(throttled(check_));
    const ShortcutScope shortcuts(spec_.settings.execution.function_shortcuts);
    report_.start = wall_clock_now();
    std::vector<Block> blocks(1);
    try {
      Plan plan = load_plan(inputs, functions);
      spec_.write ? write(std::move(plan), *spec_.write) : route(std::move(plan), blocks);
    } catch (const WrongGuess&) {
      report_.has_wrong_guess = true;
      blocks.resize(1 + (spec_.write ? 0 : spec_.routing.output_count()), Block::of(""));
    }
    report_.profile.wall_time = wall_clock_now() - report_.start;
    blocks[0] = Block::of(to_bytes(report_));
    return blocks;
  }

 private:
  Plan load_plan(const std::vector<Block>& inputs, const std::vector<HostFunctionPtr>& functions) {
    SerializedPlan serialized{std::move(spec_.plan)};
    for (size_t i = 0; i < functions.size(); ++i) serialized.functions[spec_.functions[i]] = functions[i];
    for (auto& [splits, indices] : spec_.scans) {
      std::vector<Block> blocks;
      for (const size_t index : indices) blocks.push_back(inputs[index]);
      serialized.scans.push_back({splits.origin.kind.empty()
                                      ? make_block_table(splits.name, splits.fields, blocks)
                                      : make_assigned_table(std::move(splits), files_)});
    }
    Plan plan = deserialize_plan(serialized);
    plan_scans(plan, {});
    return plan;
  }

  void route(Plan plan, std::vector<Block>& blocks) {
    std::vector<LogicalType> types;
    for (const PlanColumn& column : plan.result) types.push_back(column.type);
    const auto sink = std::make_shared<BlockSink>(spec_.routing, types);
    execute(std::move(plan), sink);
    for (auto& [block, rows] : sink->outputs) {
      report_.outputs.push_back({rows, block.bytes.size()});
      blocks.push_back(std::move(block));
    }
  }

  void write(Plan plan, const WriteOrder& order) {
    check_marker(order);
    const auto writer = order.share
                            ? std::make_shared<FileWriter>(order.options, files_.stores(), *order.share)
                            : std::make_shared<FileWriter>(order.options, files_.stores());
    plan.root->as<WriteNode>()->writer = writer;
    plan.result.clear();
    execute(std::move(plan), nullptr);
    check_marker(order);
    report_.written_rows = writer->finish();
    report_.written_files = writer->shared_files();
  }

  void execute(Plan plan, std::shared_ptr<Sink> sink) {
    Query query(std::move(plan), spec_.settings.execution, pool_, budget_, std::move(sink));
    query.next(check_);
    if (spec_.settings.execution.profile) report_.profile = query.profile();
  }

  TaskSpec spec_;
  const InterruptCheck& check_;
  const std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>();
  FileHistory history_;
  RejectedRecords rejected_;
  FileAccess files_{[this](size_t count, const LoopBody& body) { parallel_for(*pool_, count, body); },
                    history_, rejected_, std::make_shared<Stores>(spec_.access)};
  TaskReport report_;
  /// Last, so that its workers end before anything that they use.
  const std::shared_ptr<ThreadPool> pool_;
};

}  // namespace

void TaskReport::serialize(Archive& archive) {
  archive(has_wrong_guess, outputs, written_rows, written_files, start, profile.wall_time);
  archive.plain(profile.memory);
  profile.nodes.resize(archive.pass(profile.nodes.size()));
  for (QueryProfile::Node& node : profile.nodes) {
    archive(node.decisions, node.rows, node.time);
    archive.plain(node.memory);
  }
}

double wall_clock_now() {
  return std::chrono::duration<double, std::milli>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

std::vector<Block> run_task(std::string_view spec_bytes, const std::vector<Block>& inputs,
                            const std::vector<HostFunctionPtr>& functions, const InterruptCheck& check) {
  return TaskRun(from_bytes<TaskSpec>(spec_bytes), check).run(inputs, functions);
}

}  // namespace thresher
