#pragma once

#include "base/input.hpp"

namespace chn {

// A byte stream that does not block: a socket, TLS over one, or the caller's callbacks.
// A failure is thrown as an Error that names its cause.
class Transport {
public:
    virtual ~Transport() = default;

    struct Received {
        size_t count = 0; // 0 with `closed` false: nothing is there yet
        bool closed = false;
    };
    // Fills the direct space first, then the staging space.
    virtual Received receive(ReceiveSpace space) = 0;
    // The same, but it may wait some tens of milliseconds for the first byte, which saves a system call.
    virtual Received receive_blocking(ReceiveSpace space) { return receive(space); }

    // Returns how many bytes were taken; 0 if there is no room yet.
    virtual size_t send(std::span<const Bytes> pieces) = 0;

    // Whether the transport itself holds bytes that wait for room, as TLS can. flush() tries to send them.
    virtual bool has_unsent() const { return false; }
    virtual void flush() {}
};

} // namespace chn
