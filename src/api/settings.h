#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <chrono>
#include <map>
#include <memory>
#include "binder/dialect.h"
#include "cluster/options.h"
#include "exec/options.h"
#include "optimizer/optimizer.h"
#include "storage/memory_table.h"
#include "types/value.h"

namespace thresher {

/// By name, the values that settings have been given. Each statement copies its settings, and shares this.
using SettingTexts = std::shared_ptr<const std::map<std::string_view, std::string>>;

/// The settings that all sessions of a database share, because they are about its threads, its memory and
/// what it may reach.
struct SharedSettings {
  static constexpr size_t kMaxThreads = 1024;

  /// One thread for each processor that the process may keep busy, and 80% of the memory that it may use.
  SharedSettings();

  size_t threads;
  size_t memory_limit;
  /// The same two if they have been set, which then holds for each task on a cluster.
  std::optional<size_t> chosen_threads;
  std::optional<size_t> chosen_memory_limit;
  /// Absent for the system's.
  std::optional<std::string> temp_directory;
  size_t max_temp_directory_size;
  /// Setting `enable_external_access`. Once it is false, it stays so.
  bool has_external_access = true;
  /// Setting `enable_external_file_cache`.
  bool caches_files = true;
  /// How long a write waits for that of another process.
  std::chrono::milliseconds write_lock_timeout = std::chrono::seconds(30);
  /// Setting `debug_spill`: acting as if nothing fitted in memory.
  bool force_spilling = false;
  SettingTexts texts;
};

/// What SET changes, apart from the search path.
struct Settings {
  /// Whether the setting is one of the `SharedSettings`. Raises for an unknown name.
  static bool is_shared(std::string_view name);
  /// Without a value, restores the default. A bad name or value raises and changes nothing.
  void set(std::string_view name, const std::optional<std::string>& value);
  /// For `current_setting`. Raises for an unknown name.
  Value value_of(std::string_view name) const;
  /// Those that have an effect, apart from the debug settings.
  static std::vector<std::string> names();

  SharedSettings shared;
  SettingTexts texts;
  /// Setting `debug_serialize_plans`: running each plan as it is read back from its bytes.
  bool serialize_plans = false;
  /// For new tables.
  TableStorage table_storage;
  Dialect dialect;
  OptimizerOptions optimizer;
  ExecutionOptions execution;
  ClusterOptions cluster;
  /// Setting `debug_cluster_nodes`: running as a cluster would, within the process. 0 for none.
  size_t local_nodes = 0;
};

}  // namespace thresher
