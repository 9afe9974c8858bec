#include "os/local_socket.hpp"

#include "os/socket_api.hpp"

#include <algorithm>
#include <climits>
#include <system_error>

namespace chn {
namespace {

[[noreturn]] void fail_local_socket(std::errc cause) {
    throw std::system_error(std::make_error_code(cause));
}

[[noreturn]] void fail_with_socket_error() {
    throw std::system_error(socket_error(), std::system_category());
}

// The result of a system call, where one that has to be repeated counts as 0.
size_t count_or_fail(ptrdiff_t count) {
    if (count < 0 && !must_wait(socket_error())) fail_with_socket_error();
    return count < 0 ? 0 : static_cast<size_t>(count);
}

} // namespace

LocalSocket::~LocalSocket() {
    if (socket_ >= 0) close_descriptor(socket_);
}

void LocalSocket::open(const std::string &path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path) fail_local_socket(std::errc::filename_too_long);
    path.copy(address.sun_path, path.size());
    socket_ = open_socket(AF_UNIX, SOCK_STREAM);
    if (socket_ < 0 || connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0)
        fail_with_socket_error();
}

void LocalSocket::write(std::string_view bytes) {
    while (!bytes.empty()) {
        wait_for(POLLOUT);
        const Bytes piece = as_bytes(bytes);
        bytes.remove_prefix(count_or_fail(send_pieces(socket_, {&piece, 1})));
    }
}

std::string LocalSocket::read(size_t size) {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
        wait_for(POLLIN);
        const MutableBytes rest(reinterpret_cast<uint8_t *>(&bytes[done]), size - done);
        const ptrdiff_t count = receive_into(socket_, {}, rest, false);
        if (count == 0) fail_local_socket(std::errc::connection_reset);
        done += count_or_fail(count);
    }
    return bytes;
}

void LocalSocket::wait_for(short readiness) const {
    using namespace std::chrono;
    const int64_t spent = duration_cast<milliseconds>(steady_clock::now() - started_).count();
    const int64_t left = timeout_ms_ == 0 ? INT_MAX : timeout_ms_ - spent;
    if (left <= 0) fail_local_socket(std::errc::timed_out);
    pollfd watched = poll_entry(socket_, readiness);
    count_or_fail(poll_descriptors({&watched, 1}, static_cast<int>(std::min<int64_t>(left, INT_MAX))));
}

} // namespace chn
