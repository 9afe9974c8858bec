#include "client/callback_transport.hpp"
#include "client/tables.hpp"
#include "client/url.hpp"
#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"

#include <chnative/conn.h>

#include <algorithm>

using namespace chn;
using namespace chn::capi;

namespace {

Connection &connection_of(const chn_conn *conn) {
    return *required(conn, "conn").connection;
}

const Peer *peer_of(const chn_conn *conn) {
    return conn != nullptr ? conn->connection->peer() : nullptr;
}

ClientContextPtr shared_context(const chn_options &handle) {
    {
        const auto lock = lock_shared_state();
        if (handle.client_context) return handle.client_context;
    }
    const auto made = std::make_shared<ClientContext>(handle.options);
    const auto lock = lock_shared_state();
    if (!handle.client_context) handle.client_context = made;
    return handle.client_context;
}

} // namespace

chn_status chn_connect(const char *url, chn_conn **conn, chn_error **error) {
    return guard(error, [&] {
        chn_conn *&made = output(conn, "conn");
        auto context = std::make_shared<ClientContext>(parse_url(text_argument(url, CHN_CSTR, "url")));
        auto connection = std::make_shared<Connection>(std::move(context));
        connection->connect(nullptr);
        made = new chn_conn{std::move(connection)};
    });
}

chn_status chn_conn_new(const chn_options *options, chn_conn **conn, chn_error **error) {
    return guard(error, [&] {
        chn_conn *&made = output(conn, "conn");
        made = new chn_conn{std::make_shared<Connection>(shared_context(required(options, "options")))};
    });
}

chn_status chn_conn_connect(chn_conn *conn, chn_cancel *cancel, chn_error **error) {
    return guard(error, [&] { return connection_of(conn).connect(token_of(cancel)) ? CHN_OK : CHN_AGAIN; });
}

chn_status chn_conn_ping(chn_conn *conn, chn_cancel *cancel, chn_error **error) {
    return guard(error, [&] { return connection_of(conn).ping(token_of(cancel)) ? CHN_OK : CHN_AGAIN; });
}

void chn_conn_free(chn_conn *conn) {
    if (conn != nullptr) conn->connection->leave_loop();
    delete conn;
}

int32_t chn_conn_status(const chn_conn *conn) {
    return conn != nullptr ? conn->connection->status() : CHN_CONN_LOST;
}

int32_t chn_conn_reusable(chn_conn *conn) {
    return guard_value([&] { return connection_of(conn).is_reusable(); });
}

void chn_conn_set_wait(chn_conn *conn, int64_t milliseconds) {
    if (conn != nullptr) conn->connection->set_wait(milliseconds);
}

uint64_t chn_conn_watch(const chn_conn *conn, int32_t *fd, int32_t *wants, int64_t *timeout_ms) {
    return tell_watch(guard_value([&] { return connection_of(conn).watch(); }), fd, wants, timeout_ms);
}

uint64_t capi::tell_watch(const Connection::Watch &watch, int32_t *fd, int32_t *wants, int64_t *timeout_ms) {
    const auto &[interest, deadline] = watch;
    if (fd != nullptr) *fd = interest.descriptor ? interest.descriptor->fd() : -1;
    if (wants != nullptr) *wants = interest.wants;
    if (timeout_ms != nullptr) {
        // poll() and its like take an int.
        *timeout_ms = deadline == never ? -1 : std::clamp<int64_t>(deadline - monotonic_now(), 0, INT32_MAX);
    }
    return interest.descriptor ? interest.descriptor->serial() : 0;
}

chn_status chn_conn_set_transport(chn_conn *conn, chn_read_fn read, chn_write_fn write,
                                  chn_release_fn release, void *context, chn_error **error) {
    return guard(error, [&] {
        auto transport = std::make_unique<CallbackTransport>(read, write, own_context(context, release));
        required(read, "read");
        required(write, "write");
        connection_of(conn).set_transport(std::move(transport));
    });
}

void chn_conn_trim(chn_conn *conn) {
    guard(nullptr, [&] { connection_of(conn).context().memory()->trim(); });
}

uint64_t chn_conn_server_number(const chn_conn *conn, int32_t which) {
    const Peer *peer = peer_of(conn);
    if (peer == nullptr) return 0;
    const ServerInfo &server = peer->server;
    switch (which) {
    case CHN_SERVER_VERSION_MAJOR: return server.version_major;
    case CHN_SERVER_VERSION_MINOR: return server.version_minor;
    case CHN_SERVER_VERSION_PATCH: return server.version_patch;
    case CHN_SERVER_REVISION: return server.revision;
    case CHN_SERVER_NEGOTIATED_REVISION: return server.negotiated.number();
    case CHN_SERVER_CHUNKED_SEND: return server.chunked_send ? 1 : 0;
    case CHN_SERVER_CHUNKED_RECEIVE: return server.chunked_receive ? 1 : 0;
    case CHN_SERVER_NONCE: return server.nonce;
    case CHN_SERVER_PARALLEL_REPLICAS_VERSION: return server.parallel_replicas_version;
    case CHN_SERVER_QUERY_PLAN_VERSION: return server.query_plan_version;
    case CHN_SERVER_CLUSTER_FUNCTION_VERSION: return server.cluster_function_version;
    default: return 0;
    }
}

const char *chn_conn_server_text(const chn_conn *conn, int32_t which, size_t *size) {
    const Peer *peer = peer_of(conn);
    if (peer == nullptr) return text_result(nullptr, size);
    switch (which) {
    case CHN_SERVER_NAME: return text_result(&peer->server.name, size);
    case CHN_SERVER_DISPLAY_NAME: return text_result(&peer->server.display_name, size);
    case CHN_SERVER_TIME_ZONE: return text_result(&peer->server.time_zone, size);
    case CHN_SERVER_ADDRESS: return text_result(&peer->address, size);
    default: return text_result(nullptr, size);
    }
}

chn_status chn_conn_server_table(const chn_conn *conn, int32_t which, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        const Peer *peer = connection_of(conn).peer();
        if (peer == nullptr) fail(CHN_ERR_MISUSE, "the connection is not open yet");
        made = new_handle(server_table(peer->server, which));
    });
}

chn_status chn_conn_tables_status(chn_conn *conn, const char *const *databases, const char *const *tables,
                                  size_t count, chn_cancel *cancel, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        std::vector<TableName> names;
        for (size_t i = 0; i < count; i++) {
            const char *database = (&required(databases, "databases"))[i];
            const char *table = (&required(tables, "tables"))[i];
            names.push_back({&required(database, "databases[i]"), &required(table, "tables[i]")});
        }
        made = new_handle(connection_of(conn).tables_status(std::move(names), token_of(cancel)));
        return made != nullptr ? CHN_OK : CHN_AGAIN;
    });
}
