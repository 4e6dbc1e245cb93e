// Runs SQL test scripts, each under every mode: sqllogictest [--once | --mutate COUNT] FILE_OR_FOLDER...
// With --once they run in the first mode only, for scripts that choose their own settings.
// With --mutate, so many damaged copies of each query are planned, and must raise only the errors of a user.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "api/open_database.h"
#include "api/session.h"
#include "base/error.h"
#include "kernels/simd_target.h"
#include "mutations.h"
#include "script.h"
#include "stores/store.h"
#include "types/value_text.h"

namespace thresher::sqllogictest {
namespace {

struct Mode {
  std::vector<std::pair<std::string, std::string>> settings;
  bool portable_simd = false;
  bool is_on_file = false;

  std::string text() const {
    std::string text = portable_simd ? "portable SIMD; " : is_on_file ? "on a database file; " : "";
    for (const auto& [name, value] : settings) text += fmt::format("SET {} = '{}'; ", name, value);
    return text;
  }
};

std::vector<Mode> all_modes() {
  const std::pair<std::string, std::string> one = {"threads", "1"}, four = {"threads", "4"},
                                            tiny = {"debug_batch_size", "3"}, spill = {"debug_spill", "true"};
  std::vector<Mode> modes = {
      {{one}},
      {{four}},
      {{one, tiny}},
      {{four, tiny}},
      {{four, {"debug_row_group_size", "2"}}},
      {{four}, true},
      {{one, spill}},
      {{four, {"debug_serialize_plans", "true"}}},
      {{four, {"debug_colliding_hashes", "true"}, {"debug_direct_index", "never"}}},
      {{four,
        {"debug_reorder_terms", "false"},
        {"debug_encode_tables", "false"},
        {"debug_prune_morsels", "false"}}},
      {{four, {"debug_function_shortcuts", "false"}, {"debug_skip_sorts", "false"}}},
      {{four, {"debug_force_rewrites", "true"}}},
      {{four, {"debug_disabled_passes", fmt::format("{}", fmt::join(optional_pass_names(), ","))}}},
  };
  for (const char* side : {"left", "right"}) {
    modes.push_back({{one, {"debug_build_side", side}}});
    modes.push_back({{four, tiny, {"debug_build_side", side}}});
    modes.push_back({{four, spill, {"debug_build_side", side}}});
  }
  // Encodings have nothing to do with these paths, and so share their runs.
  constexpr const char* kEncodings[] = {"packed", "deltas", "runs", "dictionary", "alp", "fsst"};
  size_t next_encoding = 0;
  for (const char* name : {"debug_compaction", "debug_direct_index", "debug_preaggregation",
                           "debug_range_sort", "debug_rank_strings", "debug_runtime_filters"}) {
    for (const char* force : {"always", "never"}) {
      const char* encoding = next_encoding % 2 == 0 ? kEncodings[next_encoding / 2] : "true";
      ++next_encoding;
      modes.push_back({{four, {name, force}, {"debug_encode_tables", encoding}}});
    }
  }
  // What has been spilled is not cached, so the second reads every column back from the file.
  modes.push_back({.settings = {four}, .is_on_file = true});
  modes.push_back({.settings = {four, spill, {"debug_row_group_size", "700"}}, .is_on_file = true});
  // Two rows to a task, so that small tables are cut into stages.
  const std::pair<std::string, std::string> cluster = {"debug_cluster_nodes", "3"},
                                            few_rows = {"debug_task_rows", "2"};
  modes.push_back({{cluster, few_rows}});
  modes.push_back({{cluster, few_rows, {"debug_join_exchange", "broadcast"}}});
  modes.push_back(
      {{cluster, few_rows, {"debug_join_exchange", "shuffle"}, {"debug_runtime_filters", "always"}}});
  modes.push_back({{cluster, few_rows, spill, tiny}});
  modes.push_back({{cluster, few_rows, {"debug_force_rewrites", "true"}}});
  return modes;
}

char type_letter(const LogicalType& type) {
  return type.is_integer() || type.id() == TypeId::Null ? 'I' : type.is_numeric() ? 'R' : 'T';
}

struct Answer {
  std::string column_types;
  std::vector<std::string> rows;
};

Answer run_sql(Session& session, const std::string& sql) {
  Answer answer;
  for (const Statement& statement : parse_statements(sql)) {
    Cursor result = session.execute(statement);
    answer = {};
    for (const Field& field : result.fields()) answer.column_types += type_letter(field.type);
    while (const std::optional<Batch> batch = result.next()) {
      for (size_t row = 0; row < batch->row_count; ++row) {
        std::vector<std::string> values;
        for (const Vector& column : batch->columns) {
          const std::string text = value_text(column.value_at(row));
          values.push_back(text.empty() ? "(empty)" : text);
        }
        answer.rows.push_back(fmt::format("{}", fmt::join(values, "\t")));
      }
    }
  }
  return answer;
}

bool is_expected(const Error& error, const Record& record) {
  const std::string_view message = error.what();
  return record.kind == Record::Kind::Error && error.kind() != ErrorKind::Internal &&
         std::ranges::all_of(record.expected, [&](auto& part) { return message.find(part) != message.npos; });
}

/// What is wrong; empty if the record passes.
std::string check(Session& session, const Record& record) {
  Answer answer;
  try {
    answer = run_sql(session, record.sql);
  } catch (const Error& error) {
    return is_expected(error, record) ? "" : fmt::format("raised: {}", error.what());
  } catch (const std::exception& error) {
    return fmt::format("raised what is not an Error: {}", error.what());
  }
  if (record.kind != Record::Kind::Query) return record.kind == Record::Kind::Ok ? "" : "raised no error";
  if (answer.column_types != record.column_types) return "has the column types " + answer.column_types;
  std::vector<std::string> expected = record.expected;
  if (record.sorts_rows) {
    std::ranges::sort(expected);
    std::ranges::sort(answer.rows);
  }
  if (answer.rows == expected) return "";
  answer.rows.resize(std::min(answer.rows.size(), expected.size() + 20));
  return fmt::format("expected:\n{}\ngot:\n{}", fmt::join(expected, "\n"), fmt::join(answer.rows, "\n"));
}

/// A new folder, which goes with its contents.
struct TemporaryFolder {
  TemporaryFolder() { std::filesystem::create_directory(path); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  const std::filesystem::path path = std::filesystem::temp_directory_path() / ("thresher-" + unique_name());
};

/// Reports the failures of the first mode that has any.
bool passes(const std::filesystem::path& path, const std::vector<Mode>& modes) {
  const Script script = read_script(path);
  for (const Mode& mode : modes) {
    const auto is_skipped = [&](const auto& setting) {
      return std::ranges::count(script.skipped_settings, setting.first) > 0;
    };
    if (std::ranges::any_of(mode.settings, is_skipped)) continue;
    use_portable_simd(mode.portable_simd);
    std::optional<TemporaryFolder> folder;
    // Scripts know their database by this name.
    Session session(open_database({mode.is_on_file ? folder.emplace().path / "memory.thresher" : ""}));
    for (const auto& [name, value] : mode.settings) session.set(name, value);
    bool has_failed = false;
    for (const Record& record : script.records) {
      const std::string problem = check(session, record);
      if (problem.empty()) continue;
      fmt::print("FAIL {}:{}: {}\n{}{}\n\n", path.string(), record.line, mode.text(), record.sql, problem);
      has_failed = true;
    }
    if (has_failed) return false;
  }
  return true;
}

bool survives_mutations(const std::filesystem::path& path, size_t count) {
  const Script script = read_script(path);
  Mutator mutator(script);
  Session session;
  session.set("memory_limit", "1GB");
  bool has_failed = false;
  for (const Record& record : script.records) {
    if (record.kind != Record::Kind::Query) check(session, record);
    for (size_t i = 0; record.kind == Record::Kind::Query && i < count; ++i) {
      const Record damaged{.kind = Record::Kind::Error, .sql = "EXPLAIN " + mutator.mutate(record.sql)};
      if (const std::string problem = check(session, damaged);
          problem.starts_with("raised:") || problem.starts_with("raised what")) {
        fmt::print("FAIL {}:{}: {}\n{}\n\n", path.string(), record.line, damaged.sql, problem);
        has_failed = true;
      }
    }
  }
  return !has_failed;
}

std::vector<std::filesystem::path> scripts_under(const std::filesystem::path& target) {
  if (!std::filesystem::is_directory(target)) return {target};
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(target)) {
    if (entry.path().extension() == ".test") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

int run(std::vector<std::string> arguments) {
  std::vector<Mode> modes = all_modes();
  const size_t mutations = arguments.size() > 2 && arguments[0] == "--mutate" ? std::stoul(arguments[1]) : 0;
  if (mutations > 0) arguments.erase(arguments.begin(), arguments.begin() + 2);
  if (std::erase(arguments, "--once") > 0 || mutations > 0) modes.resize(1);
  size_t passed = 0;
  size_t total = 0;
  for (const std::string& target : arguments) {
    for (const std::filesystem::path& path : scripts_under(target)) {
      ++total;
      try {
        passed += (mutations > 0 ? survives_mutations(path, mutations) : passes(path, modes)) ? 1 : 0;
      } catch (const Error& error) {
        fmt::print("FAIL {}: {}\n", path.string(), error.what());
      }
      std::fflush(stdout);
    }
  }
  fmt::print("{} of {} scripts passed in {} modes\n", passed, total, modes.size());
  return total > 0 && passed == total ? 0 : 1;
}

}  // namespace
}  // namespace thresher::sqllogictest

int main(int argc, char** argv) { return thresher::sqllogictest::run({argv + 1, argv + argc}); }
