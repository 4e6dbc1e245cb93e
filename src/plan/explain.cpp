#include "plan/explain.h"

#include <fmt/core.h>

#include "plan/field_visitor.h"

namespace thresher {

namespace {

using ColumnNames = std::unordered_map<ColumnId, std::string>;

/// Gives each column its own name, numbering those that would be mistaken for another.
class NameCollector final : public FieldVisitor {
 public:
  void walk(PlanNode& node) {
    for (const PlanPtr& input : node.inputs) walk(*input);
    node.describe(*this);
  }
  void column(PlanColumn& column) override {
    const size_t uses = ++uses_[column.name];
    names[column.id] =
        uses == 1 && !column.name.empty() ? column.name : fmt::format("{}#{}", column.name, uses);
  }

  ColumnNames names;

 private:
  std::unordered_map<std::string, size_t> uses_;
};

class NodePrinter final : public FieldVisitor {
 public:
  explicit NodePrinter(ColumnNames& names) : names_(names) {}

  void line(std::string_view label) override { label_ = label; }
  void text(std::string_view text) override {
    if (text.empty()) return;
    if (!label_.empty()) lines.push_back(fmt::format("{}: ", std::exchange(label_, {})));
    lines.back() += text;
  }
  void column(PlanColumn& column) override { text(names_[column.id]); }
  void expression(ExprPtr& expr) override {
    if (expr) text(expression_text(*expr, [&](ColumnId column) { return names_[column]; }));
  }

  std::vector<std::string> lines;

 private:
  ColumnNames& names_;
  std::string_view label_;
};

/// `lead` starts the node's first line, and `indent` the others.
void print_tree(PlanNode& node, const std::string& lead, const std::string& indent, ColumnNames& names,
                const PlanNotes& notes, std::string& out) {
  out += lead + node.title();
  if (node.estimated_rows >= 0) out += fmt::format(" (estimated rows: {:.0f})", node.estimated_rows);
  out += '\n';
  NodePrinter printer(names);
  node.describe(printer);
  if (const auto found = notes.find(&node); found != notes.end()) {
    printer.lines.insert(printer.lines.end(), found->second.begin(), found->second.end());
  }
  for (const std::string& line : printer.lines)
    out += fmt::format("{}{} {}\n", indent, node.inputs.empty() ? " " : "│", line);
  for (const PlanPtr& input : node.inputs) {
    const bool last = input == node.inputs.back();
    const bool only = node.inputs.size() == 1;
    print_tree(*input,
               indent + (only   ? ""
                         : last ? "└─ "
                                : "├─ "),
               indent + (only   ? ""
                         : last ? "   "
                                : "│  "),
               names, notes, out);
  }
}

}  // namespace

std::string explain_plan(const Plan& plan, const PlanNotes& notes) {
  NameCollector collector;
  collector.walk(*plan.root);
  std::string out;
  print_tree(*plan.root, "", "", collector.names, notes, out);
  return out;
}

}  // namespace thresher
