#include "syntax/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/names.h"
#include "syntax/lexer.h"
#include "types/keywords.h"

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
  return is_word(text) && !is_reserved(fold_case(text)) && !is_keyword(text) ? std::string(text)
                                                                             : quote(text, '"');
}

std::string function_name(std::string_view text) {
  if (text == "grouping_id") return "GROUPING";
  return text == "coalesce" || text == "grouping" || text == "try" ? upper_case(text) : name(text);
}

/// The types of the standard have one spelling; others stay as they were written.
std::string_view type_spelling(const std::string& written) {
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"bigint", "BIGINT"},   {"json", "\"json\""},       {"enum", "enum"},
      {"boolean", "BOOLEAN"}, {"char", "VARCHAR"},        {"character", "VARCHAR"},
      {"dec", "DECIMAL"},     {"decimal", "DECIMAL"},     {"float", "FLOAT"},
      {"int", "INTEGER"},     {"integer", "INTEGER"},     {"interval", "INTERVAL"},
      {"numeric", "DECIMAL"}, {"real", "FLOAT"},          {"smallint", "SMALLINT"},
      {"time", "TIME"},       {"timestamp", "TIMESTAMP"}, {"varchar", "VARCHAR"}};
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
  /// Unless it `is_exact`, it follows DuckDB even where that loses some of the meaning.
  explicit Printer(bool is_exact = false) : is_exact_(is_exact) {}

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
  void print(const ColumnPosition& column) { write("#", std::to_string(column.position)); }
  void print(const Parameter& parameter) { write(parameter.value ? "" : "$", parameter.name); }
  void print(const Default&) { write("DEFAULT"); }
  void print(const Star::Exception& column) {
    if (column.replacement) write(column.replacement, " AS ");
    write(column.name, column.new_name.empty() ? "" : " AS " + name(column.new_name));
  }
  void print(const Star& star) {
    write(star.table.empty() ? "" : name(star.table) + ".", "*");
    if (!star.excluded.empty()) write(" EXCLUDE (", star.excluded, ")");
    if (!star.replaced.empty()) write(" REPLACE (", star.replaced, ")");
    if (!star.renamed.empty()) write(" RENAME (", star.renamed, ")");
  }
  void print(const Columns& columns) {
    write(columns.is_unpacked ? "*COLUMNS(" : "COLUMNS(", columns.selector, ")");
  }
  void print(const Lambda& lambda) {
    if (!is_exact_) return write("(lambda ", lambda.parameters, ": ", lambda.body, ")");
    for (const std::string& parameter : lambda.parameters)
      write(&parameter == lambda.parameters.data() ? "lambda " : ", ", name(parameter));
    write(": ", lambda.body);
  }
  /// Writes what a dot or a bracket follows.
  void print_receiver(const ExpressionPtr& operand) {
    is_exact_ && operand->as<Literal>() ? write("(", operand, ")") : write(operand);
  }
  void print(const Call& call) {
    const std::string symbol =
        call.name.substr(call.name.starts_with(kPythonOperator) ? kPythonOperator.size() : 0);
    const bool is_operator = symbol.find_first_not_of("+-*/%^&|<=>~!@") == std::string::npos;
    if (is_operator && call.arguments.size() == 2) {
      return write("(", call.arguments[0], " ", symbol, " ", call.arguments[1], ")");
    }
    if (is_operator) return write("(", symbol, "(", call.arguments, "))");
    if (call.arguments.empty() && (call.name == "current_date" || call.name.starts_with("current_time") ||
                                   call.name.starts_with("localtime")))
      return write(call.name);
    const size_t first = call.is_chained ? 1 : 0;
    if (call.is_chained) {
      print_receiver(call.arguments[0]);
      write(".");
    }
    write(prefix(call.qualifiers), call.window && call.name == "count_star" ? "count" : function_name(symbol),
          call.distinct ? "(DISTINCT " : "(");
    for (size_t i = first; i < call.arguments.size(); ++i) {
      const bool is_named = i < call.argument_names.size() && !call.argument_names[i].empty();
      write(i > first ? ", " : "");
      if (is_named) write((is_exact_ ? name : function_name)(call.argument_names[i]), " := ");
      write(call.arguments[i]);
    }
    if (!call.order_by.empty()) write(" ORDER BY ", call.order_by);
    write(call.ignores_nulls ? " IGNORE NULLS)" : ")");
    if (call.filter) write(" FILTER (WHERE ", call.filter, ")");
    if (call.window) write(" OVER ", call.window);
  }
  void print(const Window::Bound& bound) {
    clause("", bound.distance);
    write(thresher::to_sql(bound.kind));
  }
  void print(const Window& window) {
    write("(");
    const size_t start = text_.size();
    const auto space = [&] { return text_.size() > start ? " " : ""; };
    if (!window.base.text.empty()) write(window.base);
    if (!window.partition_by.empty()) write(space(), "PARTITION BY ", window.partition_by);
    if (!window.order_by.empty()) write(space(), "ORDER BY ", window.order_by);
    const Window::Frame frame = window.frame.value_or(Window::Frame{});
    const auto runs_from_start_to = [&](FrameBound end) {
      return frame.start.kind == FrameBound::UnboundedPreceding && frame.end.kind == end;
    };
    if (frame.unit != FrameUnit::Range || !runs_from_start_to(FrameBound::CurrentRow) ||
        frame.exclusion != FrameExclusion::NoOthers) {
      write(
          space(),
          thresher::to_sql(runs_from_start_to(FrameBound::UnboundedFollowing) ? FrameUnit::Rows : frame.unit),
          " BETWEEN ", frame.start, " AND ", frame.end, thresher::to_sql(frame.exclusion));
    }
    write(")");
  }
  void print(const Comparison& node) {
    write("(", node.left, " ", symbol(node.comparator), " ", node.right, ")");
  }
  void print(const Connective& node) {
    write("(");
    print_terms(node);
    write(")");
  }

  void print_terms(const Connective& node) {
    for (size_t i = 0; i < node.terms.size(); ++i) {
      if (i > 0) write(node.kind == Connective::Kind::And ? " AND " : " OR ");
      const auto* inner = node.terms[i]->as<Connective>();
      inner != nullptr && inner->kind == node.kind ? print_terms(*inner) : write(node.terms[i]);
    }
  }
  void print(const Not& node) { write("(NOT ", node.operand, ")"); }
  void print(const IsNull& node) { write("(", node.operand, node.negated ? " IS NOT NULL)" : " IS NULL)"); }
  void print(const Between& node) {
    write("(", node.operand, " BETWEEN ", node.low, " AND ", node.high, ")");
  }
  void print(const InList& node) { write("(", node.operand, " IN (", node.items, "))"); }
  void print(const Case& node) {
    // DuckDB repeats the operand in each branch. One that has a CASE in it is not repeated here, or nested
    // ones would have names of exponential length.
    const std::string operand = !node.operand ? ""
                                : is_exact_   ? to_exact_sql(*node.operand)
                                              : to_sql(*node.operand);
    const bool repeats_operand = node.operand && !is_exact_ && operand.find("CASE ") == std::string::npos;
    write("CASE ", repeats_operand ? "" : operand);
    for (const auto& [when, then] : node.branches) {
      if (repeats_operand) {
        write(" WHEN ((", operand, " = ", when, ")) THEN (", then, ")");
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
    if (type.name.text == "LIST" && !type.children.empty())
      return write(type.children, fmt::format("[{}]", fmt::join(type.modifiers, "")));
    const std::string& written = type.name.text;
    const bool needs_quotes = is_exact_ && type.children.empty() && !written.ends_with(" WITH TIME ZONE") &&
                              (!is_word(written) || is_reserved(fold_case(written)));
    write(prefix(type.qualifiers), needs_quotes ? quote(written, '"') : std::string(type_spelling(written)));
    if (!type.modifiers.empty()) write(fmt::format("({})", fmt::join(type.modifiers, ", ")));
    for (size_t i = 0; i < type.children.size(); ++i) {
      write(i > 0 ? ", " : "(", type.child_names.empty() ? "" : name(type.child_names[i].text) + " ",
            type.children[i]);
    }
    if (!type.children.empty()) write(")");
    for (size_t i = 0; i < type.labels.size(); ++i) write(i > 0 ? ", " : "(", quote(type.labels[i], '\''));
    if (!type.labels.empty()) write(")");
    if (!type.collation.empty()) write(" COLLATE ", quote(type.collation, '"'));
  }
  void print(const FieldAccess& node) {
    const bool is_path = node.operand->as<ColumnName>() || node.operand->as<FieldAccess>();
    write(is_path ? "" : "(", node.operand, is_path ? "." : ").", name(node.name));
  }
  void print(const Subscript& node) {
    print_receiver(node.operand);
    write("[", node.index, "]");
  }
  void print(const Slice& node) {
    print_receiver(node.operand);
    write("[");
    clause("", node.first);
    write(":");
    clause("", node.last);
    clause(is_exact_ && !node.last ? "-:" : ":", node.step);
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
  static std::string prefix(const Qualifiers& qualifiers) {
    std::string text;
    for (const std::string& qualifier : qualifiers) text += name(qualifier) + ".";
    return text;
  }
  void print(const NamedTable& table) { write(prefix(table.qualifiers), name(table.name)); }
  void print(const TableFunction& function) {
    write(function.call, function.with_ordinality ? " WITH ORDINALITY" : "");
  }
  void print(const Sample& sample) {
    write(sample.source, " TABLESAMPLE ", sample.size, sample.is_percentage ? "%" : " ROWS");
    if (sample.seed) write(" REPEATABLE (", sample.seed, ")");
  }
  void print(const PivotEntry& entry) {
    write("(", entry.values, ")", entry.alias.empty() ? "" : " AS " + name(entry.alias));
  }
  void print(const Pivot::Dimension& dimension) {
    write("(", dimension.keys, ")");
    if (dimension.query) write(" IN (", dimension.query, ")");
    if (!dimension.entries.empty()) write(" IN (", dimension.entries, ")");
  }
  void print(const Pivot& pivot) {
    write("(PIVOT ", pivot.source, " ON ", pivot.dimensions);
    if (!pivot.aggregates.empty()) write(" USING ", pivot.aggregates);
    if (!pivot.group_by.empty()) write(" GROUP BY ", pivot.group_by);
    write(")");
  }
  void print(const Unpivot& unpivot) {
    write(unpivot.source, unpivot.includes_nulls ? " UNPIVOT INCLUDE NULLS ((" : " UNPIVOT ((",
          unpivot.value_columns, ") FOR ", name(unpivot.name_column), " IN (", unpivot.entries, "))");
  }
  void print(const DerivedTable& table) { write("(", table.query, ")"); }
  void print(const Join& join) {
    constexpr std::string_view kKinds[] = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
    const bool is_cross = !join.is_natural && !join.condition && join.using_columns.empty();
    write("(", join.left,
          join.is_natural ? " NATURAL "
          : join.is_asof  ? " ASOF "
                          : " ",
          join.is_positional ? "POSITIONAL"
          : is_cross         ? "CROSS"
                             : kKinds[static_cast<size_t>(join.kind)],
          " JOIN ", join.right);
    if (join.condition) write(" ON (", join.condition, ")");
    if (!join.using_columns.empty()) write(" USING (", join.using_columns, ")");
    write(")");
  }

  void print(const SelectItem& item) {
    write(item.expression);
    if (!item.alias.empty()) write(" AS ", name(item.alias));
  }
  void print(const Select& select) {
    write(select.distinct ? "SELECT DISTINCT " : "SELECT ");
    if (!select.distinct_on.empty()) write("ON (", select.distinct_on, ") ");
    write(select.items);
    if (select.from) write(" FROM ", select.from);
    clause(" WHERE ", select.where);

    if (select.group_by_all) write(" GROUP BY ALL");
    if (select.grouping_sets.size() == 1 && !select.group_by.empty()) {
      write(" GROUP BY ", select.group_by);
    } else if (!select.grouping_sets.empty()) {
      print_grouping_sets(select);
    }
    clause(" HAVING ", select.having);
    if (!select.windows.empty()) write(" WINDOW ", select.windows);
    clause(" QUALIFY ", select.qualify);
  }
  void print_grouping_sets(const Select& select) {
    std::vector<std::vector<ExpressionPtr>> sets;
    for (const std::vector<size_t>& set : select.grouping_sets) {
      sets.emplace_back();
      for (const size_t key : set) sets.back().push_back(select.group_by[key]);
    }
    write(" GROUP BY GROUPING SETS ((");
    join(sets, "), (");
    write("))");
  }
  void print(const Select::NamedWindow& named) { write(named.name, " AS ", named.window); }
  void print(const Describe& describe) {
    if (describe.kind == Describe::Kind::Databases) return write("SHOW DATABASES");
    if (describe.kind == Describe::Kind::AllTables) return write("SHOW ALL TABLES");
    if (describe.kind == Describe::Kind::Schemas) return write("SHOW SCHEMAS");
    if (describe.kind == Describe::Kind::Tables) {
      const std::string schema = prefix(describe.schema);
      return write("SHOW TABLES", schema.empty() ? "" : " FROM " + schema.substr(0, schema.size() - 1));
    }
    write(describe.kind == Describe::Kind::Summary ? "SUMMARIZE " : "DESCRIBE ", describe.query);
  }
  void print(const Values& values) {
    write("VALUES (");
    join(values.rows, "), (");
    write(")");
  }
  void print(const SetOperation& operation) {
    constexpr std::string_view kKinds[] = {"UNION", "INTERSECT", "EXCEPT"};
    write("(");
    join(operation.inputs,
         fmt::format(") {}{}{} (", kKinds[static_cast<size_t>(operation.kind)],
                     operation.keeps_duplicates ? " ALL" : "", operation.by_name ? " BY NAME" : ""));
    write(")");
  }
  void print(const OrderTerm& term) {
    term.expression ? write(term.expression) : write("ALL");
    if (term.descending) write(*term.descending ? " DESC" : " ASC");
    if (term.nulls_first) write(*term.nulls_first ? " NULLS FIRST" : " NULLS LAST");
  }
  void print(const CommonTable& table) {
    write(table.alias);
    if (!table.key.empty()) write(" USING KEY (", table.key, ")");
    write(" AS (", table.query, ")");
  }
  void print(const Query& query) {
    if (!query.with.empty()) write(query.with[0].may_recurse ? "WITH RECURSIVE " : "WITH ", query.with, " ");
    std::visit([this](const auto& body) { this->print(body); }, query.body);
    if (!query.order_by.empty()) write(" ORDER BY ", query.order_by);
    clause(" LIMIT ", query.limit);
    if (query.limits_share) write("%");
    clause(" OFFSET ", query.skip);
  }

  const bool is_exact_;
  std::string text_;
};

}  // namespace

std::string to_sql(const Expression& expression) {
  Printer printer;
  printer.write(expression);
  return printer.finish();
}

std::string to_exact_sql(const Expression& expression) {
  Printer printer(true);
  printer.write(expression);
  return printer.finish();
}

std::string name_to_sql(std::string_view text) { return name(text); }

std::string string_to_sql(std::string_view text) { return quote(text, '\''); }

std::string to_sql(const Query& query) {
  Printer printer;
  printer.write(query);
  return printer.finish();
}

}  // namespace thresher::syntax
