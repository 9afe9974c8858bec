#pragma once

#include "client/options.hpp"
#include "session/link.hpp"

namespace chn {

// The order in which to try hosts, with those that failed lately last. Thread-safe.
class HostRanking {
public:
    HostRanking(size_t hosts, HostOrder order, int64_t backoff_ms);

    // Indexes of all the hosts, for one connect.
    std::vector<size_t> rank(Instant now);

    void succeeded(size_t host);
    void failed(size_t host, Instant now);

private:
    struct Health {
        int failures = 0;
        Instant shunned_until = 0;
    };

    std::vector<Health> health_;
    HostOrder order_;
    int64_t backoff_ms_;
    size_t turn_ = 0;
};

} // namespace chn
