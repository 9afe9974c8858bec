#include "client/transient.hpp"

#include <algorithm>

namespace chn {
namespace {

// Limits that a query meets by its own size or length, such as MEMORY_LIMIT_EXCEEDED, are left out.
constexpr int32_t transient_server_codes[] = {
    198, // DNS_ERROR
    202, // TOO_MANY_SIMULTANEOUS_QUERIES
    203, // NO_FREE_CONNECTION
    209, // SOCKET_TIMEOUT
    210, // NETWORK_ERROR
    225, // NO_ZOOKEEPER
    236, // ABORTED
    242, // TABLE_IS_READ_ONLY
    244, // UNEXPECTED_ZOOKEEPER_ERROR
    252, // TOO_MANY_PARTS
    279, // ALL_CONNECTION_TRIES_FAILED
    285, // TOO_FEW_LIVE_REPLICAS
    286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
    289, // REPLICA_IS_NOT_IN_QUORUM
    319, // UNKNOWN_STATUS_OF_INSERT
    369, // ALL_REPLICAS_ARE_STALE
    439, // CANNOT_SCHEDULE_TASK
    473, // DEADLOCK_AVOIDED
    519, // NO_REMOTE_SHARD_AVAILABLE
    574, // DISTRIBUTED_TOO_MANY_PENDING_BYTES
    667, // NOT_INITIALIZED
    692, // TOO_MANY_MUTATIONS
    700, // USER_SESSION_LIMIT_EXCEEDED
    733, // TABLE_IS_BEING_RESTARTED
    745, // SERVER_OVERLOADED
    749, // TCP_CONNECTION_LIMIT_REACHED
    999, // KEEPER_EXCEPTION
};

// What a proxy answers while the server behind it is down or busy.
constexpr int transient_http_statuses[] = {408, 429, 502, 503, 504};

bool has_transient_code(const ServerException &exception) {
    // The server gives TOO_MANY_PARTS for a block that spans too many partitions too, which it always will.
    if (exception.code == 252 && exception.message.find("Too many partitions") != std::string::npos)
        return false;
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
