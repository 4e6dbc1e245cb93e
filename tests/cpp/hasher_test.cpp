#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/json/from_string.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <random>

#include "arrow_hashes.h"
#include "kernels/simd_target.h"

namespace thresher {

namespace {

constexpr int64_t kRows = 1 << 16;

template <typename Builder, typename Key>
std::shared_ptr<arrow::Array> column_of(int64_t count, Key key_of) {
  Builder builder;
  for (int64_t row = 0; row < count; ++row) {
    const std::optional key = key_of(row);
    EXPECT_TRUE((key ? builder.Append(*key) : builder.AppendNull()).ok());
  }
  return builder.Finish().ValueOrDie();
}

/// Distinct keys that a weak hash leaves in clusters.
std::vector<std::pair<std::string, arrow::ArrayVector>> regular_keys() {
  std::vector<std::pair<std::string, arrow::ArrayVector>> sets;
  const auto numbers = [](auto key_of) { return column_of<arrow::Int64Builder>(kRows, key_of); };
  for (const int64_t stride :
       {int64_t{1}, int64_t{10}, int64_t{1000}, int64_t{4096}, int64_t{1} << 32, int64_t{1} << 47})
    sets.push_back({fmt::format("stride {}", stride), {numbers([=](int64_t row) { return row * stride; })}});
  sets.push_back({"doubles", {column_of<arrow::DoubleBuilder>(kRows, [](int64_t row) {
                    return static_cast<double>(row);
                  })}});
  for (const int width : {6, 12, 16, 40})
    sets.push_back({fmt::format("{} digits", width),
                    {column_of<arrow::StringBuilder>(
                        kRows, [=](int64_t row) { return fmt::format("{:0{}}", row, width); })}});
  sets.push_back({"grid", {numbers([](int64_t row) { return row / 256; }), numbers([](int64_t row) {
                             return row % 256;
                           })}});
  arrow::ArrayVector sparse;
  for (int64_t column = 0; column < 16; ++column)
    sparse.push_back(
        numbers([=](int64_t row) { return row % 16 == column ? std::optional(row / 16) : std::nullopt; }));
  sets.emplace_back("mostly NULL", sparse);
  return sets;
}

TEST(Hashers, FillBucketsEvenlyByAnyOfTheirBits) {
  constexpr int kBuckets = 256;
  for (const auto& [name, columns] : regular_keys()) {
    for (const auto& [hasher, portable] :
         {std::pair(&fast_hasher(), true), {&fast_hasher(), false}, {&stable_hasher(), false}}) {
      use_portable_simd(portable);
      const std::vector<uint64_t> hashes = hashes_of(columns, *hasher);
      for (int shift = 0; shift < 64; shift += 8) {
        std::array<double, kBuckets> counts{};
        for (const uint64_t hash : hashes) ++counts[(hash >> shift) % kBuckets];
        constexpr double kMean = double{kRows} / kBuckets;
        double chi_square = 0;
        for (const double count : counts) chi_square += (count - kMean) * (count - kMean) / kMean;
        // Five standard deviations above what random hashes give.
        EXPECT_LT(chi_square, kBuckets + 5 * std::sqrt(2 * kBuckets))
            << name << ", from bit " << shift << (hasher == &fast_hasher() ? ", fast" : ", stable");
      }
    }
  }
}

/// The furthest from a half that the chance is of some output bit flipping when some input bit does.
double worst_bias(int input_bits, const std::function<std::vector<uint64_t>(int flipped_bit)>& hash) {
  const std::vector<uint64_t> original = hash(-1);
  double worst = 0;
  for (int bit = 0; bit < input_bits; ++bit) {
    const std::vector<uint64_t> changed = hash(bit);
    std::array<double, 64> flips{};
    for (size_t row = 0; row < original.size(); ++row) {
      for (int out = 0; out < 64; ++out)
        flips[out] += static_cast<double>((original[row] ^ changed[row]) >> out & 1);
    }
    for (const double count : flips)
      worst = std::max(worst, std::abs(count / static_cast<double>(original.size()) - 0.5));
  }
  return worst;
}

TEST(Hashers, TheStableOneAvalanches) {
  // Six standard deviations, for so many keys.
  constexpr int64_t kKeys = 2000;
  constexpr double kMostBias = 0.067;
  for (const uint64_t stride : {uint64_t{1}, uint64_t{1} << 20, uint64_t{0x1234'5678'9ABC'DEF1}}) {
    // Keys that differ in two bits at least, so that no flip is counted twice.
    const auto key = [=](uint64_t row) { return (2 * row + std::popcount(row) % 2) * stride; };
    EXPECT_LT(
        worst_bias(
            64,
            [&](int bit) {
              return hashes_of(
                  {column_of<arrow::UInt64Builder>(
                      kKeys, [&](int64_t row) { return key(row) ^ (bit < 0 ? 0 : uint64_t{1} << bit); })},
                  stable_hasher());
            }),
        kMostBias)
        << stride;
  }
  for (const int size : {7, 12, 13, 33}) {
    EXPECT_LT(worst_bias(8 * size,
                         [&](int bit) {
                           return hashes_of({column_of<arrow::BinaryBuilder>(
                                                kKeys,
                                                [&](int64_t row) {
                                                  std::string text = fmt::format("{:0{}}", row * 1001, size);
                                                  if (bit >= 0)
                                                    text[bit / 8] =
                                                        static_cast<char>(text[bit / 8] ^ 1 << bit % 8);
                                                  return text;
                                                })},
                                            stable_hasher());
                         }),
              kMostBias)
        << size;
  }
  const auto numbers = column_of<arrow::Int64Builder>(kKeys, std::identity());
  EXPECT_LT(worst_bias(64,
                       [&](int bit) {
                         return hashes_of({numbers}, stable_hasher(), bit < 0 ? 0 : uint64_t{1} << bit);
                       }),
            kMostBias);
}

/// Users keep data that is partitioned by these values.
TEST(Hashers, TheStableOneNeverChanges) {
  using namespace arrow;
  struct Known {
    std::shared_ptr<DataType> type;
    std::string json;
    uint64_t hash;
  };
  const std::vector<Known> known = {
      {int32(), "null", 0x4A166DE474158528},
      {int32(), "-7", 0x85B01FDE70CDA220},
      {float64(), "2.5", 0xDCE4BDAD05E24D87},
      {decimal128(38, 1), R"("123456789012345678901234567890.5")", 0x46635005E0019B6D},
      {timestamp(TimeUnit::MILLI), "1000", 0x28879F7EF49B3B5F},
      {month_day_nano_interval(), "[1, 2, 3]", 0xFFA4D6222DD47206},
      {utf8(), R"("short")", 0xB8B78EFC864E0A32},
      {utf8(), R"("a string of more than thirty-two bytes")", 0x1E3845B4FB66875E},
      {list(int64()), "[1, null]", 0x8D1A13CC55DB5A89},
      {struct_({field("a", boolean()), field("b", utf8())}), R"([true, "x"])", 0x60EB455DD4809082},
  };
  for (const bool portable : {true, false}) {
    use_portable_simd(portable);
    for (const auto& [type, json, hash] : known)
      EXPECT_EQ(
          hashes_of({json::ArrayFromJSONString(type, "[" + json + "]").ValueOrDie()}, stable_hasher(), 42)[0],
          hash)
          << json;
  }
}

}  // namespace

}  // namespace thresher
