#pragma once

#include "os/resolver.hpp"
#include "session/transport.hpp"

namespace chn {

// A TCP socket that does not block, for addresses of this family.
DescriptorPtr make_socket(const Address &address);
// Where a socket's own end is.
Address bound_address(const Descriptor &socket);

// A TCP connection that never raises SIGPIPE, and blocks only when it is told to.
class Socket final : public Transport {
public:
    // Starts to connect. A `keep_alive_ms` of 0 means no probes.
    Socket(const Address &address, int64_t keep_alive_ms);
    // One that a ListeningSocket has accepted.
    Socket(DescriptorPtr accepted, int64_t keep_alive_ms);
    Socket(const Socket &) = delete;
    Socket &operator=(const Socket &) = delete;
    // Ends the connection at once, even if the descriptor is still shared. In a forked child it does not.
    ~Socket() override;

    // Until this is true, wait to write. Fails with the reason if the connect did.
    bool connected();

    Received receive(ReceiveSpace space) override;
    size_t send(std::span<const Bytes> pieces) override;

    const DescriptorPtr &descriptor() const { return descriptor_; }
    uint64_t bytes_received() const { return bytes_received_; }

    // Once connected: this end's address and port, as in a URL.
    std::string own_address() const { return bound_address(*descriptor_).host().text(); }

    // Whether bytes, the peer's close or an error are there to be read.
    bool readable() const;

    enum class NextReceive : uint8_t {
        immediate,
        skipped,  // finds nothing, without asking the kernel: only for a level-triggered waiter
        blocking, // waits up to longest_block_ms for a byte
    };
    static constexpr int64_t longest_block_ms = 50;
    void set_next_receive(NextReceive how) { next_receive_ = how; }

    // Whether the connection ends by a reset, even if the process dies, and not by an orderly close.
    void end_by_reset(bool reset) noexcept;

private:
    bool is_ready(short events, int timeout_ms) const;
    void prepare_to_block();
    void wake_at(size_t bytes);

    ProcessStamp process_;
    DescriptorPtr descriptor_;
    uint64_t bytes_received_ = 0;
    NextReceive next_receive_ = NextReceive::immediate;
    bool reset_ = false;
#ifdef __linux__
    bool can_block_ = false;
    int wake_at_ = 1;
#endif
};

// Whether the peer of a socket has closed or reset it. From any thread.
bool peer_has_hung_up(const Descriptor &socket);

} // namespace chn
