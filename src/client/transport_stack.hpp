#pragma once

// The transports that lead to one server, each on top of the last: a socket or the caller's own, then a
// proxy's tunnel and TLS where the options ask for them. It is a Transport itself once open() has returned
// true.

#include "client/client_context.hpp"
#include "http/tunnel.hpp"
#include "os/socket.hpp"
#include "os/wait.hpp"

namespace chn {

class TransportStack final : public Transport {
public:
    // Starts to connect. The context must outlive the stack.
    TransportStack(const ClientContext &context, const Host &host, const Address &address,
                   int64_t connect_timeout_ms);
    TransportStack(const ClientContext &context, const Host &host, std::unique_ptr<Transport> own_transport);
    TransportStack(const TransportStack &) = delete;
    TransportStack &operator=(const TransportStack &) = delete;
    ~TransportStack() override;

    // Returns true once all are open. Until then, it adds what it is waiting for.
    bool open(Instant now, Wait &wait);
    bool is_open() const { return layer_ == Layer::open; }
    bool is_connecting() const { return layer_ == Layer::connecting; }

    // Closes the socket, and starts to connect to the same address.
    void reconnect(bool by_reset);
    // Before it is destroyed: a reset frees a server that is blocked on us, and cannot pass for an insert's
    // end.
    void close(bool by_reset) noexcept;

    Received receive(ReceiveSpace space) override;
    Received receive_blocking(ReceiveSpace space) override;
    size_t send(std::span<const Bytes> pieces) override { return top().send(pieces); }
    bool has_unsent() const override { return tls_ && tls_->has_unsent(); }
    void flush() override { top().flush(); }

    // Takes about so many bytes off the socket, and keeps them for receive(). A failure is kept too.
    void read_ahead(size_t count);

    // Null on the caller's own transport.
    Socket *socket() { return socket_ ? &*socket_ : nullptr; }
    const Socket *socket() const { return socket_ ? &*socket_ : nullptr; }
    // Adds the socket, for reading and perhaps for writing.
    void wait_for(Wait &wait, bool wants_write) const;

private:
    // The one that is being opened.
    enum class Layer : uint8_t { connecting, tunnel, tls, open };

    void enter(Layer layer);
    bool finish_connect(Instant now, Wait &wait);
    bool finish_handshake(Instant now, Wait &wait);
    Transport &bottom() { return socket_ ? *socket_ : *own_transport_; }
    Transport &top() { return tls_ ? *tls_ : bottom(); }

    const ClientContext &context_;
    Host host_;
    Address address_;
    int64_t connect_timeout_ms_ = 0;
    ProcessStamp process_;

    Layer layer_ = Layer::connecting;
    std::optional<Instant> deadline_; // of the present layer
    std::optional<Socket> socket_;
    std::unique_ptr<Transport> own_transport_;
    std::optional<ProxyTunnel> tunnel_;
    std::unique_ptr<TlsTransport> tls_;

    Input read_ahead_;
    std::optional<Error> failure_ahead_;
};

} // namespace chn
