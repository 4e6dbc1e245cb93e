#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/unaligned.h"
#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/table.h"
#include "kernels/hash.h"
#include "kernels/select.h"
#include "kernels/simd_target.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

/// 4,096 registers give a standard error of 1.6%.
constexpr int kIndexBits = 12;
constexpr uint32_t kRegisters = uint32_t{1} << kIndexBits;
/// Up to so many marks are kept as they are, which counts them all but exactly, in little memory.
constexpr uint32_t kMostMarks = 256;
constexpr int kRankBits = 6;
/// The bits of a hash that its rank is taken from.
constexpr int kRankedBits = 32 + kRankBits;

/// What a sketch needs of a hash: its first bits, over the place of the lowest bit that is set.
uint32_t mark_of(uint64_t hash) {
  const int rank = std::countr_zero(hash | uint64_t{1} << kRankedBits) + 1;
  return static_cast<uint32_t>(hash >> kRankedBits << kRankBits) | rank;
}

/// The estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches", which needs no
/// table of biases. No count that a query can reach needs its correction for full registers.
int64_t estimate(const uint8_t* registers) {
  const auto [weights, empty] = run_for_cpu([registers] {
    uint64_t total = 0;
    uint32_t zeros = 0;
    for (size_t i = 0; i < kRegisters; ++i) {
      total += uint64_t{1} << (kRankedBits + 1) >> registers[i];
      zeros += registers[i] == 0 ? 1 : 0;
    }
    return std::pair(total, zeros);
  });
  double sum = std::ldexp(static_cast<double>(weights), -(kRankedBits + 1));
  double power = static_cast<double>(empty) / kRegisters;
  for (double weight = kRegisters; power > 0; weight *= 2) sum += (power *= power) * weight;
  return std::llround(kRegisters * (kRegisters / (2 * std::numbers::ln2 * sum)));
}

/// A HyperLogLog sketch for each group. Its state is a BLOB of its marks or its registers.
class DistinctSketches final : public Accumulator {
 public:
  void resize(size_t group_count) override {
    sketches_.resize(group_count, {});
    if (group_count == 0) arena_ = {};
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const Rows rows = valid_rows(arguments[0], Rows::all(groups.count), rows_.data());
    hash_keys(arguments, std::array<size_t, 1>{}, rows, hashes_.data());
    const uint32_t* ids = ids_of(groups);
    // Rows of sketches with and without registers alternate at random, so each kind has a loop of its own.
    std::array<Marked, kBatchCapacity> marked;
    size_t to_raise = 0;
    size_t to_add = rows.count;
    for (size_t i = 0; i < rows.count; ++i) {
      Sketch& sketch = sketches_[ids[rows[i]]];
      const bool has_registers = sketch.has_registers();
      to_add -= has_registers ? 0 : 1;
      marked[__builtin_unpredictable(has_registers) ? to_raise : to_add] = {&sketch, mark_of(hashes_[i])};
      to_raise += has_registers ? 1 : 0;
    }
    const auto prefetch = [&](size_t i) {
      const auto [sketch, mark] = marked[std::min(i + kPrefetchDistance, rows.count - 1)];
      __builtin_prefetch(sketch->place_of(mark));
    };
    for (size_t i = 0; i < to_raise; ++i) prefetch(i), raise(*marked[i].sketch, marked[i].mark);
    for (size_t i = to_raise; i < rows.count; ++i) prefetch(i), add(*marked[i].sketch, marked[i].mark);
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    Vector& blobs = columns.emplace_back();
    auto* out = blobs.reset<StringView>(TypeId::Blob, groups.size());
    for (const uint32_t group : groups) {
      const Sketch& sketch = sketches_[group];
      Marks marks;
      const char* bytes =
          sketch.has_registers() ? sketch.words : reinterpret_cast<const char*>(sketch.list(marks).data());
      *out++ = blobs.heap().add(std::string_view(bytes, sketch.size * sizeof(uint32_t)));
    }
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    for (size_t row = 0; row < groups.count; ++row) {
      const std::string_view other = states[0].at<StringView>(row).text();
      Sketch& sketch = sketches_[ids_of(groups)[row]];
      if (other.size() < kRegisters) {
        for (size_t byte = 0; byte < other.size(); byte += sizeof(uint32_t))
          add(sketch, load_unaligned<uint32_t>(other.data() + byte));
        continue;
      }
      if (!sketch.has_registers()) make_registers(sketch);
      run_for_cpu([registers = sketch.registers(), others = other.data()] {
        for (size_t i = 0; i < kRegisters; ++i) registers[i] = std::max<uint8_t>(registers[i], others[i]);
      });
    }
  }

