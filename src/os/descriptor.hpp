#pragma once

#include "os/process.hpp"

namespace chn {

// An open file descriptor. Whoever watches one shares it, so that its number cannot be reused meanwhile.
class Descriptor {
public:
    explicit Descriptor(int fd) noexcept;
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor();

    int fd() const { return fd_; }
    // Never 0, and never the same twice.
    uint64_t serial() const { return serial_; }

private:
    int fd_;
    uint64_t serial_;
};

using DescriptorPtr = std::shared_ptr<const Descriptor>;

// Takes what a system call returned, and fails with its error if that is -1. A descriptor from 0 to 2 is
// moved up, or the host's stray prints would land in it.
DescriptorPtr adopt_descriptor(int fd, const char *what);

// A descriptor that becomes readable, for good, once it is signalled.
DescriptorPtr make_wakeup();
// Safe in a signal handler.
void signal_wakeup(const Descriptor &wakeup) noexcept;

} // namespace chn
