#include "client/channel.hpp"

namespace chn {
namespace {

constexpr uint64_t streaming_bytes = uint64_t{256} << 10;
constexpr uint64_t short_answer_bytes = uint64_t{32} << 10;

int32_t wanted_readiness(bool wants_write) {
    return CHN_WANT_READ | (wants_write ? CHN_WANT_WRITE : 0);
}

} // namespace

Channel::Channel(OriginPtr origin, const Host &host, const Address &address, int64_t connect_timeout_ms)
    : origin_(std::move(origin)), host_(host), address_(address), session_(origin_->make_session(host_)),
      connect_timeout_ms_(connect_timeout_ms) {
    socket_.emplace(address, origin_->options().keep_alive.ms);
}

Channel::Channel(OriginPtr origin, std::unique_ptr<Transport> own_transport)
    : origin_(std::move(origin)), host_(origin_->hosts().front()), own_transport_(std::move(own_transport)),
      session_(origin_->make_session(host_)) {
    enter(Layer::tunnelling);
}

Channel::~Channel() {
    if (process_.inherited()) {
        // They may own threads that a child lacks, and locks that those held. Their pages are the parent's.
        std::ignore = session_.release();
        std::ignore = tls_.release();
    } else if (socket_ && state_ > State::idle) {
        // It frees a server that is blocked on us, and an old one takes an orderly close for an insert's end.
        socket_->end_by_reset(true);
    } else if (socket_ && tls_) {
        tls_->close();
    }
}

// Skips the layers that the options do not ask for.
void Channel::enter(Layer layer) {
    const Options &options = origin_->options();
    if (layer == Layer::tunnelling && !(origin_->proxy() != nullptr && origin_->tls()))
        layer = Layer::securing;
    if (layer == Layer::securing && !origin_->tls()) layer = Layer::ready;
    layer_ = layer;
    open_deadline_.reset();
    if (layer == Layer::tunnelling) tunnel_.emplace(host_.text(), origin_->proxy()->authorization);
    if (layer == Layer::securing) tls_ = make_tls_transport(origin_->tls(), bottom(), host_.name);
    if (layer != Layer::ready) return;

    LinkTimeouts timeouts{options.handshake_timeout.ms, options.send_timeout.ms, options.receive_timeout.ms};
    if (origin_->speaks_http()) timeouts.handshake_advice = "";
    tunnel_.reset();
    link_.emplace(*session_, tls_ ? *tls_ : bottom(), timeouts, state_ == State::logging_in);
}

bool Channel::reach(Instant now, Wait &wait) {
    if (layer_ == Layer::connecting && !finish_connect(now, wait)) return false;
    if (layer_ == Layer::tunnelling && !finish_tunnel(now, wait)) return false;
    return layer_ != Layer::securing || finish_tls(now, wait);
}

void Channel::reconnect() {
    if (!socket_) {
        fail(CHN_ERR_NETWORK, "HTTP needs a new connection here, which the caller's transport cannot give");
    }
    socket_->end_by_reset(state_ > State::idle);
    enter(Layer::connecting);
    link_.reset();
    tls_.reset();
    socket_.emplace(address_, origin_->options().keep_alive.ms);
    received_before_ = 0;
    session_->transport_replaced();
}

bool Channel::freshen(Instant now, Wait &wait) {
    if (!origin_->speaks_http() || !socket_) return true;
    if (layer_ == Layer::ready && (!session_->trusts_transport(now - idle_since_) || disturbed()))
        reconnect();
    return reach(now, wait);
}

bool Channel::open(Instant now, Wait &wait) {
    try {
        if (step(now, 0, wait).outcome != Advance::finished) return false;
    } catch (Error &error) {
        const bool met_silence = error.status == CHN_ERR_NETWORK && socket_ && socket_->bytes_received() == 0;
        if (met_silence && !origin_->tls() && error.message.find("TLS") == std::string::npos) {
            error.message += concat("; a port that expects TLS does that (use ",
                                    origin_->speaks_http() ? "https://" : "clickhouses://", ')');
        }
        throw;
    }
    peer_ = std::make_shared<Peer>(Peer{session_->server(), host_.text()});
    opened_at_ = now;
    return true;
}

bool Channel::finish_connect(Instant now, Wait &wait) {
    if (!open_deadline_) open_deadline_ = deadline_after(now, connect_timeout_ms_);
    if (socket_->connected()) {
        enter(Layer::tunnelling);
        return true;
    }
    if (now >= *open_deadline_) {
        const Options &options = origin_->options();
        const char *failover_option =
            options.secure ? "connect_timeout_with_failover_secure_ms" : "connect_timeout_with_failover_ms";
        fail(CHN_ERR_TIMEOUT, "no answer in ", connect_timeout_ms_, " ms (",
             connect_timeout_ms_ == options.connect_timeout.ms ? "connect_timeout" : failover_option, ')');
    }
    wait.add(socket_->descriptor(), CHN_WANT_WRITE);
    wait.until(*open_deadline_);
    return false;
}

bool Channel::finish_tunnel(Instant now, Wait &wait) {
    const int64_t timeout = origin_->options().handshake_timeout.ms;
    if (!open_deadline_) open_deadline_ = deadline_after(now, timeout);
    if (tunnel_->open(bottom())) {
        enter(Layer::securing);
        return true;
    }
    if (now >= *open_deadline_) {
        fail(CHN_ERR_TIMEOUT, "the proxy did not answer CONNECT in ", timeout, " ms (handshake_timeout_ms)");
    }
    if (socket_) wait.add(socket_->descriptor(), wanted_readiness(tunnel_->has_unsent()));
    wait.until(*open_deadline_);
    return false;
}

bool Channel::finish_tls(Instant now, Wait &wait) {
    const int64_t timeout = origin_->options().handshake_timeout.ms;
    if (!open_deadline_) open_deadline_ = deadline_after(now, timeout);
    if (tls_->handshake()) {
        enter(Layer::ready);
        return true;
    }
    if (now >= *open_deadline_) {
        fail(CHN_ERR_TIMEOUT, "the TLS handshake did not finish in ", timeout,
             " ms (handshake_timeout_ms); a port without TLS can be silent like that");
    }
    if (socket_) wait.add(socket_->descriptor(), wanted_readiness(tls_->has_unsent()));
    wait.until(*open_deadline_);
    return false;
}

bool Channel::settle(Instant now, Wait &wait) {
    const Options &options = origin_->options();
    while (state_ != State::idle || in_doubt_ || session_->needs_ping()) {
        if (state_ == State::idle) {
            in_doubt_ = false;
            session_->start_ping();
            begin(State::pinging);
        }
        const bool pinging = state_ == State::pinging;
        const int64_t timeout = pinging ? options.ping_timeout.ms : options.cancel_timeout.ms;
        if (!settle_deadline_) settle_deadline_ = deadline_after(now, timeout);
        if (step(now, 0, wait).outcome != Advance::needs_io) continue;
        if (now < *settle_deadline_) {
            wait.until(*settle_deadline_);
            return false;
        }
        if (pinging) {
            fail(CHN_ERR_TIMEOUT, "the server did not answer a ping in ", timeout,
                 " ms (sync_request_timeout)");
        }
        fail(CHN_ERR_TIMEOUT, "the server did not end the query before this one in ", timeout,
             " ms after it was cancelled (cancel_timeout_ms)");
    }
    return true;
}

void Channel::begin(State state) {
    state_ = state;
    gave_rows_ = false;
    settle_deadline_.reset();
    if (socket_) received_before_ = socket_->bytes_received();
    if (link_) link_->flush();
}

void Channel::become_idle(Instant now) {
    state_ = State::idle;
    idle_since_ = now;
    if (socket_) socket_->end_by_reset(false);
}

void Channel::start_query(RequestPtr request, std::shared_ptr<QueryState> state) {
    // The server checks a signed query's user against the address in the query, not the socket's.
    if (signs_queries_ && socket_ && request->initial_address == Request().initial_address) {
        auto addressed = std::make_shared<Request>(*request);
        addressed->initial_address = socket_->own_address();
        request = std::move(addressed);
    }
    session_->start_query(std::move(request), std::move(state));
    begin(State::running);
}

void Channel::start_ping() {
    session_->start_ping();
    begin(State::running);
}

void Channel::start_tables_status(std::vector<TableName> tables) {
    session_->start_tables_status(std::move(tables));
    begin(State::running);
}

Step Channel::step(Instant now, int32_t mask, Wait &wait) try {
    if (!reach(now, wait)) return {};
    Step step = link_->step(now, mask);
    while (step.outcome == Advance::needs_transport) {
        reconnect();
        if (!reach(now, wait)) return {};
        step = link_->step(now, mask);
    }
    if (step.event.kind == CHN_EVENT_DATA) gave_rows_ = true;
    if (step.outcome == Advance::finished) become_idle(now);
    if (step.outcome == Advance::needs_io) {
        if (socket_) wait.add(socket_->descriptor(), wanted_readiness(step.wants_write));
        wait.until(step.deadline);
    }
    return step;
} catch (const Error &error) {
    if (error.connection_alive) become_idle(now);
    throw;
}

void Channel::write(BlockPtr block) {
    if (block == nullptr) {
        session_->write_end();
        return;
    }
    session_->write_block(std::move(block));
    // From now on even the death of the process must not pass for the end of the rows.
    if (socket_) socket_->end_by_reset(true);
}

bool Channel::drop_operation() {
    if (state_ != State::running) return true;
    if (!session_->cancel()) return false;
    state_ = State::draining;
    if (!stops_by_request()) {
        link_->flush();
        return true;
    }
    // The answer may be here in full, which spares the socket. If not, the request to stop goes as far as it
    // can.
    try {
        if (link_) link_->listen();
        Wait unheeded;
        step(monotonic_now(), 0, unheeded);
    } catch (const Error &) {
        return false;
    }
    return true;
}

bool Channel::streaming() const {
    return socket_ && socket_->bytes_received() - received_before_ > streaming_bytes;
}

bool Channel::can_rest(Instant now) try {
    if (!draining()) return true;
    if (streaming()) return false;
    if (stops_by_request()) return true;
    Wait unheeded;
    step(now, 0, unheeded);
    // A few rows and no more: most likely only the last packets are missing.
    return idle() || (gave_rows_ && socket_->bytes_received() - received_before_ <= short_answer_bytes);
} catch (const Error &) {
    return false;
}

void Channel::expect_silence() {
    if (socket_ && session_->output().pending() == 0) socket_->expect_silence();
}

} // namespace chn
