#pragma once

// The proleptic Gregorian calendar, with days counted from 1970-01-01.

#include <algorithm>
#include <cstdint>

namespace chn {

inline constexpr int64_t seconds_per_day = 86'400;

struct CivilDate {
    int64_t year = 1970;
    uint32_t month = 1;
    uint32_t day = 1;
};

// `divisor` is positive.
constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr int64_t floor_modulo(int64_t value, int64_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

constexpr uint32_t days_in_month(int64_t year, uint32_t month) {
    if (month == 2) return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

// The two conversions start each year in March, which puts leap days last. Months then repeat their lengths
// every five, in 153 days.
inline constexpr int64_t days_from_march_0000_to_1970 = 719'468;

constexpr int64_t days_from_civil(CivilDate date) {
    const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
    const int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    const int64_t day_of_year = ((date.month + 9) % 12 * 153 + 2) / 5 + date.day - 1;
    return year * 365 + leap_days + day_of_year - days_from_march_0000_to_1970;
}

constexpr CivilDate civil_from_days(int64_t days) {
    constexpr int64_t days_in_400_years = 146'097;
    constexpr uint32_t days_in_100_years = 36'524;
    constexpr uint32_t days_in_4_years = 1'461;

    days += days_from_march_0000_to_1970;
    auto rest = static_cast<uint32_t>(floor_modulo(days, days_in_400_years));
    const uint32_t centuries = std::min(rest / days_in_100_years, 3U);
    rest -= centuries * days_in_100_years;
    const uint32_t leap_cycles = rest / days_in_4_years;
    rest %= days_in_4_years;
    const uint32_t years = std::min(rest / 365, 3U);
    rest -= years * 365;

    const uint32_t months = (rest * 5 + 2) / 153;
    const uint32_t year_of_era = centuries * 100 + leap_cycles * 4 + years + (months >= 10 ? 1 : 0);
    return {floor_divide(days, days_in_400_years) * 400 + year_of_era, (months + 2) % 12 + 1,
            rest - (months * 153 + 2) / 5 + 1};
}

} // namespace chn
