#pragma once

#include "base/output.hpp"

#include <string>

namespace chn {

enum class ClientCode : uint8_t {
    hello,
    query,
    data,
    cancel,
    ping,
    tables_status_request,
    keep_alive,
    scalar,
    ignored_part_uuids,
    read_task_response,
    merge_tree_read_task_response,
    ssh_challenge_request,
    ssh_challenge_response,
    query_plan,
    announcement_response,
};

enum class ServerCode : uint8_t {
    hello,
    data,
    exception,
    progress,
    pong,
    end_of_stream,
    profile_info,
    totals,
    extremes,
    tables_status_response,
    log,
    table_columns,
    part_uuids,
    read_task_request,
    profile_events,
    announcement,
    merge_tree_read_task_request,
    time_zone_update,
    ssh_challenge,
};

// Each fails for a number that is no packet's, and by name for one that cannot be read.
ClientCode to_client_code(uint64_t number);
ServerCode to_server_code(uint64_t number);

std::string_view packet_name(ClientCode code);
std::string_view packet_name(ServerCode code);

// Every packet starts with its code. The functions in this folder read and write what follows it.
inline void write_code(Output &out, ClientCode code) {
    out.varuint(static_cast<uint64_t>(code));
}
inline void write_code(Output &out, ServerCode code) {
    out.varuint(static_cast<uint64_t>(code));
}

} // namespace chn
