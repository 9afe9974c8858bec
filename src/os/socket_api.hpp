#pragma once

// Sockets where systems differ: posix/ and windows/ each define these. Only the sources in os/ include it, so
// that the system's macros reach no further. A call that fails gives -1 or false, and sets socket_error().

#include "base/bytes.hpp"

#include <string>

#ifdef _WIN32
#include <winsock2.h>

#include <afunix.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

namespace chn {

// Before the first call of the system's own functions.
void start_sockets() noexcept;

int socket_error() noexcept;
// What a code of socket_error() says.
bool must_wait(int code);
bool is_still_connecting(int code);
bool client_has_left(int code);
std::string lookup_error_text(int status, int code);

// These sockets do not block, raise no SIGPIPE, and are not passed on to other programs.
int open_socket(int family, int type);
int accept_socket(int listener, sockaddr *client, socklen_t *size);

// Lets a restart listen while the last run's connections linger, and keeps other programs off the port.
bool claim_port(int listener);
bool start_keep_alive(int fd, int idle_seconds);
// For a socket that is set to end by a reset. Where the system cannot do it now, closing it will.
void reset_connection(int fd) noexcept;
bool has_hung_up(int fd);

// The same file under a number that is not a standard stream's, where the host's stray prints would land.
int move_past_standard_streams(int fd) noexcept;
// It keeps socket_error(), and is no cancellation point.
void close_descriptor(int fd) noexcept;

int poll_descriptors(std::span<pollfd> entries, int timeout_ms);
// Fills `first` and then `second`. It blocks only if the socket has been made to, and `may_block`.
ptrdiff_t receive_into(int fd, MutableBytes first, MutableBytes second, bool may_block);
constexpr size_t most_gathered_pieces = 64;
ptrdiff_t send_pieces(int fd, std::span<const Bytes> pieces);

template <class Value>
bool set_socket_option(int fd, int level, int name, const Value &value) {
    return setsockopt(fd, level, name, reinterpret_cast<const char *>(&value), sizeof value) == 0;
}

inline int get_socket_option(int fd, int level, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(fd, level, name, reinterpret_cast<char *>(&value), &size) == 0 ? value : -1;
}

inline pollfd poll_entry(int fd, int events) {
    return {static_cast<decltype(pollfd::fd)>(fd), static_cast<short>(events), 0};
}

} // namespace chn
