#include "exec/join/pair_finder.h"

#include <algorithm>

#include "kernels/gather.h"
#include "kernels/take.h"

namespace thresher {

PairFinder::PairFinder(const JoinBuild& build, const PairSearch& search, const ExecutionOptions& options)
    : build_(build),
      search_(search),
      matcher_(search.index->make_matcher()),
      batch_size_(options.batch_size) {
  if (search.residual) residual_.emplace(search.residual, search.residual_layout, options.reorder_terms);
}

void PairFinder::start(const Batch& probe, Rows rows) {
  probe_ = &probe;
  capacity_ = std::max(batch_size_, rows.count);
  matcher_->start(probe, rows);
}

Pairs PairFinder::next() {
  Pairs pairs{probe_rows_.reuse<uint32_t>(kBatchCapacity), build_rows_.reuse<uint32_t>(kBatchCapacity)};
  matcher_->next(pairs, capacity_);
  if (!residual_ || pairs.count == 0) return pairs;
  Batch operands;
  gather(pairs, search_.residual_columns, operands);
  auto* passed = passed_.reuse<uint32_t>(kBatchCapacity);
  const size_t count = residual_->select(operands.columns, operands.rows(), passed);
  if (count < pairs.count) {
    for (uint32_t* rows : {pairs.probe_rows, pairs.build_rows})
      gather_values(rows, sizeof(uint32_t), passed, count, rows);
  }
  pairs.count = count;
  return pairs;
}

void PairFinder::gather(const Pairs& pairs, const PairColumns& columns, Batch& out) const {
  if (pairs.count == 0) return;
  out.row_count = pairs.count;
  out.columns.reserve(columns.probe.size() + columns.build.size());
  if (std::equal(pairs.probe_rows, pairs.probe_rows + pairs.count, identity_indices())) {
    for (const size_t channel : columns.probe) out.columns.push_back(probe_->columns[channel]);
  } else {
    slice_columns(probe_->columns, columns.probe, {pairs.probe_rows, pairs.count, probe_rows_}, out.columns);
  }
  // Of other joins, a constant now and then would only keep later operators from relying on the dictionary.
  const bool is_one_row = search_.index->is_product() &&
                          std::equal(pairs.build_rows + 1, pairs.build_rows + pairs.count, pairs.build_rows);
  for (const size_t channel : columns.build) {
    const Vector& column = build_.rows().columns[channel];
    if (is_one_row) {
      out.columns.emplace_back(column.entries(pairs.build_rows[0], 1)).make_constant();
    } else {
      out.columns.emplace_back(column).make_dictionary(pairs.build_rows, build_rows_,
                                                       build_.dictionary_id(channel));
    }
  }
}

}  // namespace thresher
