#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

/// DuckDB's extensions whose main work is built in.
constexpr std::string_view kBuiltInExtensions[] = {
    "arrow", "autocomplete", "aws",  "azure",     "core_functions", "http", "httpfs",
    "https", "icu",          "json", "nanoarrow", "parquet",        "s3"};

/// These ask for what is always so, or tune what has no counterpart here.
constexpr std::string_view kIdlePragmas[] = {"disable_checkpoint_on_shutdown",
                                             "disable_object_cache",
                                             "disable_print_progress_bar",
                                             "disable_profile",
                                             "disable_profiling",
                                             "disable_verification",
                                             "disable_verify_parallelism",
                                             "enable_checkpoint_on_shutdown",
                                             "enable_object_cache",
                                             "enable_optimizer",
                                             "enable_print_progress_bar"};

/// Each is the table function of its name after `pragma_`.
constexpr std::string_view kListingPragmas[] = {"database_list", "integrity_check", "platform",
                                                "table_info",    "user_agent",      "version"};

QueryPtr rows_of_call(Call call, size_t offset) {
  return make_query(offset, select_all_from(make_table(offset, TableFunction{std::move(call)})));
}

QueryPtr show(Describe::Kind kind, size_t offset) {
  return std::make_shared<const Query>(Query{.body = Describe{kind}, .offset = offset});
}

}  // namespace

std::optional<Statement::Node> Grammar::utility_statement() {
  if (tokens_.accept("pragma")) return pragma();
  if (tokens_.accept("call")) return call_statement();
  if (tokens_.accept("force", "install") || tokens_.accept("install") || tokens_.accept("load"))
    return extension();
  if (!tokens_.at_any({"vacuum", "analyze", "analyse"})) return std::nullopt;
  // Every write keeps the statistics up to date, and compacts as it goes.
  while (tokens_.at_any({"vacuum", "analyze", "analyse"})) tokens_.take();
  tokens_.refuse("full", "VACUUM FULL; CHECKPOINT compacts a database file");
  if (tokens_.at_name()) qualified_name();
  if (tokens_.at("(")) name_list();
  return NoEffect{};
}

Statement::Node Grammar::pragma() {
  const Identifier written = tokens_.take_label();
  const std::string name = fold_case(written.text);
  const size_t offset = written.offset;
  if (tokens_.accept("=")) {
    Set set{written};
    setting_value(set);
    return set;
  }
  if (name == "enable_progress_bar" || name == "disable_progress_bar")
    return Set{{"enable_progress_bar", offset}, name.starts_with("enable") ? "true" : "false"};
  if (name == "show_tables") return show(Describe::Kind::Tables, offset);
  if (name == "show_tables_expanded") return show(Describe::Kind::AllTables, offset);
  if (name == "show_databases") return show(Describe::Kind::Databases, offset);
  if (name == "force_checkpoint") return Checkpoint{};
  if (std::ranges::count(kIdlePragmas, name) > 0) return NoEffect{};
  if (std::ranges::count(kListingPragmas, name) == 0) {
    const std::vector<std::string> known(std::begin(kListingPragmas), std::end(kListingPragmas));
    fail_at(offset, ErrorKind::NotImplemented, "Not supported: PRAGMA {}{}", name, suggestion(name, known));
  }
  Call call{"pragma_" + name};
  if (tokens_.accept("(")) {
    call.arguments = list_until(")", [&] {
      const size_t start = tokens_.offset();
      if (!tokens_.at_name() || tokens_.at("(", 1)) return expression();
      const QualifiedName bare = qualified_name();
      const bool is_one_name = bare.qualifiers.empty() && name == "integrity_check";
      return make_expression(
          start, Literal{Literal::Kind::String, is_one_name ? bare.text : tokens_.text_since(start)});
    });
  }
  return rows_of_call(std::move(call), offset);
}

Statement::Node Grammar::call_statement() {
  const size_t offset = tokens_.offset();
  auto callee = named_table_or_function();
  auto* function = std::get_if<TableFunction>(&callee);
  if (function == nullptr) tokens_.fail_expecting("\"(\"");
  Call& call = function->call;
  if (call.name != "checkpoint" && call.name != "force_checkpoint")
    return rows_of_call(std::move(call), offset);
  const auto* database = call.arguments.size() == 1 ? call.arguments[0]->as<Literal>() : nullptr;
  if (database == nullptr && !call.arguments.empty())
    fail_at(offset, ErrorKind::Binder, "{} takes the name of a database in single quotes, or nothing",
            call.name);
  return Checkpoint{{database != nullptr ? database->text : "", offset}};
}

NoEffect Grammar::extension() {
  const std::string name = fold_case(tokens_.peek().text);
  if (tokens_.at_end()) tokens_.fail_expecting("the name of an extension");
  if (std::ranges::count(kBuiltInExtensions, name) == 0)
    tokens_.fail_unsupported(fmt::format("the extension {}", name));
  tokens_.take();
  if (tokens_.accept("from")) tokens_.take();
  return {};
}

}  // namespace thresher::syntax
