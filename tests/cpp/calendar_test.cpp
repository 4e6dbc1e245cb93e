#include "types/calendar.h"

#include <gtest/gtest.h>

#include <chrono>

namespace thresher {
namespace {

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int32_t days = -1'000'000; days <= 1'000'000; days += days > -1000 && days < 30'000 ? 1 : 13) {
    const std::chrono::sys_days point{std::chrono::days{days}};
    const std::chrono::year_month_day expected{point};
    const CivilDate date = civil_from_days(days);
    ASSERT_EQ(date.year, static_cast<int>(expected.year())) << days;
    ASSERT_EQ(date.month, static_cast<unsigned>(expected.month())) << days;
    ASSERT_EQ(date.day, static_cast<unsigned>(expected.day())) << days;
    ASSERT_EQ(day_of_week(days), std::chrono::weekday{point}.c_encoding()) << days;
    ASSERT_EQ(days_from_civil(date), days);
  }
}

TEST(Calendar, CoversEveryDate) {
  for (const int32_t days : {INT32_MIN, INT32_MIN + 1, INT32_MAX - 1, INT32_MAX}) {
    EXPECT_EQ(days_from_civil(civil_from_days(days)), days);
  }
}

TEST(Calendar, AddingAnIntervalNeverWraps) {
  EXPECT_FALSE(add_interval(0, {INT32_MAX, 0, 0}));
  EXPECT_FALSE(add_interval(0, {0, INT32_MIN, 0}));
  EXPECT_FALSE(add_interval(1, {0, 0, INT64_MAX - 1}));
  EXPECT_EQ(add_interval(kInfinity<int64_t>, {-1, 0, 0}), kInfinity<int64_t>);
}

}  // namespace
}  // namespace thresher
