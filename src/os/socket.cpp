#include "os/socket.hpp"

#include "os/socket_api.hpp"

#include <algorithm>
#include <fcntl.h>

namespace chn {
namespace {

constexpr int64_t longest_keep_alive_seconds = 32767; // Linux's limit
constexpr int both_directions = 2;                    // SHUT_RDWR, which Windows calls SD_BOTH

} // namespace

Address bound_address(const Descriptor &socket) {
    Address own;
    socklen_t size = sizeof own.storage;
    if (getsockname(socket.fd(), own.get(), &size) != 0)
        fail(CHN_ERR_NETWORK, "the socket has no address of its own: ", system_error_text(socket_error()));
    own.size = static_cast<int>(size);
    return own;
}

DescriptorPtr make_socket(const Address &address) {
    return adopt_descriptor(open_socket(address.get()->sa_family, SOCK_STREAM), "a socket");
}

Socket::Socket(DescriptorPtr accepted, int64_t keep_alive_ms) : descriptor_(std::move(accepted)) {
    const int fd = descriptor_->fd();
    const auto seconds = static_cast<int>(std::min((keep_alive_ms + 999) / 1000, longest_keep_alive_seconds));
    if (!set_socket_option(fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
        (seconds != 0 && !start_keep_alive(fd, seconds)))
        fail(CHN_ERR_CONNECT, "cannot set a socket option: ", system_error_text(socket_error()));
}

Socket::Socket(const Address &address, int64_t keep_alive_ms) : Socket(make_socket(address), keep_alive_ms) {
    if (connect(descriptor_->fd(), address.get(), address.size) != 0 && !is_still_connecting(socket_error()))
        fail(CHN_ERR_CONNECT, system_error_text(socket_error()));
}

Socket::~Socket() {
    if (process_.inherited()) return;
    if (reset_) {
        reset_connection(descriptor_->fd());
    } else {
        shutdown(descriptor_->fd(), both_directions);
    }
}

void Socket::end_by_reset(bool reset) noexcept {
    if (process_.inherited() || std::exchange(reset_, reset) == reset) return;
    set_socket_option(descriptor_->fd(), SOL_SOCKET, SO_LINGER, linger{reset, 0});
}

bool Socket::is_ready(short events, int timeout_ms) const {
    pollfd entry = poll_entry(descriptor_->fd(), events);
    while (poll_descriptors({&entry, 1}, timeout_ms) < 0 && must_wait(socket_error())) timeout_ms = 0;
    return entry.revents != 0;
}

bool Socket::connected() {
    if (!is_ready(POLLOUT, 0)) return false;
    const int code = get_socket_option(descriptor_->fd(), SOL_SOCKET, SO_ERROR);
    if (code != 0) fail(CHN_ERR_CONNECT, system_error_text(code < 0 ? socket_error() : code));
    return true;
}

bool Socket::readable() const {
    return is_ready(POLLIN, 0);
}

bool peer_has_hung_up(const Descriptor &socket) {
    return has_hung_up(socket.fd());
}

#ifdef __linux__

// Every call that must not block says so itself. If an event loop makes the socket non-blocking again, a
// blocking receive only comes back early.
void Socket::prepare_to_block() {
    if (std::exchange(can_block_, true)) return;
    if (set_socket_option(descriptor_->fd(), SOL_SOCKET, SO_RCVTIMEO, timeval{0, longest_block_ms * 1000}))
        fcntl(descriptor_->fd(), F_SETFL, 0);
}

// Each wake-up costs as much as copying tens of kilobytes. This is advice, so it may fail.
void Socket::wake_at(size_t bytes) {
    constexpr size_t shortest_awaited_run = size_t{96} << 10;
    constexpr size_t longest_awaited_run = size_t{256} << 10;
    const int mark =
        bytes < shortest_awaited_run ? 1 : static_cast<int>(std::min(bytes, longest_awaited_run));
    if (std::exchange(wake_at_, mark) != mark)
        set_socket_option(descriptor_->fd(), SOL_SOCKET, SO_RCVLOWAT, mark);
}

#else

// Elsewhere a socket blocks in all of its calls or in none, so the wait is a call of its own.
void Socket::prepare_to_block() {
    is_ready(POLLIN, longest_block_ms);
}

void Socket::wake_at(size_t /*bytes*/) {}

#endif

Transport::Received Socket::receive(ReceiveSpace space) {
    const NextReceive how = std::exchange(next_receive_, NextReceive::immediate);
    if (how == NextReceive::skipped) return {};
    if (how == NextReceive::blocking) prepare_to_block();
    // The direct space is sure to be filled, so there is no need to wake for a small part of it.
    if (how == NextReceive::blocking) wake_at(space.direct.size());
    const ptrdiff_t count =
        receive_into(descriptor_->fd(), space.direct, space.staging, how == NextReceive::blocking);
    const int code = count < 0 ? socket_error() : 0;
    wake_at(count < 0 ? space.direct.size() : 0);
    if (count >= 0) {
        bytes_received_ += static_cast<size_t>(count);
        return {static_cast<size_t>(count), count == 0};
    }
    if (must_wait(code)) return {};
    fail(CHN_ERR_NETWORK, "the connection was lost while receiving: ", system_error_text(code));
}

size_t Socket::send(std::span<const Bytes> pieces) {
    const ptrdiff_t count = send_pieces(descriptor_->fd(), pieces);
    if (count >= 0) return static_cast<size_t>(count);
    if (must_wait(socket_error())) return 0;
    fail(CHN_ERR_NETWORK, "the connection was lost while sending: ", system_error_text(socket_error()));
}

} // namespace chn
