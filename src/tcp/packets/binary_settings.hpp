#pragma once

// Settings before Gate::settings_as_strings, where each value is encoded as its setting's type.

#include "base/input.hpp"
#include "base/output.hpp"
#include "base/revision.hpp"
#include "session/request.hpp"

namespace chn {

// `server` is the server's own revision: a new one that is held to an old protocol has its own types.
// Fails, having written nothing, if the type is not known or the value is not of that type.
void write_binary_setting(Output &out, const Setting &setting, Revision server);
void check_binary_setting(const Setting &setting, Revision server);

Task<> read_binary_settings(Input &in, std::vector<Setting> &settings, Revision server);

} // namespace chn
