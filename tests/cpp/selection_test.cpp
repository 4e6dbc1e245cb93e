#include "thresher/selection.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "thresher/error.h"

namespace thresher {
namespace {

using Positions = std::set<uint32_t>;

Positions random_positions(std::mt19937& random, size_t count) {
  const double share = std::array{0.0, 0.05, 0.5, 0.95, 1.0}[random() % 5];
  Positions positions;
  for (uint32_t position = 0; position < count; ++position) {
    if (std::bernoulli_distribution(share)(random)) positions.insert(position);
  }
  return positions;
}

Selection selection_of(const Positions& positions) {
  return Selection::from_indices(std::vector(positions.begin(), positions.end()));
}

void expect_holds(const Selection& selection, const Positions& positions) {
  const std::vector expected(positions.begin(), positions.end());
  EXPECT_EQ(std::vector(selection.begin(), selection.end()), expected);
  EXPECT_TRUE(std::ranges::equal(selection.indices(), expected));
  EXPECT_EQ(selection.size(), expected.size());
  EXPECT_EQ(selection.is_empty(), expected.empty());
  for (size_t slot = 0; slot < expected.size(); ++slot) EXPECT_EQ(selection.get(slot), expected[slot]);
  EXPECT_EQ(selection.get(expected.size()), std::nullopt);
}

TEST(Selection, AgreesWithPlainSets) {
  std::mt19937 random(1);
  for (size_t count = 0; count < 300; ++count) {
    const Positions held = random_positions(random, count);
    const Positions taken = random_positions(random, count + 3);
    const Positions slots = random_positions(random, held.size());
    const Selection selection = selection_of(held);
    expect_holds(selection, held);
    expect_holds(Selection::from_predicate(count, [&](size_t at) { return held.contains(at); }), held);

    Selection pushed = count % 2 == 0 ? Selection::empty() : Selection::with_capacity(count / 2);
    for (const uint32_t position : held) pushed.push(position);
    expect_holds(pushed, held);

    Positions all, rest, others, composed;
    for (uint32_t position = 0; position < count; ++position) {
      all.insert(position);
      if (!held.contains(position)) others.insert(position);
      if (held.contains(position) && !taken.contains(position)) rest.insert(position);
    }
    for (const uint32_t slot : slots) composed.insert(*std::next(held.begin(), slot));
    expect_holds(Selection::identity(count), all);
    expect_holds(selection.without(selection_of(taken)), rest);
    expect_holds(selection.complement(count), others);
    expect_holds(selection_of(slots).compose(selection), composed);
    EXPECT_EQ(selection.selectivity(count),
              count == 0 ? 1.0 : static_cast<double>(held.size()) / static_cast<double>(count));
  }
}

TEST(Selection, CopiesAreIndependent) {
  Selection first = Selection::with_capacity(10);
  first.push(1);
  Selection second = first;
  first.push(2);
  second.push(3);
  expect_holds(first, {1, 2});
  expect_holds(second, {1, 3});
}

TEST(Selection, RefusesWhatItCannotHold) {
  Selection selection = Selection::empty();
  selection.push(UINT32_MAX);
  EXPECT_THROW(selection.push(size_t{UINT32_MAX} + 1), Error);
  EXPECT_THROW(selection.push(5), Error);
  expect_holds(selection, {UINT32_MAX});
  EXPECT_THROW(Selection::from_indices(std::vector<uint32_t>{2, 2}), Error);
  EXPECT_THROW(Selection::identity(size_t{1} << 33), Error);
  EXPECT_THROW(Selection::identity(3).compose(Selection::identity(2)), Error);
}

}  // namespace
}  // namespace thresher
