// A row of a random union hashes as the value that it selects does when it is hashed alone.

#include <arrow/array/array_run_end.h>
#include <arrow/json/from_string.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

#include "arrow_hashes.h"
#include "kernels/simd_target.h"

namespace thresher {

namespace {

using ArrayPtr = std::shared_ptr<arrow::Array>;

/// A type, and values of it in JSON.
struct Member {
  std::shared_ptr<arrow::DataType> type;
  std::vector<std::string> values;
};

std::vector<Member> member_types() {
  using namespace arrow;
  const std::vector<std::string> small = {"0", "1", "7", "100"};
  const std::vector<std::string> numbers = {"0", "1", "-1", "-128", "127"};
  const std::vector<std::string> floats = {"0.0", "-0.0", "1.5", "-1.5", "NaN", "Inf", "-Inf"};
  const std::vector<std::string> decimals = {R"("0.00")", R"("-1.25")", R"("9999999.99")"};
  const std::vector<std::string> texts = {
      R"("")",
      R"("a")",
      R"("four")",
      R"("twelve bytes")",
      R"("thirteen bytes")",
      R"("just sixteen long")",
      R"("a string of more than thirty-two bytes, to be hashed in several steps")"};
  const std::vector<std::string> lists = {"[]", "[null]", "[1]", "[1, 2]",
                                          "[2, 1, null, 4, 5, 6, 7, 8, 9, 10]"};
  std::vector<Member> members = {
      {null(), {"null"}},
      {boolean(), {"true", "false"}},
      {int64(), {"0", "-1", "9223372036854775807"}},
      {uint64(), {"0", "18446744073709551615"}},
      {date64(), {"0", "-86400000"}},
      {month_day_nano_interval(), {"[1, 0, 0]", "[0, 30, 0]", "[0, 0, -5]"}},
      {day_time_interval(), {"[1, 0]", "[0, 5]"}},
      {fixed_size_binary(3), {R"("abc")", R"("abd")"}},
      {fixed_size_list(int8(), 2), {"[1, null]", "[1, 2]"}},
      {struct_({field("a", int32()), field("b", utf8())}), {R"([1, "x"])", R"([null, "x"])", "[1, null]"}},
      {map(utf8(), int32()), {"[]", R"([["a", 1]])", R"([["a", null], ["b", 2]])"}},
      {list(utf8()), {"[]", R"(["a", "a string that is not inline"])"}},
  };
  const auto add = [&](const DataTypeVector& types, const std::vector<std::string>& values) {
    for (const auto& type : types) members.push_back({type, values});
  };
  add({uint8(), uint16(), uint32(), time32(TimeUnit::SECOND), time64(TimeUnit::NANO)}, small);
  add({int8(), int16(), int32(), date32(), timestamp(TimeUnit::MILLI), timestamp(TimeUnit::NANO, "UTC"),
       duration(TimeUnit::SECOND), month_interval()},
      numbers);
  add({float16(), float32(), float64()}, floats);
  add({decimal32(9, 2), decimal64(18, 2), decimal128(38, 2), decimal256(76, 2)}, decimals);
  add({utf8(), large_utf8(), utf8_view(), binary(), large_binary(), binary_view(),
       dictionary(int16(), utf8())},
      texts);
  add({list(int32()), large_list(int64()), list_view(int16())}, lists);
  return members;
}

ArrayPtr from_json(const std::shared_ptr<arrow::DataType>& type, const auto& values) {
  return arrow::json::ArrayFromJSONString(type, fmt::format("[{}]", fmt::join(values, ","))).ValueOrDie();
}

class ArrayMaker {
 public:
  explicit ArrayMaker(uint64_t seed) : random_(seed), has_nulls_(pick(2) == 0) {
    // Members of one type, or of few, take other paths than those of many.
    std::ranges::shuffle(members_, random_);
    members_.resize(std::array{size_t{1}, size_t{2}, size_t{4}, members_.size()}[pick(4)]);
    if (pick(4) == 0) members_[0] = {arrow::int64(), {"0", "1", "-1", "2"}};
  }

  int pick(size_t count) { return static_cast<int>(random_() % count); }

