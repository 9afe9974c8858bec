#include "client/transport_stack.hpp"

namespace chn {

TransportStack::TransportStack(const ClientContext &context, const Host &host, const Address &address,
                               int64_t connect_timeout_ms)
    : context_(context), host_(host), address_(address), connect_timeout_ms_(connect_timeout_ms) {
    socket_.emplace(address, context_.options().keep_alive.ms);
}

TransportStack::TransportStack(const ClientContext &context, const Host &host,
                               std::unique_ptr<Transport> own_transport)
    : context_(context), host_(host), own_transport_(std::move(own_transport)) {
    enter(Layer::tunnel);
}

TransportStack::~TransportStack() {
    // In a forked child, a thread of the parent's may have held its locks.
    if (process_.inherited()) std::ignore = tls_.release();
}

void TransportStack::close(bool by_reset) noexcept {
    if (process_.inherited() || !socket_) return;
    if (by_reset) {
        socket_->end_by_reset(true);
    } else if (tls_) {
        tls_->close();
    }
}

void TransportStack::reconnect(bool by_reset) {
    if (!socket_)
        fail(CHN_ERR_NETWORK, "HTTP needs a new connection here, which the caller's transport cannot give");
    socket_->end_by_reset(by_reset);
    enter(Layer::connecting);
    tls_.reset();
    read_ahead_.reset();
    failure_ahead_.reset();
    socket_.emplace(address_, context_.options().keep_alive.ms);
}

// Skips the layers that the options do not ask for.
void TransportStack::enter(Layer layer) {
    if (layer == Layer::tunnel && !(context_.proxy() != nullptr && context_.tls())) layer = Layer::tls;
    if (layer == Layer::tls && !context_.tls()) layer = Layer::open;
    layer_ = layer;
    deadline_.reset();
    tunnel_.reset();
    if (layer == Layer::tunnel) tunnel_.emplace(host_.text(), context_.proxy()->authorization);
    if (layer == Layer::tls) tls_ = make_tls_transport(context_.tls(), bottom(), host_.name);
}

bool TransportStack::open(Instant now, Wait &wait) {
    while (layer_ != Layer::open) {
        if (!(layer_ == Layer::connecting ? finish_connect(now, wait) : finish_handshake(now, wait)))
            return false;
    }
    return true;
}

bool TransportStack::finish_connect(Instant now, Wait &wait) {
    if (!deadline_) deadline_ = deadline_after(now, connect_timeout_ms_);
    if (socket_->connected()) {
        enter(Layer::tunnel);
        return true;
    }
    if (now >= *deadline_) {
        const Options &options = context_.options();
        const char *failover_option =
            options.secure ? "connect_timeout_with_failover_secure_ms" : "connect_timeout_with_failover_ms";
        fail(CHN_ERR_TIMEOUT, "no answer in ", connect_timeout_ms_, " ms (",
             connect_timeout_ms_ == options.connect_timeout.ms ? "connect_timeout" : failover_option, ')');
    }
    wait.add(socket_->descriptor(), CHN_WANT_WRITE);
    wait.until(*deadline_);
    return false;
}

// Of the tunnel, or of TLS.
bool TransportStack::finish_handshake(Instant now, Wait &wait) {
    const int64_t timeout = context_.options().handshake_timeout.ms;
    if (!deadline_) deadline_ = deadline_after(now, timeout);
    if (tunnel_ ? tunnel_->open(bottom()) : tls_->handshake()) {
        enter(tunnel_ ? Layer::tls : Layer::open);
        return true;
    }
    if (now >= *deadline_) {
        if (tunnel_)
            fail(CHN_ERR_TIMEOUT, "the proxy did not answer CONNECT in ", timeout,
                 " ms (handshake_timeout_ms)");
        fail(CHN_ERR_TIMEOUT, "the TLS handshake did not finish in ", timeout,
             " ms (handshake_timeout_ms); a port without TLS can be silent like that");
    }
    wait_for(wait, tunnel_ ? tunnel_->has_unsent() : tls_->has_unsent());
    wait.until(*deadline_);
    return false;
}

void TransportStack::wait_for(Wait &wait, bool wants_write) const {
    if (socket_) wait.add(socket_->descriptor(), CHN_WANT_READ | (wants_write ? CHN_WANT_WRITE : 0));
}

Transport::Received TransportStack::receive(ReceiveSpace space) {
    if (read_ahead_.available() == 0) {
        if (failure_ahead_) throw Error(*failure_ahead_);
        return top().receive(space);
    }
    const MutableBytes room = space.direct.empty() ? space.staging : space.direct;
    const size_t count = std::min(room.size(), read_ahead_.available());
    copy_bytes(room.data(), read_ahead_.bytes().data(), count);
    read_ahead_.consume(count);
    read_ahead_.shrink();
    return {count, false};
}

Transport::Received TransportStack::receive_blocking(ReceiveSpace space) {
    if (!socket_) return receive(space);
    socket_->set_next_receive(Socket::NextReceive::blocking);
    const Received received = receive(space);
    // TLS may have had bytes of its own to give.
    socket_->set_next_receive(Socket::NextReceive::immediate);
    return received;
}

void TransportStack::read_ahead(size_t count) try {
    for (size_t taken = 0; taken < count && !failure_ahead_;) {
        const Received received = top().receive({{}, read_ahead_.claim(count - taken)});
        read_ahead_.commit_claim(received.count);
        if (received.count == 0) return;
        taken += received.count;
    }
} catch (const Error &failure) {
    failure_ahead_ = failure;
}

} // namespace chn
