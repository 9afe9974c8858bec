#include "zones.hpp"

#include "library.hpp"

namespace cli {
namespace {

// A name comes from a server or a file, and cctz would open any path that it is given.
bool is_zone_name(std::string_view name) {
    const bool has_scheme = name.find(':') != std::string_view::npos && !name.starts_with("Fixed/UTC");
    return !has_scheme && !name.starts_with('/') && name.find('.') == std::string_view::npos;
}

} // namespace

int32_t Zones::offset_at(std::string_view name, int64_t unix_seconds) {
    using std::chrono::days, std::chrono::seconds;
    Zone &zone = find(name);
    const auto look_up = [&](seconds time) {
        return zone.rules.lookup(cctz::time_point<seconds>(time)).offset;
    };

    const days day = std::chrono::floor<days>(seconds(unix_seconds));
    Day &kept = zone.days[static_cast<uint64_t>(day.count()) % zone.days.size()];
    if (kept.number != day.count()) {
        // No zone has changed its offset and changed it back within a day.
        const int32_t offset = look_up(day);
        if (offset != look_up(day + days(1))) return look_up(seconds(unix_seconds));
        kept = {day.count(), offset};
    }
    return kept.offset;
}

Zones::Zone &Zones::find(std::string_view name) {
    if (const auto known = zones_.find(name); known != zones_.end()) return known->second;
    const std::string key(name);
    cctz::time_zone rules;
    if (!is_zone_name(key) || !cctz::load_time_zone(key, &rules))
        throw Failure("this machine's tzdata has no time zone '" + key + "'");
    Zone &zone = zones_[key];
    zone.rules = rules;
    return zone;
}

} // namespace cli
