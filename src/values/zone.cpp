#include "values/zone.hpp"

#include "base/error.hpp"
#include "base/platform.hpp"
#include "values/calendar.hpp"

#include <array>
#include <atomic>
#include <cctz/time_zone.h>
#include <map>
#include <mutex>

namespace chn {
namespace {

// cctz remembers each name that it is asked for, and names can come from a file or a peer.
constexpr size_t most_zone_names = 10'000;
constexpr size_t longest_zone_name = 100;
// Far beyond any date that a column can show, and near enough for a day's number to fit in 32 bits.
constexpr int64_t farthest_second = int64_t{1} << 40;

constexpr std::string_view fixed_prefix = "Fixed/UTC";

// cctz would open any path that it is given.
bool is_zone_name(std::string_view name) {
    const std::string_view forbidden{".\0:", name.starts_with(fixed_prefix) ? size_t{2} : size_t{3}};
    return name.size() <= longest_zone_name && !name.starts_with('/') &&
           name.find_first_of(forbidden) == name.npos;
}

int32_t look_up(const cctz::time_zone &zone, int64_t unix_seconds) {
    return zone.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(unix_seconds))).offset;
}

[[noreturn]] void fail_unknown_zone(std::string_view name) {
    fail(CHN_ERR_UNSUPPORTED, "this machine's tzdata has no time zone ", in_quotes(name));
}

} // namespace

struct Zone::Rules {
    cctz::time_zone zone;
    // A lookup costs more than the rest of a conversion, so days with one offset throughout are kept: the
    // day's number in the high half, and the offset in the low one with its top bit flipped, so that 0 is no
    // day's entry.
    std::array<std::atomic<uint64_t>, 4096> days{};
};

Zone::Zone(std::string_view name) : name_(name) {
    if (name.empty() || name == "UTC" || name == "Etc/UTC") return;
    const std::string key = name[0] == '+' || name[0] == '-' ? concat(fixed_prefix, name, ":00") : name_;
    prepare_zone_data();
    cctz::time_zone zone;
    if (!is_zone_name(key) || !cctz::load_time_zone(key, &zone)) fail_unknown_zone(name);
    if (key.starts_with(fixed_prefix)) {
        fixed_offset_ = look_up(zone, 0);
        return;
    }
    rules_ = std::make_unique<Rules>();
    rules_->zone = zone;
}

Zone::~Zone() = default;

const Zone &Zone::named(std::string_view name) {
    static const Zone utc("UTC");
    if (name.empty() || name == utc.name_) return utc;
    thread_local const Zone *last = nullptr;
    if (last != nullptr && last->name_ == name) return *last;

    static std::mutex mutex;
    // Never destroyed, since other threads may still use zones while the process exits.
    static auto &zones = *new std::map<std::string, std::unique_ptr<const Zone>, std::less<>>;
    const std::lock_guard lock(mutex);
    auto found = zones.find(name);
    if (found == zones.end()) {
        if (name.size() > longest_zone_name) fail_unknown_zone(name);
        if (zones.size() == most_zone_names)
            fail(CHN_ERR_LIMIT, "a process can use at most ", most_zone_names, " names of time zones");
        found = zones.emplace(name, nullptr).first;
    }
    if (!found->second) found->second = std::make_unique<const Zone>(name);
    last = found->second.get();
    return *last;
}

int32_t Zone::offset_at(int64_t unix_seconds) const {
    if (!rules_) return fixed_offset_;
    constexpr uint32_t top_bit = uint32_t{1} << 31;
    unix_seconds = std::clamp(unix_seconds, -farthest_second, farthest_second);
    const int64_t day = floor_divide(unix_seconds, seconds_per_day);
    const auto day_bits = static_cast<uint32_t>(day);
    std::atomic<uint64_t> &entry = rules_->days[day_bits % rules_->days.size()];
    const uint64_t kept = entry.load(std::memory_order_relaxed);
    if (kept != 0 && kept >> 32 == day_bits)
        return static_cast<int32_t>(static_cast<uint32_t>(kept) ^ top_bit);

    // No zone has changed its offset and changed it back within a day.
    const int32_t offset = look_up(rules_->zone, day * seconds_per_day);
    if (offset != look_up(rules_->zone, (day + 1) * seconds_per_day))
        return look_up(rules_->zone, unix_seconds);
    entry.store(uint64_t{day_bits} << 32 | (static_cast<uint32_t>(offset) ^ top_bit),
                std::memory_order_relaxed);
    return offset;
}

int64_t Zone::instant_of(int64_t wall_seconds, bool later) const {
    wall_seconds = std::clamp(wall_seconds, -farthest_second, farthest_second);
    const int32_t offset = offset_at(wall_seconds - seconds_per_day);
    if (offset == offset_at(wall_seconds + seconds_per_day)) return wall_seconds - offset;
    const auto found = rules_->zone.lookup(cctz::civil_second(1970, 1, 1, 0, 0, 0) + wall_seconds);
    const bool follows = later || found.kind == cctz::time_zone::civil_lookup::SKIPPED;
    return (follows ? found.post : found.pre).time_since_epoch().count();
}

} // namespace chn
