#include "api/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <vector>

#include "base/error.h"
#include "base/memory_size.h"
#include "base/names.h"
#include "base/system_limits.h"
#include "storage/memory_table.h"
#include "types/time_zone.h"

namespace thresher {
namespace {

size_t default_threads() { return std::min(available_processors(), SharedSettings::kMaxThreads); }

constexpr size_t kUnlimited = size_t{1} << 62;

size_t default_memory_limit() { return available_memory() / 5 * 4; }

/// The value in a SET statement, read as one type or another.
struct SettingText {
  std::string_view setting;
  std::string text;
  bool is_default = false;

  [[noreturn]] void fail_expecting(std::string_view expected) const {
    fail(ErrorKind::InvalidInput, "The setting {} takes {}, not '{}'", setting, expected, text);
  }

  size_t count(size_t largest) const {
    size_t number = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 1 || number > largest) {
      fail_expecting(fmt::format("an integer from 1 to {}", largest));
    }
    return number;
  }

  std::chrono::milliseconds seconds() const {
    constexpr double kMostSeconds = 1e9;
    double number = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || !(number >= 0 && number <= kMostSeconds))
      fail_expecting("a number of seconds");
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(number));
  }

  size_t choice(const std::vector<std::string_view>& choices) const {
    const auto found = std::ranges::find(choices, fold_case(text));
    if (found == choices.end()) fail_expecting(fmt::format("one of '{}'", fmt::join(choices, "', '")));
    return found - choices.begin();
  }

  size_t bytes() const {
    if (text == "-1" || same_name(text, "none") || same_name(text, "unlimited")) return kUnlimited;
    const std::optional<size_t> size = parse_memory_size(text);
    if (!size) fail_expecting("a size such as '512MB' or '2 GiB'");
    return *size;
  }

  bool boolean() const { return choice({"false", "true"}) == 1; }
  Force force() const { return static_cast<Force>(choice({"auto", "always", "never"})); }

  std::optional<Side> side() const {
    const size_t chosen = choice({"left", "right", "auto"});
    return chosen < 2 ? std::optional(static_cast<Side>(chosen)) : std::nullopt;
  }

  /// Names separated by commas.
  std::vector<std::string> passes() const {
    const std::vector<std::string_view> known = optional_pass_names();
    if (text == "all") return {known.begin(), known.end()};
    std::string spaced = text;
    std::ranges::replace(spaced, ',', ' ');
    std::istringstream words(spaced);
    std::vector<std::string> names;
    for (std::string word; words >> word;)
      names.emplace_back(known[SettingText{setting, word}.choice(known)]);
    return names;
  }
};

void set_null_order(Settings& settings, const SettingText& value) {
  SettingText word = value;
  std::ranges::replace(word.text, ' ', '_');
  const size_t order =
      word.choice({"nulls_last", "nulls_first", "nulls_first_on_asc_last_on_desc",
                   "nulls_last_on_asc_first_on_desc", "last", "first", "sqlite", "postgres"}) %
      4;
  settings.dialect.nulls_first_when_ascending = order == 1 || order == 2;
  settings.dialect.nulls_first_when_descending = order == 1 || order == 3;
}

void require_external_access(const Settings& settings, const SettingText& value) {
  if (!settings.shared.has_external_access)
    fail(ErrorKind::InvalidInput, "The setting {} cannot change once enable_external_access is false",
         value.setting);
}

