#include "client/transient.hpp"

#include <algorithm>

namespace chn {
namespace {

// Limits that a query meets by its own size or length, such as MEMORY_LIMIT_EXCEEDED, are left out.
constexpr int32_t transient_server_codes[] = {
    202, // TOO_MANY_SIMULTANEOUS_QUERIES
    203, // NO_FREE_CONNECTION
    209, // SOCKET_TIMEOUT
    210, // NETWORK_ERROR
    225, // NO_ZOOKEEPER
    236, // ABORTED
    242, // TABLE_IS_READ_ONLY
    252, // TOO_MANY_PARTS
    279, // ALL_CONNECTION_TRIES_FAILED
    285, // TOO_FEW_LIVE_REPLICAS
    286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
    319, // UNKNOWN_STATUS_OF_INSERT
    439, // CANNOT_SCHEDULE_TASK
    473, // DEADLOCK_AVOIDED
    745, // SERVER_OVERLOADED
    999, // KEEPER_EXCEPTION
};

// What a proxy answers while the server behind it is down or busy.
constexpr int transient_http_statuses[] = {408, 429, 502, 503, 504};

bool has_transient_code(const ServerException &exception) {
    return std::ranges::count(transient_server_codes, exception.code) != 0;
}

} // namespace

bool is_transient(const Error &error) {
    switch (error.status) {
    case CHN_ERR_CONNECT:
    case CHN_ERR_NETWORK:
    case CHN_ERR_TIMEOUT:
    case CHN_ERR_OUTCOME_UNKNOWN: return true;
    case CHN_ERR_HTTP: return std::ranges::count(transient_http_statuses, error.http_status) != 0;
    case CHN_ERR_SERVER: return std::ranges::any_of(error.exceptions, has_transient_code);
    default: return false;
    }
}

} // namespace chn
