// Wakeups and sets of descriptors, on a system that can wait for sockets alone.

#include "os/socket_api.hpp"
#include "os/wait.hpp"

#include <algorithm>

namespace chn {
namespace {

// How soon a host's loop comes back for the descriptors that it does not watch.
constexpr int64_t unwatched_period_ms = 10;

} // namespace

// A datagram socket that is connected to itself, so that nobody else can send to it.
DescriptorPtr make_wakeup() {
    DescriptorPtr wakeup = adopt_descriptor(open_socket(AF_INET, SOCK_DGRAM), "a descriptor to wait on");
    sockaddr_in loopback{};
    loopback.sin_family = AF_INET;
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto *address = reinterpret_cast<sockaddr *>(&loopback);
    socklen_t size = sizeof loopback;
    const int fd = wakeup->fd();
    if (bind(fd, address, size) != 0 || getsockname(fd, address, &size) != 0 ||
        connect(fd, address, size) != 0)
        fail(CHN_ERR_CONNECT, "cannot make a descriptor to wait on: ", system_error_text(socket_error()));
    return wakeup;
}

void signal_wakeup(const Descriptor &wakeup) noexcept {
    const int saved = errno;
    send(wakeup.fd(), "!", 1, 0);
    errno = saved;
}

Instant PollSet::deadline_for(const Wait &wait) {
    if (wait.interests.size() <= 1) return wait.deadline;
    return std::min(wait.deadline, monotonic_now() + unwatched_period_ms);
}

Interest PollSet::combine(const std::vector<Interest> &interests) {
    if (interests.size() <= 1) return interests.empty() ? Interest{} : interests.front();
    const auto connection = std::ranges::find_if(interests, [](const Interest &interest) {
        return get_socket_option(interest.descriptor->fd(), SOL_SOCKET, SO_TYPE) == SOCK_STREAM;
    });
    return connection != interests.end() ? *connection : interests.front();
}

void PollSet::keep_only(const DescriptorPtr & /*kept*/) noexcept {}

} // namespace chn
