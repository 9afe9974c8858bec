#include "os/local_socket.hpp"

#include "os/thread_cancel.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <system_error>
#include <unistd.h>

namespace chn {
namespace {

[[noreturn]] void fail_local_socket(int cause) {
    throw std::system_error(cause, std::generic_category());
}

// The result of a system call, where one that has to be repeated counts as 0.
size_t count_or_fail(ssize_t count) {
    if (count < 0 && errno != EAGAIN && errno != EINTR) fail_local_socket(errno);
    return count < 0 ? 0 : static_cast<size_t>(count);
}

} // namespace

LocalSocket::~LocalSocket() {
    const ThreadCancelDeferred deferred;
    if (socket_ >= 0) close(socket_);
}

void LocalSocket::open(const std::string &path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path) fail_local_socket(ENAMETOOLONG);
    path.copy(address.sun_path, path.size());
    socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (socket_ < 0 || connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
        fail_local_socket(errno);
    }
}

void LocalSocket::write(std::string_view bytes) {
    while (!bytes.empty()) {
        wait_for(POLLOUT);
        bytes.remove_prefix(count_or_fail(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
    }
}

std::string LocalSocket::read(size_t size) {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
        wait_for(POLLIN);
        const ssize_t count = recv(socket_, &bytes[done], size - done, 0);
        if (count == 0) fail_local_socket(ECONNRESET);
        done += count_or_fail(count);
    }
    return bytes;
}

void LocalSocket::wait_for(short readiness) const {
    using namespace std::chrono;
    const int64_t spent = duration_cast<milliseconds>(steady_clock::now() - started_).count();
    const int64_t left = timeout_ms_ == 0 ? INT_MAX : timeout_ms_ - spent;
    if (left <= 0) fail_local_socket(ETIMEDOUT);
    pollfd watched{socket_, readiness, 0};
    count_or_fail(poll(&watched, 1, static_cast<int>(std::min<int64_t>(left, INT_MAX))));
}

} // namespace chn
