#pragma once

// Time zone rules, from the system's tzdata. A zone is loaded at its first use, is never freed, and may be
// used by any thread.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace chn {

class Zone {
public:
    // Takes a name of tzdata, Fixed/UTC+05:30:00, +05:30, or nothing for UTC. Fails with CHN_ERR_UNSUPPORTED.
    static const Zone &named(std::string_view name);

    explicit Zone(std::string_view name);
    ~Zone();

    // The seconds by which the zone's clocks are ahead of UTC at an instant.
    int32_t offset_at(int64_t unix_seconds) const;

    // The instant at which the clocks show a time. As on the server, a time that they skip is read with the
    // offset that follows, and one that they show twice is the earlier, unless `later` is set.
    int64_t instant_of(int64_t wall_seconds, bool later = false) const;

private:
    struct Rules;

    std::string name_;
    std::unique_ptr<Rules> rules_; // null if the offset never changes
    int32_t fixed_offset_ = 0;
};

} // namespace chn
