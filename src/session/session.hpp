#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"
#include "base/output.hpp"
#include "compress/compression.hpp"
#include "native/format.hpp"
#include "session/request.hpp"
#include "sql/names.hpp"

#include <chnative/result.h>

namespace chn {

// The cryptography of logins, which the core leaves to its host.
class LoginCrypto {
public:
    virtual ~LoginCrypto() = default;
    virtual std::string random_bytes(size_t count) = 0;
    virtual std::string sha256(std::string_view data) = 0;
};

class SshSigner {
public:
    virtual ~SshSigner() = default;
    // The String of an SSHChallengeResponse.
    virtual std::string sign(std::string_view message) = 0;
};

struct Credentials {
    std::string user = "default";
    std::string password;
    std::string jwt;
    std::string cluster; // with cluster_secret, an inter-server login
    std::string cluster_secret;
    std::shared_ptr<SshSigner> ssh_signer;
};

enum class Chunking : uint8_t { chunked, notchunked, chunked_optional, notchunked_optional };

struct SessionConfig {
    Credentials credentials;
    std::string database;
    std::string client_name;
    std::string client_hostname;
    std::string os_user;
    std::string quota_key;
    Revision max_revision = newest_revision;
    Chunking send_chunking = Chunking::notchunked_optional;
    Chunking receive_chunking = Chunking::notchunked_optional;
    std::optional<Compression> compression;
    Encodings encodings;
    Limits limits;
    MemoryPtr memory = std::make_shared<Memory>();
    std::shared_ptr<LoginCrypto> crypto;
};

struct PasswordRule {
    std::string pattern;
    std::string message;
};

struct ServerInfo {
    std::string name;
    std::string display_name;
    std::string time_zone;
    uint64_t version_major = 0;
    uint64_t version_minor = 0;
    uint64_t version_patch = 0;
    uint64_t revision = 0;
    Revision negotiated;
    bool chunked_send = false;
    bool chunked_receive = false;
    uint64_t nonce = 0;
    uint64_t parallel_replicas_version = 0;
    uint64_t query_plan_version = 0;
    uint64_t cluster_function_version = 0;
    std::vector<Setting> settings;
    bool tells_settings = false; // `settings` has those of the user's profile
    std::vector<PasswordRule> password_rules;

    bool has_session_zones() const {
        return std::pair(version_major, version_minor) >= std::pair<uint64_t, uint64_t>(23, 6);
    }
    // Without parameters, DateTime64, Bool and input().
    bool is_old() const { return version_major < 20; }
};

struct Progress {
    uint64_t read_rows = 0;
    uint64_t read_bytes = 0;
    uint64_t total_rows_to_read = 0;
    uint64_t total_bytes_to_read = 0;
    uint64_t written_rows = 0;
    uint64_t written_bytes = 0;
    uint64_t elapsed_ns = 0;
};

struct ProfileInfo {
    uint64_t rows = 0;
    uint64_t blocks = 0;
    uint64_t bytes = 0;
    bool applied_limit = false;
    uint64_t rows_before_limit = 0;
    bool applied_aggregation = false;
    uint64_t rows_before_aggregation = 0;
};

// What the server has told of one query so far, whether or not its events were wanted.
struct QueryState {
    BlockPtr header;
    Progress progress; // totals
    ProfileInfo profile;
    std::string time_zone; // session_timezone if it is known, else the server's
    std::string column_defaults;
    bool is_preparing = false; // only statements of the library's own have been sent for it
    bool rows_sent = false;    // some of an insert's rows may have reached the server
    bool end_sent = false;
};

struct Event {
    chn_event kind = 0;
    BlockPtr block;
};

enum class Advance : uint8_t {
    event,           // the Event was filled in
    finished,        // the operation has succeeded, and the session is idle
    needs_io,        // send what output() holds, or receive, and advance again
    needs_transport, // HTTP: connect to the same host again, call transport_replaced(), and advance again
};

// One conversation with a server, with no I/O and no clock. Link moves its bytes and times it.
//
// It starts in its handshake. After that it runs one operation at a time: start one, then advance() until
// that says `finished` or throws. An Error's connection_alive tells whether the session can go on.
class Session {
public:
    virtual ~Session() = default;

    virtual ReceiveSpace receive_space() = 0;
    virtual void received(size_t count) = 0;
    // The next advance() that needs more bytes fails, unless the protocol ends a reply that way.
    virtual void peer_closed() = 0;
    virtual Output &output() = 0;

    // Gives CHN_EVENT_WRITABLE, at every call, while an insert has its schema and nothing left to send.
    virtual Advance advance(int32_t mask, Event &event) = 0;

    // An HTTP session goes on over another transport when one is closed or cannot be trusted any more.
    virtual bool trusts_transport(int64_t /*idle_ms*/) const { return true; }
    // After a transport has failed: whether the operation can go on over another.
    virtual bool outlives_transport() { return false; }
    virtual void transport_replaced() {}

    // A refusal by one of these leaves the session idle and usable.
    virtual void start_query(RequestPtr request, std::shared_ptr<QueryState> state) = 0;
    virtual void start_ping() = 0;
    // The answer comes as one CHN_EVENT_DATA.
    virtual void start_tables_status(std::vector<TableName> tables) = 0;

    virtual bool writable() const = 0;
    // A block that does not match the schema is refused, and the insert can go on.
    virtual void write_block(BlockPtr block) = 0;
    virtual void write_end() = 0;

    // Asks the server to stop. If it returns true, advance() drops what still comes and then says `finished`.
    // Otherwise the connection must be closed, by a reset if an insert was under way.
    virtual bool cancel() = 0;

    // Whether a ping must succeed before the next operation, since an exception may leave the peer out of
    // step.
    virtual bool needs_ping() const = 0;

    virtual const ServerInfo &server() const = 0;
};

} // namespace chn
