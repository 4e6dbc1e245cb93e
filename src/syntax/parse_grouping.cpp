#include "base/error.h"
#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

using Sets = std::vector<std::vector<size_t>>;

/// A CUBE of 12 keys.
constexpr size_t kMostGroupingSets = 4096;

void limit_sets(size_t count, size_t offset) {
  if (count > kMostGroupingSets)
    fail_at(offset, ErrorKind::Parser, "GROUP BY has more than {} grouping sets", kMostGroupingSets);
}

/// The union of each set of the one with each set of the other.
Sets product(Sets left, const Sets& right, size_t offset) {
  limit_sets(left.size() * right.size(), offset);
  Sets all;
  for (std::vector<size_t>& first : left) {
    all.resize(all.size() + right.size() - 1, first);
    all.push_back(std::move(first));
    for (size_t i = 0; i < right.size(); ++i) {
      std::vector<size_t>& set = all[all.size() - right.size() + i];
      set.insert(set.end(), right[i].begin(), right[i].end());
    }
  }
  return all;
}

}  // namespace

void Grammar::group_by(Select& select) {
  tokens_.expect("by");
  select.group_by_all = tokens_.accept("all");
  if (select.group_by_all) return;
  select.grouping_sets = {{}};
  const size_t offset = tokens_.offset();
  for (const Sets& element : list_of([&] { return grouping_element(select); }))
    select.grouping_sets = product(std::move(select.grouping_sets), element, offset);
}

Grammar::GroupingSets Grammar::grouping_element(Select& select) {
  const size_t offset = tokens_.offset();
  const Nesting::Level level(nesting_, offset);
  if (tokens_.accept("grouping", "sets")) {
    tokens_.expect("(");
    Sets sets;
    do {
      for (std::vector<size_t>& set : grouping_element(select)) sets.push_back(std::move(set));
      limit_sets(sets.size(), offset);
    } while (tokens_.accept(",") && !at_end_of_list());
    tokens_.expect(")");
    return sets;
  }
  const bool is_cube = tokens_.accept("cube", "(");
  if (!is_cube && !tokens_.accept("rollup", "(")) return {grouping_keys(select)};
  Sets sets{{}};
  for (const std::vector<size_t>& keys : list_until(")", [&] { return grouping_keys(select); })) {
    if (is_cube) {
      sets = product(std::move(sets), {{}, keys}, offset);
    } else {
      sets.push_back(product({sets.back()}, {keys}, offset)[0]);
      limit_sets(sets.size(), offset);
    }
  }
  return sets;
}

/// One key, or any number in parentheses.
std::vector<size_t> Grammar::grouping_keys(Select& select) {
  if (tokens_.accept("(", ")")) return {};
  const ExpressionPtr written = expression();
  std::vector<size_t> places;
  for (const ExpressionPtr& key : written->as<Row>() ? written->as<Row>()->fields : std::vector{written}) {
    places.push_back(select.group_by.size());
    select.group_by.push_back(key);
  }
  return places;
}

}  // namespace thresher::syntax