  ArrayPtr make_union(int length, int depth = 0) {
    const int count = length < 100 && depth == 0 && pick(8) == 0 ? 1 + pick(127) : 1 + pick(6);
    std::vector<int8_t> codes(128);
    std::iota(codes.begin(), codes.end(), 0);
    if (pick(2) == 0) std::ranges::shuffle(codes, random_);
    codes.resize(count);
    const bool is_dense = pick(2) == 0;
    const int before = pick(2) * pick(70);
    const int total = before + length + pick(2) * pick(70);
    arrow::ArrayVector children;
    for (int child = 0; child < count; ++child)
      children.push_back(make_member(is_dense ? 1 + pick(total + 1) : total, depth));
    std::vector<int> ids;
    std::vector<int> offsets;
    const int selected = pick(5) == 0 ? 1 : count;
    for (int row = 0; row < total; ++row) {
      const int child = count - 1 - pick(selected);
      ids.push_back(codes[child]);
      offsets.push_back(static_cast<int>(row * children[child]->length() / total));
    }
    const ArrayPtr tags = from_json(arrow::int8(), ids);
    const auto whole =
        is_dense ? arrow::DenseUnionArray::Make(*tags, *from_json(arrow::int32(), offsets), children, codes)
                 : arrow::SparseUnionArray::Make(*tags, children, codes);
    return whole.ValueOrDie()->Slice(before, length);
  }

  ArrayPtr make_plain(int length) {
    const Member& member = members_[pick(members_.size())];
    const int before = pick(2) * pick(10);
    std::vector<std::string_view> values(before + length, "null");
    for (std::string_view& value : values) {
      if (!has_nulls_ || pick(5) > 0) value = member.values[pick(member.values.size())];
    }
    return from_json(member.type, values)->Slice(before);
  }

 private:
  ArrayPtr make_member(int length, int depth) {
    if (depth < 2 && pick(20) == 0) return make_union(length, depth + 1);
    if (pick(30) > 0) return make_plain(length);
    std::vector<int> ends{1 + pick(3)};
    while (ends.back() < length) ends.push_back(ends.back() + 1 + pick(3));
    return arrow::RunEndEncodedArray::Make(length, from_json(arrow::int32(), ends),
                                           make_plain(static_cast<int>(ends.size())))
        .ValueOrDie();
  }

  std::mt19937_64 random_;
  bool has_nulls_;
  std::vector<Member> members_ = member_types();
};

/// The row's value, as an array of one row that is not a union.
ArrayPtr value_of(const ArrayPtr& array, int64_t row) {
  const auto* whole = dynamic_cast<const arrow::UnionArray*>(array.get());
  if (whole == nullptr) return array->Slice(row, 1);
  const auto* dense = dynamic_cast<const arrow::DenseUnionArray*>(whole);
  return value_of(arrow::MakeArray(array->data()->child_data[whole->child_id(row)]),
                  dense != nullptr ? dense->value_offset(row) : array->offset() + row);
}

class PolynomialHasher final : public Hasher {
 public:
  uint64_t start(uint64_t seed) const override { return seed; }
  uint64_t fold_word(uint64_t hash, uint64_t word) const override { return (hash + word + 1) * 1'000'003; }
  uint64_t fold_bytes(uint64_t hash, std::string_view bytes) const override {
    return fold_word(hash, std::hash<std::string_view>()(bytes));
  }
};

TEST(UnionHash, ARowHashesAsItsValueAlone) {
  const PolynomialHasher plugged;
  const std::array<const Hasher*, 3> hashers = {&fast_hasher(), &stable_hasher(), &plugged};
  const uint64_t cases = std::getenv("THRESHER_TEST_FULL") != nullptr ? 12'000 : 360;
  for (uint64_t seed = 0; seed < cases; ++seed) {
    use_portable_simd(seed % 2 == 0);
    ArrayMaker maker(seed);
    const int length = maker.pick(20) == 0 ? 2000 + maker.pick(200) : maker.pick(80);
    arrow::ArrayVector columns = {maker.make_union(length)};
    if (const uint64_t place = seed / 3 % 3; place > 0)
      columns.insert(place == 1 ? columns.end() : columns.begin(),
                     maker.pick(2) == 0 ? maker.make_plain(length) : maker.make_union(length));
    const Hasher& hasher = *hashers[seed % 3];
    const std::vector<uint64_t> hashes = hashes_of(columns, hasher, seed);
    for (int row = 0; row < length; ++row) {
      arrow::ArrayVector values;
      for (const ArrayPtr& column : columns) values.push_back(value_of(column, row));
      ASSERT_EQ(hashes[row], hashes_of(values, hasher, seed)[0]) << "seed " << seed << ", row " << row;
    }
  }
}

}  // namespace

}  // namespace thresher
