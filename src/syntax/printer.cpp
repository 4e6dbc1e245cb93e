#include "syntax/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "syntax/lexer.h"
#include "syntax/names.h"

namespace thresher::syntax {
namespace {

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

bool is_word(std::string_view text) {
  return !text.empty() && !std::isdigit(static_cast<unsigned char>(text[0])) &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

std::string name(std::string_view text) {
  return is_word(text) && !is_reserved(fold_case(text)) ? std::string(text) : quote(text, '"');
}

std::string function_name(std::string_view text) {
  constexpr std::string_view kKeywords[] = {"day",    "first",     "hour",   "if",       "last",    "map",
                                            "minute", "month",     "nullif", "position", "quarter", "replace",
                                            "second", "substring", "trim",   "week",     "year"};
  if (text == "coalesce") return "COALESCE";
  return std::ranges::count(kKeywords, text) ? quote(text, '"') : name(text);
}

/// The types of the standard have one spelling; others stay as they were written.
std::string_view type_spelling(const std::string& written) {
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"bigint", "BIGINT"},  {"boolean", "BOOLEAN"},   {"char", "VARCHAR"},      {"character", "VARCHAR"},
      {"dec", "DECIMAL"},    {"decimal", "DECIMAL"},   {"double", "DOUBLE"},     {"float", "FLOAT"},
      {"int", "INTEGER"},    {"integer", "INTEGER"},   {"interval", "INTERVAL"}, {"numeric", "DECIMAL"},
      {"real", "FLOAT"},     {"smallint", "SMALLINT"}, {"time", "TIME"},         {"timestamp", "TIMESTAMP"},
      {"varchar", "VARCHAR"}};
  for (const auto& [word, spelling] : kSpellings) {
    if (same_name(word, written)) return spelling;
  }
  return written;
}

std::string_view symbol(Comparator comparator) {
  constexpr std::string_view kSymbols[] = {
      "=", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"};
  return kSymbols[static_cast<size_t>(comparator)];
}

class Printer {
 public:
  template <typename... Parts>
  void write(const Parts&... parts) {
    (print(parts), ...);
  }
  std::string finish() { return std::move(text_); }

 private:
  template <typename Item>
  void join(const std::vector<Item>& items, std::string_view separator) {
    for (size_t i = 0; i < items.size(); ++i) write(i > 0 ? separator : "", items[i]);
  }
  /// Writes a clause unless its expression is absent.
  void clause(std::string_view keyword, const ExpressionPtr& expression) {
    if (expression) write(keyword, expression);
  }

  void print(std::string_view text) { text_ += text; }
  void print(const char* text) { text_ += text; }
  void print(const std::string& text) { text_ += text; }
  void print(const Identifier& identifier) { write(name(identifier.text)); }
  template <typename Node>
  void print(const std::shared_ptr<const Node>& node) {
    print(*node);
  }
  template <typename Item>
  void print(const std::vector<Item>& items) {
    join(items, ", ");
  }

  void print(const Expression& expression) {
    std::visit([this](const auto& node) { this->print(node); }, expression.node);
  }
  void print(const Literal& literal) {
    if (literal.kind == Literal::Kind::Null) return write("NULL");
    write(literal.kind == Literal::Kind::String ? quote(literal.text, '\'') : literal.text);
  }
  void print(const ColumnName& column) {
    if (!column.table.empty()) write(name(column.table), ".");
    write(name(column.column));
  }
  void print(const Star& star) {
    write(star.table.empty() ? "" : name(star.table) + ".", "*");
    if (!star.excluded.empty()) write(" EXCLUDE (", star.excluded, ")");
  }
  void print(const Call& call) {
    const bool is_operator = call.name.find_first_not_of("+-*/%^&|<>~!") == std::string::npos;
    if (is_operator && call.arguments.size() == 2) {
      return write("(", call.arguments[0], " ", call.name, " ", call.arguments[1], ")");
    }
    if (is_operator) return write("(", call.name, "(", call.arguments, "))");
    write(function_name(call.name), call.distinct ? "(DISTINCT " : "(");
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const bool is_named = i < call.argument_names.size() && !call.argument_names[i].empty();
      write(i > 0 ? ", " : "", is_named ? name(call.argument_names[i]) + " := " : "", call.arguments[i]);
    }
    write(")");
    if (call.filter) write(" FILTER (WHERE ", call.filter, ")");
  }
  void print(const Comparison& node) {
    write("(", node.left, " ", symbol(node.comparator), " ", node.right, ")");
  }
  void print(const Connective& node) {
    write("(");
    join(node.terms, node.kind == Connective::Kind::And ? " AND " : " OR ");
    write(")");
  }
  void print(const Not& node) { write("(NOT ", node.operand, ")"); }
  void print(const IsNull& node) { write("(", node.operand, node.negated ? " IS NOT NULL)" : " IS NULL)"); }
  void print(const Between& node) {
    write("(", node.operand, " BETWEEN ", node.low, " AND ", node.high, ")");
  }
  void print(const InList& node) { write("(", node.operand, " IN (", node.items, "))"); }
  void print(const Case& node) {
    // DuckDB repeats the operand in each branch. Only a column is repeated here, or nested CASEs would
    // have names of exponential length.
    const bool repeats_operand = node.operand && node.operand->as<ColumnName>();
    write("CASE ");
    if (node.operand && !repeats_operand) write(node.operand);
    for (const auto& [when, then] : node.branches) {
      if (repeats_operand) {
        write(" WHEN ((", node.operand, " = ", when, ")) THEN (", then, ")");
      } else {
        write(" WHEN (", when, ") THEN (", then, ")");
      }
    }
    clause(" ELSE ", node.otherwise);
    write(node.otherwise ? " END" : " ELSE NULL END");
  }
  void print(const Cast& node) {
    write(node.is_try ? "TRY_CAST(" : "CAST(", node.operand, " AS ", node.type, ")");
  }
  void print(const TypeName& type) {
    if (type.name.text == "LIST" && !type.children.empty()) return write(type.children, "[]");
    write(type_spelling(type.name.text));
    if (!type.modifiers.empty()) write(fmt::format("({})", fmt::join(type.modifiers, ", ")));
    for (size_t i = 0; i < type.children.size(); ++i) {
      write(i > 0 ? ", " : "(", type.child_names.empty() ? "" : name(type.child_names[i].text) + " ",
            type.children[i]);
    }
    if (!type.children.empty()) write(")");
  }
  void print(const FieldAccess& node) {
    const bool is_path = node.operand->as<ColumnName>() || node.operand->as<FieldAccess>();
    write(is_path ? "" : "(", node.operand, is_path ? "." : ").", name(node.name));
  }
  void print(const Subscript& node) { write(node.operand, "[", node.index, "]"); }
  void print(const Slice& node) {
    write(node.operand, "[");
    clause("", node.first);
    write(":");
    clause("", node.last);
    write("]");
  }
  void print(const Row& row) { write("\"row\"(", row.fields, ")"); }
  void print(const ScalarSubquery& node) { write("(", node.query, ")"); }
  void print(const Exists& node) { write("EXISTS(", node.query, ")"); }
  void print(const AnySubquery& node) {
    write("(", node.operand, " ", symbol(node.comparator), " ANY(", node.query, "))");
  }

  void print(const Alias& alias) {
    write(name(alias.name));
    if (!alias.columns.empty()) write("(", alias.columns, ")");
  }
  void print(const Table& table) {
    std::visit([this](const auto& node) { this->print(node); }, table.node);
    if (!table.alias.name.empty()) write(" AS ", table.alias);
  }
  void print(const NamedTable& table) { write(name(table.name)); }
  void print(const TableFunction& function) { write(name(function.name), "(", function.arguments, ")"); }
  void print(const DerivedTable& table) { write("(", table.query, ")"); }
  void print(const Join& join) {
    constexpr std::string_view kKinds[] = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
    const bool is_cross = !join.is_natural && !join.condition && join.using_columns.empty();
    write("(", join.left,
          join.is_natural ? " NATURAL "
          : join.is_asof  ? " ASOF "
                          : " ",
          is_cross ? "CROSS" : kKinds[static_cast<size_t>(join.kind)], " JOIN ", join.right);
    clause(" ON ", join.condition);
    if (!join.using_columns.empty()) write(" USING (", join.using_columns, ")");
    write(")");
  }

  void print(const SelectItem& item) {
    write(item.expression);
    if (!item.alias.empty()) write(" AS ", name(item.alias));
  }
  void print(const Select& select) {
    write(select.distinct ? "SELECT DISTINCT " : "SELECT ", select.items);
    if (select.from) write(" FROM ", select.from);
    clause(" WHERE ", select.where);
    if (select.group_by_nothing) write(" GROUP BY ()");
    if (select.group_by_all) write(" GROUP BY ALL");
    if (!select.group_by.empty()) write(" GROUP BY ", select.group_by);
    clause(" HAVING ", select.having);
  }
  void print(const Values& values) {
    write("VALUES (");
    join(values.rows, "), (");
    write(")");
  }
  void print(const SetOperation& operation) {
    constexpr std::string_view kKinds[] = {"UNION", "INTERSECT", "EXCEPT"};
    write("(");
    join(operation.inputs, fmt::format(") {}{} (", kKinds[static_cast<size_t>(operation.kind)],
                                       operation.keeps_duplicates ? " ALL" : ""));
    write(")");
  }
  void print(const OrderTerm& term) {
    term.expression ? write(term.expression) : write("ALL");
    write(term.descending ? " DESC" : "", term.nulls_first ? " NULLS FIRST" : "");
  }
  void print(const CommonTable& table) { write(table.alias, " AS (", table.query, ")"); }
  void print(const Query& query) {
    if (!query.with.empty()) write("WITH ", query.with, " ");
    std::visit([this](const auto& body) { this->print(body); }, query.body);
    if (!query.order_by.empty()) write(" ORDER BY ", query.order_by);
    clause(" LIMIT ", query.limit);
    clause(" OFFSET ", query.skip);
  }

  std::string text_;
};

}  // namespace

std::string to_sql(const Expression& expression) {
  Printer printer;
  printer.write(expression);
  return printer.finish();
}

std::string to_sql(const Query& query) {
  Printer printer;
  printer.write(query);
  return printer.finish();
}

}  // namespace thresher::syntax
