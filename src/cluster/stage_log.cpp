#include "cluster/stage_log.h"

#include <algorithm>

#include "base/error.h"
#include "cluster/fragment.h"
#include "exec/timeline.h"
#include "plan/explain.h"

namespace thresher {

namespace {

void add_task_memory(QueryProfile::Memory& all, const QueryProfile::Memory& task) {
  all = {std::max(all.peak, task.peak), all.spilled + task.spilled};
}

/// Puts each span on the first worker that is free.
void assign_workers(QueryProfile& profile) {
  std::ranges::sort(profile.spans, {}, &QueryProfile::Span::start);
  std::vector<double> busy_until;
  std::vector<Timeline::Span> times;
  for (QueryProfile::Span& span : profile.spans) {
    span.worker =
        std::ranges::find_if(busy_until, [&](double end) { return end <= span.start; }) - busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), span.worker + 1));
    busy_until[span.worker] = span.end;
    times.push_back({.start = span.start, .end = span.end});
  }
  profile.workers = busy_until.size();
  profile.serial_time = profile.wall_time - parallel_time(times);
}

}  // namespace

size_t StageLog::add(const Plan& plan, std::vector<std::string> details) {
  Record& stage = stages_.emplace_back();
  stage.nodes.push_back(
      {.title = fmt::format("Stage {}", stages_.size()), .details = std::move(details), .inputs = {1}});
  for (OutlineNode& outlined : outline_plan(plan)) {
    if (outlined.node->kind == NodeKind::Scan) {
      if (const DatasetPtr& rows = Feed::of(*outlined.node).dataset; rows && rows->stage)
        stage.sources[stage.nodes.size()] = *rows->stage;
    }
    for (size_t& input : outlined.inputs) ++input;
    stage.nodes.push_back({.title = outlined.title,
                           .details = outlined.lines,
                           .estimated_rows = outlined.estimated_rows,
                           .inputs = outlined.inputs});
  }
  return stages_.size() - 1;
}

void StageLog::record(size_t stage, const TaskReport& report) {
  Record& record = stages_[stage];
  const bool is_first = record.task_times.empty();
  end_ = wall_clock_now();
  // A node's clock may be off, but its task has run since the query began.
  const double end = std::min(end_, std::max(start_, report.start) + report.profile.wall_time) - start_;
  record.task_times.emplace_back(std::max(0.0, end - report.profile.wall_time), end);

  QueryProfile::Node& head = record.nodes[0];
  head.rows = head.rows.value_or(0) + report.written_rows;
  for (const TaskReport::Output& output : report.outputs) *head.rows += output.rows;
  add_task_memory(head.memory, report.profile.memory);
  for (size_t i = 0; i < report.profile.nodes.size(); ++i) {
    const QueryProfile::Node& measured = report.profile.nodes[i];
    QueryProfile::Node& node = record.nodes[i + 1];
    if (measured.rows) node.rows = node.rows.value_or(0) + *measured.rows;
    node.time += measured.time;
    add_task_memory(node.memory, measured.memory);
    for (size_t j = 0; is_first && j < measured.decisions.size(); ++j)
      node.decisions.push_back("first task: " + measured.decisions[j]);
  }
}

void StageLog::append(size_t stage, std::map<size_t, size_t>& places, QueryProfile& profile) const {
  const Record& record = stages_[stage];
  const size_t head = places[stage] = profile.nodes.size();
  for (const QueryProfile::Node& node : record.nodes) {
    for (size_t& input : profile.nodes.emplace_back(node).inputs) input += head;
  }
  for (const auto& [start, end] : record.task_times) profile.spans.push_back({0, head, head, start, end});
  add_task_memory(profile.memory, record.nodes[0].memory);
  for (const auto& [scan, source] : record.sources) {
    if (places.contains(source)) continue;
    profile.nodes[head + scan].inputs.push_back(profile.nodes.size());
    append(source, places, profile);
  }
}

QueryProfile StageLog::profile() const {
  QueryProfile profile{.wall_time = end_ - start_};
  std::map<size_t, size_t> places;
  for (size_t stage = stages_.size(); stage-- > 0;) {
    if (places.contains(stage)) continue;
    // No scan reads a sample. It stands beside the stage that it was taken for.
    if (!places.empty()) profile.nodes[places.at(stage + 1)].inputs.push_back(profile.nodes.size());
    append(stage, places, profile);
  }
  assign_workers(profile);
  return profile;
}

}  // namespace thresher
