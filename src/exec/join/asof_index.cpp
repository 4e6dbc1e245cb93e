#include <algorithm>

#include "exec/join/join_index.h"
#include "exec/join/order_codes.h"
#include "kernels/select.h"

namespace thresher {

namespace {

/// Names the group of build rows with a row's keys by the first of them that an index gives.
class GroupFinder {
 public:
  explicit GroupFinder(const JoinIndex& index) : matcher_(index.make_matcher()) {}

  /// The rows that have a group, each paired with its group. Good until the next call.
  Pairs find(const Batch& batch, Rows rows) {
    std::fill_n(settled_.data(), batch.row_count, 0);
    Pairs groups{rows_.data(), groups_.data()};
    for (matcher_->start(batch, rows); !matcher_->is_done(); matcher_->retire(settled_.data())) {
      Pairs pairs{probe_rows_.data(), build_rows_.data()};
      matcher_->next(pairs, rows.count);
      for (size_t i = 0; i < pairs.count; ++i) {
        if (std::exchange(settled_[pairs.probe_rows[i]], 1) != 0) continue;
        groups.probe_rows[groups.count] = pairs.probe_rows[i];
        groups.build_rows[groups.count++] = pairs.build_rows[i];
      }
    }
    return groups;
  }

 private:
  std::unique_ptr<Matcher> matcher_;
  Array<uint8_t> settled_{kBatchCapacity};
  Array<uint32_t> probe_rows_{kBatchCapacity};
  Array<uint32_t> build_rows_{kBatchCapacity};
  Array<uint32_t> rows_{kBatchCapacity};
  Array<uint32_t> groups_{kBatchCapacity};
};

/// The build rows are sorted by group and time; a probe row finds its group, then searches it.
class AsofIndex final : public JoinIndex {
 public:
  AsofIndex(std::vector<KeyComparison> keys, KeyComparison nearest)
      : keys_(std::move(keys)),
        nearest_(nearest),
        groups_(keys_.empty() ? make_nested_loop_index() : make_equality_index(keys_)) {
    for (const KeyComparison& key : keys_) probe_width_ = std::max(probe_width_, key.probe + 1);
  }

  Job build(QueryContext& context, const RowSet& rows) override {
    co_await groups_->build(context, rows);
    // A row with a NULL key is alone in a group that no probe finds.
    Vector group_column;
    auto* group_of = group_column.reset<uint32_t>(TypeId::UInteger, rows.row_count);
    co_await context.for_each_batch(rows.row_count, [&](size_t first, size_t count) {
      Batch own_keys{.columns = std::vector<Vector>(probe_width_), .row_count = count};
      for (const KeyComparison& key : keys_)
        own_keys.columns[key.probe] = rows.columns[key.build].window(first, count);
      for (size_t row = first; row < first + count; ++row) group_of[row] = static_cast<uint32_t>(row);
      GroupFinder finder(*groups_);
      const Pairs found = finder.find(own_keys, own_keys.rows());
      for (size_t i = 0; i < found.count; ++i) group_of[first + found.probe_rows[i]] = found.build_rows[i];
    });
    const Vector& times = rows.columns[nearest_.build];
    co_await sort_valid_rows(context, {group_column, times}, 2, order_);
    co_await codes_.build(context, times);
    co_await codes_.encode_build_rows(context, order_, times_);
    stretches_.assign(rows.row_count, {});
    for (uint32_t place = 0; place < order_.size(); ++place) {
      Stretch& stretch = stretches_[group_of[order_[place]]];
      stretch.begin = place - stretch.length++;
    }
  }

  std::unique_ptr<Matcher> make_matcher() const override { return std::make_unique<NearestMatcher>(*this); }
  std::string name() const override { return "sorted groups"; }

 private:
  struct Stretch {
    uint32_t begin;
    uint32_t length;
  };

  class NearestMatcher final : public Matcher {
   public:
    explicit NearestMatcher(const AsofIndex& index) : index_(index), finder_(*index.groups_) {}

    void start(const Batch& probe, Rows rows) override {
      const Vector& times = probe.columns[index_.nearest_.probe];
      found_ = index_.order_.empty() ? Pairs{} : finder_.find(probe, valid_rows(times, rows, places_.data()));
      index_.codes_.encode(times, found_.probe_rows, found_.count, values_, keys_.data());
    }

    bool is_done() const override { return found_.count == 0; }

    void next(Pairs& pairs, size_t /*capacity*/) override {
      const size_t count = std::exchange(found_.count, 0);
      for (size_t i = 0; i < count; ++i) {
        places_[i] = index_.stretches_[found_.build_rows[i]].begin;
        lengths_[i] = index_.stretches_[found_.build_rows[i]].length;
      }
      const Comparison comparison = index_.nearest_.comparison;
      const bool past_equal = comparison == Comparison::GreaterEqual || comparison == Comparison::Less;
      search_codes(index_.times_.data(), keys_.data(), past_equal, count, places_.data(), lengths_.data());
      const uint32_t step_back =
          comparison == Comparison::GreaterEqual || comparison == Comparison::Greater ? 1 : 0;
      for (size_t i = 0; i < count; ++i) {
        const Stretch stretch = index_.stretches_[found_.build_rows[i]];
        const uint32_t place = places_[i] - step_back;
        pairs.probe_rows[pairs.count] = found_.probe_rows[i];
        pairs.build_rows[pairs.count] = place;
        pairs.count += place - stretch.begin < stretch.length ? 1 : 0;
      }
      for (uint32_t& row : std::span(pairs.build_rows, pairs.count)) row = index_.order_[row];
    }

    void retire(const uint8_t* /*settled*/) override {}

   private:
    const AsofIndex& index_;
    GroupFinder finder_;
    Pairs found_{};
    Vector values_;
    Array<int64_t> keys_{kBatchCapacity};
    Array<uint32_t> places_{kBatchCapacity};
    Array<uint32_t> lengths_{kBatchCapacity};
  };

  std::vector<KeyComparison> keys_;
  KeyComparison nearest_;
  size_t probe_width_ = 0;
  JoinIndexPtr groups_;
  Array<uint32_t> order_;
  OrderCodes codes_;
  Array<int64_t> times_;
  /// Of `order_`, by group.
  Array<Stretch> stretches_;
};

}  // namespace

JoinIndexPtr make_asof_index(std::vector<KeyComparison> keys, KeyComparison nearest) {
  return std::make_unique<AsofIndex>(std::move(keys), nearest);
}

}  // namespace thresher
