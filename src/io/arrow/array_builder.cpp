#include "io/arrow/array_builder.h"

#include <arrow/c/abi.h>

#include <array>

#include "base/error.h"
#include "types/value_text.h"
#include "vector/physical_dispatch.h"

namespace thresher {
namespace {

struct ExportedBuffers {
  std::array<Buffer, 3> owners;
  std::array<const void*, 3> pointers;
};

Interval with_nanos(Interval interval) {
  Interval result = interval;
  if (__builtin_mul_overflow(interval.micros, 1000, &result.micros)) {
    fail(ErrorKind::Conversion, "The interval {} is too long for Arrow",
         value_text(Value::interval(interval)));
  }
  return result;
}

}  // namespace

ArrayBuilder::ArrayBuilder(const LogicalType& type) : type_(type) {
  if (!type.is_string()) return;
  *extend<int32_t>(1) = 0;
  // Consumers want a buffer even if every string is empty.
  bytes_.resize(1);
  bytes_.clear();
}

template <typename T>
T* ArrayBuilder::extend(size_t count) {
  const size_t old_size = values_.size();
  values_.resize(old_size + count * sizeof(T));
  return reinterpret_cast<T*>(values_.data() + old_size);
}

void ArrayBuilder::append(const Vector& source, Rows rows) {
  append_validity(source, rows);
  const auto copy = [&]<typename T, typename Out = T>() {
    Out* out = extend<Out>(rows.count);
    const T* values = source.values<T>();
    const uint32_t* indices = source.indices();
    if (source.is_flat() && rows.is_dense()) {
      std::copy_n(values, rows.count, out);
    } else {
      for (const uint32_t row : rows) *out++ = values[indices[row]];
    }
  };
  if (type_.is_string()) {
    append_strings(source, rows);
  } else if (type_.id() == TypeId::Boolean) {
    values_.resize(bitmap_words(length_ + rows.count) * sizeof(uint64_t), std::byte{0});
    auto* bits = reinterpret_cast<uint64_t*>(values_.data());
    for (size_t i = 0; i < rows.count; ++i) assign_bit(bits, length_ + i, source.at<uint8_t>(rows[i]) != 0);
  } else if (type_.id() == TypeId::Interval) {
    auto* out = extend<Interval>(rows.count);
    for (const uint32_t row : rows)
      *out++ = source.is_null(row) ? Interval{} : with_nanos(source.at<Interval>(row));
  } else if (type_.is_decimal() && type_.fits_int64()) {
    copy.operator()<int64_t, Int128>();
  } else {
    dispatch_width(type_.width(), copy);
  }
  length_ += rows.count;
}

void ArrayBuilder::append_validity(const Vector& source, Rows rows) {
  if (!source.may_have_nulls() && validity_.empty()) return;
  validity_.resize(bitmap_words(length_ + rows.count), ~uint64_t{0});
  for (size_t i = 0; i < rows.count && source.may_have_nulls(); ++i) {
    const bool is_null = source.is_null(rows[i]);
    assign_bit(validity_.data(), length_ + i, !is_null);
    null_count_ += is_null ? 1 : 0;
  }
}

void ArrayBuilder::append_strings(const Vector& source, Rows rows) {
  auto* ends = extend<int32_t>(rows.count);
  size_t begin = bytes_.size();
  size_t total = begin;
  for (size_t i = 0; i < rows.count; ++i) {
    total += source.is_null(rows[i]) ? 0 : source.at<StringView>(rows[i]).size();
    ends[i] = static_cast<int32_t>(total);
  }
  if (total > INT32_MAX)
    fail(ErrorKind::OutOfRange, "The strings of one batch exceed Arrow's limit of 2 GiB");
  bytes_.resize(total);
  for (size_t i = 0; i < rows.count; begin = ends[i++]) {
    const auto& view = source.at<StringView>(rows[i]);
    // A copy of fixed size is quicker; the next string or the padding takes the excess.
    if (view.is_inline()) {
      std::memcpy(&bytes_[begin], view.data(), StringView::kInlineSize);
    } else {
      std::memcpy(&bytes_[begin], view.data(), ends[i] - begin);
    }
  }
}

void ArrayBuilder::finish(ArrowArray& out) const {
  const bool is_null_type = type_.id() == TypeId::Null;
  auto* buffers = new ExportedBuffers{{validity_.buffer(), values_.buffer(), bytes_.buffer()},
                                      {validity_.data(), values_.data(), bytes_.data()}};
  out = {.length = static_cast<int64_t>(length_),
         .null_count = static_cast<int64_t>(is_null_type ? length_ : null_count_),
         .n_buffers = is_null_type        ? 0
                      : type_.is_string() ? 3
                                          : 2,
         .buffers = buffers->pointers.data(),
         .release =
             [](ArrowArray* array) {
               delete static_cast<ExportedBuffers*>(array->private_data);
               array->release = nullptr;
             },
         .private_data = buffers};
}

}  // namespace thresher
