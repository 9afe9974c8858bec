#pragma once

#include "base/revision.hpp"

#include <optional>
#include <string_view>

namespace chn {

// Flags and time spans are unsigned numbers. Floats, enums and characters are text.
enum class SettingType : uint8_t { unsigned_number, signed_number, text };

// Knows the settings of ClickHouse 18.16. `server` is the server's own revision.
std::optional<SettingType> binary_setting_type(std::string_view name, Revision server);

} // namespace chn
