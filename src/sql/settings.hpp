#pragma once

// The settings that SQL changes, which the server does not report.

#include <string>
#include <string_view>
#include <vector>

namespace chn {

struct SqlSetting {
    std::string name;
    std::string value; // without its quotes; "1" if there is none, and empty for a map or a placeholder
    bool is_default = false;
};

struct SqlSettings {
    std::vector<SqlSetting> settings;
    bool lasting = false; // from SET, and not from a SETTINGS clause
};

// The settings that apply to the statement as a whole, in their order.
SqlSettings find_settings(std::string_view sql);

// Of a setting that is a Bool.
bool is_switched_on(std::string_view value);

} // namespace chn
