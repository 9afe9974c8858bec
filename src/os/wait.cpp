#include "os/wait.hpp"

#include "os/socket_api.hpp"

#include <algorithm>

namespace chn {

void block_on(const std::vector<Interest> &interests, Instant deadline) {
    std::vector<pollfd> entries;
    entries.reserve(interests.size());
    for (const Interest &interest : interests) {
        const int events = ((interest.wants & CHN_WANT_READ) != 0 ? POLLIN : 0) |
                           ((interest.wants & CHN_WANT_WRITE) != 0 ? POLLOUT : 0);
        entries.push_back(poll_entry(interest.descriptor->fd(), events));
    }
    const int64_t timeout =
        deadline == never ? -1 : std::clamp<int64_t>(deadline - monotonic_now(), 0, INT32_MAX);
    if (poll_descriptors(entries, static_cast<int>(timeout)) < 0 && !must_wait(socket_error()))
        fail(CHN_ERR_NETWORK, "cannot wait for the network: ", system_error_text(socket_error()));
}

} // namespace chn
