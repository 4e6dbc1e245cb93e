#include "exec/keyed_rows.h"

#include <numeric>

#include "exec/first_rows.h"
#include "exec/query_context.h"
#include "kernels/take.h"

namespace thresher {

namespace {

PageList in_reverse(const PageList& rows) {
  PageList reversed;
  for (size_t page = rows.pages().size(); page-- > 0;) {
    std::vector<Batch> batches = rows.pages()[page]->read_batches();
    for (; !batches.empty(); batches.pop_back()) {
      const Batch& batch = batches.back();
      std::vector<uint32_t> order(batch.row_count);
      std::iota(order.rbegin(), order.rend(), 0);
      Batch turned{.row_count = batch.row_count};
      for (const Vector& column : batch.columns)
        take(column, order.data(), order.size(), turned.columns.emplace_back(column.type()));
      reversed.add(Page::make(std::move(turned)));
    }
  }
  return reversed;
}

}  // namespace

PageList KeyedRows::first_rows(const PageList& known, const PageList& rows,
                               const std::vector<size_t>& channels) const {
  std::vector<LogicalType> types;
  for (const size_t channel : channels) types.push_back(node_.branches[0][channel]->type);
  GroupTable seen(types, context_.options().colliding_hashes);
  PageList kept;
  for (const PageList* list : {&known, &rows}) {
    for (const PagePtr& page : list->pages()) {
      context_.raise_if_stopped();
      for (Batch& batch : page->read_batches()) {
        std::vector<Vector> keys;
        for (const size_t channel : channels) keys.push_back(batch.columns[channel]);
        batch.selection = first_rows_of_new_keys(seen, keys, batch.row_count);
        if (list == &rows && batch.selected_count() > 0) kept.add(Page::make(std::move(batch)));
      }
    }
  }
  return kept;
}

PageList KeyedRows::add_round(PageList rows) {
  PageList latest = in_reverse(first_rows({}, in_reverse(rows), node_.key));
  if (node_.distinct) {
    std::vector<size_t> all(node_.columns.size());
    std::iota(all.begin(), all.end(), size_t{0});
    rows = latest = first_rows(rows_, latest, all);
  }
  if (rows.row_count() == 0) return rows;
  rows_ = first_rows(latest, rows_, node_.key);
  rows_.add(latest);
  if (!node_.recurring_flag) return rows;
  for (const PagePtr& page : rows_.pages()) {
    for (Batch& batch : page->read_batches()) {
      std::fill_n(batch.columns[*node_.recurring_flag].reset<uint8_t>(TypeId::Boolean, batch.row_count),
                  batch.row_count, 1);
      rows.add(Page::make(std::move(batch)));
    }
  }
  return rows;
}

}  // namespace thresher