struct Setting {
  std::string_view name;
  std::string default_value;
  void (*apply)(Settings& settings, const SettingText& value);
  bool is_shared = false;
};

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = {
      {"threads", "",
       [](Settings& s, const SettingText& value) {
         s.shared.threads = value.is_default ? default_threads() : value.count(SharedSettings::kMaxThreads);
         s.shared.chosen_threads = value.is_default ? std::nullopt : std::optional(s.shared.threads);
       },
       true},
      {"memory_limit", std::to_string(default_memory_limit()),
       [](Settings& s, const SettingText& value) {
         s.shared.memory_limit = value.bytes();
         s.shared.chosen_memory_limit =
             value.is_default ? std::nullopt : std::optional(s.shared.memory_limit);
       },
       true},
      {"temp_directory", "",
       [](Settings& s, const SettingText& value) {
         require_external_access(s, value);
         s.shared.temp_directory = value.is_default ? std::nullopt : std::optional(value.text);
       },
       true},
      {"max_temp_directory_size", "unlimited",
       [](Settings& s, const SettingText& value) { s.shared.max_temp_directory_size = value.bytes(); }, true},
      {"enable_external_access", "true",
       [](Settings& s, const SettingText& value) {
         if (value.boolean()) require_external_access(s, value);
         s.shared.has_external_access = value.boolean();
       },
       true},
      {"enable_external_file_cache", "true",
       [](Settings& s, const SettingText& value) { s.shared.caches_files = value.boolean(); }, true},
      {"write_lock_timeout", "30",
       [](Settings& s, const SettingText& value) { s.shared.write_lock_timeout = value.seconds(); }, true},
      {"default_order", "asc",
       [](Settings& s, const SettingText& value) {
         s.dialect.sorts_descending = value.choice({"asc", "desc", "ascending", "descending"}) % 2 == 1;
       }},
      {"default_null_order", "nulls_last", set_null_order},
      {"TimeZone", "UTC",
       [](Settings& s, const SettingText& value) {
         s.dialect.time_zone = TimeZone::named(value.text).name();
       }},
      {"enable_progress_bar", "true",
       [](Settings& s, const SettingText& value) { s.execution.shows_progress = value.boolean(); }},
      {"debug_batch_size", std::to_string(kBatchCapacity),
       [](Settings& s, const SettingText& value) { s.execution.batch_size = value.count(kBatchCapacity); }},
      {"debug_build_side", "auto",
       [](Settings& s, const SettingText& value) { s.optimizer.build_side = value.side(); }},
      {"debug_cluster_nodes", "0",
       [](Settings& s, const SettingText& value) {
         s.local_nodes = value.text == "0" ? 0 : value.count(SharedSettings::kMaxThreads);
       }},
      {"debug_colliding_hashes", "false",
       [](Settings& s, const SettingText& value) { s.execution.colliding_hashes = value.boolean(); }},
      {"debug_compaction", "auto",
       [](Settings& s, const SettingText& value) { s.execution.compaction = value.force(); }},
      {"debug_direct_index", "auto",
       [](Settings& s, const SettingText& value) { s.execution.direct_index = value.force(); }},
      {"debug_disabled_passes", "",
       [](Settings& s, const SettingText& value) { s.optimizer.disabled_passes = value.passes(); }},
      {"debug_encode_tables", "true",
       [](Settings& s, const SettingText& value) {
         s.table_storage.encoding = static_cast<EncodingChoice>(
             value.choice({"false", "true", "packed", "deltas", "runs", "dictionary", "alp", "fsst"}));
       }},
      {"debug_force_rewrites", "false",
       [](Settings& s, const SettingText& value) { s.optimizer.forces_rewrites = value.boolean(); }},
      {"debug_function_shortcuts", "true",
       [](Settings& s, const SettingText& value) { s.execution.function_shortcuts = value.boolean(); }},
      {"debug_join_exchange", "auto",
       [](Settings& s, const SettingText& value) {
         s.cluster.join_exchange = static_cast<JoinExchange>(value.choice({"auto", "broadcast", "shuffle"}));
       }},
      {"debug_preaggregation", "auto",
       [](Settings& s, const SettingText& value) { s.execution.preaggregation = value.force(); }},
      {"debug_prune_morsels", "true",
       [](Settings& s, const SettingText& value) { s.execution.prune_morsels = value.boolean(); }},
      {"debug_range_sort", "auto",
       [](Settings& s, const SettingText& value) { s.execution.range_sort = value.force(); }},
      {"debug_rank_strings", "auto",
       [](Settings& s, const SettingText& value) { s.execution.rank_strings = value.force(); }},
      {"debug_reorder_terms", "true",
       [](Settings& s, const SettingText& value) { s.execution.reorder_terms = value.boolean(); }},
      {"debug_row_group_size", std::to_string(TableStorage::kLargestRowGroup),
       [](Settings& s, const SettingText& value) {
         s.table_storage.row_group_size = value.count(TableStorage::kLargestRowGroup);
       }},
      {"debug_runtime_filters", "auto",
       [](Settings& s, const SettingText& value) { s.execution.runtime_filters = value.force(); }},
      {"debug_serialize_plans", "false",
       [](Settings& s, const SettingText& value) { s.serialize_plans = value.boolean(); }},
      {"debug_skip_sorts", "true",
       [](Settings& s, const SettingText& value) { s.execution.skip_sorts = value.boolean(); }},
      {"debug_spill", "false",
       [](Settings& s, const SettingText& value) { s.shared.force_spilling = value.boolean(); }, true},
      {"debug_task_bytes", std::to_string(ClusterOptions().task_bytes),
       [](Settings& s, const SettingText& value) {
         s.cluster.task_bytes = std::max<size_t>(value.bytes(), 1);
       }},
      {"debug_task_rows", std::to_string(ClusterOptions().task_rows),
       [](Settings& s, const SettingText& value) { s.cluster.task_rows = value.count(UINT32_MAX); }},
  };
  return settings;
}

/// DuckDB's other names for settings.
constexpr std::pair<std::string_view, std::string_view> kSettingAliases[] = {
    {"max_memory", "memory_limit"}, {"null_order", "default_null_order"}, {"worker_threads", "threads"}};

