#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "exec/query_context.h"
#include "kernels/key_set.h"
#include "kernels/page.h"
#include "types/comparison.h"

namespace thresher {

/// Says of a pair of rows: probe column, comparison, build column.
struct KeyComparison {
  size_t probe;
  Comparison comparison;
  size_t build;
};

/// Room for pairs of a probe row and a build row.
struct Pairs {
  uint32_t* probe_rows;
  uint32_t* build_rows;
  size_t count = 0;
};

/// One worker's search of an index for the build rows that match a batch, a bounded number at a time.
class Matcher {
 public:
  virtual ~Matcher() = default;

  /// Begins on some rows of a batch, which must outlive the search.
  virtual void start(const Batch& probe, Rows rows) = 0;
  virtual bool is_done() const = 0;
  /// Adds at most `capacity` pairs, perhaps none. `capacity` is at least the number of probe rows.
  virtual void next(Pairs& pairs, size_t capacity) = 0;
  /// Stops searching for the probe rows whose flag is set.
  virtual void retire(const uint8_t* settled) = 0;
};

/// A way to find the matches among the build rows. Immutable once built.
class JoinIndex {
 public:
  virtual ~JoinIndex() = default;

  /// The rows outlive the index.
  virtual Job build(QueryContext& context, const RowSet& rows) = 0;
  virtual std::unique_ptr<Matcher> make_matcher() const = 0;
  /// For EXPLAIN ANALYZE.
  virtual std::string name() const = 0;
  /// Whether two probe rows that share a match have all their matches in common, and meet them in one order.
  virtual bool is_transitive() const { return false; }
  /// Whether it pairs every row with every row.
  virtual bool is_product() const { return false; }
  /// The keys in a build column, if it has them as a bitmap.
  virtual std::shared_ptr<const KeyBitmap> bitmap_of(size_t /*channel*/) const { return nullptr; }
};

using JoinIndexPtr = std::unique_ptr<JoinIndex>;

/// For Equal and NotDistinct keys. With `existence_only`, a matcher may give one pair per matching probe row,
/// and its build row means nothing.
JoinIndexPtr make_equality_index(std::vector<KeyComparison> keys, bool existence_only = false);

/// Every pair matches.
JoinIndexPtr make_nested_loop_index();

/// For `bounds`, inequalities that all have one build column, and at most one more in `others`. With `keys`,
/// no two of which share a probe column, it may give every pair with equal keys: the caller tests the bounds
/// too.
JoinIndexPtr make_range_index(std::vector<KeyComparison> keys, std::vector<KeyComparison> bounds,
                              std::vector<KeyComparison> others);

/// Of the build rows with equal keys that pass the inequality, the nearest. No two keys share a probe column.
JoinIndexPtr make_asof_index(std::vector<KeyComparison> keys, KeyComparison nearest);

/// Finds at least the pairs with a NULL in `tested`. If the indexes are given, it looks for a probe row with
/// a NULL among the matches of `candidates`, and for any other among those of `null_candidates`.
JoinIndexPtr make_null_key_index(std::vector<KeyComparison> tested, JoinIndexPtr candidates = nullptr,
                                 JoinIndexPtr null_candidates = nullptr);

}  // namespace thresher
