#include "session/standing_settings.hpp"

#include <algorithm>

namespace chn {
namespace {

void erase_setting(std::vector<Setting> &settings, std::string_view name) {
    std::erase_if(settings, [&](const Setting &setting) { return setting.name == name; });
}

} // namespace

void replace_setting(std::vector<Setting> &settings, Setting setting) {
    erase_setting(settings, setting.name);
    settings.push_back(std::move(setting));
}

void StandingSettings::begin_query(Request &request) {
    being_set_.clear();
    if (settings_.empty()) return;
    for (Setting &own : std::exchange(request.settings, settings_))
        replace_setting(request.settings, std::move(own));
    SqlSettings found = find_settings(request.sql);
    if (found.lasting) being_set_ = std::move(found.settings);
}

void StandingSettings::query_succeeded() {
    for (SqlSetting &set : std::exchange(being_set_, {})) {
        erase_setting(settings_, set.name);
        // A profile is applied anew to each query, and would undo the SET.
        const bool follows_profile = std::ranges::count(settings_, "profile", &Setting::name) != 0;
        if (follows_profile && !set.is_default && !set.value.empty())
            settings_.push_back({std::move(set.name), std::move(set.value), 0});
    }
}

} // namespace chn
