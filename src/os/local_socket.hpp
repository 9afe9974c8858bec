#pragma once

// A blocking connection to a program on this machine, through a Unix socket. It never raises SIGPIPE.
// Failures are thrown as std::system_error, and the end of the time allowed as errc::timed_out.

#include <chrono>
#include <string>

namespace chn {

class LocalSocket {
public:
    // All calls together may take `timeout_ms`, or any time if that is 0.
    explicit LocalSocket(int64_t timeout_ms) : timeout_ms_(timeout_ms) {}
    LocalSocket(const LocalSocket &) = delete;
    LocalSocket &operator=(const LocalSocket &) = delete;
    ~LocalSocket();

    void open(const std::string &path);
    void write(std::string_view bytes);
    // Exactly `size` bytes.
    std::string read(size_t size);

private:
    void wait_for(short readiness) const;

    int64_t timeout_ms_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    int socket_ = -1;
};

} // namespace chn
