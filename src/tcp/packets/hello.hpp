#pragma once

// The handshake: ClientHello, ServerHello and the Addendum.

#include "session/protocol.hpp"

namespace chn {

// User names that choose another way to log in. The SSH one goes before the real name.
inline constexpr std::string_view interserver_user = " INTERSERVER SECRET ";
inline constexpr std::string_view jwt_user = " JWT AUTHENTICATION ";
inline constexpr std::string_view ssh_user_prefix = " SSH KEY AUTHENTICATION ";

inline constexpr uint64_t oldest_parallel_replicas_version = 3;
inline constexpr uint64_t parallel_replicas_version = 8;

struct ClientHello {
    std::string name;
    uint64_t version_major = 0;
    uint64_t version_minor = 0;
    uint64_t revision = 0;
    std::string database;
    std::string user;
    std::string password;
    // Only for `interserver_user`.
    std::string cluster;
    std::string salt;
};

void write_client_hello(Output &out, const ClientHello &hello);
Task<> read_client_hello(Input &in, ClientHello &hello);

struct ServerHello {
    ServerInfo info;
    Chunking send_chunking = Chunking::notchunked;
    Chunking receive_chunking = Chunking::notchunked;
};

// Laid out for info.negotiated, which reading sets to the lower of `client` and the server's revision.
void write_server_hello(Output &out, const ServerHello &hello);
Task<> read_server_hello(Input &in, ServerHello &hello, Revision client);

// It has no packet code.
struct Addendum {
    std::string quota_key;
    bool chunked_send = false;
    bool chunked_receive = false;
    uint64_t replicas_version = parallel_replicas_version;
};

void write_addendum(Output &out, const Addendum &addendum, Revision revision);
Task<> read_addendum(Input &in, Addendum &addendum, Revision revision);

// Whether one direction is chunked. Fails, naming `option`, if both ends insist and differ.
bool agree_on_chunking(Chunking server, Chunking client, std::string_view option);

} // namespace chn
