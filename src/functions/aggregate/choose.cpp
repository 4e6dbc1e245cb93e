#include <algorithm>

#include "functions/aggregate/accumulators.h"
#include "vector/key_order.h"
#include "vector/physical_dispatch.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

template <typename T>
class Chooser final : public Accumulator {
 public:
  Chooser(Choice choice, LogicalType type) : choice_(choice), strings_(type) {}

  void resize(size_t group_count) override {
    if (group_count == 0) strings_ = Vector(strings_.type());
    chosen_.resize(group_count, T{});
    seen_.resize(group_count, 0);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const T* values = nulls_.strip(arguments[0], groups).template values<T>();
    switch (choice_) {
      case Choice::Least:
        return choose(values, groups, [](const T& next, const T& held) { return key_less(next, held); });
      case Choice::Greatest:
        return choose(values, groups, [](const T& next, const T& held) { return key_less(held, next); });
      case Choice::Any:
        return choose(values, groups, [](const T& /*next*/, const T& /*held*/) { return false; });
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    write(groups.data(), 0, groups.size(), columns.emplace_back());
  }
  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }
  void finalize(size_t first, size_t count, Vector& result) override {
    write(identity_indices(), first, count, result);
  }

 private:
  template <typename Better>
  void choose(const T* values, GroupIds groups, Better better) {
    const uint32_t* ids = groups.ids;
    T best;
    if (ids == nullptr && groups.count > 0) {
      best = values[0];
      for (size_t i = 1; i < groups.count; ++i) best = better(values[i], best) ? values[i] : best;
      values = &best;
      ids = zero_indices();
      groups.count = 1;
    }
    T* chosen = chosen_.data();
    uint8_t* seen = seen_.data();
    for (size_t i = 0; i < groups.count; ++i) {
      const uint32_t group = ids[i];
      chosen[group] = seen[group] == 0 || better(values[i], chosen[group]) ? values[i] : chosen[group];
      seen[group] = 1;
    }
    if constexpr (std::is_same_v<T, StringView>) {
      // Only the batch's winners are copied.
      for (size_t i = 0; i < groups.count; ++i) {
        if (!values[i].is_inline() && chosen[ids[i]].tail() == values[i].tail() &&
            chosen[ids[i]].head() == values[i].head()) {
          chosen[ids[i]] = strings_.heap().add(values[i]);
        }
      }
    }
  }

  void write(const uint32_t* groups, size_t first, size_t count, Vector& result) const {
    T* out = result.reset<T>(strings_.type(), count);
    result.share_strings_of(strings_);
    for (size_t i = 0; i < count; ++i) {
      out[i] = chosen_[first + groups[i]];
      if (seen_[first + groups[i]] == 0) result.set_null(i);
    }
  }

  Choice choice_;
  Array<T> chosen_;
  Array<uint8_t> seen_;
  /// Has no entries; owns the copied strings.
  Vector strings_;
  NullStripper nulls_;
};

}  // namespace

std::unique_ptr<Accumulator> make_chooser(Choice choice, LogicalType type) {
  return dispatch_physical(type.physical(), [&]<typename T>() -> std::unique_ptr<Accumulator> {
    return std::make_unique<Chooser<T>>(choice, type);
  });
}

}  // namespace thresher
