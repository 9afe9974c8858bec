#include "client/tables.hpp"
#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"
#include "server/listener.hpp"

#include <chnative/server.h>

using namespace chn;
using namespace chn::capi;

struct chn_listener {
    Listener listener;
};

struct chn_session {
    std::unique_ptr<ServerSession> session;
};

namespace {

ServerSession &session_of(const chn_session *session) {
    return *required(session, "session").session;
}

} // namespace

chn_status chn_listener_new(const chn_options *options, chn_listener **listener, chn_error **error) {
    return guard(error, [&] {
        chn_listener *&made = output(listener, "listener");
        made = new chn_listener{Listener(required(options, "options").options)};
    });
}

uint64_t chn_listener_number(const chn_listener *listener, int32_t which) {
    return guard_value([&] { return required(listener, "listener").listener.number(which); });
}

chn_status chn_listener_accept(chn_listener *listener, int64_t timeout_ms, chn_session **session,
                               chn_error **error) {
    return guard(error, [&] {
        chn_session *&made = output(session, "session");
        auto accepted = required(listener, "listener").listener.accept(timeout_ms);
        if (accepted) made = new chn_session{std::move(accepted)};
        return made != nullptr ? CHN_OK : CHN_AGAIN;
    });
}

void chn_listener_free(chn_listener *listener) {
    delete listener;
}

void chn_session_set_wait(chn_session *session, int64_t milliseconds) {
    if (session != nullptr) session->session->set_wait(milliseconds);
}

uint64_t chn_session_watch(chn_session *session, int32_t *fd, int32_t *wants, int64_t *timeout_ms) {
    const Connection::Watch watch = guard_value([&] {
        Waiter &waiter = session_of(session).waiter();
        return Connection::Watch{waiter.interest(), waiter.deadline()};
    });
    return tell_watch(watch, fd, wants, timeout_ms);
}

chn_status chn_loop_watch_session(chn_loop *loop, chn_session *session, void *tag, chn_error **error) {
    return guard(error, [&] { session_of(session).waiter().watch_in(required(loop, "loop").loop, tag); });
}

chn_status chn_loop_watch_listener(chn_loop *loop, chn_listener *listener, void *tag, chn_error **error) {
    return guard(error,
                 [&] { required(listener, "listener").listener.watch_in(required(loop, "loop").loop, tag); });
}

chn_status chn_session_next(chn_session *session, chn_request *request, chn_block **block,
                            chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        chn_request &kind = output(request, "request");
        return pull_into_handle(made, [&](BlockPtr &pulled) {
            Incoming incoming;
            const chn_status status = session_of(session).next(incoming);
            pulled = std::move(incoming.block);
            kind = incoming.kind;
            return status;
        });
    });
}

uint64_t chn_session_number(const chn_session *session, int32_t which) {
    return session != nullptr ? session->session->number(which) : 0;
}

const char *chn_session_text(const chn_session *session, int32_t which, size_t *size) {
    return text_result(guard_value([&] { return session_of(session).text(which); }), size);
}

chn_status chn_session_table(const chn_session *session, int32_t which, chn_block **block,
                             chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        made = new_handle(request_table(session_of(session).request(), which));
    });
}

chn_status chn_session_external(const chn_session *session, size_t index, chn_block **block,
                                const char **name, size_t *size, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        const char *&table_name = output(name, "name");
        const std::vector<NamedBlock> &tables = session_of(session).request().tables;
        if (index >= tables.size()) fail(CHN_ERR_MISUSE, "the query has ", tables.size(), " external blocks");
        made = new_handle(tables[index].block);
        table_name = text_result(&tables[index].name, size);
    });
}

chn_status chn_session_query(const chn_session *session, chn_query **query, chn_error **error) {
    return guard(error, [&] {
        chn_query *&made = output(query, "query");
        Query received;
        received.request = session_of(session).request();
        made = new chn_query{std::move(received)};
    });
}

chn_status chn_session_welcome(chn_session *session, const chn_conn *like, chn_error **error) {
    return guard(error, [&] {
        const Peer *peer = like != nullptr ? like->connection->peer() : nullptr;
        if (like != nullptr && peer == nullptr) fail(CHN_ERR_MISUSE, "the connection is not open yet");
        return session_of(session).welcome(peer != nullptr ? &peer->server : nullptr);
    });
}

chn_status chn_session_set_number(chn_session *session, int32_t which, uint64_t value, chn_error **error) {
    return guard(error, [&] { session_of(session).set_number(which, value); });
}

chn_status chn_session_set_text(chn_session *session, int32_t which, const char *text, size_t size,
                                chn_error **error) {
    return guard(error, [&] { session_of(session).set_text(which, text_argument(text, size, "text")); });
}

chn_status chn_session_send(chn_session *session, chn_event event, const chn_block *block,
                            chn_error **error) {
    return guard(error,
                 [&] { return session_of(session).send(event, block != nullptr ? block->block : nullptr); });
}

chn_status chn_session_end(chn_session *session, chn_error **error) {
    return guard(error, [&] { return session_of(session).end(); });
}

chn_status chn_session_fail(chn_session *session, int32_t code, const char *message, size_t size,
                            chn_error **error) {
    return guard(error, [&] {
        return session_of(session).send_exception(code, text_argument(message, size, "message"));
    });
}

void chn_session_free(chn_session *session) {
    delete session;
}
