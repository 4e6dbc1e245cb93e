#include <algorithm>

#include "exec/query_context.h"
#include "exec/window/calls.h"
#include "exec/window/frames.h"
#include "kernels/take.h"

namespace thresher {

namespace {

constexpr uint32_t kNone = UINT32_MAX;

/// Picks a row for each row. Under IGNORE NULLS it counts in the numbering of the rows that have a value.
class Navigator {
 public:
  Navigator(const SortedPart& part, const WindowCall& call, const Marks* valid)
      : part_(part), call_(call), valid_(valid) {}

  Vector evaluate(const RowPlaces& places) {
    count_ = places.count;
    const bool shifts = call_.function == WindowFunction::Lead || call_.function == WindowFunction::Lag;
    const Vector distances = call_.arguments.size() > 1 ? argument(1, places)
                                                        : Vector::constant(Value::integer(TypeId::BigInt, 1));
    shifts ? shift(places, distances) : pick_in_frame(places, distances);

    Numbers rows, missing;
    size_t missing_count = 0;
    for (size_t i = 0; i < count_; ++i) {
      missing[missing_count] = static_cast<uint32_t>(i);
      missing_count += picked_[i] == kNone ? 1 : 0;
      rows[i] = picked_[i] == kNone ? 0 : picked_[i];
    }
    if (valid_ != nullptr) valid_->rows.look_up(rows.data(), count_, rows.data());
    for (size_t i = 0; i < count_; ++i) {
      const bool stays = shifts && !distances.is_null(i) && distances.at<int64_t>(i) == 0;
      if (stays || picked_[i] == kNone) rows[i] = static_cast<uint32_t>(places.first + i);
    }
    Vector result = part_.columns[call_.arguments[0]].gather(rows.data(), count_);
    if (shifts && missing_count > 0) {
      Vector defaults;
      take(argument(2, places), missing.data(), missing_count, defaults);
      replace_rows(defaults, {missing.data(), missing_count}, result);
    }
    for (const uint32_t i : Rows{missing.data(), missing_count}) {
      if (!shifts || distances.is_null(i)) result.set_null(i);
    }
    return result;
  }

 private:
  Vector argument(size_t index, const RowPlaces& places) const {
    return part_.columns[call_.arguments[index]].range(places.first, count_);
  }

  /// `column` shares its strings with the part, and so with other workers, so it is copied first.
  void replace_rows(const Vector& values, Rows rows, Vector& column) const {
    Vector copy;
    copy.reset(column.type(), count_);
    scatter(column, Rows::all(count_), copy);
    scatter(values, rows, copy);
    column = std::move(copy);
  }

  void renumber(Numbers& rows) const {
    if (valid_ != nullptr) valid_->counts.look_up(rows.data(), count_, rows.data());
  }

  void shift(const RowPlaces& places, const Vector& distances) {
    // The partition's rows before this one, and those after it.
    auto& [before, after, unused] = frames_.storage;
    for (size_t i = 0; i < count_; ++i) {
      before.begin[i] = places.partition.begin[i];
      before.end[i] = static_cast<uint32_t>(places.first + i);
      after.begin[i] = before.end[i] + 1;
      after.end[i] = places.partition.end[i];
    }
    for (Numbers* rows : {&before.begin, &before.end, &after.begin, &after.end}) renumber(*rows);
    for (size_t i = 0; i < count_; ++i) {
      const int64_t distance = distances.at<int64_t>(i);
      const bool goes_back = (distance < 0) == (call_.function == WindowFunction::Lead);
      const uint64_t steps = distance < 0 ? 0 - static_cast<uint64_t>(distance) : distance;
      const Frames::Range& side = goes_back ? before : after;
      picked_[i] = distances.is_null(i) || steps > side.end[i] - side.begin[i] ? kNone
                   : steps == 0
                       ? 0
                       : static_cast<uint32_t>(goes_back ? side.end[i] - steps : side.begin[i] + steps - 1);
    }
  }

  void pick_in_frame(const RowPlaces& places, const Vector& ordinals) {
    frames_.find(part_, call_, places);
    for (Frames::Range& range : frames_.ranges()) {
      renumber(range.begin);
      renumber(range.end);
    }
    for (size_t i = 0; i < count_; ++i) {
      picked_[i] = kNone;
      int64_t remaining = ordinals.is_null(i) ? 0 : ordinals.at<int64_t>(i);
      for (const Frames::Range& range : frames_.ranges()) {
        const uint32_t size = range.end[i] - range.begin[i];
        if (size == 0 || remaining <= 0) continue;
        if (call_.function == WindowFunction::LastValue) {
          picked_[i] = range.end[i] - 1;
          continue;
        }
        if (remaining <= size) picked_[i] = static_cast<uint32_t>(range.begin[i] + remaining - 1);
        remaining -= size;
      }
    }
  }

  const SortedPart& part_;
  const WindowCall& call_;
  const Marks* valid_;
  size_t count_ = 0;
  Frames frames_;
  Numbers picked_;
};

Marks mark_valid_rows(const QueryContext& context, const SortedPart& part, const StoredColumn& column) {
  Marks::Builder valid(part.page_rows);
  std::array<uint8_t, kBatchCapacity> is_null;
  for (size_t first = 0; first < part.row_count; first += kBatchCapacity) {
    context.raise_if_stopped();
    const size_t count = std::min(kBatchCapacity, part.row_count - first);
    const Vector values = column.range(first, count);
    for (size_t i = 0; i < count; ++i) is_null[i] = values.is_null(i) ? 1 : 0;
    valid.append(is_null.data(), count);
  }
  return valid.finish();
}

}  // namespace

PreparedCall navigation(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  const auto valid =
      call.ignores_nulls
          ? std::make_shared<Marks>(mark_valid_rows(context, part, part.columns[call.arguments[0]]))
          : nullptr;
  return [&part, &call, valid] {
    return [navigator = std::make_shared<Navigator>(part, call, valid.get())](const RowPlaces& places) {
      return navigator->evaluate(places);
    };
  };
}

}  // namespace thresher
