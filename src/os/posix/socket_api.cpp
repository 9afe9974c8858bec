#include "os/socket_api.hpp"

#include "os/process.hpp"
#include "os/thread_cancel.hpp"

#include <fcntl.h>
#include <system_error>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace chn {

void start_sockets() noexcept {}

int socket_error() noexcept {
    return errno;
}

std::string system_error_text(int code) {
    return std::generic_category().message(code);
}

bool must_wait(int code) {
    return code == EAGAIN || code == EINTR;
}

bool is_still_connecting(int code) {
    return code == EINPROGRESS || code == EINTR;
}

bool client_has_left(int code) {
    return code == ECONNABORTED || code == EPROTO;
}

std::string lookup_error_text(int status, int code) {
    return status == EAI_SYSTEM ? system_error_text(code) : gai_strerror(status);
}

#ifdef __linux__

namespace {
constexpr int keep_alive_idle_option = TCP_KEEPIDLE;
} // namespace

int open_socket(int family, int type) {
    return socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int accept_socket(int listener, sockaddr *client, socklen_t *size) {
    return accept4(listener, client, size, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

// Connecting to no address does it. connect() itself is a cancellation point.
void reset_connection(int fd) noexcept {
    sockaddr nowhere{};
    nowhere.sa_family = AF_UNSPEC;
    syscall(SYS_connect, fd, &nowhere, sizeof nowhere);
}

bool has_hung_up(int fd) {
    pollfd entry = poll_entry(fd, POLLRDHUP);
    return poll(&entry, 1, 0) > 0;
}

#else

namespace {

constexpr int keep_alive_idle_option = TCP_KEEPALIVE;

int with_usual_flags(int fd) {
    if (fd < 0 || (fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
                   set_socket_option(fd, SOL_SOCKET, SO_NOSIGPIPE, 1)))
        return fd;
    close_descriptor(fd);
    return -1;
}

} // namespace

int open_socket(int family, int type) {
    return with_usual_flags(socket(family, type, 0));
}

int accept_socket(int listener, sockaddr *client, socklen_t *size) {
    return with_usual_flags(accept(listener, client, size));
}

void reset_connection(int /*fd*/) noexcept {}

bool has_hung_up(int fd) {
    pollfd entry = poll_entry(fd, POLLIN);
    return poll(&entry, 1, 0) > 0 && (entry.revents & (POLLHUP | POLLERR)) != 0;
}

#endif

bool claim_port(int listener) {
    return set_socket_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
}

bool start_keep_alive(int fd, int idle_seconds) {
    return set_socket_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1) &&
           set_socket_option(fd, IPPROTO_TCP, keep_alive_idle_option, idle_seconds);
}

int move_past_standard_streams(int fd) noexcept {
    if (fd >= 0 && fd <= STDERR_FILENO)
        close_descriptor(std::exchange(fd, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
    return fd;
}

void close_descriptor(int fd) noexcept {
    const int saved = errno;
    const ThreadCancelDeferred deferred;
    close(fd);
    errno = saved;
}

int poll_descriptors(std::span<pollfd> entries, int timeout_ms) {
    return poll(entries.data(), static_cast<nfds_t>(entries.size()), timeout_ms);
}

ptrdiff_t receive_into(int fd, MutableBytes first, MutableBytes second, bool may_block) {
    const int flags = may_block ? 0 : MSG_DONTWAIT;
    if (first.empty()) return recv(fd, second.data(), second.size(), flags);
    std::array<iovec, 2> parts{{{first.data(), first.size()}, {second.data(), second.size()}}};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    return recvmsg(fd, &message, flags);
}

ptrdiff_t send_pieces(int fd, std::span<const Bytes> pieces) {
    constexpr int flags = MSG_NOSIGNAL | MSG_DONTWAIT;
    if (pieces.size() == 1) return send(fd, pieces[0].data(), pieces[0].size(), flags);
    std::array<iovec, most_gathered_pieces> parts;
    const size_t count = std::min(pieces.size(), parts.size());
    for (size_t i = 0; i < count; i++) parts[i] = {const_cast<uint8_t *>(pieces[i].data()), pieces[i].size()};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = static_cast<decltype(message.msg_iovlen)>(count);
    return sendmsg(fd, &message, flags);
}

} // namespace chn
