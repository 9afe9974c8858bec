#include "os/socket.hpp"

#include <algorithm>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace chn {
namespace {

constexpr size_t most_gathered_pieces = 64;
constexpr size_t shortest_awaited_run = size_t{96} << 10;
constexpr size_t longest_awaited_run = size_t{256} << 10;
constexpr int64_t longest_keep_alive_seconds = 32767; // the kernel's limit

bool must_wait(int code) {
    return code == EAGAIN || code == EINTR;
}

} // namespace

Address bound_address(const Descriptor &socket) {
    Address own;
    own.size = sizeof own.storage;
    if (getsockname(socket.fd(), reinterpret_cast<sockaddr *>(&own.storage), &own.size) != 0) {
        fail(CHN_ERR_NETWORK, "the socket has no address of its own (errno ", errno, ')');
    }
    return own;
}

DescriptorPtr make_socket(const Address &address) {
    const int fd = socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return adopt_descriptor(fd, "a socket");
}

Socket::Socket(DescriptorPtr accepted, int64_t keep_alive_ms) : descriptor_(std::move(accepted)) {
    set_option(IPPROTO_TCP, TCP_NODELAY, 1);
    if (keep_alive_ms != 0) {
        const int64_t seconds = std::min((keep_alive_ms + 999) / 1000, longest_keep_alive_seconds);
        set_option(SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(seconds));
    }
}

Socket::Socket(const Address &address, int64_t keep_alive_ms) : Socket(make_socket(address), keep_alive_ms) {
    if (connect(descriptor_->fd(), address.get(), address.size) != 0 && errno != EINPROGRESS &&
        errno != EINTR) {
        fail(CHN_ERR_CONNECT, system_error_text(errno));
    }
}

Socket::~Socket() {
    if (process_.inherited()) return;
    if (!reset_) {
        shutdown(descriptor_->fd(), SHUT_RDWR);
        return;
    }
    // Connecting to no address resets the connection. connect() itself is a cancellation point.
    sockaddr nowhere{};
    nowhere.sa_family = AF_UNSPEC;
    syscall(SYS_connect, descriptor_->fd(), &nowhere, sizeof nowhere);
}

void Socket::set_option(int level, int name, int value) {
    if (setsockopt(descriptor_->fd(), level, name, &value, sizeof value) != 0) {
        fail(CHN_ERR_CONNECT, "cannot set a socket option: ", system_error_text(errno));
    }
}

void Socket::end_by_reset(bool reset) noexcept {
    if (process_.inherited() || std::exchange(reset_, reset) == reset) return;
    const linger how{reset ? 1 : 0, 0};
    setsockopt(descriptor_->fd(), SOL_SOCKET, SO_LINGER, &how, sizeof how);
}

short Socket::poll_now(short events) const {
    pollfd entry{descriptor_->fd(), events, 0};
    while (poll(&entry, 1, 0) < 0 && errno == EINTR) {
    }
    return entry.revents;
}

bool Socket::connected() {
    if (poll_now(POLLOUT) == 0) return false;
    int code = 0;
    socklen_t size = sizeof code;
    if (getsockopt(descriptor_->fd(), SOL_SOCKET, SO_ERROR, &code, &size) != 0) code = errno;
    if (code != 0) fail(CHN_ERR_CONNECT, system_error_text(code));
    return true;
}

bool Socket::readable() const {
    return poll_now(POLLIN) != 0;
}

bool peer_has_hung_up(const Descriptor &socket) {
    pollfd entry{socket.fd(), POLLRDHUP, 0};
    return poll(&entry, 1, 0) > 0;
}

// Every call that must not block says so itself. If an event loop makes the socket non-blocking again, a
// blocking receive only comes back early.
void Socket::allow_blocking() {
    can_block_ = true;
    const timeval limit{0, longest_block_ms * 1000};
    if (setsockopt(descriptor_->fd(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0)
        fcntl(descriptor_->fd(), F_SETFL, 0);
}

// Each wake-up costs as much as copying tens of kilobytes. This is advice, so it may fail.
void Socket::wake_at(size_t bytes) {
    const int mark =
        bytes < shortest_awaited_run ? 1 : static_cast<int>(std::min(bytes, longest_awaited_run));
    if (std::exchange(wake_at_, mark) != mark)
        setsockopt(descriptor_->fd(), SOL_SOCKET, SO_RCVLOWAT, &mark, sizeof mark);
}

Transport::Received Socket::receive(ReceiveSpace space) {
    const NextReceive how = std::exchange(next_receive_, NextReceive::immediate);
    if (how == NextReceive::skipped) return {};
    if (how == NextReceive::blocking && !can_block_) allow_blocking();
    // The direct space is sure to be filled, so there is no need to wake for a small part of it.
    if (how == NextReceive::blocking) wake_at(space.direct.size());
    const int flags = how == NextReceive::blocking ? 0 : MSG_DONTWAIT;
    std::array<iovec, 2> parts{
        {{space.direct.data(), space.direct.size()}, {space.staging.data(), space.staging.size()}}};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    const ssize_t count = space.direct.empty()
                              ? recv(descriptor_->fd(), space.staging.data(), space.staging.size(), flags)
                              : recvmsg(descriptor_->fd(), &message, flags);
    const int code = errno;
    wake_at(count < 0 ? space.direct.size() : 0);
    if (count >= 0) {
        bytes_received_ += static_cast<size_t>(count);
        return {static_cast<size_t>(count), count == 0};
    }
    if (must_wait(code)) return {};
    fail(CHN_ERR_NETWORK, "the connection was lost while receiving: ", system_error_text(code));
}

size_t Socket::send(std::span<const Bytes> pieces) {
    std::array<iovec, most_gathered_pieces> parts;
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = std::min(pieces.size(), parts.size());
    for (size_t i = 0; i < message.msg_iovlen; i++) {
        parts[i] = {const_cast<uint8_t *>(pieces[i].data()), pieces[i].size()};
    }
    constexpr int flags = MSG_NOSIGNAL | MSG_DONTWAIT;
    const ssize_t count = pieces.size() == 1
                              ? ::send(descriptor_->fd(), pieces[0].data(), pieces[0].size(), flags)
                              : sendmsg(descriptor_->fd(), &message, flags);
    if (count >= 0) return static_cast<size_t>(count);
    if (must_wait(errno)) return 0;
    fail(CHN_ERR_NETWORK, "the connection was lost while sending: ", system_error_text(errno));
}

} // namespace chn
