#include "server/server_session.hpp"

#include "sql/secrets.hpp"

namespace chn {
namespace {

// Sends and receives between two looks at the clock, so that one busy client cannot starve the others on its
// thread.
constexpr int rounds_between_waits = 32;
constexpr size_t gathered_pieces = 64;

// The release whose protocol is the newest that we speak. Clients choose features by it.
constexpr uint64_t own_version_major = 26;
constexpr uint64_t own_version_minor = 11;

ServerInfo own_description(const Options &options) {
    ServerInfo server;
    server.name = "ClickHouse";
    server.display_name = options.client_hostname.empty() ? host_name() : options.client_hostname;
    server.time_zone = options.file_time_zone.empty() ? "UTC" : options.file_time_zone;
    server.version_major = own_version_major;
    server.version_minor = own_version_minor;
    server.revision = newest_revision.number();
    // A client that is told no setting at all must ask for its time zone with a query.
    server.settings = {{"session_timezone", ""}};
    for (const Setting &setting : options.settings) put_setting(server.settings, setting);
    return server;
}

ServerInfo description_like(ServerInfo server) {
    // States of aggregate functions are laid out by revision, and pass through unchanged.
    const bool is_native = server.negotiated.number() >= oldest_revision.number();
    server.revision = (is_native ? server.negotiated : newest_revision).number();
    server.nonce = server.query_plan_version = 0;
    return server;
}

} // namespace

ServerSession::ServerSession(std::shared_ptr<ListenerContext> context, DescriptorPtr socket,
                             std::string address)
    : context_(std::move(context)), address_(std::move(address)), responder_(context_->config),
      socket_(std::move(socket), context_->options.keep_alive.ms), handshake_began_at_(monotonic_now()) {
    if (context_->tls) tls_ = make_tls_transport(context_->tls, socket_, "");
    is_secured_ = !tls_;
    context_->sessions++;
}

ServerSession::~ServerSession() {
    waiter_.leave_loop();
    if (tls_ && !has_failed_) tls_->close();
    context_->sessions--;
}

template <class Body>
auto ServerSession::ending_on_failure(const Body &body) {
    if (failure_) throw Error(*failure_);
    if (has_failed_) throw std::bad_alloc();
    waiter_.begin_call(wait_ms_);
    try {
        return body();
    } catch (const Error &failure) {
        if (failure.status != CHN_ERR_MISUSE) end_with(failure);
        throw;
    } catch (const std::bad_alloc &) {
        has_failed_ = true;
        throw;
    }
}

void ServerSession::end_with(const Error &failure) noexcept try {
    has_failed_ = true;
    failure_ = failure;
    if (!is_secured_ || failure.status == CHN_ERR_NETWORK || failure.status == CHN_ERR_TLS) return;
    responder_.report(failure);
    send_bytes();
} catch (const std::exception &) {
    // The client learns of it from the close.
}

void ServerSession::turn_away() {
    end_with({CHN_ERR_LIMIT, concat("the server has ", context_->options.max_sessions,
                                    " sessions, and takes no more (chn.max_sessions)")});
}

chn_status ServerSession::next(Incoming &incoming) {
    return ending_on_failure([&]() -> chn_status {
        const auto has_news = [&] {
            incoming = responder_.advance();
            return incoming.kind != 0 || has_left_between_queries() ||
                   (responder_.phase() == Phase::refused && !has_unsent());
        };
        if (!run(has_news, true)) return CHN_AGAIN;
        // A client may wait for the acknowledgement of its rows, while the caller waits for something else.
        if (incoming.kind != 0) send_bytes();
        return incoming.kind != 0 ? CHN_OK : CHN_DONE;
    });
}

template <class Act>
chn_status ServerSession::answer(const Act &act) {
    return ending_on_failure([&]() -> chn_status {
        const auto is_drained = [&] {
            responder_.look_for_cancel();
            responder_.pump();
            return responder_.is_drained() && !transport().has_unsent();
        };
        // Sends that never have to wait would never see a Cancel.
        if (responder_.looks_for_cancel()) receive_bytes();
        if (!run(is_drained, false)) return CHN_AGAIN;
        act();
        run(is_drained, false);
        // The caller will not wait on the descriptor after a call that has succeeded.
        waiter_.stop_waiting();
        return CHN_OK;
    });
}

chn_status ServerSession::welcome(const ServerInfo *like) {
    return answer([&] {
        responder_.welcome(like != nullptr ? description_like(*like) : own_description(context_->options));
        handshake_began_at_ = monotonic_now();
    });
}

chn_status ServerSession::send(chn_event kind, const BlockPtr &block) {
    return answer([&] { responder_.send(kind, block); });
}

chn_status ServerSession::end() {
    return answer([&] { responder_.end(); });
}

chn_status ServerSession::send_exception(int32_t code, std::string_view message) {
    return answer([&] { responder_.send_exception(code, std::string(message)); });
}

// Returns false if the call's time runs out first.
template <class Goal>
bool ServerSession::run(const Goal &is_reached, bool reads_requests) {
    for (int round = 1;; round++) {
        if (!is_secured_ && reads_requests) is_secured_ = tls_->handshake();
        bool reads = true;
        bool has_moved = false;
        if (is_secured_ || !reads_requests) {
            if (is_reached()) break;
            reads = responder_.wants_input() && (reads_requests || responder_.looks_for_cancel());
            if (has_left_ && reads)
                fail(CHN_ERR_NETWORK, "the client closed the connection in the midst of a request");
            has_moved = send_bytes();
            has_moved = (reads && receive_bytes()) || has_moved;
        }
        if (has_moved) waiting_since_.reset();
        if (has_moved && round % rounds_between_waits != 0) continue;
        Wait &wait = plan_wait(reads, reads_requests);
        if (has_moved) wait.until(0);
        if (!waiter_.wait()) return false;
    }
    waiting_since_.reset();
    return true;
}

bool ServerSession::has_left_between_queries() const {
    const bool is_idle = responder_.phase() == Phase::idle && !responder_.is_inside_packet();
    return has_left_ && (is_idle || responder_.has_heard_nothing());
}

bool ServerSession::send_bytes() {
    bool has_moved = false;
    if (transport().has_unsent()) {
        transport().flush();
        has_moved = !transport().has_unsent();
    }
    Output &output = responder_.output();
    if (output.pending() == 0) return has_moved;
    std::array<Bytes, gathered_pieces> pieces;
    const size_t count = transport().send(std::span(pieces).first(output.gather(pieces)));
    output.consume(count);
    return has_moved || count != 0;
}

bool ServerSession::receive_bytes() {
    if (has_left_) return false;
    Transport::Received received;
    try {
        received = transport().receive(responder_.receive_space());
    } catch (const Error &failure) {
        // Between queries, a reset is one more way to leave.
        if (failure.status != CHN_ERR_NETWORK) throw;
        received.closed = true;
    }
    if (received.count != 0) responder_.received(received.count);
    has_left_ = received.closed;
    return received.count != 0 || has_left_;
}

// Fails if the client's time is up.
Wait &ServerSession::plan_wait(bool reads, bool reads_requests) {
    const Options &options = context_->options;
    const Instant now = monotonic_now();
    if (!waiting_since_) waiting_since_ = now;
    const Phase phase = responder_.phase();
    const bool sends = has_unsent();
    Wait &wait = waiter_.new_wait();
    wait.add(socket_.descriptor(), (reads ? CHN_WANT_READ : 0) | (sends ? CHN_WANT_WRITE : 0));
    const auto allow = [&](Instant since, int64_t timeout, const char *lapse, const char *option) {
        const Instant deadline = deadline_after(since, timeout);
        if (now >= deadline) fail(CHN_ERR_TIMEOUT, "the client ", lapse, ' ', timeout, " ms (", option, ')');
        wait.until(deadline);
    };
    if (phase == Phase::hello || phase == Phase::addendum) {
        allow(handshake_began_at_, options.handshake_timeout.ms, "did not finish the handshake in",
              "handshake_timeout_ms");
    } else if (phase == Phase::idle && !sends && !responder_.is_inside_packet()) {
        allow(*waiting_since_, options.idle_timeout.ms, "was idle for", "chn.idle_connection_timeout");
    } else if (reads && reads_requests && phase != Phase::answering) {
        allow(*waiting_since_, options.receive_timeout.ms, "sent nothing for", "receive_timeout");
    } else if (sends) {
        allow(*waiting_since_, options.send_timeout.ms, "took no bytes for", "send_timeout");
    }
    return wait;
}

uint64_t ServerSession::number(int32_t which) const {
    switch (which) {
    case CHN_SESSION_REVISION: return responder_.revision().number();
    case CHN_SESSION_VERSION_MAJOR: return responder_.hello().version_major;
    case CHN_SESSION_VERSION_MINOR: return responder_.hello().version_minor;
    case CHN_SESSION_COMPRESSED: return responder_.is_compressed() ? 1 : 0;
    case CHN_SESSION_TAKES_ROWS: return responder_.takes_rows() ? 1 : 0;
    case CHN_SESSION_CANCELLED: return responder_.is_cancelled() ? 1 : 0;
    case CHN_SESSION_EXTERNAL_BLOCKS: return request().tables.size();
    default: return 0;
    }
}

const std::string *ServerSession::text(int32_t which) {
    static const std::string none;
    const ClientHello &hello = responder_.hello();
    const bool has_jwt = hello.user == jwt_user;
    switch (which) {
    case CHN_SESSION_ADDRESS: return &address_;
    case CHN_SESSION_CLIENT_NAME: return &hello.name;
    case CHN_SESSION_DATABASE: return &hello.database;
    case CHN_SESSION_USER: return has_jwt ? &none : &hello.user;
    case CHN_SESSION_PASSWORD: return has_jwt ? &none : &hello.password;
    case CHN_SESSION_JWT: return has_jwt ? &hello.password : &none;
    case CHN_SESSION_SQL: return &request().sql;
    case CHN_SESSION_MASKED_SQL: return &(masked_sql_ = mask_secrets(request().sql));
    case CHN_SESSION_QUERY_ID: return &request().query_id;
    default: return nullptr;
    }
}

void ServerSession::set_number(int32_t which, uint64_t value) {
    if (!responder_.state().set_number(which, value))
        fail(CHN_ERR_MISUSE, "a server has no number ", which, " to tell");
}

void ServerSession::set_text(int32_t which, std::string_view text) {
    if (which != CHN_RESULT_TIME_ZONE && which != CHN_RESULT_COLUMN_DEFAULTS)
        fail(CHN_ERR_MISUSE, "a server has no text ", which, " to tell");
    QueryState &state = responder_.state();
    (which == CHN_RESULT_TIME_ZONE ? state.time_zone : state.column_defaults) = text;
}

} // namespace chn
