#pragma once

// Lists of settings and of parameters, each ended by an empty name.

#include "base/input.hpp"
#include "base/output.hpp"
#include "session/request.hpp"

namespace chn {

// Settings as text. A custom one's value is quoted on the wire, and a parameter is a custom setting.
void write_setting(Output &out, const Setting &setting);
void write_parameter(Output &out, const Parameter &parameter);
inline void end_settings(Output &out) {
    out.string("");
}

void write_settings(Output &out, const std::vector<Setting> &settings);
Task<> read_settings(Input &in, std::vector<Setting> &settings);

} // namespace chn
