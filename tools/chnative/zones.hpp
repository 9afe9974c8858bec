#pragma once

#include <array>
#include <cctz/time_zone.h>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace cli {

// The system's time zone rules, each zone loaded at its first use.
class Zones {
public:
    // Fails for a zone that the system does not have.
    int32_t offset_at(std::string_view name, int64_t unix_seconds);

private:
    // A lookup costs more than the rest of a time's text, so days with one offset throughout are kept.
    struct Day {
        int64_t number = INT64_MIN;
        int32_t offset = 0;
    };
    struct Zone {
        cctz::time_zone rules;
        std::array<Day, 4096> days;
    };

    Zone &find(std::string_view name);

    std::map<std::string, Zone, std::less<>> zones_;
};

} // namespace cli
