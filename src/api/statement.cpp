#include "api/statement.h"

#include <algorithm>
#include "api/error_report.h"
#include "base/names.h"
#include "syntax/parser.h"

namespace thresher {

syntax::QueryPtr Statement::query() const {
  const auto* explain = std::get_if<syntax::Explain>(&tree->node);
  const auto* query =
      std::get_if<syntax::QueryPtr>(explain != nullptr ? &explain->statement->node : &tree->node);
  return query != nullptr ? *query : nullptr;
}

bool Statement::writes_and_gives_rows() const {
  const auto gives_rows = []<typename Node>(const Node& node) {
    if constexpr (requires { node.target.returning; }) return !node.target.returning.empty();
    if constexpr (std::is_same_v<Node, syntax::Copy>)
      return std::ranges::any_of(
          node.options, [](const auto& option) { return same_name(option.name.text, "return_files"); });
    return std::is_same_v<Node, syntax::Explain>;
  };
  return !query() && std::visit(gives_rows, tree->node);
}

std::vector<Statement> parse_statements(std::string sql) {
  const auto text = std::make_shared<const std::string>(std::move(sql));
  std::vector<Statement> statements;
  for (syntax::Statement& tree : showing_errors_in(*text, [&] { return syntax::parse(*text); }))
    statements.push_back({text, std::make_shared<const syntax::Statement>(std::move(tree))});
  return statements;
}

}  // namespace thresher
