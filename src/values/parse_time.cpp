#include "values/parse_time.hpp"

#include "base/error.hpp"
#include "values/calendar.hpp"
#include "values/text_reader.hpp"

namespace chn {
namespace {

constexpr size_t compact_date_digits = 8;
constexpr size_t compact_time_digits = 14;

// The digits after a point, as nanoseconds. Those past the ninth are dropped.
int32_t take_fraction(TextReader &reader) {
    if (!reader.take('.') && !reader.take(',')) return 0;
    constexpr size_t kept_digits = 9;
    const size_t count = std::min(reader.digit_count(), kept_digits);
    const uint64_t fraction =
        reader.digits(1, count, UINT32_MAX) * power_of_ten(static_cast<uint32_t>(kept_digits - count));
    reader.take(reader.rest().substr(0, reader.digit_count()));
    return static_cast<int32_t>(fraction);
}

int64_t take_date(TextReader &reader) {
    const bool is_compact = reader.digit_count() >= compact_date_digits;
    CivilDate date;
    date.year = static_cast<int64_t>(reader.digits(4, 4, 9999));
    const std::string_view separator = reader.rest().substr(0, is_compact ? 0 : 1);
    reader.require(is_compact || separator == "-" || separator == "/" || separator == ".");
    reader.take(separator);
    date.month = static_cast<uint32_t>(reader.digits(1, 2, 12));
    reader.require(reader.take(separator));
    date.day = static_cast<uint32_t>(reader.digits(1, 2, days_in_month(date.year, date.month)));
    reader.require(date.month != 0 && date.day != 0);
    return days_from_civil(date);
}

// hh:mm[:ss], hhmm[ss] or hh
int64_t take_clock(TextReader &reader) {
    uint64_t seconds = reader.digits(1, 2, 23) * 3600;
    for (const uint64_t unit : {60, 1}) {
        if (reader.take(':') || reader.digit_count() != 0) seconds += reader.digits(2, 2, 59) * unit;
    }
    return static_cast<int64_t>(seconds);
}

int32_t take_utc_offset(TextReader &reader) {
    if (reader.rest().empty()) return CHN_NO_ZONE;
    reader.take(' ');
    if (reader.take('Z') || reader.take('z')) return 0;
    if ((reader.take("UTC") || reader.take("GMT")) && reader.rest().empty()) return 0;
    const bool west = reader.take('-');
    if (!west) reader.expect('+');
    const auto seconds = static_cast<int32_t>(take_clock(reader));
    return west ? -seconds : seconds;
}

// As on the server, the number of digits tells the unit.
std::optional<Moment> parse_unix_time(std::string_view text) {
    TextReader reader(text);
    const bool negative = reader.take('-');
    const size_t count = reader.digit_count();
    const auto whole = static_cast<int64_t>(reader.digits(1, count, INT64_MAX));
    const bool has_fraction = !reader.rest().empty();
    const int32_t fraction = take_fraction(reader);
    // The server reads four digits as a year, and six as a month.
    const bool is_seconds = has_fraction || negative || (count <= 10 && count != 4 && count != 6);
    reader.require(is_seconds || count == 13 || count == 16 || count == 19);
    if (!reader.is_whole()) return std::nullopt;
    const chn_unit unit = is_seconds    ? CHN_UNIT_SECOND
                          : count == 13 ? CHN_UNIT_MILLISECOND
                          : count == 16 ? CHN_UNIT_MICROSECOND
                                        : CHN_UNIT_NANOSECOND;
    return Moment::of(negative ? -whole : whole, unit, negative ? -fraction : fraction, 0);
}

bool has_year_last(std::string_view text) {
    TextReader reader(text);
    for (int field = 0; field < 2; field++) {
        if (reader.digit_count() > 2 || reader.digits(1, 2, 31) == 0) return false;
        if (!reader.take('/') && !reader.take('.') && !reader.take('-')) return false;
    }
    return reader.digit_count() == 4;
}

} // namespace

bool is_unix_time(std::string_view text) {
    if (text.starts_with('-')) return true;
    const size_t count = TextReader(text).digit_count();
    const bool is_number =
        count == text.size() ||
        (text[count] == '.' && count + 1 + TextReader(text.substr(count + 1)).digit_count() == text.size());
    return is_number && count != compact_time_digits &&
           (count != compact_date_digits || count != text.size());
}

std::optional<Moment> parse_moment(std::string_view text) {
    if (is_unix_time(text)) return parse_unix_time(text);
    TextReader reader(text);
    Moment moment;
    moment.seconds = take_date(reader) * seconds_per_day;
    moment.is_date = reader.rest().empty();
    if (reader.take(' ') || reader.take('T') || reader.take('t') || reader.digit_count() != 0) {
        moment.seconds += take_clock(reader);
        moment.nanoseconds = take_fraction(reader);
    }
    moment.utc_offset = take_utc_offset(reader);
    if (moment.has_zone()) moment.seconds -= moment.utc_offset;
    if (reader.is_whole()) return moment;
    if (has_year_last(text))
        fail(CHN_ERR_VALUE, in_quotes(text),
             " could have its day or its month first: write it as YYYY-MM-DD");
    return std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
    TextReader reader(text);
    const bool negative = reader.take('-');
    uint64_t seconds = reader.digits(1, 9, UINT32_MAX) * 3600;
    reader.expect(':');
    seconds += reader.digits(2, 2, 59) * 60;
    if (reader.is_whole())
        fail(CHN_ERR_VALUE, in_quotes(text),
             " could be hours and minutes or minutes and seconds: write it as hh:mm:ss");
    reader.expect(':');
    seconds += reader.digits(2, 2, 59);
    const __int128_t amount = __int128_t{seconds} * nanoseconds_per_second + take_fraction(reader);
    if (!reader.is_whole()) return std::nullopt;
    return Duration{negative ? -amount : amount};
}

} // namespace chn
