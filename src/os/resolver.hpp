#pragma once

#include "os/descriptor.hpp"
#include "os/host.hpp"

struct sockaddr;

namespace chn {

struct Address {
    std::array<uint64_t, 16> storage{}; // a sockaddr_storage
    int size = 0;

    const sockaddr *get() const { return reinterpret_cast<const sockaddr *>(&storage); }
    sockaddr *get() { return reinterpret_cast<sockaddr *>(&storage); }
    // Without the port.
    std::string text() const;
    // With the port, and without a scope, which means nothing elsewhere.
    Host host() const;
};

// The addresses of a host. A name is looked up on a thread of its own, which nobody ever waits for: a stuck
// lookup in libuv's pool would hold up other lookups, and exit().
class Lookup {
public:
    explicit Lookup(const Host &host);

    bool finished() const;
    // Until finished: becomes readable then.
    const DescriptorPtr &wakeup() const;
    // Once finished: at least one address, or an error.
    const std::vector<Address> &addresses() const;

private:
    struct Answer;
    std::shared_ptr<Answer> answer_;
};

} // namespace chn
