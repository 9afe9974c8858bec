#pragma once

// Lists that the C API gives out as blocks.

#include "session/protocol.hpp"

namespace chn {

// `which` is CHN_SERVER_SETTINGS or CHN_SERVER_PASSWORD_RULES.
BlockPtr server_table(const ServerInfo &server, int32_t which);
// `which` is CHN_SESSION_SETTINGS or CHN_SESSION_PARAMETERS.
BlockPtr request_table(const Request &request, int32_t which);

// The statements of a script, and their lines.
BlockPtr script_table(std::string_view script);

// For chn_find_clauses.
BlockPtr clause_table(std::string_view sql);

} // namespace chn
