#pragma once

// The settings of a connection's options, which go with each of its queries until SET takes their place.

#include "session/request.hpp"
#include "sql/settings.hpp"

namespace chn {

// Puts the setting last, in place of any of its name.
void replace_setting(std::vector<Setting> &settings, Setting setting);

class StandingSettings {
public:
    explicit StandingSettings(std::vector<Setting> settings) : settings_(std::move(settings)) {}

    // Puts them before the request's own, which win.
    void begin_query(Request &request);
    void query_succeeded();

private:
    std::vector<Setting> settings_;
    std::vector<SqlSetting> being_set_; // by the present query
};

} // namespace chn
