#include <algorithm>

#include "exec/query_context.h"
#include "exec/sort/sort_rows.h"
#include "exec/window/calls.h"
#include "exec/window/frames.h"
#include "exec/window/rank_index.h"
#include "functions/aggregate/quantile.h"
#include "kernels/column_builder.h"

namespace thresher {

namespace {

Array<uint32_t> inverse(const Array<uint32_t>& order) {
  Array<uint32_t> places(order.size());
  for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

/// A part's values, of which those in any frame can be read in ascending order.
class OrderedValues {
 public:
  OrderedValues(QueryContext& context, const SortedPart& part, const StoredColumn& column) {
    ColumnBuilder values(column.type());
    for (size_t first = 0; first < part.row_count; first += kBatchCapacity) {
      const size_t count = std::min(kBatchCapacity, part.row_count - first);
      values.append(column.range(first, count), Rows::all(count));
    }
    rows_ = {{values.finish()}, part.row_count};
    valid_before_.push_back(0);
    for (size_t row = 0; row < part.row_count; ++row)
      valid_before_.push_back(valid_before_[row] + (rows_.columns[0].is_null(row) ? 0 : 1));
    context.run_inline(sort_rows(context, rows_, {{0}}, order_));
    index_.emplace(inverse(order_));
  }

  Vector evaluate(const AggregateFunction& function, const Frames& frames) const {
    Numbers sizes{};
    for (const Frames::Range& range : frames.ranges()) {
      for (size_t i = 0; i < frames.count; ++i)
        sizes[i] += valid_before_[range.end[i]] - valid_before_[range.begin[i]];
    }
    const auto row_at = [&](size_t frame, uint32_t rank) {
      std::array<RankIndex::Range, 3> ranges;
      for (size_t i = 0; i < frames.range_count; ++i)
        ranges[i] = {frames.storage[i].begin[frame], frames.storage[i].end[frame]};
      return order_[index_->kth(std::span(ranges).first(frames.range_count), rank)];
    };
    return order_statistics(function, {rows_.columns[0], std::span(sizes).first(frames.count), row_at});
  }

 private:
  RowSet rows_;
  Array<uint32_t> valid_before_;
  /// NULLs last.
  Array<uint32_t> order_;
  std::optional<RankIndex> index_;
};

}  // namespace

PreparedCall frame_quantiles(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  const auto values = std::make_shared<OrderedValues>(context, part, part.columns[call.arguments[0]]);
  return [&part, &call, values] {
    return [&part, &call, &values = *values, frames = std::make_shared<Frames>()](const RowPlaces& places) {
      frames->find(part, call, places);
      return values.evaluate(*call.aggregate, *frames);
    };
  };
}

}  // namespace thresher