/// DuckDB's settings that change no answer, and tune or equip parts that Thresher lacks or manages by itself.
const std::vector<Setting>& idle_settings() {
  static const std::vector<Setting> settings = [] {
    std::vector<Setting> all;
    const auto add = [&](std::string value, std::initializer_list<std::string_view> names) {
      for (const std::string_view name : names)
        all.push_back({name, value, [](Settings&, const SettingText&) {}});
    };
    add("true", {"autoinstall_known_extensions", "autoload_known_extensions", "enable_progress_bar_print",
                 "preserve_insertion_order"});
    add("false", {"allocator_background_threads", "allow_community_extensions", "allow_unsigned_extensions",
                  "arrow_large_buffer_size", "disable_parquet_prefetching", "enable_fsst_vectors",
                  "enable_http_metadata_cache", "enable_object_cache", "parquet_metadata_cache",
                  "prefer_range_joins", "prefetch_all_parquet_files"});
    add("", {"allocator_flush_threshold",
             "approximate_join_order_threshold",
             "asof_loop_join_threshold",
             "async_threads",
             "checkpoint_threshold",
             "custom_extension_repository",
             "custom_user_agent",
             "dynamic_or_filter_threshold",
             "extension_directories",
             "extension_directory",
             "external_threads",
             "force_compression",
             "http_keep_alive",
             "index_scan_max_count",
             "index_scan_percentage",
             "late_materialization_max_rows",
             "max_expression_depth",
             "max_streaming_buffer_size",
             "merge_join_threshold",
             "nested_loop_join_threshold",
             "ordered_aggregate_threshold",
             "pandas_analyze_sample",
             "partitioned_write_flush_threshold",
             "partitioned_write_max_open_files",
             "perfect_ht_threshold",
             "pin_threads",
             "pivot_filter_threshold",
             "pivot_limit",
             "progress_bar_time",
             "read_ahead_depth",
             "streaming_buffer_size",
             "wal_autocheckpoint",
             "write_buffer_row_group_count",
             "write_buffer_row_group_memory_limit"});
    return all;
  }();
  return settings;
}

/// DuckDB's settings that would change answers, each with what to write instead.
constexpr std::pair<std::string_view, std::string_view> kRefusedSettings[] = {
    {"binary_as_string", "read_parquet's option of that name"},
    {"default_collation", "COLLATE on the columns"},
    {"file_search_path", "whole paths"},
    {"ieee_floating_point_ops", "isfinite or nullif"},
    {"integer_division", "the operator //"},
    {"preserve_identifier_case", "names in lower case"},
    {"scalar_subquery_error_on_multiple_rows", "LIMIT 1 in the subquery"}};

const Setting& find_setting(std::string_view name) {
  for (const auto& [refused, instead] : kRefusedSettings) {
    if (same_name(refused, name))
      fail(ErrorKind::NotImplemented, "Not supported: the setting {}. Use {}", refused, instead);
  }
  for (const auto& [alias, meant] : kSettingAliases) {
    if (same_name(alias, name)) name = meant;
  }
  for (const Setting& setting : idle_settings()) {
    if (same_name(setting.name, name)) return setting;
  }
  std::vector<std::string> known;
  for (const Setting& setting : all_settings()) {
    if (same_name(setting.name, name)) return setting;
    known.emplace_back(setting.name);
  }
  fail(ErrorKind::Catalog, "There is no setting named \"{}\"{}", name, suggestion(name, known));
}

}  // namespace

SharedSettings::SharedSettings()
    : threads(default_threads()), memory_limit(default_memory_limit()), max_temp_directory_size(kUnlimited) {}

bool Settings::is_shared(std::string_view name) { return find_setting(name).is_shared; }

void Settings::set(std::string_view name, const std::optional<std::string>& value) {
  const Setting& setting = find_setting(name);
  setting.apply(*this, {setting.name, value.value_or(setting.default_value), !value});
  SettingTexts& given = setting.is_shared ? shared.texts : texts;
  auto next = given ? *given : std::map<std::string_view, std::string>();
  next[setting.name] = value.value_or(setting.default_value);
  given = std::make_shared<const decltype(next)>(std::move(next));
}

Value Settings::value_of(std::string_view name) const {
  const Setting& setting = find_setting(name);
  if (setting.name == "threads") return Value::integer(TypeId::BigInt, shared.threads);
  if (setting.name == "TimeZone") return Value::string(dialect.time_zone);
  if (setting.name == "memory_limit")
    return Value::string(shared.memory_limit == kUnlimited ? "unlimited"
                                                           : memory_size_text(shared.memory_limit));
  const SettingTexts& given = setting.is_shared ? shared.texts : texts;
  const std::string& text =
      given && given->contains(setting.name) ? given->at(setting.name) : setting.default_value;
  const bool is_flag = same_name(text, "true") || same_name(text, "false");
  return is_flag ? Value::boolean(same_name(text, "true")) : Value::string(text);
}

std::vector<std::string> Settings::names() {
  std::vector<std::string> names{"schema", "search_path"};
  for (const Setting& setting : all_settings()) {
    if (!setting.name.starts_with("debug_")) names.emplace_back(setting.name);
  }
  return names;
}

}  // namespace thresher
