#include "api/database.h"
#include "api/profiler.h"
#include "io/files/open_files.h"

// How a database hands its queries to a cluster.

namespace thresher {

std::optional<ClusterLink> Database::cluster() {
  const std::lock_guard lock(mutex_);
  const size_t nodes = settings_.local_nodes;
  if (nodes == 0) return cluster_;
  return local_clusters_.try_emplace(nodes, make_local_cluster(nodes)).first->second;
}

bool Database::is_for_cluster(const Plan& plan, const BindContext& context) {
  return context.files.access().is_distributed && ClusterQuery::is_worthwhile(plan);
}

std::shared_ptr<ClusterQuery> Database::launch_on_cluster(const PreparedPlan& prepared) {
  const Settings settings = this->settings();
  TaskSettings tasks{.execution = prepared.options,
                     .temp_directory = settings.temp_directory,
                     .max_temp_directory_size = settings.max_temp_directory_size,
                     .force_spilling = settings.force_spilling};
  tasks.execution.profile |= Profiler::current() != nullptr;
  // Another thread may have ended `debug_cluster_nodes` since the statement began.
  ClusterLink link = cluster().value_or(ClusterLink(make_local_cluster(1)));
  auto query = std::make_shared<ClusterQuery>(std::move(link), prepared.plan, settings.cluster,
                                              std::move(tasks), budget_);
  watch(query);
  return query;
}

void Database::prune_cluster() {
  if (const std::optional<ClusterLink> link = cluster()) link->prune();
}

}  // namespace thresher
