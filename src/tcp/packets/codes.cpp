#include "tcp/packets/codes.hpp"

#include "base/error.hpp"

namespace chn {
namespace {

struct PacketKind {
    std::string_view name;
    const char *refusal = nullptr;
};

constexpr PacketKind client_packets[] = {
    {"Hello"},
    {"Query"},
    {"Data"},
    {"Cancel"},
    {"Ping"},
    {"TablesStatusRequest"},
    {"KeepAlive", "which is obsolete: use Ping"},
    {"Scalar"},
    {"IgnoredPartUUIDs"},
    {"ReadTaskResponse"},
    {"MergeTreeReadTaskResponse"},
    {"SSHChallengeRequest"},
    {"SSHChallengeResponse"},
    {"QueryPlan",
     "which has no length, and which only ClickHouse's planner can read: set serialize_query_plan=0"},
    {"MergeTreeAllRangesAnnouncementResponse"},
};

constexpr PacketKind server_packets[] = {
    {"Hello"},
    {"Data"},
    {"Exception"},
    {"Progress"},
    {"Pong"},
    {"EndOfStream"},
    {"ProfileInfo"},
    {"Totals"},
    {"Extremes"},
    {"TablesStatusResponse"},
    {"Log"},
    {"TableColumns"},
    {"PartUUIDs"},
    {"ReadTaskRequest"},
    {"ProfileEvents"},
    {"MergeTreeAllRangesAnnouncement"},
    {"MergeTreeReadTaskRequest"},
    {"TimezoneUpdate"},
    {"SSHChallenge"},
};

uint8_t checked_code(uint64_t number, std::span<const PacketKind> kinds, std::string_view sender) {
    if (number >= kinds.size()) {
        fail(CHN_ERR_PROTOCOL, "the ", sender, " sent a packet of unknown type ", number);
    }
    if (kinds[number].refusal != nullptr) {
        fail(CHN_ERR_UNSUPPORTED, "the ", sender, " sent a ", kinds[number].name, " packet, ",
             kinds[number].refusal);
    }
    return static_cast<uint8_t>(number);
}

} // namespace

ClientCode to_client_code(uint64_t number) {
    return ClientCode{checked_code(number, client_packets, "client")};
}

ServerCode to_server_code(uint64_t number) {
    return ServerCode{checked_code(number, server_packets, "server")};
}

std::string_view packet_name(ServerCode code) {
    return server_packets[static_cast<size_t>(code)].name;
}

std::string_view packet_name(ClientCode code) {
    return client_packets[static_cast<size_t>(code)].name;
}

} // namespace chn
