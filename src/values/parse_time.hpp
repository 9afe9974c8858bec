#pragma once

// Dates, times and lengths of time from text. Each gives nothing for text of another form.

#include "values/value.hpp"

namespace chn {

// A date with the year first, then perhaps a time, a fraction and a zone; or a Unix time. Fails with
// CHN_ERR_VALUE for a date with the year last, whose day and month could be either way round.
std::optional<Moment> parse_moment(std::string_view text);

// Whether parse_moment takes these digits for a count from 1970, and not for a date.
bool is_unix_time(std::string_view text);

// [-]hhh:mm:ss[.fraction]. Fails with CHN_ERR_VALUE for two fields alone, which the server reads as mm:ss.
std::optional<Duration> parse_duration(std::string_view text);

} // namespace chn
