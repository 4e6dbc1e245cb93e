#include "formats/arrow/array_packer.h"

#include <algorithm>

#include "functions/cast/child_cast.h"
#include "kernels/take.h"
#include "types/exchange_type.h"

namespace thresher {

ArrayPacker::ArrayPacker(std::vector<Field> fields) : fields_(std::move(fields)), casts_(fields_.size()) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    const LogicalType own = std::exchange(fields_[i].type, exchange_type(fields_[i].type));
    if (own != fields_[i].type) casts_[i] = ChildCast(own, fields_[i].type, {});
  }
}

void ArrayPacker::append(const Batch& batch) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (i == builders_.size()) builders_.emplace_back(fields_[i].type);
    const Rows rows = batch.rows();
    builders_[i].append(casts_[i] ? casts_[i](batch.columns[i], rows.indices, rows.count)
                                  : gathered(batch.columns[i], rows, flattened_),
                        Rows::all(batch.selected_count()));
    // An array tends to be as long as the last.
    if (row_count_ == 0 && 2 * batch.selected_count() > kBatchCapacity) builders_[i].reserve(last_row_count_);
  }
  row_count_ += batch.selected_count();
}

bool ArrayPacker::is_full() const {
  constexpr size_t kRowsPerArray = 122'880;
  return row_count_ + kBatchCapacity > kRowsPerArray ||
         std::ranges::any_of(builders_, [](const ArrayBuilder& builder) {
           return builder.variable_size() >= ArrayBuilder::kUsualVariableSize;
         });
}

Owned<ArrowArray> ArrayPacker::finish() {
  Owned<ArrowArray> array;
  while (builders_.size() < fields_.size()) builders_.emplace_back(fields_[builders_.size()].type);
  last_row_count_ = std::exchange(row_count_, 0);
  ArrayBuilder::finish_columns(std::exchange(builders_, {}), last_row_count_, array);
  return array;
}

}  // namespace thresher
