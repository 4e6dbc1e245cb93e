#include "exec/window/stored_column.h"

#include <algorithm>
#include <numeric>

#include "kernels/gather.h"
#include "kernels/take.h"

namespace thresher {

Vector StoredColumn::range(size_t first, size_t count) const {
  if (pages_.empty()) return whole_.window(first, count);
  Numbers rows;
  std::iota(rows.begin(), rows.begin() + count, first);
  return gather(rows.data(), count);
}

Vector StoredColumn::gather(const uint32_t* rows, size_t count) const {
  Vector values;
  if (pages_.empty()) {
    take(whole_, rows, count, values);
    return values;
  }
  // Reads each page once, and then puts the values back in the order that was asked for.
  Numbers slots, wanted, places;
  std::iota(slots.begin(), slots.begin() + count, 0);
  if (!std::is_sorted(rows, rows + count))
    std::sort(slots.begin(), slots.begin() + count,
              [&](uint32_t a, uint32_t b) { return rows[a] < rows[b]; });
  ColumnBuilder read(type());
  for (size_t next = 0; next < count;) {
    const size_t page = rows[slots[next]] / page_rows_;
    size_t distinct = 0;
    for (; next < count && rows[slots[next]] < (page + 1) * page_rows_; ++next) {
      const auto row = static_cast<uint32_t>(rows[slots[next]] - page * page_rows_);
      if (distinct == 0 || wanted[distinct - 1] != row) wanted[distinct++] = row;
      places[slots[next]] = static_cast<uint32_t>(read.size() + distinct - 1);
    }
    read.append(pages_[page]->read().columns[0], wanted.data(), distinct);
  }
  take(read.finish(), places.data(), count, values);
  return values;
}

void StoredColumn::look_up(const uint32_t* rows, size_t count, uint32_t* out) const {
  if (pages_.empty()) return gather_values(whole_.values(), sizeof(uint32_t), rows, count, out);
  std::copy_n(gather(rows, count).values<uint32_t>(), count, out);
}

uint32_t StoredColumn::number_at(uint32_t row) const {
  look_up(&row, 1, &row);
  return row;
}

StoredColumn::Builder::Builder(const LogicalType& type, size_t page_rows)
    : column_(Vector(type)), rows_(type) {
  column_.page_rows_ = page_rows;
}

void StoredColumn::Builder::append(const Vector& source, size_t count) {
  for (size_t done = 0; done < count;) {
    const size_t size =
        std::min(count - done, column_.page_rows_ > 0 ? column_.page_rows_ - rows_.size() : count);
    rows_.append(source, identity_indices() + done, size);
    done += size;
    if (rows_.size() == column_.page_rows_) end_page();
  }
}

void StoredColumn::Builder::append(const uint32_t* numbers, size_t count) {
  Vector source;
  source.borrow(TypeId::UInteger, numbers, count, {});
  append(source, count);
}

void StoredColumn::Builder::end_page() {
  const size_t row_count = rows_.size();
  column_.pages_.push_back(Page::make(RowSet{{rows_.finish()}, row_count}));
}

StoredColumn StoredColumn::Builder::finish() {
  if (column_.page_rows_ == 0) return StoredColumn(rows_.finish());
  if (rows_.size() > 0) end_page();
  return std::move(column_);
}

void Marks::Builder::append(const uint8_t* is_passed_over, size_t count) {
  Numbers before, marked;
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) {
    before[i] = static_cast<uint32_t>(size_ + found);
    marked[found] = row_count_++;
    found += is_passed_over[i] == 0 ? 1 : 0;
  }
  size_ += found;
  counts_.append(before.data(), count);
  rows_.append(marked.data(), found);
}

Marks Marks::Builder::finish() {
  counts_.append(&size_, 1);
  rows_.append(&row_count_, 1);
  return {counts_.finish(), rows_.finish(), size_};
}

}  // namespace thresher
