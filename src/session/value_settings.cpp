#include "session/value_settings.hpp"

#include "base/error.hpp"
#include "sql/settings.hpp"

namespace chn {
namespace {

constexpr std::string_view zone_setting = "session_timezone";
constexpr std::string_view null_setting = "input_format_null_as_default";
constexpr size_t most_learnt_zones = 64;

bool can_change_zone(std::string_view setting) {
    return setting == zone_setting || setting == "profile";
}

} // namespace

void ValueSettings::begin_query(const Request &request, const ServerInfo &server, bool needs_exact_zone) {
    // A server that has session zones but does not send its settings may have one in the user's profile.
    const bool hides_zone = !server.tells_settings;
    std::string zone = greeting_holds_ && !(hides_zone && needs_exact_zone) ? server.time_zone : "";
    for (const Setting &setting : server.settings) {
        if (setting.name == zone_setting && !setting.value.empty() && !zone.empty()) zone = setting.value;
    }
    zone_key_.clear();
    null_as_default_ = session_null_as_default_;
    const auto apply = [&](std::string_view name, const std::string &value) {
        if (name == null_setting) null_as_default_ = is_switched_on(value);
        if (!can_change_zone(name)) return;
        zone = name == zone_setting ? value : "";
        zone_key_ += concat(name, '=', value, '\n');
    };
    for (const Setting &setting : request.settings) apply(setting.name, setting.value);

    const SqlSettings found = find_settings(request.sql);
    zone_settings_.clear();
    sets_zone_ = false;
    sets_null_as_default_.reset();
    for (const SqlSetting &setting : found.settings) {
        const std::string value = setting.is_default ? "" : setting.value;
        if (found.lasting) {
            sets_zone_ = sets_zone_ || can_change_zone(setting.name);
            if (setting.name == null_setting) sets_null_as_default_ = is_switched_on(value);
            continue;
        }
        apply(setting.name, value);
        if (can_change_zone(setting.name)) zone_settings_.push_back({setting.name, value});
    }

    if (!zone.empty() || !server.has_session_zones()) return set_zone(zone.empty() ? server.time_zone : zone);
    const auto learnt = learnt_zones_.find(zone_key_);
    if (learnt != learnt_zones_.end()) return set_zone(learnt->second);
    context_.reset();
}

void ValueSettings::learn_zone(std::string zone) {
    if (learnt_zones_.size() == most_learnt_zones) learnt_zones_.clear();
    set_zone(learnt_zones_[zone_key_] = std::move(zone));
}

void ValueSettings::set_zone(const std::string &zone) {
    if (context_ && context_->time_zone == zone && context_->null_as_default == null_as_default_) return;
    context_ = std::make_shared<const ValueContext>(ValueContext{zone, null_as_default_});
}

void ValueSettings::query_succeeded() {
    session_null_as_default_ = sets_null_as_default_.value_or(session_null_as_default_);
    if (!sets_zone_) return;
    greeting_holds_ = false;
    learnt_zones_.clear();
}

} // namespace chn
