#include "os/listening_socket.hpp"

#include "os/socket.hpp"
#include "os/socket_api.hpp"

namespace chn {

ListeningSocket::ListeningSocket(const Address &address) : descriptor_(make_socket(address)) {
    const int fd = descriptor_->fd();
    if (!claim_port(fd) || bind(fd, address.get(), address.size) != 0 || listen(fd, SOMAXCONN) != 0) {
        const int code = socket_error();
        fail(CHN_ERR_CONNECT, "cannot listen on ", address.host().text(), ": ", system_error_text(code));
    }
}

DescriptorPtr ListeningSocket::accept(Address &client) {
    socklen_t size = sizeof client.storage;
    const int fd = accept_socket(descriptor_->fd(), client.get(), &size);
    client.size = static_cast<int>(size);
    if (fd < 0 && (must_wait(socket_error()) || client_has_left(socket_error()))) return nullptr;
    return adopt_descriptor(fd, "a socket for a client");
}

} // namespace chn
