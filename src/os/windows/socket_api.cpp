// The handle of a socket fits in 32 bits, so it passes for a descriptor.

#include "os/socket_api.hpp"

#include "os/process.hpp"

#include <climits>
#include <mstcpip.h>
#include <uv.h>

namespace chn {
namespace {

int without_blocking(SOCKET socket) {
    const int fd = static_cast<int>(socket);
    u_long is_on = 1;
    if (socket == INVALID_SOCKET || ioctlsocket(socket, FIONBIO, &is_on) == 0) return fd;
    close_descriptor(fd);
    return -1;
}

// Winsock copies all that one call gives it, however slow the peer, and counts in 32 bits.
constexpr size_t most_bytes_a_call = size_t{1} << 20;

// Takes as much of the bytes as `room` still allows.
WSABUF socket_buffer(Bytes bytes, size_t &room) {
    const size_t size = std::min(bytes.size(), room);
    room -= size;
    return {static_cast<ULONG>(size), reinterpret_cast<char *>(const_cast<uint8_t *>(bytes.data()))};
}

} // namespace

void start_sockets() noexcept {
    // A failure shows in the next call.
    [[maybe_unused]] static const int status = [] {
        WSADATA facts;
        return WSAStartup(MAKEWORD(2, 2), &facts);
    }();
}

int socket_error() noexcept {
    return WSAGetLastError();
}

// The system's own texts are not in UTF-8.
std::string system_error_text(int code) {
    const int status = uv_translate_sys_error(code);
    return status == UV_UNKNOWN ? concat("Windows error ", code) : uv_strerror(status);
}

bool must_wait(int code) {
    return code == WSAEWOULDBLOCK || code == WSAEINTR;
}

bool is_still_connecting(int code) {
    return code == WSAEWOULDBLOCK;
}

bool client_has_left(int code) {
    return code == WSAECONNRESET;
}

std::string lookup_error_text(int status, int /*code*/) {
    return status == EAI_NONAME ? "no such host is known" : system_error_text(status);
}

int open_socket(int family, int type) {
    start_sockets();
    return without_blocking(
        WSASocketW(family, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

int accept_socket(int listener, sockaddr *client, socklen_t *size) {
    const SOCKET socket = accept(listener, client, size);
    if (socket != INVALID_SOCKET)
        SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
    return without_blocking(socket);
}

bool claim_port(int listener) {
    return set_socket_option(listener, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
}

bool start_keep_alive(int fd, int idle_seconds) {
    constexpr ULONG usual_interval_ms = 1000;
    tcp_keepalive probes{1, static_cast<ULONG>(idle_seconds) * 1000, usual_interval_ms};
    DWORD returned = 0;
    return WSAIoctl(fd, SIO_KEEPALIVE_VALS, &probes, sizeof probes, nullptr, 0, &returned, nullptr,
                    nullptr) == 0;
}

void reset_connection(int /*fd*/) noexcept {}

bool has_hung_up(int fd) {
    pollfd entry = poll_entry(fd, POLLIN);
    return WSAPoll(&entry, 1, 0) > 0 && (entry.revents & (POLLHUP | POLLERR)) != 0;
}

int move_past_standard_streams(int fd) noexcept {
    return fd;
}

void close_descriptor(int fd) noexcept {
    const int saved = WSAGetLastError();
    closesocket(fd);
    WSASetLastError(saved);
}

int poll_descriptors(std::span<pollfd> entries, int timeout_ms) {
    if (!entries.empty()) return WSAPoll(entries.data(), static_cast<ULONG>(entries.size()), timeout_ms);
    Sleep(static_cast<DWORD>(timeout_ms));
    return 0;
}

ptrdiff_t receive_into(int fd, MutableBytes first, MutableBytes second, bool /*may_block*/) {
    size_t room = INT_MAX;
    std::array parts{socket_buffer(first, room), socket_buffer(second, room)};
    DWORD count = 0;
    DWORD flags = 0;
    if (WSARecv(fd, parts.data(), parts.size(), &count, &flags, nullptr, nullptr) != 0) return -1;
    return count;
}

ptrdiff_t send_pieces(int fd, std::span<const Bytes> pieces) {
    std::array<WSABUF, most_gathered_pieces> parts;
    const size_t count = std::min(pieces.size(), parts.size());
    size_t room = most_bytes_a_call;
    for (size_t i = 0; i < count; i++) parts[i] = socket_buffer(pieces[i], room);
    DWORD sent = 0;
    if (WSASend(fd, parts.data(), static_cast<DWORD>(count), &sent, 0, nullptr, nullptr) != 0) return -1;
    return sent;
}

} // namespace chn
