#pragma once

#include "base/input.hpp"
#include "base/output.hpp"
#include "base/revision.hpp"
#include "session/request.hpp"

namespace chn {

// Who sent a query, and how. The fields that a caller can set for each query are those of a Request.
struct ClientInfo {
    static constexpr uint8_t tcp = 1;
    static constexpr uint8_t http = 2;

    uint8_t interface = tcp;
    // For a Request that has none.
    std::string quota_key;
    std::string initial_user;

    // TCP
    std::string os_user;
    std::string hostname;
    std::string name;
    uint64_t version_major = 0;
    uint64_t version_minor = 0;
    uint64_t version_patch = 0;
    uint64_t revision = 0;

    // HTTP, in a query that one server passes on to another
    uint8_t http_method = 0;
    std::string http_user_agent;
    std::string forwarded_for;
    std::string http_referer;
    std::string http_handler_name;
    std::string http_request_url;

    const std::string &initial_user_of(const Request &request) const {
        return request.initial_user.empty() ? initial_user : request.initial_user;
    }
};

void write_client_info(Output &out, const ClientInfo &client, const Request &request, Revision revision);
Task<> read_client_info(Input &in, ClientInfo &client, Request &request, Revision revision);

} // namespace chn
