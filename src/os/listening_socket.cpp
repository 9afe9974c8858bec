#include "os/listening_socket.hpp"

#include "os/socket.hpp"

namespace chn {

ListeningSocket::ListeningSocket(const Address &address) : descriptor_(make_socket(address)) {
    const int fd = descriptor_->fd();
    // Or a restart would have to wait for the last run's connections to be forgotten.
    const int reuse = 1;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
        bind(fd, address.get(), address.size) != 0 || listen(fd, SOMAXCONN) != 0) {
        const int code = errno;
        fail(CHN_ERR_CONNECT, "cannot listen on ", address.host().text(), ": ", system_error_text(code));
    }
}

DescriptorPtr ListeningSocket::accept(Address &client) {
    client.size = sizeof client.storage;
    const int fd = accept4(descriptor_->fd(), reinterpret_cast<sockaddr *>(&client.storage), &client.size,
                           SOCK_NONBLOCK | SOCK_CLOEXEC);
    // The last two are of a client that has left already.
    if (fd < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED || errno == EPROTO))
        return nullptr;
    return adopt_descriptor(fd, "a socket for a client");
}

} // namespace chn
