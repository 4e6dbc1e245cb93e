#include <algorithm>

#include "base/error.h"
#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"
#include "kernels/gather.h"
#include "types/int128.h"
#include "vector/physical_dispatch.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

enum class BitOperation : uint8_t { And, Or, Xor };

template <typename T>
class Bits final : public Accumulator {
 public:
  Bits(BitOperation operation, LogicalType type) : operation_(operation), type_(type) {}

  void resize(size_t group_count) override {
    bits_.resize(group_count, operation_ == BitOperation::And ? static_cast<T>(-1) : T{0});
    seen_.resize(group_count);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const size_t rows = groups.count;
    const T* values = nulls_.strip(arguments[0], groups).template values<T>();
    seen_.note(groups, groups.count == rows);
    switch (operation_) {
      case BitOperation::And: return fold(values, groups, std::bit_and<T>());
      case BitOperation::Or: return fold(values, groups, std::bit_or<T>());
      case BitOperation::Xor: return fold(values, groups, std::bit_xor<T>());
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    Vector& out = columns.emplace_back();
    gather_values(bits_.data(), sizeof(T), groups.data(), groups.size(), out.reset(type_, groups.size()));
    seen_.apply(groups.data(), 0, out);
  }

  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }

  void finalize(size_t first, size_t count, Vector& result) override {
    std::copy_n(bits_.data() + first, count, result.reset<T>(type_, count));
    seen_.apply(nullptr, first, result);
  }

 private:
  template <typename Combine>
  void fold(const T* values, GroupIds groups, Combine combine) {
    T* bits = bits_.data();
    const uint32_t* ids = ids_of(groups);
    for (size_t i = 0; i < groups.count; ++i) bits[ids[i]] = combine(bits[ids[i]], values[i]);
  }

  BitOperation operation_;
  LogicalType type_;
  Array<T> bits_;
  SeenGroups seen_;
  NullStripper nulls_;
};

/// The same for the type BIT.
class BitStrings final : public Accumulator {
 public:
  explicit BitStrings(BitOperation operation) : operation_(operation) {}

  void resize(size_t group_count) override {
    if (group_count == 0) heap_ = {};
    bits_.resize(group_count, {});
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    for (size_t row = 0; row < groups.count; ++row) {
      if (!arguments[0].is_null(row))
        combine(bits_[ids_of(groups)[row]], arguments[0].at<StringView>(row).text());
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
  void combine(std::span<char>& held, std::string_view next) {
    if (held.empty()) {
      held = {heap_.allocate(next.size()), next.size()};
      return void(std::ranges::copy(next, held.begin()));
    }
    if (held.size() != next.size())
      fail(ErrorKind::InvalidInput, "Bit strings must have one length to be combined, not {} and {}",
           held.size(), next.size());
    for (size_t i = 0; i < held.size(); ++i) {
      held[i] = static_cast<char>(operation_ == BitOperation::And  ? held[i] & next[i]
                                  : operation_ == BitOperation::Or ? held[i] | next[i]
                                                                   : '0' | (held[i] ^ next[i]));
    }
  }

  void write(const uint32_t* groups, size_t first, size_t count, Vector& result) const {
    auto* out = result.reset<StringView>(TypeId::Bit, count);
    for (size_t i = 0; i < count; ++i) {
      const std::span<char> bits = bits_[first + groups[i]];
      out[i] = bits.empty() ? StringView() : result.heap().add(std::string_view(bits.data(), bits.size()));
      if (bits.empty()) result.set_null(i);
    }
  }

  BitOperation operation_;
  /// Empty for a group without a value.
  Array<std::span<char>> bits_;
  StringHeap heap_;
};

AggregateTable::Bind bits_by(BitOperation operation) {
  return [operation](AggregateFunction& function, const AggregateForm& /*form*/) {
    LogicalType& type = function.parameter_types[0];
    function.result_type = type = type.id() == TypeId::Null ? TypeId::BigInt : type.plain();
    function.ignores_duplicates = operation != BitOperation::Xor;
    function.make_accumulator = [operation, type]() -> std::unique_ptr<Accumulator> {
      if (type.id() == TypeId::Bit) return std::make_unique<BitStrings>(operation);
      return dispatch_width(type.width(), [&]<typename T>() -> std::unique_ptr<Accumulator> {
        return std::make_unique<Bits<std::conditional_t<sizeof(T) == 16, UInt128, T>>>(operation, type);
      });
    };
    return type.is_integer() || type.id() == TypeId::Bit;
  };
}

}  // namespace

void add_bit_aggregates(AggregateTable& table) {
  table.add({"bit_and"}, bits_by(BitOperation::And));
  table.doc("n", "Bitwise and.", "bit_and(y)", "0");
  table.add({"bit_or"}, bits_by(BitOperation::Or));
  table.doc("n", "Bitwise or.", "bit_or(x)", "3");
  table.add({"bit_xor"}, bits_by(BitOperation::Xor));
  table.doc("n", "Bitwise exclusive or.", "bit_xor(x)", "1");
}

}  // namespace thresher