  void finalize(size_t first, size_t count, Vector& result) override {
    auto* out = result.reset<int64_t>(TypeId::BigInt, count);
    for (const Sketch& sketch : std::span(sketches_).subspan(first, count))
      *out++ = sketch.has_registers() ? estimate(sketch.registers()) : sketch.size;
  }

 private:
  static constexpr size_t kPrefetchDistance = 32;
  using Marks = std::array<uint32_t, kMostMarks + 1>;

  /// A hash table of marks, in which 0 is an empty slot, or else registers.
  struct Sketch {
    char* words;
    uint32_t size;
    /// In words.
    uint32_t capacity;

    bool has_registers() const { return size > kMostMarks; }
    uint32_t* marks() const { return reinterpret_cast<uint32_t*>(words); }
    uint8_t* registers() const { return reinterpret_cast<uint8_t*>(words); }
    /// The word at which the search for a mark starts, or which has its register.
    uint32_t* place_of(uint32_t mark) const { return marks() + (uint64_t{mark} * capacity >> 32); }

    /// The slot that has the mark, or else the empty one for it.
    uint32_t& slot_of(uint32_t mark) const {
      size_t place = place_of(mark) - marks();
      while (marks()[place] != 0 && marks()[place] != mark) place = (place + 1) & (capacity - 1);
      return marks()[place];
    }

    std::span<const uint32_t> list(Marks& out) const {
      size_t count = 0;
      for (const uint32_t mark : std::span(marks(), capacity)) {
        out[count] = mark;
        count += mark != 0 ? 1 : 0;
      }
      return {out.data(), count};
    }
  };

  struct Marked {
    Sketch* sketch;
    uint32_t mark;
  };

  static void raise(const Sketch& sketch, uint32_t mark) {
    uint8_t& rank = sketch.registers()[mark >> (32 - kIndexBits)];
    rank = std::max<uint8_t>(rank, mark % (1 << kRankBits));
  }

  void add(Sketch& sketch, uint32_t mark) {
    if (sketch.has_registers()) return raise(sketch, mark);
    if (2 * sketch.size >= sketch.capacity) {
      // Where groups are few, the room of the registers is taken early, in which marks rarely collide.
      const bool leaps = sketch.capacity >= 16 && sketches_.size() <= kBatchCapacity;
      grow(sketch, leaps ? kRegisters / sizeof(uint32_t) : std::max(4 * sketch.capacity, 4U));
    }
    uint32_t& slot = sketch.slot_of(mark);
    if (slot == mark) return;
    if (sketch.size == kMostMarks) {
      make_registers(sketch);
      return raise(sketch, mark);
    }
    slot = mark;
    ++sketch.size;
  }

  /// Clears the sketch's words, of which it then has `capacity`.
  void clear(Sketch& sketch, uint32_t capacity) {
    if (std::exchange(sketch.capacity, capacity) != capacity)
      sketch.words = arena_.allocate(capacity * sizeof(uint32_t));
    std::fill_n(sketch.marks(), capacity, 0);
  }

  void grow(Sketch& sketch, uint32_t capacity) {
    Marks storage;
    const auto marks = sketch.list(storage);
    clear(sketch, capacity);
    for (const uint32_t mark : marks) sketch.slot_of(mark) = mark;
  }

  void make_registers(Sketch& sketch) {
    Marks storage;
    const auto marks = sketch.list(storage);
    clear(sketch, sketch.size = kRegisters / sizeof(uint32_t));
    for (const uint32_t mark : marks) raise(sketch, mark);
  }

  Array<Sketch> sketches_;
  /// Only whole words are taken from it, so they stay aligned.
  StringHeap arena_;
  Array<uint32_t> rows_{kBatchCapacity};
  Array<uint64_t> hashes_{kBatchCapacity};
};

}  // namespace

void add_approximate_count(AggregateTable& table) {
  table.add({"approx_count_distinct"}, [](AggregateFunction& function, const AggregateForm& /*form*/) {
    function.result_type = TypeId::BigInt;
    function.make_accumulator = [] { return std::make_unique<DistinctSketches>(); };
    function.is_count = function.ignores_duplicates = true;
    return true;
  });
  table.doc("value", "An estimate of the number of distinct values, in bounded memory.",
            "approx_count_distinct(x)", "2");
}

}  // namespace thresher
