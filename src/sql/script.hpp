#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace chn {

struct ScriptStatement {
    std::string_view sql; // from its first token to its last
    uint64_t line = 0;    // from 1
};

// Cuts a script at its semicolons. Rows after an INSERT's FORMAT are not SQL, and end at an empty line.
std::vector<ScriptStatement> split_script(std::string_view script);

} // namespace chn
