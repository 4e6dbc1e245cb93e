#include <algorithm>

#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"
#include "kernels/gather.h"
#include "types/int128.h"
#include "vector/physical_dispatch.h"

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

AggregateTable::Bind bits_by(BitOperation operation) {
  return [operation](AggregateFunction& function, const AggregateForm& /*form*/) {
    LogicalType& type = function.parameter_types[0];
    function.result_type = type = type.id() == TypeId::Null ? TypeId::BigInt : type.plain();
    function.ignores_duplicates = operation != BitOperation::Xor;
    function.make_accumulator = [operation, type] {
      return dispatch_width(type.width(), [&]<typename T>() -> std::unique_ptr<Accumulator> {
        return std::make_unique<Bits<std::conditional_t<sizeof(T) == 16, UInt128, T>>>(operation, type);
      });
    };
    return type.is_integer();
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
